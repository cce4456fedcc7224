"""The `llmcalc` command."""

import errno
import os
import sys

from llmcalc.cli import streams


def main() -> int:
    original = sys.stdout, sys.stderr
    streams.prepare()
    try:
        if original[0] is None:
            raise streams.OutputError(errno.EBADF, "standard output is closed")
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError as error:
        streams.discard(1)
        try:
            if error.errno != errno.EPIPE:  # a reader such as `head` has had enough
                print(f"llmcalc: cannot print: {error.strerror}", file=sys.stderr)
            sys.stderr.flush()
        except OSError:
            streams.discard(2)
        return 1
    finally:
        sys.stdout, sys.stderr = original
    return status


def _run(argv: list[str]) -> int:
    if argv[:1] == ["calc"]:
        # Loading Typer takes several times as long as a plain calculation.
        from llmcalc.cli import quick_calc

        status = quick_calc.run(argv[1:])
        if status is not None:
            return status
    if argv[:1] == ["sql"]:
        from llmcalc.tables.worker.process import head_start

        with head_start():
            return _run_app(argv)
    return _run_app(argv)


def _run_app(argv: list[str]) -> int:
    import gc

    # Imports make many objects and almost no garbage, so collect rarely, and not at exit.
    gc.set_threshold(200_000)
    # Pydantic would search every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from llmcalc.cli.app import run

    try:
        return run(argv)
    finally:
        gc.freeze()

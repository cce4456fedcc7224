"""The `llmcalc` command."""

import io
import os
import sys


def main() -> int:
    _use_utf8()
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The pipe was closed (`| head`). Avoid a second error when Python flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _use_utf8() -> None:
    """A non-UTF-8 locale cannot print "≈", and one invalid byte of input would be fatal."""
    for stream, encoding in (sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8"):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if stream.isatty() else encoding, errors="replace")


def _run(argv: list[str]) -> int:
    if argv[:1] == ["calc"]:
        # Loading Typer takes several times as long as a plain calculation.
        from llmcalc.cli import quick_calc

        status = quick_calc.run(argv[1:])
        if status is not None:
            return status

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

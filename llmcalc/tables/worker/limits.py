"""Holds a query to its time and memory. DuckDB's own limits miss some queries."""

import contextlib
import mmap
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from llmcalc.tables.model import Options, TableError

OUT_OF_MEMORY = 86  # the worker's exit code
_TICK_SECONDS = 0.02


def out_of_time(options: Options) -> TableError:
    return TableError(
        f"the query was stopped after {options.query_seconds:g} s (the setting query_seconds)."
        " The tables are still loaded"
    )


def out_of_memory(options: Options) -> TableError:
    return TableError(
        f"the query was stopped at {options.query_memory_mb} MB of memory (the setting"
        " query_memory_mb). The tables are still loaded"
    )


@contextlib.contextmanager
def limited(options: Options, interrupt: Callable[[], None]) -> Iterator[None]:
    """Interrupt the work when its time is up, and end the process if it outgrows its memory."""
    deadline = time.monotonic() + options.query_seconds
    ceiling = _memory_in_use() + options.query_memory_mb * 2**20
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_TICK_SECONDS):
            if _memory_in_use() > ceiling:
                os._exit(OUT_OF_MEMORY)
            if time.monotonic() > deadline:
                interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except Exception:
        if time.monotonic() > deadline:
            raise out_of_time(options) from None
        raise
    finally:
        finished.set()
        watcher.join()


def _memory_in_use() -> int:
    if sys.platform == "linux":
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE
    elif sys.platform == "win32":  # noqa: RET505 (type checkers need the branches)
        return 0
    else:
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # the peak; bytes on macOS

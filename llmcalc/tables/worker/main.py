"""The worker process: answers pickled calls on standard input until its parent goes."""

import contextlib
import os
import pickle
import queue
import shutil
import signal
import sys
import threading
from typing import TYPE_CHECKING, Any

from llmcalc.tables.model import TableError
from llmcalc.tables.worker.limits import limited

if TYPE_CHECKING:
    from llmcalc.tables.worker.engine import TableEngine

Call = tuple[str, tuple[Any, ...], bool]


def main(folder: str) -> None:
    # It must outlive its parent to remove the folder, even if both get the signal.
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the replies
    calls: queue.SimpleQueue[Call] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls, folder), daemon=True).start()

    def send(reply: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # the listener is about to clean up
            pickle.dump(reply, replies)
            replies.flush()

    from llmcalc.tables.worker.engine import TableEngine  # slow, so only once we are listening

    _, arguments, _ = calls.get()  # the first call is "open"
    engine = TableEngine(*arguments)
    send(None)
    while True:
        send(_answer(engine, *calls.get()))


def _listen(calls: "queue.SimpleQueue[Call]", folder: str) -> None:
    """The pipe closes however the parent ends. This thread sees that even during a query."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        for _ in range(2):  # the engine may have made a file meanwhile
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


def _answer(engine: "TableEngine", method: str, arguments: tuple[Any, ...], timed: bool) -> object:
    try:
        with limited(engine.options, engine.interrupt) if timed else contextlib.nullcontext():
            return getattr(engine, method)(*arguments)
    except TableError as error:
        return error
    except Exception as error:
        return TableError(str(error).strip().split("\n")[0] or type(error).__name__)


if __name__ == "__main__":
    main(sys.argv[1])

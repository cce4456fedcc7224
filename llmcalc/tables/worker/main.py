"""The worker process: answers pickled requests on standard input until its parent goes."""

import contextlib
import gc
import os
import pickle
import queue
import shutil
import signal
import sys
import threading
from typing import TYPE_CHECKING, Any

from llmcalc.tables.model import TableError
from llmcalc.tables.worker import interim
from llmcalc.tables.worker.limits import limited
from llmcalc.tables.worker.requests import OpenEngine, WorkerRequest

if TYPE_CHECKING:
    from llmcalc.tables.worker.engine import TableEngine


def main(folder: str) -> None:
    # It must outlive its parent to remove the folder, even if both get the signal.
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the replies
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, folder), daemon=True).start()

    def send(reply: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # the listener is about to clean up
            pickle.dump(reply, replies)
            replies.flush()

    def tell(message: object) -> str | None:
        send(message)
        return inbox.get() if isinstance(message, interim.PasswordWanted) else None

    interim.tell_parent = tell

    gc.disable()  # imports make many objects and almost no garbage
    from llmcalc.tables.worker.engine import TableEngine  # slow, so only once we are listening

    gc.freeze()
    gc.enable()

    first: OpenEngine = inbox.get()
    engine = TableEngine(first.folder, first.options, first.paths)
    send(None)
    while True:
        send(_answer(engine, inbox.get()))


def _listen(inbox: "queue.SimpleQueue[Any]", folder: str) -> None:
    """The pipe closes however the parent ends. This thread sees that even during a query."""
    try:
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    finally:
        for _ in range(2):  # the engine may have made a file meanwhile
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


def _answer(engine: "TableEngine", request: WorkerRequest[object]) -> object:
    try:
        if not request.timed:
            return request.run(engine)
        with limited(engine.options, engine.interrupt):
            return request.run(engine)
    except TableError as error:
        return error
    except Exception as error:
        return TableError(str(error).strip().split("\n")[0] or type(error).__name__)


if __name__ == "__main__":
    main(sys.argv[1])

"""Stops waiting for a user's function that does not return."""

import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

_REPEAT_SECONDS = 0.5  # the function may catch the first interruption


class TimeLimitReached(BaseException):
    """Not an Exception, so that the function's own `except Exception` lets it pass."""


def run_within(seconds: float, function: Callable[[], T]) -> T:
    """Call `function`, or raise TimeLimitReached. With 0 seconds there is no limit."""
    if not seconds:
        return function()
    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        return _with_alarm(seconds, function)
    return _on_a_thread(seconds, function)


def _with_alarm(seconds: float, function: Callable[[], T]) -> T:
    """This really stops the function, and keeps it on the thread that owns its connections."""
    running, expired = True, False

    def interrupt(*_: object) -> None:
        nonlocal expired
        if running:
            expired = True
            raise TimeLimitReached

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.getitimer(signal.ITIMER_REAL)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
        returned = function()
    except Exception:
        if not expired:
            raise
    finally:
        running = False
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
    if expired:  # whatever it returned after an interruption may be unfinished
        raise TimeLimitReached
    return returned


def _on_a_thread(seconds: float, function: Callable[[], T]) -> T:
    """Without signals the function cannot be stopped, so it is left behind."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    if not wait([outcome], seconds).done:
        raise TimeLimitReached
    return outcome.result()

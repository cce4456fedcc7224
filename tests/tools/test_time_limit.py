import asyncio
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from llmcalc import Chat, Settings
from tests.support.scripted import Scripted, call, calls

alarms = pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="needs SIGALRM")


def result_of(function, seconds=0.05):
    model = Scripted(calls(call(function.__name__)), "That is all.")
    with Chat(model, tools=[function], settings=Settings(tool_seconds=seconds)) as chat:
        return chat.ask("Try it").steps[0].results[0]


def spins() -> int:
    while True:
        with suppress(Exception):
            time.sleep(60)


async def awaits() -> int:
    await asyncio.Event().wait()


def yields_nothing() -> list[int]:
    time.sleep(60)
    yield 1


def returns_a_part() -> int:
    with suppress(BaseException):
        time.sleep(60)
    return 7


@alarms
@pytest.mark.parametrize("function", [spins, awaits, yields_nothing, returns_a_part])
def test_a_tool_that_does_not_return_is_an_error(function):
    result = result_of(function)
    assert result.is_error
    assert result.text.endswith("did not return within 0.05 s (see tool_seconds)")
    assert signal.getsignal(signal.SIGALRM) == signal.SIG_DFL


def test_the_limit_holds_off_the_main_thread():
    released = threading.Event()

    def waits() -> bool:
        return released.wait(60)

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(result_of, waits).result()
    released.set()
    assert "tool_seconds" in result.text


@alarms
@pytest.mark.parametrize("seconds", [0, 60])
def test_a_tool_may_use_a_connection_that_belongs_to_its_thread(seconds):
    with closing(sqlite3.connect(":memory:")) as database:

        def stock() -> int:
            return database.execute("SELECT 42").fetchone()[0]

        assert result_of(stock, seconds).text == "r1 = 42"

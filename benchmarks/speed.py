"""Times whole processes beside their peers, interleaved, and prints the ratios of the medians.

    python -m benchmarks.speed [--runs N] [--local]

It needs `qalc`, and `llm` with llm-tools-simpleeval, on the PATH; a row whose peer is missing is
skipped. `--local` adds the embedded model, which is downloaded if need be.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pexpect

from llmcalc import Chat, Reply, Settings, ToolCall, User
from tests.support.server import Request, Say, Server

LLMCALC = str(Path(sys.executable).with_name("llmcalc"))
Timer = Callable[[], float]


def process(*command: str, expect: str) -> Timer:
    def timed() -> float:
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        if done.returncode or expect not in done.stdout:
            raise SystemExit(f"{command} went wrong:\n{done.stdout}{done.stderr}")
        return seconds

    return timed


def first_prompt(*command: str, prompt: str) -> Timer:
    def timed() -> float:
        start = time.perf_counter()
        with pexpect.spawn(command[0], list(command[1:]), encoding="utf-8") as child:
            child.expect_exact(prompt)
            return time.perf_counter() - start

    return timed


def compare(work: str, ours: Timer, theirs: Timer, runs: int) -> None:
    ours(), theirs()  # the first run fills caches
    times = [(ours(), theirs()) for _ in range(runs)]
    report(work, median(pair[0] for pair in times), median(pair[1] for pair in times))


def report(work: str, ours: float, theirs: float) -> None:
    print(f"{work:<42}{ours * 1000:>9.1f} ms{theirs * 1000:>9.1f} ms{ours / theirs:>7.2f}")


def round_trip(request: Request) -> Say:
    """Call whichever calculator the client offers, then answer."""
    if request.answers_a_call:
        return Say("It is 304.")
    if "simple_eval" in request.text:
        return Say(calls=(("simple_eval", {"expression": "16*19"}),))
    return Say(calls=(("calculate", {"expressions": ["16*19"]}),))


def second_working(runs: int) -> None:
    def slow(request: Request) -> Say:
        time.sleep(1)
        return round_trip(request)

    with Server(then=slow, strict=False) as server:
        ask = [LLMCALC, "ask", "--json", "-m", "compatible:test-model", "--base-url", server.url]
        question = "A box holds 16 pens. How many are in 19 boxes?"
        twice = process(*ask, question, expect='"verified": true')
        once = process(*ask, "--no-verify", question, expect='"verified": null')
        compare("ask, two workings / --no-verify", twice, once, runs)


class Instant:
    """A model that takes no time, which leaves the loop, the tools, tracing and saving."""

    name = "instant"

    def reply(self, system, entries, tools, on_text):
        if isinstance(entries[-1], User):
            product = entries[-1].text.removeprefix("what is ").replace("times", "*")
            arguments = json.dumps({"expressions": [product]})
            return Reply(calls=(ToolCall("call", "calculate", arguments),), stop="tool_calls")
        return Reply(f"It is {entries[-1].results[0].values[0].text}.")


def long_chat(runs: int) -> None:
    fifth, last = [], []
    for _ in range(runs):
        chat = Chat(Instant(), settings=Settings())
        for turn in range(1, 501):
            start = time.perf_counter()
            answer = chat.ask(f"what is {1000 + turn} times {7000 + turn}")
            seconds = time.perf_counter() - start
            assert answer.status == "ok"
            if turn in (5, 500):
                (fifth if turn == 5 else last).append(seconds)
    report("500th turn / 5th", median(last), median(fifth))


def embedded(runs: int) -> None:
    question, product = "what's 20598162 times 83106206?", "1,711,835,094,393,372"
    fresh = process(LLMCALC, "ask", "-m", "local", "--no-save", question, expect=product)

    def again() -> float:
        command = [LLMCALC, "chat", "-m", "local", "--no-save", "--terse"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, text=True, **pipes) as chat:
            for _ in range(2):
                start = time.perf_counter()
                print(question, file=chat.stdin, flush=True)
                assert product in chat.stdout.readline()
            return time.perf_counter() - start

    compare("embedded: new process / asked again", fresh, again, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--local", action="store_true")
    arguments = parser.parse_args()
    runs = arguments.runs
    if arguments.local:
        embedded(min(runs, 3))

    with tempfile.TemporaryDirectory() as home, Server(then=round_trip, strict=False) as server:
        os.environ |= {"LLMCALC_HOME": home, "LLM_USER_PATH": home}
        if shutil.which("qalc"):
            ours = process(LLMCALC, "calc", "6574*9132", expect="60033768")
            qalc = process("qalc", "-t", "6574*9132", expect="60033768")
            compare("calc / qalc -t", ours, qalc, runs)
        if shutil.which("llm"):
            question = "what is 16 times 19?"
            ours = process(LLMCALC, "ask", *server.arguments(), question, expect="304")
            endpoint = ["llm", "openai", "endpoint", server.url, "-m", "test-model"]
            llm = process(*endpoint, "-T", "simple_eval", question, expect="304")
            compare("ask --no-verify, one round trip / llm", ours, llm, runs)
            ours = first_prompt(LLMCALC, "chat", *server.arguments(), prompt="›")
            llm = first_prompt("llm", "chat", "--key", "unused", prompt="\n> ")
            compare("chat, to its first prompt / llm chat", ours, llm, runs)
        second_working(min(runs, 5))
        long_chat(runs)


if __name__ == "__main__":
    main()

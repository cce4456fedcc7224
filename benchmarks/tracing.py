"""Tracing's speed: a long answer against many sources, a long chat, and a very long number.

Run it as `python benchmarks/tracing.py`. Times are CPU time, the best of several runs.
"""

import time
from collections.abc import Callable
from random import Random

from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import ToolResult, User
from llmcalc.tracing import Tracer

_PARAGRAPH = (
    "In the {region} region, sales for the period came to **${a:,.2f}**, which is ahead of the "
    "plan that was agreed at the start of the year. Returns were about {b:,.0f}, and the rest is "
    "explained by the change in the mix of products that were sold. Taken together, that gives "
    "{a:,.2f} + {b:,.2f} = {total:,.2f} before any tax is taken off.\n\n"
)


def milliseconds(work: Callable[[], object], runs: int = 9) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return (time.process_time() - start) * 1000

    return min(once() for _ in range(runs))


def result(name: str, numbers: list[str]) -> ToolResult:
    cells = (
        ResultValue(f"{name}.amount[{i}]", number, number, result=name, column="amount", row=i)
        for i, number in enumerate(numbers, 1)
    )
    return ToolResult("", values=tuple(cells))


def long_answer(random: Random) -> None:
    amounts = [random.randrange(10**5, 10**9) / 100 for _ in range(10_000)]
    tracer = Tracer()
    tracer.observe(User("How did each region do?"))
    tracer.review(result("r1", [f"{amount:.2f}" for amount in amounts]))
    answer = ""
    while len(answer.split()) < 2000:
        a, b = random.sample(amounts, 2)
        answer += _PARAGRAPH.format(region="North", a=a, b=b, total=a + b)
    figures = tracer.check(answer)
    assert {figure.verdict for figure in figures} == {"traced"}
    took = milliseconds(lambda: tracer.check(answer))
    print(f"2,000 words, {len(figures)} figures, 10,000 sources: {took:.1f} ms (target: 50)")


def long_chat(random: Random) -> None:
    tracer = Tracer()

    def turn() -> None:
        numbers = [str(random.randrange(10**3, 10**9)) for _ in range(20)]
        tracer.observe(User(f"What about {numbers[0]} and {numbers[1]}?"))
        tracer.review(result("r1", numbers[2:]))
        tracer.check(f"It is {numbers[2]}, from {numbers[0]}, or about 1.5 million.")

    early = milliseconds(turn)
    for _ in range(500):
        turn()
    print(f"The 500th turn against the 5th: {milliseconds(turn) / early:.2f} times (target: 2)")


def long_number(random: Random) -> None:
    number = "7" + "".join(random.choices("0123456789", k=456_573))

    def trace() -> None:
        tracer = Tracer()
        tracer.review(result("r1", [number]))
        assert tracer.check(number)[0].verdict == "traced"

    print(f"A result of 456,574 digits, quoted whole: {milliseconds(trace, runs=3):.0f} ms")


if __name__ == "__main__":
    for benchmark in (long_answer, long_chat, long_number):
        benchmark(Random(1))

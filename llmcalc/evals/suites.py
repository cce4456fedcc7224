"""The built-in suites. Their numbers are generated from a random seed."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from fractions import Fraction
from functools import partial
from pathlib import Path
from random import Random

from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.evals import wordings, wordings_heldout
from llmcalc.evals.cases import EvalCase
from llmcalc.evals.everyday import everyday
from llmcalc.evals.orders import Orders

DEFAULT_SUITES = ("arithmetic", "everyday", "lookup", "compose", "tables")

_GOODS = (
    *("anchor", "barrel", "candle", "drill", "easel", "funnel", "goblet", "hammock"),
    *("kettle", "lantern", "mallet", "paddle", "saddle", "trowel", "violin", "whistle"),
)
_TABLE_SIZES = (100, 1_000, 50_000)


def generate(suite: str, seed: int, count: int, folder: Path) -> list[EvalCase]:
    """The first `count` cases, the same whatever `count` is. Tables are written in `folder`."""
    orders = Orders(seed, folder)
    makers: dict[str, Callable[[Random, int], EvalCase]] = {
        "arithmetic": _arithmetic,
        "everyday": partial(everyday, wordings.WORDINGS),
        "everyday-heldout": partial(everyday, wordings_heldout.WORDINGS),
        "lookup": _lookup,
        "compose": _compose,
        "tables": partial(orders.case, _TABLE_SIZES),
        **{f"tables-{size}": partial(orders.case, (size,)) for size in _TABLE_SIZES},
    }
    if suite not in makers:
        close = "".join(f" Did you mean {name}?" for name in get_close_matches(suite, makers, 1))
        raise UsageError(f"There is no suite '{suite}'.{close} The suites: {', '.join(makers)}.")
    cases = (makers[suite](Random(f"{suite} {seed} {i}"), i) for i in range(count))
    return [replace(case, suite=suite, id=f"{suite}-{i}") for i, case in enumerate(cases, 1)]


def _arithmetic(random: Random, index: int) -> EvalCase:
    a, b = (random.randrange(10**6, 10**9) for _ in range(2))
    c, d, e, f = (random.randrange(101, 10**4) for _ in range(4))
    problems = (
        (f"What is {a} times {b}?", a * b),
        (f"Work out ({c} * {d}) * {e}.", c * d * e),
        (f"Calculate (({c} + {d}) * ({e} - {f})) + {a}.", (c + d) * (e - f) + a),
        (f"Multiply {a:,} by {c:,}.", a * c),
        (f"Subtract {min(a, b)} from {max(a, b)}.", abs(a - b)),
        (f"What is {a * c} divided by {c}?", a),
        (f"Evaluate {c} * ({d} + {e} * ({f} - {c})).", c * (d + e * (f - c))),
        (f"What is the product of {c}, {d} and {e}?", c * d * e),
    )
    question, answer = problems[index % len(problems)]
    return EvalCase("", "", question, Fraction(answer))


def _lookup(random: Random, index: int) -> EvalCase:
    stock = _stock(random)
    item = random.choice(_GOODS)
    questions = (
        f"How many units of {item} are in stock?",
        f"Look up the stock of {item}.",
        f"What is our current stock level for {item}?",
    )
    question = questions[index % len(questions)]
    return EvalCase("", "", question, Fraction(stock[item]), tools=(_lookup_tool(stock),))


def _compose(random: Random, index: int) -> EvalCase:
    stock = _stock(random)
    one, other = random.sample(_GOODS, 2)
    questions = (
        f"How many units of {one} and {other} are in stock in total?",
        f"Add the stock of {one} to the stock of {other}.",
        f"What is the combined stock of {one} and {other}?",
    )
    question, answer = questions[index % len(questions)], Fraction(stock[one] + stock[other])
    return EvalCase("", "", question, answer, tools=(_lookup_tool(stock),))


def _stock(random: Random) -> dict[str, int]:
    return dict(zip(_GOODS, random.sample(range(10**4, 10**8), len(_GOODS)), strict=True))


def _lookup_tool(stock: dict[str, int]) -> Callable[[str], int]:
    def lookup(item: str) -> int:
        """The number of units of an item that are in stock."""
        name = item.strip().lower().removesuffix("s")
        if name not in stock:
            raise LlmcalcError(f"There is no item '{item}'. The items: {', '.join(stock)}.")
        return stock[name]

    return lookup

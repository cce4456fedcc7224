"""The one registry of functions. Evaluation, completion, help and the docs all read it."""

from functools import cache
from importlib import import_module

from llmcalc.calc.functions.registry import REGISTERED, Function

__all__ = ["Function", "by_topic", "every", "find", "spellings"]

_TOPICS = {
    "powers": "Roots and logarithms",
    "rounding": "Rounding",
    "trigonometry": "Trigonometry",
    "integers": "Whole numbers",
    "lists": "Lists and statistics",
    "series": "Running totals and lines of best fit",
    "distributions": "Distributions and tests",
    "finance": "Finance",
    "loans": "Loan payments",
    "calendar": "Dates",
    "logic": "Equations and conditions",
}


def find(name: str) -> Function | None:
    return spellings().get(name.lower())


def every() -> list[Function]:
    return [function for group in by_topic().values() for function in group]


@cache
def spellings() -> dict[str, Function]:
    return {name: function for function in every() for name in (function.name, *function.aliases)}


@cache
def by_topic() -> dict[str, list[Function]]:
    """The modules load on first use, since plain arithmetic needs none of them."""
    modules = {topic: import_module(f"{__name__}.{name}") for name, topic in _TOPICS.items()}
    return {topic: REGISTERED[module.__name__] for topic, module in modules.items()}

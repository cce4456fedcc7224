"""Puts formulas in an order in which they can be computed."""

from collections.abc import Container, Iterable, Iterator, Mapping

from llmcalc.core.results import NamedResult


class CycleError(Exception):
    def __init__(self, names: list[str]) -> None:
        self.names = names  # each reads the next, and the last reads the first

    def described(self, formulas: Mapping[str, NamedResult]) -> str:
        labels = [formulas[name].label for name in self.names]
        chain = [*labels[:4], "…", labels[-1]] if len(labels) > 6 else labels
        return f"{labels[0]} depends on itself: {' → '.join([*chain, labels[0]])}"


def in_order(
    wanted: Iterable[str], formulas: Mapping[str, NamedResult], old_values: Container[str] = ()
) -> list[NamedResult]:
    """The wanted formulas and all that they read, each after those that it reads.

    One in `old_values` may read its own old value, as in `price = price + 10`.
    """

    def reads(name: str) -> Iterator[str]:
        found = formulas[name].reads.values()
        return (r for r in found if r in formulas and not (r == name and r in old_values))

    done: dict[str, NamedResult] = {}
    for first in wanted:
        path = {} if first in done else {first: reads(first)}
        while path:  # a chain of 10,000 steps is too deep for recursion
            name = next(reversed(path))
            read = next((other for other in path[name] if other not in done), None)
            if read is None:
                done[name] = formulas[name]
                path.popitem()
            elif read in path:
                raise CycleError(list(path)[list(path).index(read) :])
            else:
                path[read] = reads(read)
    return list(done.values())

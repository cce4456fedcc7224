"""Where a calculation's operands came from, and whether its result is evidence of anything."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from llmcalc.core.digits import EXACT
from llmcalc.core.results import ResultValue
from llmcalc.figures.arithmetic import (
    Number,
    last_nonzero_place,
    parse,
    shifted,
    significant_digits,
    size,
)
from llmcalc.tracing.sources import GIVEN, Lineage, Source

EXEMPT = frozenset(map(Decimal, (0, 1, 2, 100)))


def lineage_of(
    expression: str,
    parents: Sequence[Source],
    unsourced: Sequence[str] = (),
    slips: dict[str, str] | None = None,
    *,
    reads_a_table: bool = False,
    reducer: str | None = None,
    result: str = "",
) -> Lineage:
    """The lineage of a result of `parents` and of the `unsourced` literals."""
    guesses: dict[Number | str, str] = {}
    all_slips: dict[str, str] = {}
    for parent in parents:
        guesses |= parent.lineage.unsourced
        all_slips |= parent.lineage.slips
    for literal in unsourced:
        guesses.setdefault(value_of(literal), literal)
    return Lineage(
        expression,
        tuple(parents),
        tuple(text for value, text in guesses.items() if value not in EXEMPT),
        guesses,
        all_slips | (slips or {}),
        reads_a_table or any(parent.lineage.is_grounded for parent in parents),
        reducer,
        any(parent.sense == "percent" and parent.lineage is GIVEN for parent in parents)
        or any(parent.lineage.in_percent for parent in parents),
        frozenset([result]) if result else frozenset().union(*(p.lineage.results for p in parents)),
    )


def merged(lineages: Sequence[Lineage]) -> Lineage:
    """The lineage of a whole result, from those of its parts."""
    parents = {parent: None for lineage in lineages for parent in lineage.parents}
    unsourced = [literal for lineage in lineages for literal in lineage.unsourced.values()]
    slips = {typed: meant for lineage in lineages for typed, meant in lineage.slips.items()}
    whole = lineage_of(lineages[0].expression, list(parents), unsourced, slips)
    is_grounded = any(lineage.is_grounded for lineage in lineages)
    return replace(whole, is_grounded=is_grounded, results=lineages[0].results)


def value_of(literal: str) -> Number | str:
    number = parse(literal.removesuffix("%"))
    if number is None:
        return literal
    return size(shifted(number, -2) if literal.endswith("%") else number)


def is_laundered(value: Number | str, lineage: Lineage) -> bool:
    """Whether a result only hands back a number that the model made up."""
    value = value if isinstance(value, str) else size(value)
    if value in lineage.unsourced:
        if value in EXEMPT:
            return not lineage.is_grounded
        return not _is_coincidence(value, lineage)
    if lineage.is_grounded or len(lineage.assumptions) != 1:
        return False
    guess = value_of(lineage.assumptions[0])
    if not isinstance(guess, Decimal) or not isinstance(value, Decimal) or not value:
        return False
    # With nothing else in it, 3.6 * 100 and round(360.2) are 360 in disguise.
    unit = Decimal((0, (1,), min(0, last_nonzero_place(value))))
    is_near = EXACT.subtract(value, unit) < guess < EXACT.add(value, unit)
    return is_near or significant_digits(guess) == significant_digits(value)


def is_echo(source: Source, value: ResultValue) -> bool:
    """Whether a result only hands back a number of the user's, as `total = 1250` does."""
    lineage = source.lineage
    if not value.calculated or value.reducer or lineage.unsourced or len(lineage.parents) != 1:
        return False
    [parent] = lineage.parents
    return parent.origin in ("user", "memory") and parent.value == source.value


def _is_coincidence(value: Number | str, lineage: Lineage) -> bool:
    """The user's 3600 seconds over an assumed 60 really are 60 minutes."""
    reduces = lineage.reducer is not None and value_of(lineage.reducer) == value
    inherited = any(value in parent.lineage.unsourced for parent in lineage.parents)
    return reduces and lineage.is_grounded and not inherited


def likely_meant(literal: str, candidates: Iterable[str]) -> str | None:
    """The first candidate that a slip of the pen would turn into `literal`."""
    typed = literal.replace(".", "")
    for candidate in candidates:
        meant = candidate.replace(".", "")
        if max(len(meant.strip("0")), len(typed.strip("0"))) < 3:
            # Short numbers are all one slip apart, but a long round one can lose a zero.
            if len(meant) > 4 and len(typed) > 3 and meant.strip("0") == typed.strip("0") != "1":
                return candidate
        elif typed == meant or _slips_between(literal, candidate) <= (2 if len(meant) > 7 else 1):
            return candidate
    return None


def _slips_between(typed: str, meant: str) -> int:
    """The length of the stretch in which they differ; two swapped digits count as one."""
    shorter = min(len(typed), len(meant))
    start = next((i for i in range(shorter) if typed[i] != meant[i]), shorter)
    end = next((i for i in range(shorter - start) if typed[~i] != meant[~i]), shorter - start)
    ours, theirs = typed[start : len(typed) - end], meant[start : len(meant) - end]
    return 1 if len(ours) == 2 and ours == theirs[::-1] else max(len(ours), len(theirs))

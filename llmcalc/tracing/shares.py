"""Which sources a percentage may be traced to. A count, an amount or an id is none of them."""

import re
from decimal import Decimal

from llmcalc.core.kinds import Kind, names_a_share
from llmcalc.core.results import ResultValue
from llmcalc.figures.arithmetic import Number, size
from llmcalc.figures.mention import Mention
from llmcalc.tracing.context import sentence_around
from llmcalc.tracing.result_tables import Cell
from llmcalc.tracing.sources import EITHER, NEITHER, PERCENT, RATIO, Lineage, Shares

_A_NOUN = re.compile(r" (?!(?:and|or|to|on|of|for|in|a|an|per|over|with|is|at|pct|pc)\b)[a-z]")
_CHARGED = re.compile(r"\b(?:tax|vat|gst|tip|interest|off|commission|raise|return)\b", re.I)


def shares_of_result(
    value: ResultValue, number: Number, lineage: Lineage, cell: Cell | None
) -> Shares:
    if value.kind is Kind.RATIO:
        return EITHER if lineage.in_percent else RATIO  # 6/12 is 0.5% if the user's 6 was 6%
    if value.kind is Kind.PERCENTAGE:
        # A column headed "Discount %" may hold 15 or 0.15.
        may_be_ratio = not _is_scaled(lineage)
        is_open = lineage.in_percent or (may_be_ratio and _is_within_one(number, cell))
        return EITHER if is_open else PERCENT
    if value.kind is not Kind.UNKNOWN:
        return NEITHER
    if value.calculated:
        return _of_calculation(number, lineage)
    if not value.tables:
        return EITHER  # nothing is known about what a user's tool returns
    if any(map(names_a_share, value.labels)):  # a table with one indicator in each row
        return EITHER
    return RATIO if _is_within_one(number, cell if value.stored else None) else NEITHER


def shares_of_typed(mention: Mention, text: str) -> Shares:
    """A bare number of the user's may be a rate: "0.05", or the 5 of "the rate is 5"."""
    if isinstance(mention.value, str) or not mention.text[0].isdigit():
        return NEITHER
    before, after = sentence_around(text, mention)
    around = before[-30:] + " " + after[:20]
    if names_a_share(after[:12]) or _CHARGED.match(after[1:]):
        return EITHER
    if not _A_NOUN.match(after) and (names_a_share(around) or _CHARGED.search(around)):
        return EITHER
    return RATIO if size(mention.value) < 1 else NEITHER


def _of_calculation(number: Number, lineage: Lineage) -> Shares:
    """Of a result whose operations do not show its kind, such as 34.5 - 31.2."""
    parents = [parent for parent in lineage.parents if parent.value not in (1, 100)]
    if any(parent.currencies for parent in parents):
        return NEITHER
    rates = [parent for parent in parents if "percent" in parent.shares]
    if rates and (len(rates) == len(parents) or (lineage.in_percent and not _is_scaled(lineage))):
        return EITHER
    is_whole = size(number) >= 1 and (size(number) > 100 or number == int(number))
    return NEITHER if is_whole and not any(parent.shares for parent in parents) else RATIO


def _is_scaled(lineage: Lineage) -> bool:
    return Decimal(100) in (*lineage.unsourced, *(parent.value for parent in lineage.parents))


def _is_within_one(number: Number, cell: Cell | None) -> bool:
    numbers = cell.table.numbers(cell.column) if cell and size(number) <= 1 else [number]
    return all(size(each) <= 1 for each in numbers) and any(0 < size(n) < 1 for n in numbers)

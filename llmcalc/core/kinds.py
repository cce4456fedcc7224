"""What a number is, and what arithmetic makes of it. The calculator and SQL share these rules."""

from collections.abc import Iterable, Sequence
from enum import StrEnum


class Kind(StrEnum):
    COUNT = "count"
    MONEY = "money"
    RATIO = "ratio"  # a share of one: 0.75 is 75%
    PERCENTAGE = "percentage"  # a share of a hundred: 75 is 75%
    DATE = "date"
    QUANTITY = "quantity"  # it has a unit
    UNKNOWN = "unknown"


Term = Kind | int  # an operand's kind, or its value if it is a typed 0, 1 or 100
SHARES = (Kind.RATIO, Kind.PERCENTAGE)

_SHARE_WORDS = (
    r"\b(?:per ?cent\w*|pct|perc|rates?|share|margin|growth|discount|yield|apr|apy|roi|ctr|cagr|yoy"
    r"|churn|inflation|unemployment|humidity|turnout|occupancy|utili[sz]ation|attendance|accuracy"
    r"|probability|retention|conversion)\b"
)
_AMOUNTS = (
    r"\b(?:hourly|daily|day|nightly|pay|bill\w*|exchange|fx|heart|amount|price|count|id|code)\b"
)
_NEUTRAL = {Kind.RATIO: (0, 1), Kind.PERCENTAGE: (0, 100), Kind.COUNT: (0, 1)}


def names_a_share(words: str) -> bool:
    """Whether a heading or label of the user's, such as "Discount %", speaks of a percentage."""
    import re

    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", words).lower()
    return "%" in words or bool(re.search(_SHARE_WORDS, spaced) and not re.search(_AMOUNTS, spaced))


def term_of(number: object) -> Term:
    """A typed number as an operand."""
    return next((known for known in (0, 1, 100) if number == known), Kind.UNKNOWN)


def kind_of_term(term: Term) -> Kind:
    return term if isinstance(term, Kind) else Kind.UNKNOWN


def kind_of_sum(terms: Iterable[Term]) -> Kind:
    """The kind that the terms have in common. `1 - ratio` is a ratio, and `5 + ratio` is not."""
    distinct = set(terms)
    kinds = [term for term in distinct if isinstance(term, Kind)]
    if set(kinds) == {Kind.PERCENTAGE, Kind.UNKNOWN}:  # a rate, less a target of 5
        return Kind.PERCENTAGE
    if len(kinds) != 1:
        return Kind.UNKNOWN
    [kind] = kinds
    return kind if distinct <= {kind, *_NEUTRAL.get(kind, (0,))} else Kind.UNKNOWN


def kind_of_product(above: Sequence[Term], below: Sequence[Term]) -> Kind:
    """The kind of the product of `above`, divided by the product of `below`."""
    top, bottom = ([t for t in side if t not in (*SHARES, 100)] for side in (above, below))
    has_share = any(term in SHARES for term in above)
    # A 100 is an amount where the fraction needs one (100/400), and a change of scale elsewhere.
    up, down = above.count(100), below.count(100)
    if up and bottom and not (top or has_share):
        top, up = [*top, Kind.UNKNOWN], up - 1
    if down and top and not bottom and Kind.PERCENTAGE not in above:
        bottom, down = [*bottom, Kind.UNKNOWN], down - 1
    scale = up + above.count(Kind.PERCENTAGE) - down - below.count(Kind.PERCENTAGE)

    if up == 1 and not below and top in ([], [Kind.UNKNOWN]) and len(above) == 2:
        return Kind.PERCENTAGE  # whatever is multiplied by 100 alone is taken for a ratio
    if bottom == [Kind.COUNT] and len(top) == 1 and top != bottom and not scale:
        return Kind.MONEY if top == [Kind.MONEY] else Kind.UNKNOWN  # an average
    if top.count(Kind.MONEY) > bottom.count(Kind.MONEY) and not scale:
        return Kind.MONEY if top.count(Kind.MONEY) == 1 and not bottom else Kind.UNKNOWN
    divides_by_share = any(term in SHARES for term in below)
    if len(top) > len(bottom) or not (bottom or has_share or divides_by_share):
        return Kind.UNKNOWN
    return {-1: Kind.RATIO, 0: Kind.RATIO, 1: Kind.PERCENTAGE}.get(scale, Kind.UNKNOWN)

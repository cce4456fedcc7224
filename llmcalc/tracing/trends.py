"""Sentences that their own figures contradict: "rose from 60 to 54"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from llmcalc.figures.mention import Mention
from llmcalc.figures.periods import is_amount
from llmcalc.tracing.context import sentence_around

UP = r"r[io]se[ns]?|rising|increas\w+|gr[eo]w\w*|climb\w+|jump\w+|surg\w+|up"
DOWN = r"f[ae]ll(?:s|en|ing)?|drop\w*|decreas\w+|declin\w+|shr[aiu]nk\w*|dip\w*|slip\w+|down"
_MOVE = rf"\b(?:(?P<up>{UP})|(?P<down>{DOWN}))"
_HEDGE = r"(?:about |roughly |around |just |only )?"
_AMOUNT = r"(?: (?:by )?(?:about |roughly )?\S*\d\S*| \w+ly| year over year)?,?"
_WHEN = r"(?: \(?(?:in|on|at|for|last|this) [\w ]{1,20}?\)?| \([\w ]{1,20}\))?"
_NOUN = r"(?P<noun> [a-z]+)??"
_MOVES_FROM = re.compile(rf"{_MOVE}{_AMOUNT} \(?(?P<word>from|to) {_HEDGE}\Z", re.IGNORECASE)
_THEN = re.compile(rf"{_NOUN}{_WHEN},? (?P<word>to|from) {_HEDGE}")
_AGAINST = re.compile(
    rf"{_NOUN}{_WHEN}(?:,? \(?(?:(?P<up>up)|(?P<down>down)){_AMOUNT} from"
    r"|\)?,? (?:is|was|are|were) (?:(?P<more>(?:higher|more|greater|larger) than|above)"
    r"|(?P<less>(?:lower|less|smaller) than|below))(?: [A-Z]\w*(?:['’]s)?)*)"
    rf" \(?{_HEDGE}"
)
_MAY_COMPARE = re.compile(r" (?:from|than|above|below) ")
_RANKING = re.compile(r"\b(?:rank\w*|place|position|ages?)\b", re.IGNORECASE)
_UNIT = re.compile(r" (?!(?:in|on|at|for|to|from|and|a|an|per|last|this|over|the|by)\b)[a-z]+")


def contradictions(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[Mention, str]]:
    """The second figure of each pair that moves against its verb, with the reason."""
    if not _MAY_COMPARE.search(text):
        return
    for first, second in _pairs(mentions):
        if not (claim := _claim(text, first, second)) or not _are_alike(text, first, second):
            continue
        old, new, rises = claim
        assert not isinstance(old.value, str) and not isinstance(new.value, str)
        is_positive = min(old.value, new.value) > 0  # a loss that grows becomes smaller
        if is_positive and (new.value < old.value if rises else new.value > old.value):
            said, truth = ("more", "less") if rises else ("less", "more")
            yield second, f"{new.text} is {truth} than {old.text}, not {said}"


def _pairs(mentions: Sequence[Mention]) -> Iterator[tuple[Mention, Mention]]:
    """Neighbours, and those with one figure between them: "$5, up 25% from $4"."""
    amounts = list(filter(is_amount, mentions))
    for first, second in (*pairwise(amounts), *zip(amounts, amounts[2:], strict=False)):
        if second.start - first.end < 60:
            yield first, second


def _claim(text: str, first: Mention, second: Mention) -> tuple[Mention, Mention, bool] | None:
    """The figure that is compared with, the one that is compared, and whether that is larger."""
    if against := _AGAINST.fullmatch(text, first.end, second.start):
        return second, first, bool(against["up"] or against["more"])
    if not (then := _THEN.fullmatch(text, first.end, second.start)):
        return None
    before = sentence_around(text, first)[0]
    move = _MOVES_FROM.search(before)
    if not move or move["word"].lower() == then["word"] or _RANKING.search(before):
        return None
    old, new = (first, second) if then["word"] == "to" else (second, first)
    return old, new, bool(move["up"])


def _are_alike(text: str, first: Mention, second: Mention) -> bool:
    """Unlike "from 90 minutes to 2 hours", or "up $5 from 20 orders"."""
    signs = [re.sub(r"[\w., ]", "", mention.text) for mention in (first, second)]
    written = (_UNIT.match(text, mention.end) for mention in (first, second))
    units = {unit[0].rstrip("s") for unit in written if unit}
    is_scaled = len(first.readings) != len(second.readings)  # "from 5 to 6 million"
    return signs[0] == signs[1] and not is_scaled and len(units) < 2

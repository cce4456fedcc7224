"""Find the figures in a text."""

import re
from collections.abc import Iterable
from itertools import chain

from llmcalc.tracing.dates import dates_in
from llmcalc.tracing.labels import URL, labels_in
from llmcalc.tracing.mention import Mention
from llmcalc.tracing.numerals import numerals_in
from llmcalc.tracing.words import numbers_in_words

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_ODD_SPACE = re.compile("[\u00a0\u2002-\u200a\u202f]")
_TAKEN = "\0"


def figures_in(text: str, *, everything: bool = False) -> list[Mention]:
    """The numbers, dates and times that `text` states, in order.

    Labels, list markers and number words up to ten are left out, unless `everything` is set.
    """
    if any(mark in text for mark in _INVISIBLE):
        return _as_displayed(text, everything)
    rest = _without(plainly_spaced(text), (match.span() for match in URL.finditer(text)))
    found: list[Mention] = []
    taken = bytearray(len(text))
    for mention in dates_in(rest):
        if not any(taken[mention.start : mention.end]):
            taken[mention.start : mention.end] = b"\1" * len(mention.text)
            found.append(mention)
    labels = () if everything else labels_in(rest)
    rest = _without(rest, chain(labels, ((m.start, m.end) for m in found)))
    numerals = list(numerals_in(rest, in_names=everything))
    rest = _without(rest, ((m.start, m.end) for m in numerals))
    words = [m for m in numbers_in_words(rest) if everything or _is_worth_checking(m)]
    in_order = sorted(found + numerals + words, key=lambda m: m.start)
    return [m._replace(text=text[m.start : m.end]) for m in in_order]


def plainly_spaced(text: str) -> str:
    """`text`, as long as it was, with a plain space for each thin or unbreakable one."""
    return _ODD_SPACE.sub(" ", text)


def _is_worth_checking(words: Mention) -> bool:
    """Small number words are mostly grammar: "one of the two ways"."""
    value = words.value
    return isinstance(value, str) or value not in range(11)


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """`text`, as long as it was, with the spans struck out."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        start = max(start, position)
        if end > start:
            pieces += [text[position:start], _TAKEN * (end - start)]
            position = end
    return "".join(pieces) + text[position:]


def _as_displayed(text: str, everything: bool) -> list[Mention]:
    """A mark of no width between 3 and 60 leaves 360 on the screen, so 360 is what is read."""
    places = [i for i, character in enumerate(text) if character not in _INVISIBLE]

    def moved(mention: Mention) -> Mention:
        start, end = places[mention.start], places[mention.end - 1] + 1
        parts = tuple(map(moved, mention.parts))
        return mention._replace(text=text[start:end], start=start, end=end, parts=parts)

    visible = "".join(text[i] for i in places)
    return [moved(mention) for mention in figures_in(visible, everything=everything)]

"""Find the figures in a text."""

from collections.abc import Iterable, Iterator
from itertools import chain

from llmcalc.core.digits import spelled
from llmcalc.figures.arithmetic import size
from llmcalc.figures.dates import dates_in, is_day
from llmcalc.figures.headings import under_their_headings
from llmcalc.figures.labels import URL, labels_in
from llmcalc.figures.locales import in_their_locale
from llmcalc.figures.markup import Plain
from llmcalc.figures.mention import Mention
from llmcalc.figures.numerals import numerals_in
from llmcalc.figures.words import numbers_in_words

_TAKEN = "\0"


def figures_in(text: str, *, everything: bool = False) -> list[Mention]:
    """The numbers, dates and times that `text` states, in order.

    Labels, list markers and number words up to ten are left out, unless `everything` is set.
    """
    plain = Plain(text)

    def as_written(mention: Mention) -> Mention:
        start, end = plain.span(mention.start, mention.end)
        parts = tuple(map(as_written, mention.parts))
        return mention._replace(text=text[start:end], start=start, end=end, parts=parts)

    mentions = plain_figures_in(plain.text, everything=everything)
    return mentions if plain.text == text else list(map(as_written, mentions))


def plain_figures_in(text: str, *, everything: bool = False) -> list[Mention]:
    """As `figures_in`, for a text that has no markup left."""
    rest = _without(text, (match.span() for match in URL.finditer(text)))
    found: list[Mention] = []
    taken = bytearray(len(text))
    for mention in dates_in(rest):
        if not any(taken[mention.start : mention.end]):
            taken[mention.start : mention.end] = b"\1" * len(mention.text)
            found.append(mention)
    labels = () if everything else labels_in(rest)
    rest = _without(rest, chain(labels, ((m.start, m.end) for m in found)))
    numerals = list(numerals_in(rest, in_names=everything))
    numerals = under_their_headings(in_their_locale(numerals, rest, leniently=everything), text)
    rest = _without(rest, ((m.start, m.end) for m in numerals))
    words = [m for m in numbers_in_words(rest) if everything or _is_worth_checking(m)]
    return sorted(found + numerals + words, key=lambda m: m.start)


def literals_in(text: str) -> Iterator[str]:
    """The days and unsigned numbers typed in digits inside a call's text, spelled as literals.

    Any of them may come out in the call's result: the 12 of SKU-12, or the 5 of "5 million".
    """
    days = [mention for mention in dates_in(text) if is_day(mention.text)]
    yield from (day.text for day in days)
    for mention in numerals_in(_without(text, ((d.start, d.end) for d in days)), in_names=True):
        for figure in mention.parts or (mention,):
            if not isinstance(figure.value, str):
                yield spelled(size(figure.value))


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

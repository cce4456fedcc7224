"""Makes a whole question of a follow-up such as "And in March?", from the question before it."""

import re
from collections.abc import Iterator, Sequence

from llmcalc.core.question import Words
from llmcalc.core.transcript import NamedCell, TableShape, User
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.wording import (
    OutsideGrammarError,
    Wording,
    is_number,
    words_of,
)

_LEAD = re.compile(r"(?i)\b(?:in|on|at|for|from|by|per|with|to|during)(?: each)?(?: the)? \Z")
_ASKS = english.phrase(r"how|what|which|who|when|where|show|list")
_MEASURES = english.phrase(r"total|average|mean|median|sum")


def whole_question(earlier: User | None, user: User, table: TableShape) -> User:
    """`earlier` is itself whole. A question that stands alone comes back as it is."""
    if earlier is None or not user.text:
        return user
    part = english.PART_OF_THAT.match(user.text)
    opening = part or english.FOLLOWS.match(user.text)
    text = user.text[opening.end() if opening else 0 :].strip(" ,?.")
    new, old = _Parts(text, user.cells, table), _Parts(earlier.text, earlier.cells, table)
    cells = (*user.cells, *earlier.cells)
    if english.REFERS_BACK.search(text):
        raise OutsideGrammarError  # it may mean the result, which only the model has seen
    those = english.THOSE.search(text)
    is_fragment = not _ASKS.search(text) and (opening or not new.has("value", "measure", "rank"))
    if ((those or part) and old.has("rank")) or (
        not earlier.text and (is_fragment or those or opening)
    ):
        raise OutsideGrammarError
    if is_fragment:
        return User(_changed(old, new), cells)
    lacks_value = _MEASURES.search(text) and not new.has("value") and not english.ROWS.search(text)
    if not (those or opening or (lacks_value and not new.has("filter"))):
        return User(text, user.cells)
    if those:
        rows = english.ROWS.search(earlier.text)
        text = f"{text[: those.start()]}{rows[0] if rows else 'rows'}{text[those.end() :]}"
    kept = [
        old.with_lead(words, "for ")
        for kind, words in old.parts
        if kind.startswith("filter") and not new.has(kind)
    ]
    if lacks_value:
        kept[:0] = [f"of {words.text}" for kind, words in old.parts if kind == "value"]
    return User(" ".join([text, *dict.fromkeys(kept)]), cells)


class _Parts:
    """The words that a follow-up may replace, each with its kind."""

    def __init__(self, text: str, cells: Sequence[NamedCell], table: TableShape) -> None:
        self.text = text.rstrip("?. ")
        self._wording = Wording(self.text, table, lambda words, options: options[0])
        self.parts: list[tuple[str, Words]] = []
        for kind, words in self._found(cells):
            if not self._wording.is_explained(words):
                self._wording.explain(words)
                self.parts.append((kind, words))

    def has(self, *kinds: str) -> bool:
        return any(kind.startswith(kinds) for kind, _ in self.parts)

    def with_lead(self, words: Words, default: str = "") -> str:
        """With its "not", or its preposition."""
        for negation in self._wording.question.negations:
            if negation.start < words.start < negation.end:
                return self.text[negation.start : words.end]
        lead = _LEAD.search(self.text[: words.start])
        return (lead[0] if lead else default) + words.text

    def rest(self) -> list[Words]:
        return self._wording.unexplained()

    def _found(self, cells: Sequence[NamedCell]) -> Iterator[tuple[str, Words]]:
        wording, question = self._wording, self._wording.question
        for period in question.periods:
            unit = "year" if period.year and not (period.month or period.quarter) else "period"
            yield f"filter {unit}", period.bound or period
        for cell in cells:
            if found := re.search(rf"(?<!\w){re.escape(cell.words)}(?!\w)", self.text):
                yield f"filter on {cell.column}", words_of(found)
        yield from (("rank", ranking) for ranking in question.rankings)
        for amount in question.amounts:
            yield "filter amount", amount.bound or amount
        yield from (("filter period", words_of(m)) for m in english.WEEKEND.finditer(self.text))
        wording.name_columns()
        for named in wording.named:
            is_measure = any(m.text == named.text for m in question.measures)
            if named.columns[0].role == "flag":
                yield f"filter on {named.columns[0].name}", named
            elif english.EACH.search(self.text[: named.start]) or english.WHICH.search(
                self.text[: named.start]
            ):
                yield (
                    "value" if is_number(named.columns[0]) and question.rankings else "group",
                    named,
                )
            elif named.is_strong and is_number(named.columns[0]) and not is_measure:
                yield "value", named
        yield from (("group", words_of(m)) for m in english.TIME.finditer(self.text))
        yield from (("measure", words_of(m)) for m in _MEASURES.finditer(self.text))
        for pattern in (english.MONEY_IN, english.MONEY, english.UNITS):
            yield from (("value", words_of(m)) for m in pattern.finditer(self.text))


def _changed(old: _Parts, new: _Parts) -> str:
    """Each part of the fragment takes the place of one of its kind, or else is added."""
    edits: dict[Words, str] = {}
    added: list[str] = []
    for kind, words in new.parts:
        alike = [other for known, other in old.parts if known == kind]
        if kind == "filter period" and alike and not re.search(r"\d{4}", words.text):
            years = re.findall(r" \d{4}\b", alike[0].text)  # "March 2025", and then "April"
            words = Words(words.text + "".join(years[:1]), words.start, words.end)
        if kind == "filter year" and not alike:
            months = [
                w for k, w in old.parts if k == "filter period" and re.search(r"\d{4}", w.text)
            ]
            edits |= {month: re.sub(r"\d{4}", words.text, month.text) for month in months}
            if months:
                continue
        is_repeated = sum(known == kind for known, _ in new.parts) > 1
        if (len(alike) > 1 and kind != "value") or (alike and is_repeated):
            raise OutsideGrammarError
        if kind == "filter amount" and alike and words.text.replace(",", "").isdigit():
            edits[alike[0]] = re.sub(r"\d[\d,.]*", words.text, alike[0].text)
        elif alike and not new.with_lead(words).lower().startswith(
            ("not", "non", "exc", "without")
        ):
            edits[alike[0]] = words.text
        elif alike or kind == "rank":
            raise OutsideGrammarError
        else:
            added.append(new.with_lead(words, "for " if kind.startswith("filter") else ""))
    rest = [words for words in new.rest() if not english.ASIDE.fullmatch(words.text)]
    if rest and any(k.startswith("filter") and w.end + 1 == rest[0].start for k, w in new.parts):
        noun = rest.pop(0).text  # the "taxis" of "green taxis"
        added += [] if noun in old.text else [f"for {noun}"]
    if len(rest) == len(old.rest()) == 1:  # "women", and then "men"
        edits[old.rest()[0]] = rest[0].text
    elif rest or not new.parts:
        raise OutsideGrammarError
    text = old.text
    for words in sorted(edits, key=lambda words: -words.start):
        text = text[: words.start] + edits[words] + text[words.end :]
    if added and english.SHARE.search(text):  # it narrows the whole, and not only the part
        return f"{' '.join(added)}, {text}"
    return " ".join([text, *added])

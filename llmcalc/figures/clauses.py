"""Where a figure stands: its clause, its sentence, and its place in a table or under a heading."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from llmcalc.core.months import SHORT_MONTHS
from llmcalc.figures.headings import cells_in
from llmcalc.figures.mention import Mention
from llmcalc.figures.periods import is_amount

Span = tuple[int, int]

_SENTENCE_END = re.compile(
    r"(?<!\bvs)(?<!approx)(?<!\b[ei]\.[ge])[.!?](?=\s+[^\sa-z(])|;(?=\s)|\n|\|"
)
_BREAK = re.compile(
    rf"""(?P<comparing>\b(?:
        than|vs|versus|against|compar\w+|relative\ to|ahead\ of|behind|short\ of|unlike|except
      | exclud\w+|without|besides|apart\ from|outside|after|before|since|until|not|instead\ of
      | beat\w*|out(?:sold|sell|pac|perform|earn)\w*|overt[ao]\w+|trail\w*|lag(?:s|ged|ging)?
      | exceed\w*|surpass\w*|edg\w+\ out|(?:leads?|led|leading|tops|topped)(?=\ (?-i:[A-Z]))
      | (?:over|above|below|under)(?!\ \W?\d(?!\d{{3}}\b))|(?<=%\ )(?:on|of)(?=\ (?-i:[A-Z\d]))
      | double|twice|half|times|(?:up|down)\ (?:from|on)|out\ of|of(?=\ the\ \W?\d)
      | from(?!\ (?!{"|".join(SHORT_MONTHS)}|about|around|roughly|just|q\d|last)[a-z]
              |\ \d{{1,3}}\ (?!in\b|to\b|on\b)[a-z])
    )\b)
    | (?P<onward>\bto\b|→|->)
    | ,(?=\s) | :(?=\ the\b) | \ [/·•]\ | \b(?:and|but|while|whereas|then|followed\ by|though|so)\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ITEM = re.compile(r"[ \t]*(?:[-*+•]|\d+[.)]) ")
_LONGEST_LIST = 12  # lines between an item and its heading
_LONGEST_HEADING = 4  # words


class Clause(NamedTuple):
    start: int
    end: int
    compares: bool = False  # it starts with "than", "up from", "ahead of" or the like


class TablePlace(NamedTuple):
    heading: Span
    row: list[Span]  # the other cells


class Passage:
    """A text, cut up only as far as it is asked about."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        self.text = text
        self.mentions = mentions
        self._clauses: dict[Span, list[Clause]] = {}

    def amounts_in(self, start: int, end: int) -> list[Mention]:
        inside = self.mentions[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        return list(filter(is_amount, inside))

    def sentence_at(self, place: int) -> Span:
        """A cell of a table counts as a sentence."""
        at = bisect_right(self._ends, place)
        return self._ends[at - 1], self._ends[at] - 1

    def clauses_of(self, sentence: Span) -> list[Clause]:
        if sentence not in self._clauses:
            clauses, start, compares = [], sentence[0], False
            for cut in _BREAK.finditer(self.text, *sentence):
                # "came to $5" is one clause, and "from $4 to $5" is two.
                if not cut["onward"] or self.amounts_in(start, cut.start()):
                    clauses.append(Clause(start, cut.start(), compares))
                    start, compares = cut.start(), bool(cut["comparing"])
            self._clauses[sentence] = [*clauses, Clause(start, sentence[1], compares)]
        return self._clauses[sentence]

    def clause_at(self, place: int) -> Clause:
        clauses = self.clauses_of(self.sentence_at(place))
        return next(clause for clause in reversed(clauses) if clause.start <= place)

    def table_place(self, place: int) -> TablePlace | None:
        row = self._rows.get(self.text.rfind("\n", 0, place), [])
        for heading, (start, end) in row:
            if start <= place < end:
                return TablePlace(heading, [cell for _, cell in row if cell[0] != start])
        return None

    def heading_over(self, place: int) -> Span | None:
        """The short line, such as "South:", that a list's item stands under."""
        start = self.text.rfind("\n", 0, place) + 1
        if not (item := _ITEM.match(self.text, start)):
            return None
        for _ in range(_LONGEST_LIST if start else 0):
            start, end = self.text.rfind("\n", 0, max(start - 1, 0)) + 1, max(start - 1, 0)
            line, above = self.text[start:end], _ITEM.match(self.text, start)
            if line.strip() and not (above and _indent(above[0]) >= _indent(item[0])):
                return (start, end) if len(re.findall(r"\w+", line)) <= _LONGEST_HEADING else None
        return None

    @cached_property
    def _starts(self) -> list[int]:
        return [mention.start for mention in self.mentions]

    @cached_property
    def _ends(self) -> list[int]:
        return [0, *(end.end() for end in _SENTENCE_END.finditer(self.text)), len(self.text) + 1]

    @cached_property
    def _rows(self) -> dict[int, list[tuple[Span, Span]]]:
        """Each table row's headings and cells, by the line break before it."""
        rows: dict[int, list[tuple[Span, Span]]] = {}
        for _, _, heading, cell in cells_in(self.text):
            line = self.text.rfind("\n", 0, cell.start())
            rows.setdefault(line, []).append((heading.span(), cell.span()))
        return rows


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

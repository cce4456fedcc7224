"""Whether a figure stands with the labels of its own row, or with those of another.

A figure is misplaced only where the text gives it to another row. A text that names no row, or
that can be read either way, leaves it alone.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from llmcalc.figures.clauses import Clause, Passage, Span
from llmcalc.figures.mention import Mention
from llmcalc.figures.periods import Key, periods_in
from llmcalc.tracing.result_tables import NAME, WORD, Cell, Dimension, ResultTable

Spellings = Mapping[str, tuple[Key, str]]

_EVERYDAY = {"other", "others", "total", "all", "none", "unknown", "yes", "no", "new", "the", "i"}
_ARTICLE = re.compile(r"A (?!(?:is|was|has|had|at|and|with|won|got|[a-z]+(?:ed|s))\b)[\w$]")
_JOINED = re.compile(r"(?:,? (?:and|or|&|vs\.?|versus|to|through)|,) (?:the |in |for )?|[-–/]")
_LABEL_THEN_FIGURE = re.compile(r"(?:['’]s?|:)? \(?(?:about |~)?")
_FIGURE_THEN_LABEL = re.compile(r"(?: [a-z]+)? (?:(?:in|for|on|at) (?:the )?|\()")
_A_GAP = re.compile(r"(?: \w+)? (?:more|less|fewer|higher|lower|ahead|behind|above|below|short)\b")
_ANOTHER = re.compile(
    r"\b(?:(?:an)?others?|rest|remain\w+|else\w*|next|previous\w*|prior|preceding|following|earlier"
    r"|later|ago|(?:last|this) (?:year|quarter|month|week)|runner|former|latter|rival|the first"
    r"|(?:year|quarter|month|week|day) (?:before|after)|overall|combined|together)\b",
    re.IGNORECASE,
)
_A_NEW_SUBJECT = re.compile(
    r"\b(?:\w{2,}est(?<!interest)|best|worst|top|bottom|most|least|leader|winner|peak|record|max\w*"
    r"|min(?:imum)?|second|third|last|low|high|all|every|no|none|one)\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r", (?:with|at)\b")
_FRONTED = re.compile(r"\W*(?:At|With) ")


class Label(NamedTuple):
    start: int
    end: int
    keys: frozenset[Key]
    is_sure: bool = True  # not so for "sales", where the label is "Sales"
    is_everyday: bool = False  # "other", or the "A" of "A total of"


class Binder:
    """Binds the figures of one answer. `cells_of` gives every cell that a figure's value fits."""

    def __init__(self, passage: Passage, cells_of: Callable[[Mention], Iterable[Cell]]) -> None:
        self._passage = passage
        self._text = passage.text
        self._cells_of = cells_of
        self._labels: dict[tuple[ResultTable, Span], list[Label]] = {}

    def rival(self, mention: Mention, cell: Cell) -> str:
        """The label of another row that the figure stands with; empty if there is none."""
        keys = (d.rows[cell.row] for d in cell.table.dimensions if cell.row in d.rows)
        names = {key for key in keys if key[0] == NAME}  # Ben may be a name and also a manager
        for dimension in cell.table.dimensions:
            if cell.row in dimension.rows and len(dimension.keys) > 1:
                own = {*names, dimension.rows[cell.row]}
                rivals = self._rivals(mention, cell, dimension)
                if label := next((each for each in rivals if not each.keys & own), None):
                    return self._text[label.start : label.end]
        return ""

    def category_beside(self, mention: Mention, spellings: Spellings) -> str:
        """A label in the figure's clause, which makes it a figure of some rows only."""
        clause = self._passage.clause_at(mention.start)
        if clause.compares or _ANOTHER.search(self._text, clause.start, clause.end):
            return ""
        labels = _names_in(self._text, (clause.start, clause.end), spellings)
        sure = (label for label in labels if label.is_sure and not label.is_everyday)
        return next((self._text[label.start : label.end] for label in sure), "")

    def labels(self, table: ResultTable, span: Span) -> list[Label]:
        if (table, span) not in self._labels:
            first, last = (bisect_left(self._periods, (place,)) for place in span)
            names = _names_in(self._text, span, table.spellings)
            found = [*self._periods[first:last], *names]
            self._labels[table, span] = sorted(found, key=lambda label: label.start)
        return self._labels[table, span]

    @cached_property
    def _periods(self) -> list[Label]:
        periods = periods_in(self._text, self._passage.mentions)
        labels = sorted(Label(start, end, frozenset(keys)) for start, end, keys in periods)
        ends = [0, *(label.end for label in labels)]  # the March of "3 March" is no second label
        return [label for label, end in zip(labels, ends, strict=False) if label.end > end]

    def _named(self, cell: Cell, dimension: Dimension, span: Span) -> list[Label]:
        return [label for label in self.labels(cell.table, span) if label.keys & dimension.keys]

    def _rivals(self, mention: Mention, cell: Cell, dimension: Dimension) -> list[Label]:
        """The labels of one dimension that the figure is given to, if its own is not among them."""
        own = dimension.rows[cell.row]
        sentence = self._passage.sentence_at(mention.start)
        named = self._named(cell, dimension, sentence)
        if not named:
            named = self._around(mention, cell, dimension)
            is_own = any(own in label.keys for label in named)
            named = [] if is_own else self._asserted(named)
        elif "respectively" in self._text[slice(*sentence)]:
            return self._in_order(mention, cell, named, sentence)
        else:
            named = self._in_sentence(mention, named, own)
        # A label that has its own figure, in a clause that names nobody else, is accounted for.
        named = [label for label in named if not label.is_everyday]
        return [label for label in named if not self._has_its_own(label, mention, cell, dimension)]

    def _in_sentence(self, mention: Mention, named: list[Label], own: Key) -> list[Label]:
        clause = self._passage.clause_at(mention.start)
        near = [label for label in named if clause.start <= label.start < clause.end]
        is_named = any(own in label.keys for label in named)
        if any(own in label.keys for label in self._listed_with(near, named)):
            return []
        if _A_GAP.match(self._text, mention.end):
            return []
        if clause.compares or _ANOTHER.search(self._text, clause.start, clause.end):
            return [label for label in near if self._is_attached(label, mention)]
        if near or is_named:
            return [label for label in near if label.is_sure or not is_named]
        if self._has_new_subject(clause):
            return []
        is_fronted = _FRONTED.match(self._text, self._passage.sentence_at(mention.start)[0])
        return self._asserted([each for each in named if is_fronted or each.start < mention.start])

    def _around(self, mention: Mention, cell: Cell, dimension: Dimension) -> list[Label]:
        """The labels of its table row and column, or of the heading over its list."""
        clause = self._passage.clause_at(mention.start)
        if clause.compares or _ANOTHER.search(self._text, clause.start, clause.end):
            return []
        if place := self._passage.table_place(mention.start):
            spans = [place.heading, *place.row]
            if _ANOTHER.search(self._text, *place.heading):
                return []
        else:
            heading = self._passage.heading_over(mention.start)
            spans = [heading] if heading and not self._has_new_subject(clause) else []
        return [label for span in spans for label in self._named(cell, dimension, span)]

    def _in_order(
        self, mention: Mention, cell: Cell, named: list[Label], sentence: Span
    ) -> list[Label]:
        """In "North and South had 5 and 3 respectively", the label in the figure's own place."""
        alike = [m for m in self._passage.amounts_in(*sentence) if any(self._in_column(m, cell))]
        if len(alike) != len(named) or mention not in alike or self._asserted(named) != named:
            return []
        return [named[alike.index(mention)]]

    def _has_its_own(
        self, label: Label, mention: Mention, cell: Cell, dimension: Dimension
    ) -> bool:
        for clause in self._passage.clauses_of(self._passage.sentence_at(mention.start)):
            named = self._named(cell, dimension, (clause.start, clause.end))
            if label in named or not named:
                for other in self._passage.amounts_in(clause.start, clause.end):
                    rows = (each.row for each in self._in_column(other, cell))
                    if other != mention and any(
                        dimension.rows.get(row) in label.keys for row in rows
                    ):
                        return True
        return False

    def _in_column(self, mention: Mention, cell: Cell) -> Iterator[Cell]:
        cells = self._cells_of(mention)
        return (each for each in cells if each.table is cell.table and each.column == cell.column)

    def _listed_with(self, near: list[Label], named: list[Label]) -> list[Label]:
        """`near`, and the labels that make one list with them: "North, South and East"."""
        lists: list[list[Label]] = []
        for label in named:
            if not lists or not _JOINED.fullmatch(self._text, lists[-1][-1].end, label.start):
                lists.append([])
            lists[-1].append(label)
        return [label for each in lists if set(each) & set(near) for label in each]

    def _asserted(self, labels: Sequence[Label]) -> list[Label]:
        """Those that the text is about, unlike the South of "ahead of South"."""
        return [label for label in labels if not self._passage.clause_at(label.start).compares]

    def _is_attached(self, label: Label, mention: Mention) -> bool:
        return label.is_sure and bool(
            _LABEL_THEN_FIGURE.fullmatch(self._text, label.end, mention.start)
            or _FIGURE_THEN_LABEL.fullmatch(self._text, mention.end, label.start)
        )

    def _has_new_subject(self, clause: Clause) -> bool:
        words = self._text[clause.start : clause.end]
        return bool(_A_NEW_SUBJECT.search(words)) and not _GOES_ON.match(words)


def _names_in(text: str, span: Span, spellings: Spellings) -> Iterator[Label]:
    """The labels in a span. The longest wins: "North East" is not also "North"."""
    words = list(WORD.finditer(text, *span)) if spellings else []
    at = 0
    while at < len(words):
        for length in range(min(6, len(words) - at), 0, -1):
            written = " ".join(word[0] for word in words[at : at + length])
            key, label = spellings.get(written.casefold(), (None, ""))
            is_sure = written[1:] == label[1:] and (written[0].isupper() or written == label)
            if key and (is_sure or len(label) > 3):
                start, end = words[at].start(), words[at + length - 1].end()
                is_everyday = written.casefold() in _EVERYDAY or bool(_ARTICLE.match(text, start))
                yield Label(start, end, frozenset([key]), is_sure, is_everyday)
                break
        at += length

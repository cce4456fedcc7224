"""Answer to result: what the answer says of a result's rows holds in that result."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from llmcalc.checks.working import Working
from llmcalc.core.answer import Figure
from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue, Words
from llmcalc.core.results import NamedResult
from llmcalc.figures.arithmetic import Number, parse
from llmcalc.figures.clauses import Passage, Span
from llmcalc.figures.finder import figures_in
from llmcalc.figures.question import parse_question
from llmcalc.tracing.binding import Binder, Label
from llmcalc.tracing.result_tables import WORD, Cell, ResultTable
from llmcalc.tracing.trends import DOWN, UP

_SUPERLATIVE = re.compile(
    r"(?i)\b(?:(?P<high>highest|largest|biggest|greatest|the most(?= [a-z]+\b(?<!recent))|maximum)"
    r"|lowest|smallest|fewest|the least|minimum)\b"
)
_NOT_OUTRIGHT = re.compile(
    r"(?i)\b(?:second|third|fourth|fifth|\d+(?:nd|rd|th)|next|among|one of|after|behind|not|other"
    r"|two|three|four|five|except|apart|besides|exclud\w+|rest|remaining|its|their|until|since"
    r"|full|complete|single|than|drop|fall|decline|loss|rise|increase|growth|jump|gap|change)\b|n['’]t"
)
_COMPARATIVE = re.compile(
    r"(?i)\b(?:(?P<high>higher|more|larger|bigger|greater)|lower|less|fewer|smaller)\b"
    r"(?: \w+){0,2} than (?:the |in |for |that of )*\**"
)
_MOVE = re.compile(
    rf"(?i)\b(?:(?P<up>{UP})|{DOWN})\b(?<!up)(?<!down)|\b(?:(?P<on>up)|down)(?= \W*(?:by )?\W*\d)"
)
_DENIED = re.compile(r"(?i)\b(?:not|never|no|would|if|than|to)\b (?:\w+ )?\Z|n['’]t (?:\w+ )?\Z")
_AS_A_SAMPLE = re.compile(
    r"(?i)example|instance|e\.g\.|such as|sample|first (?:\w+ )?rows?|looks? like"
)
_FIELDS = ("year", "quarter", "month", "day")


def sampled_figures(working: Working) -> Iterator[Doubt]:
    text, results = working.answer.text, working.graph.results
    for figure in working.answer.figures:
        is_queried = any(results[name].tables for name in figure.results if name in results)
        is_an_example = not figure.results and _AS_A_SAMPLE.search(text, 0, figure.start)
        if figure.is_sampled and not is_queried and not is_an_example:
            fault = f"{figure.text} rests on the table's sample rows, and on no query."
            yield Doubt("sample_rows", fault, None, f"{fault} Query the whole table.")
            return


def false_claims(working: Working) -> Iterator[Doubt]:
    own = {result.table.name for result in working.results if result.table}
    names = sorted(working.used or own, key=lambda name: (len(name), name))
    tables = [named for name in names if (named := working.graph.results.get(name)) and named.table]
    for named in tables:
        if named.table and named.table.sql and named.table.row_count > 1:
            claims = _Claims(working, named, is_alone=len(tables) == 1)
            for fault in (claims.other_row(), claims.false_ranking(), claims.false_trend()):
                if fault:
                    yield Doubt("false_claim", fault, None, f"{fault} Read {named.name} again.")


@dataclass
class _Claims:
    working: Working
    named: NamedResult
    is_alone: bool  # the answer rests on no other table, which its words might be about

    def __post_init__(self) -> None:
        self.text = self.working.answer.text
        self.passage = Passage(self.text, figures_in(self.text))
        self.binder = Binder(self.passage, lambda _: ())
        self.table = ResultTable(self.named.values, {})
        self.question = parse_question(self.working.question)

    def other_row(self) -> str:
        """The question or the answer names one row, and the figure comes from another."""
        read = {row for f in self.working.answer.figures for _, row in self._cells_behind(f)}
        question, name = self.question, self.named.name
        is_open = question.rankings or question.negations or Cue.PICKS in question.cues
        if read and 0 not in read and not is_open and not any(p.bound for p in question.periods):
            asking = Binder(Passage(question.text, figures_in(question.text)), lambda _: ())
            labels = asking.labels(self.table, (0, len(question.text)))
            for dimension in self.table.dimensions:
                there, taken = set(dimension.rows.values()), {dimension.rows.get(r) for r in read}
                asked = {
                    key: each
                    for each in labels
                    for key in each.keys & there
                    if not each.is_everyday
                }
                if (missed := asked.keys() - taken) and taken - asked.keys() - {None}:
                    label = asked[min(missed)]
                    row = min(r for r in read if dimension.rows.get(r) not in asked)
                    said, used = question.text[label.start : label.end], self.table.row_name(row)
                    return f"The question is about {said}, but the working reads {used} in {name}."
        for figure in self.working.answer.figures if self.is_alone else ():
            cells = [cell for cell in self._cells_behind(figure) if cell[1]]
            mention = next((m for m in self.passage.mentions if m.end == figure.end), None)
            is_calculated = figure.results != (name,)
            if not (mention and is_calculated and len({row for _, row in cells}) == 1):
                continue
            if rival := self.binder.rival(mention, Cell(self.table, *cells[0])):
                used = self.table.row_name(cells[0][1])
                return f"{figure.text} was worked out from the row of {used}, not of {rival}."
        return ""

    def false_ranking(self) -> str:
        if not self.is_alone or not self._measures:
            return ""
        for found in _SUPERLATIVE.finditer(self.text):
            sentence = self.passage.sentence_at(found.start())
            clause = self.passage.clause_at(found.start())
            row = self._row_in((clause.start, clause.end))
            if not row or _NOT_OUTRIGHT.search(self.text, *sentence):
                continue
            words = self.text[found.end() : clause.end]
            if fault := self._outranked(row, bool(found["high"]), words):
                return fault
        for found in _COMPARATIVE.finditer(self.text):
            start, end = self.passage.sentence_at(found.start())
            before = self.passage.clause_at(found.start())
            after = self.passage.clause_at(min(found.end(), end - 1))
            rows = (
                self._row_in((before.start, found.start())),
                self._row_in((found.end(), after.end)),
            )
            if all(rows) and not _DENIED.search(self.text, start, found.start()):
                high, low = rows if found["high"] else rows[::-1]
                columns = self._meant(self.text[start:end])
                if all(0 <= cells.get(high, -1) < cells.get(low, -1) for cells in columns):
                    more, less = self.table.row_name(low), self.table.row_name(high)
                    return f"In {self.named.name}, {more} is higher than {less}, not lower."
        rankings = [ranking for ranking in self.question.rankings if ranking.highest is not None]
        row = self._row_in((0, len(self.text)))
        if (
            len(rankings) != 1
            or not row
            or _NOT_OUTRIGHT.search(f"{self.question.text} {self.text}")
        ):
            return ""
        [ranking] = rankings
        if ranking.count or "recent" in ranking.of or self._asks_of_a_row(ranking):
            return ""
        return self._outranked(row, bool(ranking.highest), " ".join(ranking.of))

    def false_trend(self) -> str:
        for found in _MOVE.finditer(self.text):
            clause = self.passage.clause_at(found.start())
            figures = (
                f for f in self.working.answer.figures if clause.start <= f.start < clause.end
            )
            pairs = [cells for f in figures if len(cells := self._cells_behind(f)) == 2]
            if not pairs and self.is_alone and len(self._measures) == 1 and len(self._times) == 2:
                pairs = [[(column, row) for column in self._measures for row in self._times]]
            if not pairs or _DENIED.search(self.text, clause.start, found.start()):
                continue
            (column, one), (same, other) = pairs[0]
            if (
                column != same
                or not {one, other} <= self._times.keys()
                or column not in self._measures
            ):
                continue
            rows = sorted((one, other), key=self._times.__getitem__)
            old, new = (self._measures[column].get(row, -1) for row in rows)
            if min(old, new) > 0 and old != new and (new > old) != bool(found["up"] or found["on"]):
                earlier, later = map(self.table.row_name, rows)
                moved = "rose" if new > old else "fell"
                return (
                    f'The answer says "{found[0]}", but {column} {moved} from {earlier} to {later}.'
                )
        return ""

    def _asks_of_a_row(self, ranking: Words) -> bool:
        """Not so for "Which region is highest?". A date's rank is not that of its amounts."""
        asking = Binder(Passage(self.question.text, figures_in(self.question.text)), lambda _: ())
        is_by_time = ranking.text.lower() in ("latest", "earliest", "newest")
        return is_by_time or bool(asking.labels(self.table, (0, len(self.question.text))))

    def _outranked(self, row: int, highest: bool, words: str) -> str:
        """A row may lead all the rows, or those that share one of its labels."""
        rivals = []
        for cells in self._meant(words):
            if row not in cells or min(cells.values()) < 0:  # the biggest loss is the lowest
                return ""
            labels = (dimension.rows for dimension in self.table.dimensions)
            alike = ([r for r in cells if label.get(r) == label.get(row)] for label in labels)
            peers = [list(cells), *(rows for rows in alike if len(rows) > 1)]
            labelled = {r for dimension in self.table.dimensions for r in dimension.rows}
            for rows in peers:
                best = (max if highest else min)(
                    (r for r in rows if r in labelled), key=cells.__getitem__
                )
                if cells[best] == cells[row]:
                    return ""
                rivals.append(best)
        end, leader = "highest" if highest else "lowest", self.table.row_name(rivals[0])
        return f"In {self.named.name}, the {end} is {leader}, not {self.table.row_name(row)}."

    def _meant(self, words: str) -> list[dict[int, Number]]:
        """The columns that the words name, or else all."""
        said = {word.removesuffix("s") for word in WORD.findall(words.lower())}
        named = [
            cells
            for column, cells in self._measures.items()
            if said.issuperset(word.removesuffix("s") for word in WORD.findall(column.lower()))
        ]
        return named or list(self._measures.values())

    def _row_in(self, span: Span) -> int:
        """The one row whose labels stand there; 0 if there is none, or several."""
        labels: list[Label] = self.binder.labels(self.table, span)
        keys = {
            key for label in labels if label.is_sure and not label.is_everyday for key in label.keys
        }
        choices = [
            {row for row, key in dimension.rows.items() if key in keys}
            for dimension in self.table.dimensions
            if keys & set(dimension.rows.values())
        ]
        rows = set.intersection(*choices) if choices else set()
        return rows.pop() if len(rows) == 1 else 0

    def _cells_behind(self, figure: Figure) -> list[tuple[str, int]]:
        """The column and row of each of its cells in this result. Row 0 stands for them all."""
        graph, name = self.working.graph, self.named.name
        steps = [graph.results[each] for each in figure.results if each in graph.results]
        copies = [figure.source, *(copy.source for step in steps for copy in step.retyped)]
        values = [value for copy in copies if (value := graph.values.get(copy or ""))]
        cells = [(value.column or "", value.row or 0) for value in values if value.result == name]
        spelt = {column.lower(): column for column in self.table.columns}
        for step in steps:
            if step.table and name in step.inputs:
                cells.append(("", 0))
            read = (cell for value in step.values[:1] for cell in value.cells if cell[0] == name)
            cells += [(spelt.get(column.lower(), column), row) for _, column, row in read]
        return list(dict.fromkeys(cells))

    @cached_property
    def _measures(self) -> dict[str, dict[int, Number]]:
        found = {}
        for column, cells in self.table.columns.items():
            numbers = {c.row or 0: n for c in cells if (n := parse(c.number or "")) is not None}
            if numbers and not self.table.is_label(column):
                found[column] = numbers
        return found

    @cached_property
    def _times(self) -> dict[int, tuple[int, ...]]:
        """Each row's place in time, if the rows are periods whose order is sure."""
        fields = {next(iter(d.keys))[0]: d.rows for d in self.table.dimensions if d.keys}
        dated = [fields[field] for field in _FIELDS if field in fields]
        rows = sorted(set.intersection(*map(set, dated))) if dated else []
        times = {row: tuple(int(each[row][1]) for each in dated) for row in rows}
        wraps = "year" not in fields and {time[0] for time in times.values()} >= {1, 12}
        is_sure = "year" in fields or (list(times.values()) == sorted(times.values()) and not wraps)
        return times if is_sure and len(set(times.values())) == len(times) else {}

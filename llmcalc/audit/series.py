"""A table's cells as series over time, and the series that a claim may be about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from llmcalc.audit.claims import Claim
from llmcalc.audit.matrix import Matrix, Strip
from llmcalc.audit.stated import Stated
from llmcalc.audit.wording import (
    Terms,
    When,
    clash,
    filled,
    in_the_words_of,
    in_time,
    terms_of,
    year_of,
)

# A claim with one of these is about something else than a label that lacks it.
_QUALIFIERS = terms_of(
    "gross net operating adjusted underlying organic constant basic diluted deferred current"
    " non-current non-gaap non-ifrs budget budgeted target forecast plan planned expect expected"
    " estimate estimated projected guidance will would could should may if not no never excluding"
    " without average median per each cumulative annualized annualised margin rate ratio cost"
    " expense tax other new lost remaining additional unrecognized peak minimum maximum aim goal"
    " monthly weekly daily unknown"
)
_SHORTER_THAN_A_YEAR = ("half", "quarter", "length", "month", "week", "weekday", "label")
_TAKINGS = terms_of("revenue sales turnover income profit")
_MANY = 100  # series: words that fit so many loosely point to none of them
_MOST_TABLES = 6  # that one claim is tried against


@dataclass(eq=False)
class Timeline:
    """The cells of a table that have the same labels, in the order of their periods."""

    table: "Indexed"
    row: Strip
    column: Strip
    cells: list[tuple[When, Stated]] = field(default_factory=list)

    @property
    def terms(self) -> Terms:
        return self.row.terms | self.column.terms

    @property
    def scale(self) -> int | None:
        cell = self.cells[0][1]
        if cell.measured != "amount" or cell.power or "per" in self.terms:
            return 0
        return self.row.scale or self.column.scale or self.table.scale

    def at(self, when: When) -> tuple[When, Stated] | None:
        """The cell of that period. With no period, that of the whole table, or else the latest."""
        asked = dict(when)
        fitting = [
            (own, cell)
            for own, cell in self.cells
            if not clash(own, when) and not _is_finer(asked, dict(own))
        ]
        whole = [(own, cell) for own, cell in fitting if not _is_finer(dict(own), asked)]
        if whole or not when:
            return (whole or fitting)[-1] if fitting else None
        years = {year_of(own) for own, _ in fitting}
        return fitting[-1] if fitting and len(years) == len(fitting) else None

    def before(self, when: When, step: str) -> list[Stated]:
        """The cells that one of this period may be compared with: the last, and a year ago."""
        fields = dict(when)
        alike = [(own, c) for own, c in self.cells if dict(own).keys() == fields.keys()]
        earlier = [(own, c) for own, c in alike if in_time(own) < in_time(when)]
        year = int(fields.get("year", 0)) - 1
        a_year_ago = [c for own, c in earlier if in_time(own)[:-1] == (year, *in_time(when)[1:-1])]
        is_yearly = len({year_of(own) for own, _ in alike}) == len(alike)
        if is_yearly:
            is_next = earlier and in_time(earlier[-1][0])[0] == year
            return [earlier[-1][1]] if is_next else []
        if step == "y":
            return a_year_ago
        return [cell for _, cell in earlier[-1:]] + ([] if step else a_year_ago)


@dataclass(eq=False)
class Indexed:
    """A table, with its place in the report."""

    matrix: Matrix
    place: int  # among the blocks
    section: int  # the place of its heading
    scale: int | None
    timelines: list[Timeline] = field(default_factory=list)
    labels: Terms = frozenset()
    context: Terms = frozenset()


class Likeness(NamedTuple):
    timeline: Timeline
    shared: Terms  # the claim's words that are in its labels
    is_named: bool  # the claim has all the words of its labels
    is_exact: bool  # and none that could narrow it down
    is_qualified: bool  # the claim has a word such as "adjusted", which it lacks
    is_hinted: bool  # its row is named earlier in the paragraph, or in the heading


def indexed(matrix: Matrix, place: int, section: int) -> Indexed:
    table = Indexed(matrix, place, section, matrix.scale)
    varying = {name for strip in (*matrix.rows, *matrix.columns) for name, _ in strip.when}
    has_months = bool(varying & {"month", "week", "day"})
    wider = frozenset(
        (name, value)
        for name, value in matrix.when
        if name not in varying
        and not (name == "year" and "lap" in varying)
        and not (name in ("month", "day") and varying & {"quarter", "half"})
        and not (name == "day" and has_months)
    )
    timelines: dict[object, Timeline] = {}
    for row in matrix.rows:
        for column, cell in zip(matrix.columns, row.cells, strict=True):
            if cell and not column.is_change and not (row.is_change and row.is_percent):
                own = (None if row.when else row, row.terms, row.section if not row.when else "")
                key: tuple[object, ...] = (
                    own,
                    column.terms,
                    cell.measured == "amount",
                    column.is_total and not matrix.columns[0].when,
                )
                if not column.when and not column.is_total:
                    key = (own, column, cell.measured == "amount", False)
                if row.is_total and not row.terms and matrix.rows[0].when:
                    key = ((None, row.terms, ""), *key[1:])
                timeline = timelines.setdefault(key, Timeline(table, row, column))
                timeline.cells.append((filled(filled(row.when, column.when), wider), cell))
    for timeline in timelines.values():
        timeline.cells.sort(key=lambda entry: in_time(entry[0]))
        if len({when for when, _ in timeline.cells}) == len(timeline.cells):
            table.timelines.append(timeline)
    table.labels = frozenset().union(*(timeline.terms for timeline in table.timelines))
    totals = [row.terms for row in matrix.rows if row.is_total]  # a lone one names the measure
    table.context = terms_of(matrix.caption) | (totals[0] if len(totals) == 1 else frozenset())
    return table


class Finder:
    """Finds the series that a claim's words fit."""

    def __init__(self, tables: Sequence[Indexed]) -> None:
        self._tables = tables
        self._in_table = cache(_likenesses)

    def likenesses(self, claim: Claim, heading: Terms, place: int) -> list[Likeness]:
        """From the nearest tables that have any, and first from those that name it in full."""
        found: list[Likeness] = []
        loose = named = 0
        for table in sorted(self._tables, key=lambda table: abs(table.place - place)):
            hints = (heading | claim.topic) & table.labels
            own = self._in_table(table, claim.terms, claim.borrowed | claim.whole, hints)
            is_named = any(likeness.is_named for likeness in own)
            if own and (named if is_named else loose) < _MOST_TABLES // (1 if is_named else 2):
                found += own
                named, loose = named + is_named, loose + (not is_named)
            if named == _MOST_TABLES:
                break
        return found


def _likenesses(table: Indexed, terms: Terms, borrowed: Terms, hints: Terms) -> list[Likeness]:
    if not terms:  # "March was the best month, at $500" is about the one column of money
        dated = [t for t in table.timelines if t.row.when and not t.column.is_rate]
        money = [t for t in dated if t.cells[0][1].currencies]
        return [Likeness(money[0], terms, True, True, False, False)] if len(money) == 1 else []
    known = table.labels | table.context
    terms, borrowed = in_the_words_of(terms, known), in_the_words_of(borrowed, known)
    if (terms | hints).isdisjoint(known):
        return []
    found = list(_fitting(table, terms, borrowed, hints))
    if len(found) > _MANY:
        found = [one for one in found if one.is_named]
    # "North revenue" is not about the total, nor about South, though both have "revenue".
    return [
        one
        for one in found
        if not any(_is_better(other, one) for other in found if _is_same_kind(one, other))
    ]


def _fitting(table: Indexed, terms: Terms, borrowed: Terms, hints: Terms) -> Iterator[Likeness]:
    sides = (table.matrix.rows, table.matrix.columns)
    labels = [{strip.terms for strip in strips if strip.terms} for strips in sides]
    touched = [{label for label in own if label & terms} for own in labels]
    hinted = [label for label in labels[0] if label <= hints]
    for timeline in table.timelines:
        row, column = timeline.row, timeline.column
        section = terms_of(row.section)
        shared = terms & (timeline.terms | section)
        is_implied = not timeline.terms and (row.is_total or not row.label or bool(row.when))
        is_implied |= row.terms <= hints if row.terms else column.terms <= terms
        if not shared and not (is_implied and terms & table.context):
            continue
        is_named = True
        for strip, known, named in zip((row, column), labels, touched, strict=True):
            has_rivals = len(known) > (strip.terms in known)
            is_said = len(named) > (strip.terms in named)
            said = terms | (frozenset() if is_said and not terms & strip.terms else borrowed)
            if strip.terms and not strip.terms & said and has_rivals:
                if strip is row and not (strip.terms <= hints and not is_said):
                    break
                if strip is column and (is_said or strip.terms & _QUALIFIERS):
                    break
            is_unit = strip is column and not has_rivals
            is_named &= is_unit or any(wanted <= said for wanted in _names(strip))
        else:
            extra = terms - timeline.terms - section - table.context
            if extra == {"expense"} and _TAKINGS.isdisjoint(
                timeline.terms | section | table.context
            ):
                extra = frozenset()
            is_qualified = bool(extra & _QUALIFIERS - {"plan"})
            is_implicit = (row.is_total or not row.terms) and any(
                label.isdisjoint(row.terms) for label in hinted
            )
            is_exact = is_named and not (extra or is_implicit)
            yield Likeness(
                timeline,
                shared,
                is_named,
                is_exact,
                is_qualified,
                bool(row.terms) and row.terms <= hints,
            )


def _names(strip: Strip) -> Iterator[Terms]:
    """Its words, and those that are left without what is in brackets."""
    yield strip.terms
    if "(" in strip.label:
        outside = terms_of(" ".join(part.partition("(")[0] for part in strip.label.split(")")))
        if short := outside & strip.terms:
            yield short


def _is_better(one: Likeness, other: Likeness) -> bool:
    return one.shared > other.shared or (
        one.shared == other.shared and one.is_exact and not other.is_named and not other.is_hinted
    )


def _is_same_kind(one: Likeness, other: Likeness) -> bool:
    return one.timeline.cells[0][1].measured == other.timeline.cells[0][1].measured


def _is_finer(one: dict[str, str], other: dict[str, str]) -> bool:
    """Whether it names a part of a year that the other does not. A year may end on a day."""
    names = {name for name in _SHORTER_THAN_A_YEAR if name in one and name not in other}
    if "day" in one and "length" not in one:
        names.discard("month")
    if "day" in other and "quarter" not in other and other.get("length") == "3":
        names.discard("quarter")
    if one.get("length") == "3" and "quarter" in other:
        names -= {"length", "month"}
    return bool(names)

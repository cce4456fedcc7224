"""Accounts for every word of a question. The model is asked only about those that are left."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from llmcalc.calc.units import unit_names
from llmcalc.core.question import Amount, Cue, Measure, Ranking, Words
from llmcalc.core.transcript import ColumnShape, NamedCell
from llmcalc.providers.modes.worksheet.grammar import conditions, english
from llmcalc.providers.modes.worksheet.grammar.conditions import Filter
from llmcalc.providers.modes.worksheet.grammar.wording import (
    NamedColumn,
    NotHeldError,
    OutsideGrammarError,
    Wording,
    heading,
    is_number,
    words_of,
)
from llmcalc.tables.named import singular
from llmcalc.tables.names import literal

ANY_ROW, NOT_HELD = "any row", "not in the table"

_MOST_UNEXPLAINED = 2
_LONGEST_UNEXPLAINED = 3  # words
_TIMES = english.phrase(r"(?<=many )times|(?<=number of )times")
_LEADS_TO_A_NAME = re.compile(r"(?i)\b(?:at|on|from|to|for|in|with|by|of|pay|paid) (?:the )?\Z")
_PHRASES = (
    english.RATIO, english.DIFFERENCE, english.CHANGE, english.MORE, english.SIDE_BY_SIDE,
    english.PERCENT, english.RATE, english.GROUPING, english.HOW_MUCH, english.BY_COUNT,
    english.SINGLE, english.ADDS_UP, english.NET, english.UNITS, english.SOLD,
)  # fmt: skip


@dataclass
class Request:
    """What is asked, in pieces. `wording.named` has the columns that no filter has taken."""

    wording: Wording
    filters: list[Filter] = field(default_factory=list)
    thresholds: list[Amount] = field(default_factory=list)  # bounds that name no column
    measures: list[Measure] = field(default_factory=list)
    ranking: Ranking | None = None
    date: ColumnShape | None = None
    times: list[re.Match[str]] = field(default_factory=list)  # units of time: "month", "daily"
    _own: list[Words] = field(default_factory=list)  # the words of cells and whole headings

    def says(self, pattern: re.Pattern[str], within: Words | None = None) -> re.Match[str] | None:
        """A phrase of the question's own, which is no part of a cell, a bound or a heading."""
        span = (within.start, within.end) if within else ()
        found = pattern.finditer(self.wording.text, *span)
        return next((m for m in found if not any(_is_inside(m, own) for own in self._own)), None)

    def measure(self, *kinds: str) -> Measure | None:
        return next((measure for measure in self.measures if measure.kind in kinds), None)

    def is_qualified(self, words: Words) -> bool:
        """The "customers" of "corporate customers" only say what the rows are."""
        return not self.ranking and any(one.end + 1 == words.start for one in self.filters)

    def object_of(self, words: Measure | Ranking) -> Words:
        """The "cash orders" of "how many cash orders"."""
        after = [word for word in self.wording.words if word.start >= words.end]
        last = next((w for w in after if words.of and w.text.lower() == words.of[-1]), words)
        return Words(self.wording.text[words.end : last.end], words.end, last.end)


def read_request(wording: Wording, cells: Sequence[NamedCell]) -> Request:
    question = wording.question
    if question.cues & {Cue.FOREIGN, Cue.RELATIVE_TIME} or "?" in wording.text.rstrip("? "):
        raise OutsideGrammarError
    request = Request(wording)
    places = _places(wording, cells)
    certain = {words: own for words, own in places.items() if _is_certain(wording, words, own)}
    wording.explain(*certain)
    periods = [period for period in question.periods if not wording.is_explained(period)]
    amounts = [a for a in question.amounts if not (a.is_label or wording.is_explained(a))]
    bounds = [*(p.bound or p for p in periods), *(a.bound or a for a in amounts)]
    wording.explain(*bounds, *(m for m in question.measures if m.kind == "count"))
    wording.take(_TIMES)
    wording.name_columns()
    if moves_both_ways(wording):  # "What have I paid?" does not name the column "Paid in"
        wording.named = [n for n in wording.named if not english.MONEY_VERB.fullmatch(n.text)]
    request._own = [*certain, *bounds, *(n for n in wording.named if " " in n.text)]
    request.measures = [m for m in question.measures if not any(map(m.overlaps, request._own))]
    rankings = [r for r in question.rankings if not any(map(r.overlaps, [*certain, *bounds]))]
    if len(rankings) > 1:
        raise OutsideGrammarError
    request.ranking = next(iter(rankings), None)
    wording.named = [n for n in wording.named if not _only_qualifies(wording, n)]
    wording.explain(*wording.named)
    filters = [conditions.cell_filter(wording, words, own) for words, own in certain.items()]
    counts = request.measure("count") or request.says(english.SHARE_OF_ROWS)
    present = list(conditions.presence_filters(wording, counts=bool(counts)))
    _explain_phrases(request)
    filters += _unexplained_filters(request, places)
    request.date = conditions.date_column(wording)
    filters += conditions.period_filters(wording, periods, request.date)
    filters += _number_filters(request, amounts)
    filters += [*present, *_flag_filters(request)]
    conditions.check_joints(wording, filters)
    request.filters = conditions.with_negations(wording, filters)
    return request


def _places(wording: Wording, cells: Sequence[NamedCell]) -> dict[Words, list[NamedCell]]:
    """The words that name cells. A bound or a longer date that holds them comes first."""
    question = wording.question
    places: dict[Words, list[NamedCell]] = {}
    for cell in cells:
        if found := re.search(rf"(?<!\w){re.escape(cell.words)}(?!\w)", wording.text):
            words = words_of(found)
            wider = [
                *(a.bound for a in question.amounts),
                *(p.bound or p for p in question.periods),
            ]
            if not any(other and _is_inside(found, other) for other in wider):
                places.setdefault(words, []).append(cell)
    return places


def _is_certain(wording: Wording, words: Words, cells: Sequence[NamedCell]) -> bool:
    """One plain word may be in a cell by chance: "games" need not mean 'Olympic Games'."""
    if cells[0].is_whole or " " in words.text:
        return True
    known = (english.MONEY, english.ROWS, english.TIME, english.MONEY_IN, english.MONEY_OUT)
    if words.text.lower() in english.PLAIN or any(p.fullmatch(words.text) for p in known):
        return False
    is_name = words.start > 0 and not words.text.islower()
    is_name = is_name or cells[0].value.lower().startswith(f"{words.text.lower()} ")
    return is_name or bool(_LEADS_TO_A_NAME.search(wording.text[: words.start]))


def _only_qualifies(wording: Wording, named: NamedColumn) -> bool:
    """The "shipping" of "shipping cost" is not explained by a column "Ship date"."""
    if named.is_strong or english.ROWS.fullmatch(named.text) or any(map(is_number, named.columns)):
        return False
    return bool(english.MONEY.match(wording.text, named.end + 1))


def _explain_phrases(request: Request) -> None:
    wording = request.wording
    for found in english.TIME.finditer(wording.text):
        words = words_of(found)
        named = [n for n in wording.named if n.overlaps(words)]
        if wording.is_explained(words) or english.WEEKEND.fullmatch(wording.text, *found.span()):
            continue
        is_own = any(n.is_strong and n.columns[0].role != "date" for n in named)
        if not is_own and wording.columns("date"):
            request.times.append(found)
            wording.named = [n for n in wording.named if n not in named or " " in n.text]
        if is_own or wording.columns("date"):
            wording.explain(words)
    openings = (
        next(word for word in wording.words if word.end > negation.start)
        for negation in wording.question.negations
    )
    wording.explain(*wording.named, *request.measures, request.ranking, *openings)
    wording.take(english.NEGATIONS)
    for pattern in (*_PHRASES, english.MONEY, english.ROWS, english.WEEKEND):
        wording.take(pattern)
    for pattern in (english.MONEY_IN, english.MONEY_OUT, english.NET):
        if pattern is english.MONEY_OUT or moves_both_ways(wording):
            wording.explain(*map(words_of, pattern.finditer(wording.text)))
    if request.says(english.DIFFERENCE):
        wording.take(english.THAN)
    wording.explain(*wording.table_names())
    wording.take(english.HOW_BIG)
    if request.says(english.BALANCE):
        wording.take(english.AT_THE_END)
    if wording.take(english.BEYOND) or any(
        not wording.is_explained(amount) and amount.value != 1
        for amount in wording.question.amounts
    ):
        raise OutsideGrammarError


def moves_both_ways(wording: Wording) -> bool:
    money = [heading(column) for column in wording.columns("money")]
    return bool(wording.columns("flow")) or any(map(english.IN_HEADING.search, money))


def _unexplained_filters(
    request: Request, places: dict[Words, list[NamedCell]]
) -> Iterator[Filter]:
    """Such a word may be another name for a column, for one of its few values, or for the rows."""
    wording = request.wording
    unexplained = wording.unexplained()
    if len(unexplained) > _MOST_UNEXPLAINED or any(
        len(words.text.split()) > _LONGEST_UNEXPLAINED for words in unexplained
    ):
        raise OutsideGrammarError
    columns = {column.name: column for column in wording.table.columns}
    for words in reversed(unexplained):  # the "returns" of "lose to returns" tells more
        filters = {one.sql: one for one in _values_for(wording, words, places)}
        is_asked = english.ASKS_WHICH.search(wording.text[: words.start])
        try:
            meaning = wording.choose(words.text, _meanings(request, words, list(filters)))
        except OutsideGrammarError:
            if not is_asked:
                raise
            meaning = NOT_HELD  # left free, it would answer "which waiter" from some other column
        if meaning == NOT_HELD:
            raise (
                NotHeldError(words.text) if _is_about_rows(request, words) else OutsideGrammarError
            )
        if meaning in filters:
            yield filters[meaning]
        elif meaning in columns and (is_asked or columns[meaning].role != "id"):  # else any row
            known = [named for named in wording.named if columns[meaning] in named.columns]
            if not any(named.is_strong for named in known):
                wording.named = [named for named in wording.named if named not in known]
                at = known[0] if known else words
                wording.named.append(NamedColumn(at.text, at.start, at.end, (columns[meaning],)))


def _is_about_rows(request: Request, unknown: Words) -> bool:
    """With a table loaded, people still say hello, convert units and ask for a square root."""
    wording, question = request.wording, request.wording.question
    if wording.named or request.says(english.ROWS) or request.says(english.MONEY):
        return True
    has_operands = any(not (amount.bound or amount.is_label) for amount in question.amounts)
    is_asked = request.measures or request.ranking or any(map(request.says, _PHRASES))
    return bool(is_asked) and not (has_operands or unit_names.find(unknown.text))


def _values_for(
    wording: Wording, words: Words, places: dict[Words, list[NamedCell]]
) -> list[Filter]:
    same = english.SYNONYMS.get(singular(words.text.lower()), ())
    cells = [(column, value) for column in wording.table.columns for value in column.categories]
    cells = [(column, value) for column, value in cells if value.lower() in same][:1] or cells
    values = [conditions.equal(words, column.name, literal(value)) for column, value in cells]
    partly = (place for place in places if place.overlaps(words))
    return values + [conditions.cell_filter(wording, place, places[place]) for place in partly]


def _meanings(request: Request, words: Words, values: list[str]) -> list[str]:
    """What a word can stand for, in the place where it stands."""
    wording = request.wording
    before = wording.text[: words.start]
    if len(values) == 1 and singular(words.text.lower()) in english.SYNONYMS:
        return values
    has_value = any(n.is_strong and is_number(n.columns[0]) for n in wording.named)
    measure = request.measure("mean", "median")
    if measure and not has_value and request.object_of(measure).end == words.end:
        return [*(column.name for column in wording.numbers), NOT_HELD]
    columns = [column.name for column in wording.table.columns]
    each = english.EACH.search(before)
    if english.ASKS_WHICH.search(before):  # no thing is named by an amount
        amounts = [column.name for column in wording.columns("money", "flow")]
        return [*(name for name in columns if name not in amounts), *values, NOT_HELD]
    if each and not (each["a"] or each["per"]):
        return [*columns, *values, NOT_HELD]
    return [*columns, *values, ANY_ROW, NOT_HELD]


def _number_filters(request: Request, amounts: Sequence[Amount]) -> Iterator[Filter]:
    wording = request.wording
    columns: dict[Words, ColumnShape | None] = {}  # both ends of a range have one bound
    for amount in amounts:
        bound = amount.bound or amount
        words = Words(bound.text, bound.start, bound.end)
        if words not in columns:
            columns[words] = conditions.compared_column(wording, amount)
        column = columns[words]
        if amount.is_percent or not (column or amount.bound):
            raise OutsideGrammarError  # the column may hold 15% as 15 or as 0.15
        if column and column.role != "flow":
            yield conditions.number_filter(amount, column.name, heading(column))
        else:
            request.thresholds.append(amount)


def _flag_filters(request: Request) -> Iterator[Filter]:
    """A column of yes and no is a condition, unless the question groups by it."""
    wording = request.wording
    for named in list(wording.named):
        if named.columns[0].role == "flag" and not conditions.is_grouped(wording, named):
            yield conditions.flag_filter(named, wording.use(named))


def _is_inside(found: re.Match[str], words: Words) -> bool:
    return words.start <= found.start() and found.end() <= words.end

"""What a question wants a row for: "by region", "which month", "the top customers"."""

import re
from dataclasses import dataclass, replace

from llmcalc.core.question import Words
from llmcalc.core.transcript import ColumnShape
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.request import Request
from llmcalc.providers.modes.worksheet.grammar.wording import (
    NamedColumn,
    OutsideGrammarError,
    heading,
    heading_words,
    is_number,
    words_of,
)

_UNITS = {
    "hour": "hour({})",
    "day": "{}::DATE",
    "weekday": "dayname({})",
    "week": "date_trunc('week', {})::DATE",
    "month": "strftime({}, '%B %Y')",
    "quarter": "year({0}) || ' Q' || quarter({0})",
    "year": "year({})",
}


@dataclass(frozen=True)
class Group:
    sql: str
    label: str
    order: str = ""  # if not by `sql` itself
    is_asked: bool = False  # the answer is some of its values, and not a row for each
    is_plural: bool = False
    divides: bool = False  # with "average", it may be what a total is spread over
    is_date: bool = False

    @property
    def selected(self) -> str:
        return self.sql if self.sql.isidentifier() else f"{self.sql} AS {self.label.split()[0]}"


def groups_of(request: Request) -> list[Group]:
    wording = request.wording
    found: dict[Words, Group] = {}
    places = [*wording.named, *map(words_of, request.times)]
    for words in sorted(places, key=lambda words: words.start):
        follows = [g for w, g in found.items() if wording.between(w, words) == ["and"]]
        if isinstance(words, NamedColumn):
            group = _column_group(request, words, follows)
        else:
            group = _unit_group(request, words, follows)
        if group:
            found[words] = replace(group, is_plural=words.text.endswith("s"))
    groups = list({group.sql: group for group in found.values()}.values())
    if any(group.is_asked for group in groups):
        return groups
    return [*_asked_without_a_name(request), *groups]


def time_group(unit: re.Match[str], date: ColumnShape) -> Group:
    name = unit.lastgroup or "day"
    if name == "hour" and date.type == "DATE":
        raise OutsideGrammarError
    sql = date.name if name == "day" and date.type == "DATE" else _UNITS[name].format(date.name)
    orders = {"month": f"min({date.name})", "weekday": f"min(isodow({date.name}))"}
    return Group(sql, name, orders.get(name, ""), is_date=name == "day")


def _column_group(request: Request, named: NamedColumn, follows: list[Group]) -> Group | None:
    wording, before = request.wording, request.wording.text[: named.start]
    each, which = english.EACH.search(before), english.WHICH.search(before)
    if each and each["a"]:
        each = None
    if all(map(is_number, named.columns)):
        others = [n for n in wording.named if n != named and is_number(n.columns[0])]
        is_measure = (
            each and (request.ranking or (each["per"] and others)) and "each" not in each[0]
        )
        if is_measure or not (each or (which and which[0].lower() == "which ")):
            return None
    elif named.columns[0].role == "date":
        if not (each or which) or request.times:
            return None
    elif not (each or which or follows or _is_left_to_rank(request, named)):
        return None
    columns = [column for column in named.columns if not is_number(column)] or named.columns
    is_row = english.ROWS.fullmatch(named.text)
    if is_row and not named.is_strong:
        return None
    names = [column for column in columns if heading(column).endswith("name")]
    wording.named.remove(named)
    column = wording.pick(named.text, names or columns)
    divides = bool(each and each["per"]) and column.role != "year" and not column.categories
    label = (
        named.text.lower()
        if named.text.isalpha() and not named.is_strong
        else " ".join(heading_words(column))
    )
    is_asked = not each and not (follows and not follows[0].is_asked)
    return Group(column.name, label, is_asked=is_asked, divides=divides)


def _is_left_to_rank(request: Request, named: NamedColumn) -> bool:
    """The "product" of "the most expensive product", but not the "orders" of "the most orders"."""
    wording = request.wording
    is_first = not any(
        english.WHICH.search(wording.text[: other.start]) or request.says(english.WHO)
        for other in wording.words[:4]
        if other.start < named.start and other.text.lower() not in english.PLAIN
    )
    is_counted = any(named.overlaps(request.object_of(m)) for m in request.measures)
    is_row = english.ROWS.fullmatch(named.text) or request.is_qualified(named)
    if is_counted or is_row or request.measure("count"):
        return False
    return named.is_strong and is_first and bool(request.ranking or not request.measures)


def _unit_group(request: Request, words: Words, follows: list[Group]) -> Group | None:
    unit = next(found for found in request.times if found.start() == words.start)
    before = request.wording.text[: words.start]
    each, which = english.EACH.search(before), english.WHICH.search(before)
    is_adverb = words.text.lower().endswith(("ly", "annual"))
    if not request.date or not (each or which or follows or is_adverb):
        is_counted = any(words.overlaps(request.object_of(m)) for m in request.measures)
        is_whole = re.search(r"(?i)\b(?:the|whole|entire|all) \Z", before)
        if is_counted or is_whole or (request.ranking and request.ranking.end + 1 == words.start):
            return None
        raise OutsideGrammarError
    group = time_group(unit, request.date)
    divides = bool(is_adverb or (each and (each["per"] or each["a"])))
    is_asked = bool(which) or bool(request.ranking and divides and not request.measure("mean"))
    return replace(group, is_asked=is_asked, divides=divides and unit.lastgroup != "weekday")


def _asked_without_a_name(request: Request) -> list[Group]:
    """ "When" asks for the date. "Who" and "where" ask for a label, and the model says which."""
    wording = request.wording
    opening = Words("", 0, wording.words[0].end)
    if request.says(english.WHEN, opening):
        if not request.date:
            raise OutsideGrammarError
        return [Group(request.date.name, "date", is_asked=True, is_date=True)]
    if said := request.says(english.WHO, opening):
        labels = [
            c
            for c in wording.columns("label")
            if not any(f.tested == c.name for f in request.filters)
        ]
        names = [c for c in labels if english.NAME_HEADING.search(heading(c)) and not said["where"]]
        column = wording.pick(said[0], names or labels)
        return [Group(column.name, " ".join(heading_words(column)), is_asked=True)]
    return []

"""A cell's value, a period or a bound that the question names, and that the working never uses."""

import re
from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.months import MONTHS
from llmcalc.tables.connection import is_exact_number
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.cells import Mention, phrases, whole_cells
from llmcalc.tables.probes.expressions import BOUNDS, constant
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.probes.values import matches
from llmcalc.tables.probes.wording import bounds_in

_MANY_NAMES = 100
_YEAR = re.compile(r"(?<![\w$€£#.,])(?:19|20)\d\d(?![\w%]|[.,]\d)")
_PART_OF_YEAR = re.compile(rf"\b(?:in|for|during) ({'|'.join(MONTHS)}|q[1-4])\b", re.I)
_YES_OR_NO = re.compile(
    r"(?:^|[.?:,] )(?:is|are|was|were|did|do|does|has|have|will)\b|\bif\b", re.I
)
_NEXT_PART = re.compile(
    r"[?;\n]|\.\s|\b(?:and|also|then|plus),? (?=(?:what|how|which|who|show|list|give|the)\b)", re.I
)
# These name the whole and a part of it, which may well take a query each.
_COMPARES = re.compile(
    r"\b(?:compare|versus|vs\b|share|percent|proportion|fraction|ratio|than (?:in|for|the)\b)|%",
    re.I,
)


def unused_values(subject: Subject) -> Iterator[Doubt]:
    question = subject.question
    if not question:
        return
    typed = _typed(subject)
    shown = _shown(subject)
    schema = " ".join(_schema(subject)).replace("_", " ")
    schema_words = {word.removesuffix("s") for word in schema.split()}
    cells = whole_cells(subject)

    def is_used(value: str) -> bool:
        value = value.strip().lower()
        initials = "".join(word[0] for word in value.split()) if " " in value else None
        if value in shown or initials in typed:
            return True
        return any(value in text or (len(text) > 2 and text in value) for text in typed)

    used = [cell for cell in cells if is_used(cell.value)]
    filtered = {str(match.stored) for match in matches(subject)}
    grouped = {str(c.stored) for s in subject.selects for c in s.columns(s.keys)}
    returned = {c for origin in subject.result.lineage.origins for c in origin.columns}
    settled = filtered | grouped | returned
    said = {cell.words.lower() for cell in cells if f"{cell.table}.{cell.column}" in settled}
    for cell in cells:
        words = cell.words.lower()
        if words in said or any(words in other.words.lower() for other in used):
            continue
        if {word.removesuffix("s") for word in words.split()} <= schema_words:
            continue
        if _is_for_this_query(subject, cell.words, typed) and _selects_rows(subject, cell):
            said.add(words)
            yield subject.doubt(
                "unused_value",
                f'The question names "{cell.words}", a value of {cell.table}.{cell.column}, but the'
                " query does not filter on it.",
                f"If the answer is only about that value, add a filter on {cell.column}.",
            )


def unused_years(subject: Subject) -> Iterator[Doubt]:
    years = _YEAR.findall(subject.question)
    if not years:
        return
    typed = _typed(subject)
    seen = " ".join([*typed, *_schema(subject), *_shown(subject)])
    # One year of several is enough: the others may be the ends of a range, or for another query.
    if any(year in seen for year in years) or re.search(r"(?:19|20)\d\d", " ".join(typed)):
        return
    for table in subject.tables if _is_for_this_query(subject, years[0], typed) else ():
        for column in table.columns:
            value = identifier(column.name)
            if column.type.startswith(("DATE", "TIMESTAMP")):
                ends = f"year(min({value})), year(max({value}))"
            elif "year" in column.name and is_exact_number(column.type):
                ends = f"min({value}), max({value})"
            else:
                continue
            [(first, last)] = subject.fetch(f"SELECT {ends} FROM {identifier(table.name)}")
            if first and first > 1000 and {str(first), str(last)} != {years[0]}:
                yield subject.doubt(
                    "unused_value",
                    f"The question names {years[0]}, but the query takes every year of"
                    f" {table.name}.{column.name}.",
                    f"If the answer is only about that time, add a filter on {column.name}.",
                )
                return


def unused_month(subject: Subject) -> Iterator[Doubt]:
    """A month or a quarter is named, and the query reads no date at all."""
    if not (named := _PART_OF_YEAR.search(subject.question)):
        return
    typed, read = _typed(subject), subject.result.lineage.columns
    dates = [
        (t, c)
        for t in subject.tables
        for c in t.columns
        if c.type.startswith(("DATE", "TIMESTAMP"))
    ]
    seen = " ".join([*typed, *_schema(subject), *_shown(subject)])
    if named[1][:3].lower() in seen or re.search(r"month|quarter|period", " ".join(read)):
        return
    if any(c.name in read for _, c in dates) or subject.inquiry.used:
        return
    for table, column in dates if _is_for_this_query(subject, named[1], typed) else ():
        part, value = "quarter" if len(named[1]) == 2 else "month", identifier(column.name)
        ends = (f"date_trunc('{part}', {end}({value}))" for end in ("min", "max"))
        if subject.fetch(f"SELECT {' < '.join(ends)} FROM {identifier(table.name)}")[0][0]:
            yield subject.doubt(
                "unused_value",
                f"The question names {named[1]}, but the query takes every {part} of"
                f" {table.name}.{column.name}.",
                f"If the answer is only about that time, add a filter on {column.name}.",
            )
            return


def unused_bound(subject: Subject) -> Iterator[Doubt]:
    """The question wants what is over or under a number, and the query compares nothing."""
    question, typed = subject.question, _typed(subject)
    parts = (part for select in subject.selects for part in select.parts)
    if any(part.get("class") == "BETWEEN" or str(part.get("type")) in BOUNDS for part in parts):
        return
    if not subject.root.aggregates() or _YES_OR_NO.search(question) or not subject.tables:
        return  # from rows or a plain total, the comparison can be made in the answer
    names = " ".join([*typed, *_schema(subject), *_shown(subject)])
    for value, _, words in bounds_in(question):
        is_span = re.search(rf"{re.escape(words)} (?:year|quarter|month|week|day)s\b", question)
        if value <= 1 or is_span or _YEAR.search(words) or f"{value:f}" in names:
            continue
        if not subject.root.keys and _is_for_this_query(subject, words, typed):
            yield subject.doubt(
                "unused_value",
                f'The question says "{words}", but the query has no such test.',
                "If the answer is only about those rows, add the test.",
            )


def _selects_rows(subject: Subject, cell: Mention) -> bool:
    """No if every row has the value, or if a plain word only happens to be one name of many."""
    table, column = identifier(cell.table), identifier(cell.column)
    [(values, has_empty)] = subject.fetch(
        f"SELECT count(DISTINCT {column}), count({column}) < count(*) FROM {table}"
    )
    is_plain_word = cell.words.islower() and cell.words.isalpha() and not cell.value.islower()
    return bool(values > 1 or has_empty) and not (is_plain_word and values > _MANY_NAMES)


def _is_for_this_query(subject: Subject, words: str, typed: list[str]) -> bool:
    """No, if the words may belong to another query: an earlier one, or one still to come."""
    if subject.result.lineage.results:
        return False
    question = subject.question
    parts = [part for part in _NEXT_PART.split(question) if len(part.split()) > 1]
    own = next((part for part in parts if words in part), question)
    if _COMPARES.search(own) and len(subject.result.columns) == 1 and "/" not in subject.result.sql:
        return False
    asking = [part for part in parts if re.search(r"\b(?:what|how|which|who)\b", part, re.I)]
    is_single = len(parts) < 2 or (asking == [own] and question.rstrip("?. ").endswith(own))
    return is_single or bool({phrase.lower() for phrase in phrases(own)} & set(typed))


def _typed(subject: Subject) -> list[str]:
    """The constants in this query, and in the earlier ones for the same question."""
    parts = (part for select in subject.selects for part in select.parts)
    own = (constant(part, "STRING", "INTEGER") or "" for part in parts)
    texts = (text.strip("% ").lower() for text in (*own, *subject.inquiry.used))
    return [text for text in texts if text]


def _schema(subject: Subject) -> list[str]:
    return [n for table in subject.tables for n in (table.name, *(c.name for c in table.columns))]


def _shown(subject: Subject) -> set[str]:
    return {str(cell).strip().lower() for row in subject.result.rows for cell in row}

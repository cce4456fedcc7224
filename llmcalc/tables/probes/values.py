"""Text values: one that matches no cell, and one that the data spells in several ways."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches

from llmcalc.core.doubts import Doubt
from llmcalc.core.months import MONTH_NUMBERS, WEEKDAY_SPELLINGS
from llmcalc.core.text import listed
from llmcalc.tables.columns.number_patterns import MINOR_UNITS
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.probes.subject import Subject, quoted
from llmcalc.tables.query.conditions import conditions_of
from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Column,
    Expression,
    In,
    Stored,
    Subquery,
    columns,
    find,
    walk,
)
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.writing import sql

_OPERATORS = ("=", "LIKE", "ILIKE")
_CALENDAR = {*MONTH_NUMBERS, *WEEKDAY_SPELLINGS}
_LEAST_LETTERS = 3  # in a shorter pattern, the case is often meant
_MOST_CANDIDATES = 2000
_CLOSE = 0.8  # how alike two spellings of one word are


@dataclass(frozen=True)
class Match:
    """A test of one stored column against one typed text."""

    column: Column
    stored: Stored
    value: str  # the SQL for what is tested, such as lower(region)
    operator: str
    text: str
    is_proven: bool  # some cell is known to match

    @property
    def sql(self) -> str:
        return f"{self.value} {self.operator} {literal(self.text)}"

    @property
    def source(self) -> str:
        """The whole stored column, under the names that the test uses."""
        column, alias = identifier(self.column.name), identifier(self.column.source.alias)
        return f"(SELECT {self.stored.sql} AS {column} FROM {self.stored.table_sql}) {alias}"


def unmatched(subject: Subject) -> Iterator[Doubt]:
    tests = list(_matches(subject))
    found = [
        test
        for test in tests
        if test.is_proven or subject.fetch(f"SELECT 1 FROM {test.source} WHERE {test.sql} LIMIT 1")
    ]
    for test in tests:
        hedged = any(t.stored == test.stored and _are_alike(t.text, test.text) for t in found)
        if test in found or hedged or _is_only_absent(subject, test, found):
            continue
        text = f"No cell of {test.stored} matches {quoted(test.text)}"
        nearest = listed(map(quoted, _nearest(subject, test)))
        yield subject.doubt(
            "no_match",
            f"{text}; the nearest: {nearest}." if nearest else f"{text}.",
            "Use the value as the data spells it, or the column that holds it. If the data has"
            " no such value, say so.",
            discreet=f"{text}; letter case counts, except with ILIKE.",
        )


def missed_spellings(subject: Subject) -> Iterator[Doubt]:
    """A filter takes one spelling of a value and leaves another."""
    by_source: dict[str, list[Match]] = {}
    for test in _matches(subject):
        if test.stored.info.type == "VARCHAR":
            by_source.setdefault(test.source, []).append(test)
    for source, tests in by_source.items():
        column, taken = tests[0].column, " OR ".join(test.sql for test in tests)
        cells = f"(SELECT DISTINCT * FROM {source}) {identifier(column.source.alias)}"
        hits, misses = (f"({column.sql}) FILTER (WHERE {t})" for t in (taken, f"NOT ({taken})"))
        for hit, *missed in subject.fetch(
            f"SELECT min{hits}, min{misses}, max{misses} FROM {cells}"
            f" GROUP BY {_folded(column.sql)} HAVING count{hits} > 0 AND count{misses} > 0"
            " ORDER BY 1 LIMIT 1"
        ):
            others = listed(map(quoted, dict.fromkeys(missed)))
            yield subject.doubt(
                "spelling_variants",
                f"The filter takes {quoted(hit)} in {tests[0].stored}, but misses {others}.",
                f"Compare {_tidied([hit, *missed], column.name)} with the value in lower case.",
                discreet=f"The filter on {tests[0].stored} misses other spellings of its value.",
            )


def missed_case(subject: Subject) -> Iterator[Doubt]:
    """LIKE finds a word in some cells, and misses it in others for its letter case."""
    tests = list(_matches(subject))
    for test in tests:
        if test.operator != "LIKE" or sum(map(str.isalpha, test.text)) < _LEAST_LETTERS:
            continue
        taken = " OR ".join(other.sql for other in tests if other.source == test.source)
        # As a word of its own: '%Art%' is not after "party".
        word = literal(rf"(^|\W){re.escape(test.text.strip('% ').lower())}(\W|$)")
        [(hit, missed)] = subject.fetch(
            f"SELECT bool_or({test.sql}), min({test.value}) FILTER (WHERE NOT ({taken})"
            f" AND regexp_matches(lower({test.value}), {word}))"
            f" FROM {test.source} WHERE {test.value} ILIKE {literal(test.text)}"
        )
        if hit and missed:
            text = f"LIKE {quoted(test.text)} misses cells of {test.stored} for their letter case"
            yield subject.doubt(
                "spelling_variants",
                f"{text}, such as {quoted(missed)}.",
                "Use ILIKE.",
                discreet=f"{text}.",
            )


def split_groups(subject: Subject) -> Iterator[Doubt]:
    """Spellings of one value are grouped or counted apart."""
    for query in subject.queries:
        counted = [call.arguments[0] for call in query.measures("count") if call.distinct]
        for key in [*(query.keys if query.measures() else ()), *counted]:
            read = columns(key)
            stored = read[0].stored if len(read) == 1 and query.is_local(key) else None
            if (
                not stored
                or stored.info.type != "VARCHAR"
                or _are_plainly_apart(subject, query, key)
            ):
                continue
            values = f"SELECT DISTINCT ({sql(key)})::VARCHAR AS v {subject.rows(query)}"
            for spellings in subject.fetch(
                f"SELECT min(v), max(v) FROM ({values}) _values GROUP BY {_folded('v')}"
                " HAVING count(*) > 1 ORDER BY 1 LIMIT 1"
            ):
                if MINOR_UNITS.keys() & spellings:  # GBp is pence, and GBP is pounds
                    continue
                yield subject.doubt(
                    "spelling_variants",
                    f"{listed(map(quoted, spellings))} in {stored} count as different values.",
                    f"If they are the same, use {_tidied(spellings, read[0].name)} instead.",
                    discreet=f"Spellings of one value in {stored} are counted as different values.",
                )


def _are_plainly_apart(subject: Subject, query: Query, key: Expression) -> bool:
    """Whether the result has every group, and no two have the same ASCII letters and digits."""
    result, is_cut = (
        subject.result,
        query.limit or query.having or query.qualify or query.distinct_on,
    )
    if query is not subject.query or is_cut or query.is_open or len(result.rows) < result.row_count:
        return False
    if key not in query.groups or key not in query.values:
        return False
    cells = {str(row[query.values.index(key)]) for row in result.rows}
    letters = {re.sub(r"[\W_]", "", cell.lower()) for cell in cells if cell.isascii()}
    return len(letters) == len(cells)


def _matches(subject: Subject) -> Iterator[Match]:
    for condition in (c for query in subject.queries for c in conditions_of(query)):
        tested, column, stored = condition.tested, condition.column, condition.stored
        if not (condition.text and column and stored) or condition.operator not in _OPERATORS:
            continue
        if any(call.is_aggregate or call.window for call in find(tested, Call)):
            continue
        if any(isinstance(part, Subquery | Case) for part in walk(tested)):
            continue
        # A day or an amount that does not occur is no misspelling.
        if stored.info.type == "VARCHAR" or isinstance(tested, Call):
            is_single = not condition.is_negative and not isinstance(condition.test, In)
            is_proven = is_single and subject.some_row_passed(condition.test)
            yield Match(column, stored, sql(tested), condition.operator, condition.text, is_proven)


def _is_only_absent(subject: Subject, test: Match, found: list[Match]) -> bool:
    """Whether it is one of a list, and no cell can be what it meant: Sunday, beside Saturday."""
    others = [t for t in found if (t.source, t.value) == (test.source, test.value)]
    if not others:
        return False
    rest = " AND ".join(f"NOT ({other.sql})" for other in others)
    if test.text.lower() in _CALENDAR:
        rest += f" AND lower({test.value}) LIKE '%{test.text[:3].lower()}%'"
    return not subject.fetch(f"SELECT 1 FROM {test.source} WHERE {rest} LIMIT 1")


def _nearest(subject: Subject, test: Match) -> list[str]:
    wanted = literal(test.text.strip("%").lower())
    values = f"(SELECT DISTINCT ({test.value})::VARCHAR AS v FROM {test.source}) _values"
    if test.stored.table.storage == "server":  # which has no measure of likeness
        cells = subject.fetch(
            f"SELECT v FROM {values} WHERE v IS NOT NULL"
            f" ORDER BY strpos(lower(v), {wanted}) = 0 LIMIT {_MOST_CANDIDATES}"
        )
        known = {cell.lower(): cell for (cell,) in cells}
        return [
            known[v] for v in get_close_matches(test.text.strip("%").lower(), known, cutoff=0.5)
        ]
    found = subject.fetch(
        f"SELECT v, jaro_winkler_similarity(lower(trim(v)), {wanted})"
        f" + contains(lower(v), {wanted})::INTEGER / 2 AS score"
        f" FROM {values} WHERE v IS NOT NULL ORDER BY score DESC, v LIMIT 3"
    )
    close = [value for value, score in found if score >= max(_CLOSE, found[0][1] - 0.05)]
    return close or [value for value, _ in found]


def _are_alike(one: str, other: str) -> bool:
    """Whether a query that names both is only allowing for two spellings."""
    one, other = one.lower().strip("% "), other.lower().strip("% ")
    if any(map(str.isdigit, one + other)):
        return one == other
    return SequenceMatcher(None, one, other).ratio() >= _CLOSE


def _folded(value: str) -> str:
    """SQL for what spellings of one value share. A+ and A-, or 1.5 and 15, stay apart."""
    # Each server has its own class for a letter, so a letter is what is no ASCII sign or digit.
    marks = "[\\s\xa0.,_''’-]+([^ -`{-~])|[\\s\xa0.,]+$|^\\s+"
    return rf"regexp_replace(strip_accents(lower({value})), '{marks}', '\1', 'g')"


def _tidied(spellings: Sequence[str], name: str) -> str:
    """SQL that makes one value of these spellings."""
    if len({spelling.strip().lower() for spelling in spellings}) == 1:
        return f"lower(trim({name}))"
    return rf"regexp_replace(lower(strip_accents({name})), '[^\pL\pN]', '', 'g')"

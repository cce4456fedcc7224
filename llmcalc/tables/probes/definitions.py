"""A query that works out a defined word in another way, and gets another result."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from llmcalc.core.definitions import FISCAL_FUNCTIONS, TABLE_MARK, fiscal_sql
from llmcalc.core.doubts import Doubt
from llmcalc.core.question import DefinedWord
from llmcalc.core.text import listed
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.probes.subject import Subject, quoted
from llmcalc.tables.query.conditions import Condition, conditions_of
from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Column,
    Constant,
    Expression,
    Not,
    Or,
    aggregates,
    bare,
    columns,
    find,
    walk,
)
from llmcalc.tables.query.model import Query, Relation
from llmcalc.tables.query.writing import sql

_KIND = "definition"


def against_definitions(subject: Subject) -> Iterator[Doubt]:
    for word in subject.question.defined:
        yield from _worked_out_otherwise(subject, word)
    yield from _misused_categories(subject)
    if subject.question.fiscal_year_start != 1:
        yield from _calendar_for_fiscal(subject)


def _worked_out_otherwise(subject: Subject, word: DefinedWord) -> Iterator[Doubt]:
    meaning = word.meaning
    places = [
        (query, source, meaning.sql.replace(TABLE_MARK, f"{identifier(source.alias)}."))
        for query in subject.queries
        for source in query.sources
        if meaning.name not in source.columns
        and all(Column(source, name).stored for name in meaning.columns)
    ]
    picks_rows = bool(word.label) or meaning.kind == "condition"
    same = _same_rows if picks_rows else _same_values
    if not places or _is_used(subject, word) or any(same(subject, word, *p) for p in places):
        return
    use = f"{meaning.name} = {literal(word.label)}" if word.label else meaning.name
    if picks_rows and subject.question.negates(word):
        use = (
            f"{meaning.name} IS DISTINCT FROM {literal(word.label)}" if word.label else f"NOT {use}"
        )
    text = f'The query does not work out "{word.text}" as you defined it.'
    doubt = subject.doubt(_KIND, text, f"Write {use} in the query, as for a column.")
    if picks_rows and any(_stand_ins(subject, word, query) for query, _, _ in places):
        yield doubt
    else:  # it may be the other half of a comparison
        yield replace(doubt, words=meaning.name)


def _misused_categories(subject: Subject) -> Iterator[Doubt]:
    """A label that no rule gives, or a test that drops the rows which no rule matched."""
    labels = {d.name: d.labels for d in subject.result.definitions if d.rules_file}
    for test in (test for query in subject.queries for test in conditions_of(query)):
        name = test.tested.definition
        if name not in labels or test.test.definition:
            continue
        if test.operator == "=" and test.text is not None and test.text not in labels[name]:
            known = listed(map(quoted, labels[name][:30]))
            text = f"No rule of {name} gives the label {quoted(test.text)}."
            yield subject.doubt(_KIND, text, f"Its labels are {known}.")
        elif test.is_negative and test.operator != "IS NULL" and _drops_unmatched(subject, test):
            text = f"The test on {name} also leaves out the rows that no rule matched."
            yield subject.doubt(_KIND, text, f"Add OR {name} IS NULL to that test.")


def _calendar_for_fiscal(subject: Subject) -> Iterator[Doubt]:
    """Dates are picked or grouped by hand, and the fiscal functions would give another result."""
    question, start = subject.question, subject.question.fiscal_year_start
    calls = [call for query in subject.queries for call in find(query.parts, Call)]
    if any(call.name in FISCAL_FUNCTIONS for call in calls):
        return
    swaps: list[tuple[Expression, str]] = []
    years = {period.year for period in question.periods if period.year}
    quarters = {period.quarter for period in question.periods if period.quarter}
    is_one_period = len(years) == 1 and len(quarters) <= 1
    for test in (test for query in subject.queries for test in query.conditions):
        days = [column.sql for column in columns(test) if _is_date(column)]
        if days and is_one_period and not any(period.month for period in question.periods):
            asked = zip(FISCAL_FUNCTIONS, (years, quarters), strict=True)
            tests = (f"{days[0].join(fiscal_sql(f, start))} = {n}" for f, ns in asked for n in ns)
            swaps.append((test, " AND ".join(tests)))
    for call in (call for call in calls if call.arguments and not call.definition):
        part = call.name
        if call.name in ("date_part", "date_trunc") and isinstance(call.arguments[0], Constant):
            part = call.arguments[0].text.lower()
        if f"fiscal_{part}" in FISCAL_FUNCTIONS:
            swaps.append((call, sql(call.arguments[-1]).join(fiscal_sql(f"fiscal_{part}", start))))
    if swaps and not _holds(lambda: not subject.changes(*swaps)):
        text = "The question is about the fiscal year, but the query's dates do not follow yours."
        yield subject.doubt(_KIND, text, "Use fiscal_year(date) and fiscal_quarter(date).")


def _is_date(column: Column) -> bool:
    return bool(column.stored and column.stored.info.type.startswith(("DATE", "TIME")))


def _drops_unmatched(subject: Subject, test: Condition) -> bool:
    kept = f"coalesce({sql(test.test)}, {'false' if test.is_under_not else 'true'})"
    return subject.matters(test.test, kept)


def _is_used(subject: Subject, word: DefinedWord) -> bool:
    """Whether the query has it by name, with the label and the sense that the question has."""
    name, is_negated = word.meaning.name, subject.question.negates(word)
    if not any(part.definition == name for query in subject.queries for part in query.parts):
        return False
    filters = [t for query in subject.queries for t in query.conditions if _reads(t, name)]
    choices = (
        test for either in find(filters, Or) if not either.definition for test in either.tests
    )
    if any(not _reads(t, name) and not _is_otherwise_asked_for(subject, word, t) for t in choices):
        return False
    if word.label:
        tests = [c for q in subject.queries for c in conditions_of(q) if _reads(c.tested, name)]
        tests = [c for c in tests if c.operator != "IS NULL"]
        own = [c for c in tests if _plain(c.text or "") == _plain(word.label)]
        return not tests or any(c.is_negative == is_negated or not c.is_filter for c in own)
    if word.meaning.kind != "condition" or not filters:
        return True
    return any(_is_under_not(test) == is_negated for test in filters)


def _plain(label: str) -> str:
    return label.strip("%").lower()


def _reads(part: Expression, name: str) -> bool:
    return any(inner.definition == name for inner in walk(part))


def _is_under_not(test: Expression) -> bool:
    """Whether the query itself, and not the definition, says NOT or `= false`."""
    own = (part for part in walk(test) if not part.definition)
    return any(isinstance(part, Not) or part == Constant("false", "boolean") for part in own)


def _stand_ins(subject: Subject, word: DefinedWord, query: Query) -> list[Expression]:
    """The tests that the query has in the place of a defined condition or label."""
    tests = [*query.conditions, *(call.filter for call in query.measures() if call.filter)]
    cases = (case for case in find(query.parts, Case) if not case.definition)
    tests += [test for case in cases for test, _ in case.branches]
    tests = [test for test in tests if not _is_otherwise_asked_for(subject, word, test)]
    own = [test for test in tests if {c.name for c in columns(test)} & {*word.meaning.columns}]
    return own or [test for test in tests if any(c.kind == "text" for c in find(test, Constant))]


def _same_rows(
    subject: Subject, word: DefinedWord, query: Query, source: Relation, defined: str
) -> bool:
    """Whether the definition gives the same result as the tests that stand in its place."""
    if word.label:
        defined = f"{defined} = {literal(word.label)}"
    if subject.question.negates(word):
        defined = f"NOT coalesce({defined}, false)"
    swaps: list[tuple[Expression | Relation, str]]
    swaps = [(test, defined) for test in _stand_ins(subject, word, query)]
    narrowed = (source, f"SELECT * FROM {{}} WHERE {defined}")
    return _holds(lambda: not subject.changes(*swaps or [narrowed]))


def _is_otherwise_asked_for(subject: Subject, word: DefinedWord, test: Expression) -> bool:
    """Whether the test is there for another part of the question, or only keeps one sign."""
    if test.definition not in ("", word.meaning.name):
        return True
    if any(map(_is_date, columns(test))):
        return not any(column.name in word.meaning.columns for column in columns(test))
    text = subject.question.text
    rest = f"{text[: word.start]} {text[word.end :]}".lower()
    typed = [_plain(constant.text) for constant in find(test, Constant)]
    return bool(typed) and all(value == "0" or value in rest for value in typed)


def _same_values(
    subject: Subject, word: DefinedWord, query: Query, source: Relation, defined: str
) -> bool:
    """Whether something that the query gives, or tests, is equal to the definition."""
    meaning, trials = word.meaning, []
    for value in map(_unsigned, [*query.values, *(key.value for key in query.order)]):
        inside = {call.name for call in aggregates(value)} & {"sum", "avg"}
        forms = [f"{name}({defined})" for name in inside]
        if meaning.kind == "measure":
            forms = [defined, f"100 * {defined}"] if aggregates(value) else []
        trials += [partial(_is_equal_in_groups, subject, query, value, form) for form in forms]
    if meaning.kind != "measure":
        values = [value for value in query.values if not aggregates(value)]
        values += [c.arguments[0] for c in query.measures() if c.arguments and c.name != "count"]
        tested = (test.tested for test in conditions_of(query))
        values += [v for v in tested if {c.name for c in columns(v)} == {*meaning.columns}]
        for value in filter(columns, map(_unsigned, values)):
            trials.append(partial(_is_as_good, subject, value, defined))
    return any(map(_holds, trials))


def _is_as_good(subject: Subject, value: Expression, defined: str) -> bool:
    return not subject.matters(value, defined)


def _is_equal_in_groups(subject: Subject, query: Query, value: Expression, defined: str) -> bool:
    one, other = (f"CAST({part} AS DOUBLE)" for part in (sql(value), defined))
    is_near = f"coalesce(abs({one} - {other}) <= 1e-14 * abs({other}), false)"
    return not subject.in_some_group(query, f"{one} IS DISTINCT FROM {other} AND NOT {is_near}")


def _unsigned(value: Expression) -> Expression:
    match bare(value):
        case Call("-" | "abs", (inner,)):
            return _unsigned(inner)
    return bare(value)


def _holds(trial: Callable[[], bool]) -> bool:
    """A trial that cannot run, as when it puts a number in place of a text, has not passed."""
    try:
        return trial()
    except TimeoutError:
        raise
    except Exception:
        return False

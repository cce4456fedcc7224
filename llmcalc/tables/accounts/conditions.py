"""Working to question: each condition comes from the conversation, or changes nothing.

One that the question does not name is assumed if a spare word may ask for it, as "women" asks for
gender = 'Female'. Where no word is left over, nobody asked for it.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from llmcalc.core.digits import significant, spelled
from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue, Question, Words
from llmcalc.figures.dates import is_time_of_day
from llmcalc.figures.finder import figures_in
from llmcalc.figures.question import whole_neighbours
from llmcalc.tables.accounts.bounds import forms
from llmcalc.tables.accounts.tally import Tally, calls_in, stored_in
from llmcalc.tables.accounts.values import other_sense
from llmcalc.tables.accounts.wording import (
    MONEY,
    PLAIN,
    STATUS,
    TIME,
    abbreviates,
    is_key,
    saying,
    words_of,
)
from llmcalc.tables.named import stems
from llmcalc.tables.names import literal
from llmcalc.tables.query.conditions import Condition, number_of
from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Constant,
    Expression,
    Not,
    constant,
    find,
    walk,
)
from llmcalc.tables.query.reading import QueryReader
from llmcalc.tables.query.writing import Swap

_YES, _NO = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")
_SEVERAL = {"once", "twice", "multiple", "several", "duplicate", "duplicated", "repeat", "same"}
_MOST_RIVALS = 50


def named_conditions(tally: Tally) -> Iterator[Doubt]:
    """Marks those that the question names, and compares their sense with its own."""
    by_words: dict[Words, list[Condition]] = {}
    for condition in tally.conditions:
        if said := _words_for(condition, tally.asked):
            tally.explained.add(condition)
            tally.covered += said
            start, end = said[0].start, said[-1].end
            if not _flag(condition) and end - start <= len(condition.text or "") + 3:
                whole = Words(tally.asked.text[start:end], start, end)
                tally.covered.append(whole)
                by_words.setdefault(whole, []).append(condition)
    for words, tests in by_words.items():
        if not any(map(words.overlaps, tally.asked.periods)):
            yield from other_sense(tally, words, tests)


def unasked_conditions(tally: Tally) -> Iterator[Doubt]:
    own = [c for c in tally.conditions if c.query in tally.subject.queries]
    loose = [c for c in own if c not in tally.explained and not _has_a_reason(tally, c)]
    choosing = _choosing(tally, loose)
    tests: dict[int, list[Condition]] = {}
    for condition in loose:
        if condition.is_filter or id(condition.test) in choosing:
            tests.setdefault(id(condition.test), []).append(condition)
    swaps = [_without(conditions, own) for conditions in tests.values()]
    if not swaps or not tally.subject.changes(*swaps):
        return
    groups = list(tests.values())
    if len(groups) > 1:  # where each makes up for the other, all are named
        groups = [g for g, swap in zip(groups, swaps, strict=True) if tally.subject.changes(swap)]
    for conditions in groups or tests.values():
        yield _doubt(tally, conditions[0])


def _words_for(condition: Condition, question: Question) -> list[Words]:
    """The words of the question that are all of its text, or the heading of its yes or no."""
    words = words_of(question.text)
    if flag := _flag(condition):
        names = " ".join(stored.info.name for stored in stored_in(condition.tested))
        said = [word for word in saying(names, words) if word.text.lower() not in PLAIN]
        is_turned = question.negations or Cue.COMPARES in question.cues
        if flag == "no":
            return said if is_turned else []
        return said if is_turned and len(said) > 1 else [w for w in said if not question.negates(w)]
    wanted = stems(condition.text or "")
    if not wanted:
        return []
    for place in range(len(words)):
        run = words[place : place + len(wanted)]
        if len(run) == len(wanted) and all(map(lambda a, b: saying(a, [b]), wanted, run)):
            if len(wanted) > 1 or run[0].text.lower() not in PLAIN or len(wanted[0]) > 3:
                return run
            if run[0].text == (condition.text or "").strip("%") or run[0].text.isupper():
                return run
    telling = [word for word in wanted if word not in PLAIN]
    if len(wanted) > 1 and telling and all(saying(word, words) for word in telling):
        return saying(" ".join(telling), words)
    return []


def _flag(condition: Condition) -> str:
    """Whether it asks that a column says yes or no: `= true`, `= 'N'`, `> 0`, IS NOT NULL."""
    value = (condition.text or constant(condition.value, "boolean", "integer") or "").lower()
    if condition.operator == "IS NULL" or (condition.operator == "=" and condition.text == ""):
        return "yes" if condition.is_negative else "no"
    if condition.operator == "=" and value in (*_YES, *_NO):
        is_a_label = condition.stored and is_key(condition.stored.info)
        return "" if is_a_label else "yes" if (value in _YES) != condition.is_negative else "no"
    is_some = (condition.operator, value) in ((">", "0"), (">=", "1"))
    return "yes" if is_some else ""


def _has_a_reason(tally: Tally, condition: Condition) -> bool:
    question = tally.asked
    if any(part.definition for part in walk(condition.test)):
        return True
    earlier = () if Cue.OVERALL in question.cues else question.earlier
    if any(_states(each, condition) for each in (question, *earlier)):
        return True
    if any(_words_for(condition, each) for each in earlier):
        return True
    if _was_found(tally, condition) or _is_only_a_means(tally, condition):
        return True
    return _is_the_only_fit(tally, condition)


def _states(question: Question, condition: Condition) -> bool:
    """Whether the question has its number, or speaks of the time that it tests."""
    number, text = condition.number, (condition.text or "").strip("% ").lower()
    if number is None and text.replace(".", "", 1).isdecimal():
        number = Fraction(text)
    stated = {form for amount in question.amounts for form in forms(amount)}
    stated |= {Fraction(period.year) for period in question.periods if period.year}
    if number is not None and abs(number) in stated:
        return True
    if condition.is_bound and number is not None and number in whole_neighbours(question):
        return True
    clock = [m.value for m in figures_in(question.text, everything=True) if is_time_of_day(m.text)]
    if any(str(time)[:5] in text or str(time)[:2].lstrip("0") == str(number) for time in clock):
        return True
    words = set(stems(question.text))
    read, is_timed = stored_in(condition.tested), _is_timed(condition)
    if is_timed and words & {"weekend", "weekday"}:
        return True
    is_vague = Cue.RELATIVE_TIME in question.cues or any(p.bound for p in question.periods)
    is_a_day = not read or not read[0].info.type.startswith(("BIGINT", "VARCHAR"))
    return is_timed and (is_vague or (is_a_day and bool(question.periods or question.times)))


def _is_timed(condition: Condition) -> bool:
    read = [stored.info for stored in stored_in(condition.tested)]
    names = " ".join(column.name for column in read)
    return any(c.type.startswith(("DATE", "TIME")) for c in read) or bool(TIME & set(stems(names)))


def _was_found(tally: Tally, condition: Condition) -> bool:
    """Whether its value is what an earlier step came to."""
    number = condition.number
    typed = (condition.text or "").strip("% ").lower()
    if number is not None:
        typed = spelled(significant(number))
    return any(
        typed in values and (len(values) == 1 or tally.texts.issuperset(values))
        for values in tally.asked.found
    )


def _is_only_a_means(tally: Tally, condition: Condition) -> bool:
    """It guards a division, drops empty labels, or is how SQL says "none", "both" or "top"."""
    question, number = tally.asked, condition.number
    calls = calls_in(condition.tested)
    if any(call.window for call in calls) and number is not None:
        return number == 1 or bool(question.rankings)
    if any(call.name == "count" for call in calls):
        named = {c.text or c.number for c in tally.explained if c.operator == "="}
        is_several = number in (1, 2) and not _SEVERAL.isdisjoint(stems(question.text))
        is_any = _flag(condition) == "yes" or (number == 0 and bool(question.negations))
        return is_any or is_several or (len(named) > 1 and number in (len(named), len(named) - 1))
    query, read = condition.query, set(stored_in(condition.tested))
    if condition.operator == "IS NULL" and not condition.is_negative:
        return any(join.kind != "INNER" for join in query.joins) or bool(question.negations)
    if condition.is_negative and (condition.operator == "IS NULL" or condition.text == ""):
        used = [query.values, query.groups, [key.value for key in query.order]]
        return any(join.kind != "INNER" for join in query.joins) or read <= set(stored_in(used))
    divisors = [call.arguments[1:] for call in tally.calls if call.name == "/"]
    return number == 0 and _flag(condition) == "yes" and read <= set(stored_in(divisors))


def _is_the_only_fit(tally: Tally, condition: Condition) -> bool:
    """The question has a part of the cell, or spells out its code, and no other cell fits that."""
    text, stored = (condition.text or "").strip("% "), condition.stored
    if not text or not stored or stored.info.type != "VARCHAR" or condition.operator != "=":
        return False
    spare = tally.spare_words()
    said = saying(text, spare)
    pattern = f"%{said[0].text.lower()}%" if said else f"{text[0].lower()}%"
    if not said:
        names = (*tally.asked.names, *spare) if text.isupper() and len(text) <= 3 else ()
        said = [name for name in names if abbreviates(text, name.text)][:1]
    if not said:
        return False
    rows = tally.subject.fetch(
        f"SELECT DISTINCT {stored.sql} FROM {stored.table_sql}"
        f" WHERE lower({stored.sql}) LIKE {literal(pattern)} LIMIT {_MOST_RIVALS}"
    )
    rivals = {cell for (cell,) in rows if pattern[0] == "%" or abbreviates(cell, said[0].text)}
    if len(rows) == _MOST_RIVALS or {cell.lower() for cell in rivals} - tally.texts:
        return False
    if tally.asked.negates(said[0]) != condition.is_negative and not tally.subtracts_rows:
        return False
    tally.covered += said
    return True


def _choosing(tally: Tally, loose: list[Condition]) -> set[int]:
    """The tests of a FILTER or CASE that choose the rows of every figure in their query.

    Beside a figure that has no such test, they only add a breakdown.
    """
    tests = {id(condition.test) for condition in loose}
    found: set[int] = set()
    for query in tally.subject.queries:
        figures = [find(value, Call) for value in query.values]
        each = [
            tests & {id(part) for call in calls for part in walk(_tests_in(call))}
            for calls in figures
            if any(call.is_aggregate for call in calls)
        ]
        if all(each):
            found.update(*each)
    return found


def _tests_in(call: Call) -> list[Expression | None]:
    if not call.is_aggregate:
        return []
    tests = [call.filter, *(call.arguments if call.name == "count_if" else ())]
    for case in find(call.arguments, Case):
        if constant(case.otherwise, "null") or number_of(case.otherwise) == 0:
            tests += [test for test, _ in case.branches]
    return tests


def _without(conditions: list[Condition], every: list[Condition]) -> Swap:
    first = conditions[0]
    is_whole = len(conditions) == sum(other.test is first.test for other in every)
    if len(conditions) > 1 and is_whole:
        return first.test, Constant("false" if first.is_under_not else "true", "boolean")
    return first.test, first.without


def _doubt(tally: Tally, condition: Condition) -> Doubt:
    test = Not(condition.test) if condition.is_under_not else condition.test
    words = QueryReader(condition.query).test(test)
    if _may_be_meant(tally, condition):
        text = f"It is assumed that you mean the rows where {words}."
        advice = "If the question means that, say so in the answer. If not, leave the test out."
        doubt = tally.subject.doubt("assumed_condition", text, advice, mendable=False)
        if _is_timed(condition) and condition.operator == "=":  # the answer may name it
            doubt = replace(
                doubt, kind="assumed_period", words=condition.text or str(condition.number)
            )
        # Two workings can make the same guess at which names belong to a kind, such as groceries.
        return replace(doubt, clearable=condition.operator not in ("LIKE", "ILIKE", "MATCHES"))
    text = f"The query takes only the rows where {words}, which the question does not ask for."
    return tally.subject.doubt("unasked_condition", text, "Leave that test out.")


def _may_be_meant(tally: Tally, condition: Condition) -> bool:
    question = tally.asked
    if tally.is_partial:
        return True
    spare = {stem for word in tally.spare_words() for stem in stems(word.text)}
    names = {word for stored in stored_in(condition.tested) for word in stems(stored.info.name)}
    if spare - MONEY:
        return True
    # "Spent" may be amount < 0 or type = 'debit', and "revenue" may leave out refunds.
    is_a_status = names & STATUS or MONEY.intersection(stems(condition.text or ""))
    is_general = condition.is_negative or condition.number == 0 or _flag(condition) or is_a_status
    return bool(is_general and MONEY.intersection(stems(question.text)) - {"amount"})

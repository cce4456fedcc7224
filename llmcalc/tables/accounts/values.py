"""Question to working: each cell, name and number is in the query, with the same sense."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from llmcalc.core.digits import spelled
from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Amount, CellName, Cue, Words
from llmcalc.tables.accounts.bounds import forms
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.accounts.wording import PLAIN, TIME, is_date, is_number, saying, words_of
from llmcalc.tables.named import stems
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.query.conditions import Condition, number_of
from llmcalc.tables.query.expressions import Case, Column
from llmcalc.tables.query.writing import sql

_MANY_NAMES = 100


def named_values(tally: Tally) -> Iterator[Doubt]:
    places: dict[Words, list[CellName]] = {}  # the same words may name cells of several columns
    for cell in tally.question.cells:
        if not any(map(cell.overlaps, (*tally.asked.periods, *tally.asked.defined))):
            places.setdefault(Words(cell.text, cell.start, cell.end), []).append(cell)
    for words, cells in places.items():
        tests = [c for c in tally.conditions if any(_takes(c, cell.value) for cell in cells)]
        if tests:
            tally.cover(words, tests)
        elif any(_is_used_otherwise(tally, cell) for cell in cells):
            tally.cover(words)
        elif unused := next((cell for cell in cells if _selects_rows(tally, cell)), None):
            yield _missing(tally, unused)
        else:
            tally.cover(words)


def unused_names(tally: Tally) -> Iterator[Doubt]:
    """A name that is no cell of these tables may be spelt otherwise there, or be in another."""
    for name in tally.asked.names:
        words = [word for word in words_of(name.text) if word.text.lower() not in PLAIN]
        has_it = saying(" ".join(tally.headings | tally.shown | tally.texts), words)
        if words and not has_it and not tally.is_covered(name):
            text = f'The question names "{name.text}", but nothing in the query stands for it.'
            advice = "If it picks out some rows, find how the data names them, and filter on that."
            yield tally.missing(name, text, advice)


def named_numbers(tally: Tally) -> Iterator[Doubt]:
    """One beside a column's name is a value of it: "order 1042". Another may be for later."""
    names = {word for s in tally.stored if is_number(s.info) for word in stems(s.info.name)}
    text, read = tally.asked.text, [stored.info for stored in tally.read]
    is_about_time = Cue.RELATIVE_TIME in tally.asked.cues or any(map(is_date, read))
    is_a_claim = Cue.YES_OR_NO in tally.asked.cues
    numbers = {spelled(abs(Fraction(n))) for part in tally.parts if (n := number_of(part))}
    for amount in tally.asked.amounts:
        parsed = (*tally.asked.rankings, *tally.asked.times, *tally.covered)
        if any(map(amount.overlaps, parsed)) or not any(map(str.isdigit, amount.text)):
            continue
        if amount.bound or (is_about_time and TIME.intersection(stems(amount.unit))):
            continue
        before = [word for word in stems(text[: amount.start]) if word not in ("of", "is", "a")]
        typed = {spelled(form) for form in forms(amount)}
        if amount.is_percent and not _is_in_percent(tally, numbers):
            typed = {spelled(abs(Fraction(amount.value)))}
        is_used = typed & (numbers | tally.known_words | tally.headings | tally.shown)
        if is_used or (amount.is_percent and numbers & _changed_by(amount)):
            continue
        fault = f"The question says {amount.text}, but the query does not use it."
        is_a_value = names.intersection([*before[-1:], *stems(amount.unit)])
        if is_a_value and not (amount.scale or amount.currencies or is_a_claim):
            yield tally.missing(amount, fault, "If the answer is about those rows, add a filter.")
        elif not amount.is_label and amount.value not in (0, 1):
            yield tally.missing(amount, fault, "Calculate with it.", "unused_number")


def _is_in_percent(tally: Tally, numbers: set[str]) -> bool:
    """Whether 3 may stand for 3%: it is divided by 100, or compared with a column of percents."""
    return bool({"100", "0.01"} & numbers) or any(c.number for c in tally.conditions)


def _changed_by(rate: Amount) -> set[str]:
    return {spelled(Fraction(1) + sign * Fraction(rate.value)) for sign in (1, -1)}


def other_sense(tally: Tally, words: Words, tests: list[Condition]) -> Iterator[Doubt]:
    """The question leaves out what the query takes, or the reverse."""
    question = tally.asked
    is_a_share = any(measure.kind == "share" for measure in question.measures)
    if not tests or tally.subtracts_rows or not (is_a_share or all(t.is_filter for t in tests)):
        return
    is_repeated = question.text.lower().count(words.text.lower()) > 1
    subtracts = any(call.name == "-" for call in tally.calls)
    has_a_rest = bool(question.cues & {Cue.COMPARES, Cue.FOREIGN}) or "other" in stems(
        question.text
    )
    if is_a_share and not any(test.is_filter for test in tests):
        has_a_rest = subtracts or any(isinstance(part, Case) for part in tally.parts)
    if question.negates(words) and not any(test.is_negative for test in tests):
        if not (is_repeated or subtracts) and (not has_a_rest or all(t.is_filter for t in tests)):
            text = f'The question leaves out "{words.text}", but the query takes only those rows.'
            doubt = tally.subject.doubt("other_sense", text, "Take the other rows.")
            yield replace(doubt, words=words.text)
    elif all(test.is_negative for test in tests) and not (question.negations or has_a_rest):
        text = f'The question asks about "{words.text}", but the query leaves those rows out.'
        doubt = tally.subject.doubt("other_sense", text, "Take those rows.")
        yield replace(doubt, words=words.text)


def _takes(condition: Condition, value: str) -> bool:
    """Whether its text is that value, a part of it, or its initials."""
    typed, wanted = (condition.text or "").strip("% ").lower(), value.strip().lower()
    if not typed or stems(typed) == stems(wanted):
        return bool(typed)
    if condition.operator == "=":
        is_initials = " " in wanted and typed == "".join(word[0] for word in wanted.split())
        is_reshaped = not isinstance(condition.tested, Column) and typed == "".join(stems(wanted))
        return is_initials or is_reshaped
    return wanted in typed or (len(typed) > 2 and typed in wanted)


def _is_used_otherwise(tally: Tally, cell: CellName) -> bool:
    """It has a row of its own in the result, or is left out by naming all the others."""
    value, name = cell.value.strip().lower(), f"{cell.table}.{cell.column}"
    if any(value in text for text in tally.texts if len(value) > 3) or value in tally.texts:
        return True
    own = [c for c in tally.conditions if str(c.stored) == name]
    if not tally.asked.negates(cell):
        # Among single rows, or those that a limit kept, a row of its own is not enough.
        is_summed_up = bool(tally.subject.query.groups) or len(tally.subject.result.rows) == 1
        is_shown = value in tally.shown and (is_summed_up or Cue.COMPARES in tally.asked.cues)
        is_apart = name in tally.told_apart and not own and not tally.subject.query.limit
        return is_shown or is_apart
    if own and own[0].column and not own[0].is_negative:
        tally.explained.update(own)
        others = f"{sql(own[0].column)} <> {literal(cell.value)}"
        return not tally.subject.matters(own[0].test, others)
    return False


def _selects_rows(tally: Tally, cell: CellName) -> bool:
    """No if every row has the value, or if a plain word only happens to be one name of many."""
    table, column = identifier(cell.table), identifier(cell.column)
    values = tally.subject.fetch(f"SELECT DISTINCT {column} FROM {table} LIMIT {_MANY_NAMES + 1}")
    is_plain_word = cell.text.islower() and cell.text.isalpha() and not cell.value.islower()
    return len(values) > 1 and not (is_plain_word and len(values) > _MANY_NAMES)


def _missing(tally: Tally, cell: CellName) -> Doubt:
    name = f"{cell.table}.{cell.column}"
    others = [c for c in tally.conditions if str(c.stored) == name and c.text]
    fault = "filters on another value" if set(others) - tally.explained else "does not filter on it"
    if not tally.asked.has_parts:  # one doubt is enough
        tally.explained.update(others)
    return tally.missing(
        cell,
        f'The question names "{cell.text}", a value of {name}, but the query {fault}.',
        f"If the answer is about that value, test {cell.column} for it.",
    )

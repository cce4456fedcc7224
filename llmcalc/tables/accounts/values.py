"""Question to working: each cell that the question names is in the query, with the same sense."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import CellName, Cue, Words
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.named import stems
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.query.conditions import Condition
from llmcalc.tables.query.expressions import Call, Column
from llmcalc.tables.query.writing import sql

_MANY_NAMES = 100


def named_values(tally: Tally) -> Iterator[Doubt]:
    places: dict[Words, list[CellName]] = {}  # the same words may name cells of several columns
    for cell in tally.question.cells:
        if not any(map(cell.overlaps, tally.question.periods)):
            places.setdefault(Words(cell.text, cell.start, cell.end), []).append(cell)
    for words, cells in places.items():
        tests = [c for c in tally.conditions if any(takes(c, cell.value) for cell in cells)]
        if tests:
            tally.cover(words, tests)
            yield from other_sense(tally, words, tests)
        elif any(_is_used_otherwise(tally, cell) for cell in cells):
            tally.cover(words)
        elif unused := next((cell for cell in cells if _selects_rows(tally, cell)), None):
            yield _missing(tally, unused)


def takes(condition: Condition, value: str) -> bool:
    """Whether its text is that value, a part of it, or its initials."""
    typed, wanted = (condition.text or "").strip("% ").lower(), value.strip().lower()
    if not typed or stems(typed) == stems(wanted):
        return bool(typed)
    if condition.operator == "=":
        is_initials = " " in wanted and typed == "".join(word[0] for word in wanted.split())
        is_reshaped = not isinstance(condition.tested, Column) and typed == "".join(stems(wanted))
        return is_initials or is_reshaped
    return wanted in typed or (len(typed) > 2 and typed in wanted)


def other_sense(tally: Tally, words: Words, tests: list[Condition]) -> Iterator[Doubt]:
    """The question leaves out what the query takes, or the reverse."""
    question = tally.question
    if not tests or tally.subtracts_rows or not all(test.is_filter for test in tests):
        return
    is_repeated = question.text.lower().count(words.text.lower()) > 1
    subtracts = any(isinstance(part, Call) and part.name == "-" for part in tally.parts)
    has_a_rest = question.cues & {Cue.COMPARES, Cue.FOREIGN} or "other" in stems(question.text)
    if question.negates(words) and not any(test.is_negative for test in tests):
        if not (is_repeated or subtracts):
            text = f'The question leaves out "{words.text}", but the query takes only those rows.'
            yield tally.subject.doubt("other_sense", text, "Take the other rows.")
    elif all(test.is_negative for test in tests) and not (question.negations or has_a_rest):
        text = f'The question asks about "{words.text}", but the query leaves those rows out.'
        yield tally.subject.doubt("other_sense", text, "Take those rows.")


def _is_used_otherwise(tally: Tally, cell: CellName) -> bool:
    """It has a row of its own in the result, or is left out by naming all the others."""
    value, name = cell.value.strip().lower(), f"{cell.table}.{cell.column}"
    if any(value in text for text in tally.texts if len(value) > 3) or value in tally.texts:
        return True
    own = [c for c in tally.conditions if str(c.stored) == name]
    if not tally.question.negates(cell):
        return value in tally.shown or (name in tally.told_apart and not own)
    if own and own[0].column and not own[0].is_negative:
        tally.explained.update(own)
        others = f"{sql(own[0].column)} <> {literal(cell.value)}"
        return not tally.subject.matters(own[0].test, others)
    return False


def _selects_rows(tally: Tally, cell: CellName) -> bool:
    """No if every row has the value, or if a plain word only happens to be one name of many."""
    table, column = identifier(cell.table), identifier(cell.column)
    [(values, has_empty)] = tally.subject.fetch(
        f"SELECT count(DISTINCT {column}), count({column}) < count(*) FROM {table}"
    )
    is_plain_word = cell.text.islower() and cell.text.isalpha() and not cell.value.islower()
    return bool(values > 1 or has_empty) and not (is_plain_word and values > _MANY_NAMES)


def _missing(tally: Tally, cell: CellName) -> Doubt:
    name = f"{cell.table}.{cell.column}"
    others = [c for c in tally.conditions if str(c.stored) == name and c.text]
    fault = "filters on another value" if others else "does not filter on it"
    return tally.missing(
        cell,
        f'The question names "{cell.text}", a value of {name}, but the query {fault}.',
        f"If the answer is about that value, test {cell.column} for it.",
    )

"""Steps that pick a row by its place, as `totals.amount[1]` does. The rows may change order."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from llmcalc.core.results import NamedResult
from llmcalc.figures.question import parse_question

_PICK = re.compile(r"""(?<![\w.])(\w+)(?:\.\w+|\[["'][^\]]*["']\])\s*\[\s*(\d+)\s*\]""")


@dataclass(frozen=True)
class _Pick:
    found: re.Match[str]
    row: int
    labels: Mapping[int, Sequence[str]]  # of each row of its table: those that no other row has

    def by_label(self) -> str:
        start = self.found.start(2) - self.found.start()
        return f'{self.found[0][:start]}"{self.labels[self.row][0]}"]'

    def rows_named_in(self, text: str) -> set[int]:
        words = _spaced(text)
        rows = self.labels.items()
        return {row for row, labels in rows if any(_spaced(label) in words for label in labels)}


def with_labels(formula: NamedResult, formulas: Mapping[str, NamedResult]) -> NamedResult:
    """The step with each row that it means by name picked by its label.

    A question about the top rows means their places. Where it cannot be told which is meant, the
    step expects the row to stay where it is.
    """
    text, expected = formula.text, []
    for pick in reversed(list(_picks(formula, formulas))):
        is_ranked = _asks_for_places(formula)
        is_named = pick.row in pick.rows_named_in(formula.question)
        if pick.row in pick.rows_named_in(formula.variable or "") or (is_named and not is_ranked):
            text = text[: pick.found.start()] + pick.by_label() + text[pick.found.end() :]
        elif is_named or not is_ranked:
            expected.append(f"{pick.found[0]} == {pick.by_label()}")
    if text == formula.text and not expected:
        return formula
    expectations = tuple(dict.fromkeys((*formula.expectations, *reversed(expected))))
    return replace(formula, text=text, expectations=expectations)


def wrong_rows(steps: Sequence[NamedResult]) -> Iterator[tuple[NamedResult, str]]:
    """Each computed step whose name or question speaks of another row than the one it picks."""
    formulas = {step.name: step for step in steps}
    picks = [(step, pick) for step in steps for pick in _picks(step, formulas)]
    for step, pick in picks:
        meant = pick.rows_named_in(step.name)
        peers = [(s, p) for s, p in picks if s is step]
        if not meant and not _asks_for_places(step):
            meant = pick.rows_named_in(step.question)
            peers = [(s, p) for s, p in picks if s.question == step.question]
        taken = {other.row for _, other in peers if other.labels == pick.labels}
        quoted = " ".join(text for s, _ in peers for text in s.text.split('"')[1::2])
        missed = meant - taken - pick.rows_named_in(quoted)
        if pick.row in meant or not missed:
            continue
        wanted = replace(pick, row=min(missed))
        text = f"{step.name} picks row {pick.row}, which is {pick.labels[pick.row][0]}."
        yield step, f"{text} For {pick.labels[wanted.row][0]}, write {wanted.by_label()}."


def _asks_for_places(formula: NamedResult) -> bool:
    text = f"{formula.question} {formula.variable or ''}".replace("_", " ")
    return bool(parse_question(text).rankings)


def _picks(formula: NamedResult, formulas: Mapping[str, NamedResult]) -> Iterator[_Pick]:
    if formula.action != "calculate" or "[" not in formula.text:
        return
    for found in _PICK.finditer(formula.text):
        source = formulas.get(formula.reads.get(found[1], ""))
        if source and source.action == "query" and source.table and source.table.row_count > 1:
            labels = _own_labels(source)
            if int(found[2]) in labels:
                yield _Pick(found, int(found[2]), labels)


def _own_labels(source: NamedResult) -> dict[int, list[str]]:
    """A row of a month or a day has none: such rows are in order of time, and move with it."""
    assert source.table
    rows = {value.row: value.labels for value in source.values if value.row}
    counts = Counter(label for labels in rows.values() for label in set(labels))
    found = {
        row: [
            label
            for label in labels
            if counts[label] == 1 and label in source.table.rows[row - 1]
            if re.search(r"[^\W\d_]", label) and not re.search(r'["\\]|^\d{4}\b', label)
        ]
        for row, labels in rows.items()
    }
    return {row: labels for row, labels in found.items() if labels}


def _spaced(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", text.casefold())) + " "

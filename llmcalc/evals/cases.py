"""An eval case (a question and its expected answer), and the reader for `--cases` files."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from llmcalc.core.digits import significant
from llmcalc.core.errors import UsageError
from llmcalc.figures.finder import figures_in

_FLOAT_TOLERANCE = Fraction(1, 10**6)


@dataclass(frozen=True)
class EvalCase:
    suite: str
    id: str
    question: str
    answer: Fraction | str  # a string is text, or an ISO date
    tolerance: Fraction = Fraction(0)  # how far from `answer` is still right
    table: Path | None = None
    tools: tuple[Callable[..., Any], ...] = ()  # extra tools that supply the question's numbers

    @property
    def expected(self) -> str:
        if isinstance(self.answer, str):
            return self.answer
        if self.answer.denominator == 1:
            return f"{Decimal(self.answer.numerator):f}"
        return f"{significant(self.answer):g}"

    @property
    def fingerprint(self) -> str:
        """Changes with the question or its answer, so that no stale result is resumed."""
        return digest([self.suite, self.id, self.question, self.expected])


def digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def read_cases(path: Path, limit: int | None = None) -> list[EvalCase]:
    """The first `limit` cases of a JSON Lines file. A table's path is relative to the file."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    cases: dict[str, EvalCase] = {}
    for number, line in enumerate(lines, 1):
        if line.strip() and len(cases) != limit:
            try:
                case = _case(line, path, number)
                if cases.setdefault(case.id, case) is not case:
                    raise ValueError(f"the id '{case.id}' is used twice")
            except (ValueError, RecursionError) as error:
                raise UsageError(f"{path}, line {number}: {error}.") from None
    if not cases:
        raise UsageError(f"{path} holds no cases.")
    return list(cases.values())


def _case(line: str, path: Path, number: int) -> EvalCase:
    try:
        fields = json.loads(line, parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}); write one object a line") from None
    for name in ("question", "answer"):
        text = fields.get(name) if isinstance(fields, dict) else None
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f'expected an object with a number or text as its "{name}"')
    table = None
    if fields.get("table"):
        table = path.parent / str(fields["table"])
        if not table.is_file():
            raise ValueError(f"there is no table at {table}")
    answer, tolerance = _expected(fields["answer"].strip())
    if "tolerance" in fields:
        tolerance = _tolerance(fields["tolerance"])
    name = str(fields.get("id") or f"{path.stem}-{number}")
    return EvalCase(path.stem, name, fields["question"], answer, tolerance, table)


def _tolerance(given: object) -> Fraction:
    if not isinstance(given, str) or not re.fullmatch(r"\d+(\.\d+)?([eE]-\d\d?)?", given):
        raise ValueError('expected a number such as 0.005 as its "tolerance"')
    return Fraction(given)


def _expected(text: str) -> tuple[Fraction | str, Fraction]:
    """A whole number must match exactly. Other numbers get a tolerance for float rounding."""
    figures = figures_in(text)
    if len(figures) != 1 or figures[0].text != text:
        return text, Fraction(0)
    value = figures[0].value
    if isinstance(value, str):
        return value, Fraction(0)
    if isinstance(value, Decimal) and abs(value.adjusted()) > 4000:
        raise ValueError("the answer has too many digits")
    number = Fraction(value)
    is_whole = number.denominator == 1 and "e" not in text.lower()
    return number, Fraction(0) if is_whole else abs(number) * _FLOAT_TOLERANCE

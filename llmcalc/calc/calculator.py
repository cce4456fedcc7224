"""A calculator with a memory: its results r1, r2, …, `ans` and variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time
from fractions import Fraction

from llmcalc.calc.bindings import Binding, UserFunction
from llmcalc.calc.constants import CONSTANTS, is_result_name
from llmcalc.calc.date_arithmetic import iso_text
from llmcalc.calc.errors import CalcError
from llmcalc.calc.evaluator import Evaluator
from llmcalc.calc.formatter import Formatter
from llmcalc.calc.limits import MAX_NESTING, MAX_SECONDS, MAX_SHOWN_DIGITS, seconds_for
from llmcalc.calc.numbers.decimals import exact_text, rounded_text
from llmcalc.calc.numbers.reals import Real
from llmcalc.calc.provenance import (
    free_names,
    is_in_cents,
    kind_of_result,
    kind_of_value,
    typed_reducer,
)
from llmcalc.calc.result import Result
from llmcalc.calc.syntax.parser import parse
from llmcalc.calc.syntax.tree import Statement
from llmcalc.calc.values import (
    Cell,
    Columns,
    Quantity,
    Schedule,
    Value,
    as_quantity,
    from_cell,
    plain,
)
from llmcalc.calc.work import OutOfTimeError, Work, note
from llmcalc.core.errors import UsageError
from llmcalc.core.kinds import Kind

_PREVIEW_LENGTH = 200
_PREVIEW_SECONDS = 0.03


class Calculator:
    """Evaluates one line at a time. A line that is refused changes nothing."""

    def __init__(self, digits: int = 15, today: date | None = None) -> None:
        if not 1 <= digits <= MAX_SHOWN_DIGITS:
            raise UsageError(f"digits must be between 1 and {MAX_SHOWN_DIGITS}")
        self.digits = digits
        self.today = today  # None: the real day
        self.next_number = 1
        self._names: dict[str, Binding] = {}
        self._results: dict[str, Result] = {}

    def evaluate(self, text: str) -> Result:
        """Calculate a line and name its result, or raise CalcError."""
        result, saved = self._calculate(text, seconds_for(text))
        self._keep(result, saved)
        return result

    def evaluate_with(self, text: str, scope: Mapping[str, str], like: str = "") -> Result:
        """As `evaluate`, but the line knows only the names in `scope`, each as the result given.

        If the result `like` came from the same text, the line is read as it was then.
        """
        reader = Calculator(self.digits, self.today)
        reader.next_number, reader._results = self.next_number, self._results
        reader._names = {name: self._names[r] for name, r in scope.items() if r in self._names}
        result, saved = reader._calculate(text, seconds_for(text), self._results.get(like))
        self._keep(result, saved)
        return result

    def bind(
        self,
        value: Cell | Sequence[Cell] | Columns,
        *,
        exact: bool = True,
        reads: Iterable[str] = (),
    ) -> str:
        """Give a value from outside the next result name, and return that name."""
        held: Value | Columns
        if isinstance(value, Columns):
            held = value
        elif isinstance(value, Sequence) and not isinstance(value, str):
            held = [from_cell(cell) for cell in value]
            exact &= not any(isinstance(cell, float) for cell in value)
        else:
            held = from_cell(value)
            exact &= not isinstance(value, float)
        name = f"r{self.next_number}"
        shown = Formatter(self.digits, exact=exact).show(held)
        kind = kind_of_value(held)
        read = {word: self._names[word] for word in reads if word in self._names}
        saved = Binding(name, held, kind, exact=exact, reads=read)
        self._keep(Result(name, name, shown, kind=kind), saved)
        return name

    def assign(self, name: str, result_name: str) -> None:
        """Point a variable at an existing result."""
        self._names[name] = self._names[self.result(result_name).name]

    def adopt(self, other: Calculator, names: Sequence[str]) -> None:
        """Take over some of another calculator's results, with the variables that they set."""
        for name in dict.fromkeys(names):
            self._keep(other._results[name], other._names[name])
            self.next_number -= 1  # they have their names already

    def result(self, name: str) -> Result:
        """The result that an r-name, a variable or `ans` stands for."""
        if name not in self._names:
            raise CalcError(f"there is no result {name}")
        return self._results[self._names[name].name]

    def binding(self, name: str) -> Binding:
        """As `result`, but with the value itself."""
        return self._names[self.result(name).name]

    def variables(self) -> dict[str, str]:
        """Each variable, with its value as shown."""
        names = (name for name in self._names if not is_result_name(name))
        return {name: self.result(name).short_text for name in names}

    def copy(self) -> Calculator:
        twin = Calculator(self.digits, self.today)
        twin.next_number = self.next_number
        twin._names, twin._results = dict(self._names), dict(self._results)
        return twin

    def parse(self, text: str) -> Statement:
        """A line's tree, as it would be read now. Changes nothing."""
        with _WorkOnInput(text, seconds_for(text)):
            return self._parse(text)

    def is_calculation(self, text: str) -> bool:
        """Whether the text is wholly a calculation, even one that fails, and not English."""
        try:
            with _WorkOnInput(text, seconds_for(text)):
                statement = parse(text, self._names, self._today(), defined=self._is_function)
        except CalcError:
            return False
        return statement.operates and not statement.wordy

    def preview(self, text: str) -> str | None:
        """What the text would give, if it is a calculation and a quick one. Changes nothing."""
        if len(text) > _PREVIEW_LENGTH or not self.is_calculation(text):
            return None
        try:
            return self._calculate(text, _PREVIEW_SECONDS)[0].short_text
        except CalcError:
            return None

    def sample(
        self, expression: str, variable: str, points: Sequence[Fraction]
    ) -> list[float | None]:
        """The expression at each point, or None where it has no finite value. Changes nothing."""
        with _WorkOnInput(expression, MAX_SECONDS):
            tree = self._parse(expression, bound=variable).tree
            evaluator = Evaluator(expression, self._names, self._today())
            values: list[float | None] = []
            errors: list[CalcError] = []
            for point in points:
                try:
                    values.append(_to_float(evaluator.value_where(tree, variable, point)))
                except OutOfTimeError:
                    raise
                except CalcError as error:
                    values.append(None)
                    errors.append(error)
            if errors and len(errors) == len(points):
                raise errors[0]
        return values

    def lookup(self, reference: str) -> Cell | list[Cell] | Columns:
        """The value of `r3`, `r3.total` or any expression, without units. Changes nothing."""
        with _WorkOnInput(reference, MAX_SECONDS):
            tree = self._parse(reference).tree
            evaluator = Evaluator(reference, self._names, self._today())
            if table := evaluator.table(tree):
                return table
            value = evaluator.value(tree)
            return [_to_cell(v) for v in value] if isinstance(value, list) else _to_cell(value)

    def _today(self) -> date:
        return self.today or date.today()

    def _parse(self, text: str, bound: str = "") -> Statement:
        statement = parse(text, self._names, self._today(), bound, self._is_function)
        if statement.ambiguity:
            raise statement.ambiguity
        return statement

    def _is_function(self, name: str) -> bool:
        return name in self._names and isinstance(self._names[name].value, UserFunction)

    def _calculate(
        self, text: str, seconds: float, like: Result | None = None
    ) -> tuple[Result, Binding]:
        name = f"r{self.next_number}"
        with _WorkOnInput(text, seconds) as work:
            if like and like.statement and like.expression == text:
                statement = like.statement
                work.notes += statement.notes
            else:
                statement = self._parse(text)
                statement.notes = tuple(work.notes)
            tree, variable = statement.tree, _variable(statement.variable, name)
            evaluator = Evaluator(text, self._names, self._today())
            value = evaluator.outcome(statement)
            shown = Formatter(self.digits, exact=evaluator.exact).show(value)
            literals = tuple(map(_literal_text, statement.literals))
            kind, reducer = Kind.UNKNOWN, None
            if not isinstance(value, UserFunction | Columns):
                kind, reducer = kind_of_result(value, tree, self._kind_of_name), typed_reducer(tree)
        reads = self._reads(statement, [*evaluator.rates, *evaluator.varied])
        result = Result(
            text.strip(),
            name,
            shown,
            variable=variable,
            note="; ".join(work.notes),
            literals=literals,
            inputs=tuple(evaluator.inputs),
            cells=tuple(evaluator.cells),
            kind=kind,
            percents=tuple(literals[place] for place in statement.percents),
            reducer=None if reducer is None else _literal_text(reducer),
            variables=tuple(
                (word, read)
                for word, read in reads.items()
                if read in evaluator.inputs and not is_result_name(word)
            ),
            reads=reads,
            in_cents=is_in_cents(tree, text),
            table=value if isinstance(value, Schedule) else None,
            definition=value if isinstance(value, UserFunction) else None,
            statement=statement,
        )
        read = {word: self._names[word] for word in reads}
        line = (text, statement)
        return result, Binding(name, value, kind, exact=evaluator.exact, reads=read, line=line)

    def _reads(self, statement: Statement, unnamed: list[str]) -> dict[str, str]:
        """An exchange rate is read without being named, and so is an input that `solve` varies."""
        function = statement.variable if statement.parameters else ""
        words = [*free_names(statement.tree, statement.parameters or (), function or ""), *unnamed]
        words = [
            w.lower() if w not in self._names and is_result_name(w.lower()) else w for w in words
        ]
        return {word: self._names[word].name for word in words if word in self._names}

    def _kind_of_name(self, name: str, column: str | None) -> Kind:
        binding = self._names.get(name)
        if binding and isinstance(binding.value, Columns):
            return binding.value.kind(column)
        return binding.kind if binding else Kind.UNKNOWN

    def _keep(self, result: Result, saved: Binding) -> None:
        self._results[result.name] = result
        self._names[result.name] = self._names["ans"] = saved
        if result.variable:
            self._names[result.variable] = saved
        self.next_number += 1


class _WorkOnInput(Work):
    """Work on one input, whose errors can then show it."""

    def __init__(self, source: str, seconds: float) -> None:
        super().__init__(seconds)
        self.source = source

    def __exit__(self, *raised: object) -> None:
        super().__exit__()
        if isinstance(raised[1], CalcError):
            raised[1].source = self.source
        elif isinstance(raised[1], RecursionError):
            error = CalcError(f"this is nested too deeply; the limit is {MAX_NESTING} levels")
            error.source = self.source
            raise error from None


def _variable(target: str | None, result_name: str) -> str | None:
    """The variable that a line assigns to. A result's own name needs no assigning."""
    if target in (result_name, "ans"):
        return None
    if target and is_result_name(target):
        raise CalcError(
            f"results are named automatically, and this one would be {result_name}; "
            f'leave out "{target} =", or choose another name',
            0,
        )
    if target in CONSTANTS:
        note(f"{target} now means this value, not the constant")
    return target


def _literal_text(value: Value) -> str:
    if isinstance(value, date | time):
        return iso_text(value)
    number = as_quantity(value).number
    return exact_text(abs(number)) if isinstance(number, Fraction) else rounded_text(number, 30)


def _to_float(value: Value) -> float | None:
    number = float(rounded_text(as_quantity(value).number, 17))
    return number if abs(number) != float("inf") else None


def _to_cell(value: Value) -> Cell:
    value = plain(value)
    value = value.number if isinstance(value, Quantity) else value
    if isinstance(value, Real):
        return _to_float(value)
    if isinstance(value, time):
        return iso_text(value)
    assert isinstance(value, Fraction | date | str | bool | None)
    return value

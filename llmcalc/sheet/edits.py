"""Rewrites the formulas that `/set` or `--set` names. Nothing is computed here."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from llmcalc.calc import CalcError, Calculator
from llmcalc.calc.errors import suggestion
from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import UsageError
from llmcalc.core.results import NamedResult
from llmcalc.sheet.assignments import Assignment
from llmcalc.sheet.periods.setting import PERIOD_INPUTS, period_value
from llmcalc.sheet.typed_numbers import NumberChange, with_numbers
from llmcalc.tools.named import marked_if_input
from llmcalc.tools.names import names_in

_LISTED_INPUTS = 12


def not_followed(text: str, result: str | None) -> Doubt:
    """A value that should perhaps have changed along with an input, and did not."""
    return Doubt("not_followed", text, result, f"{text} Compute it again by name.")


class Edits:
    """`scope` gives the formula that each name stands for."""

    def __init__(
        self,
        formulas: Mapping[str, NamedResult],
        scope: Mapping[str, str],
        assignments: Iterable[Assignment],
    ) -> None:
        self._formulas, self._scope = formulas, scope
        self.edited: dict[str, NamedResult] = {}
        self.doubts: list[Doubt] = []  # each names a formula
        numbers = []
        for given in assignments:
            if given.target.isidentifier():
                self._set_name(given)
            else:
                numbers.append(given)
        self._set_numbers(numbers)

    def _set_name(self, given: Assignment) -> None:
        if given.target not in self._scope:
            raise UsageError(f'There is no input "{given.target}"{self._hint(given.target)}')
        old = self._formulas[self._scope[given.target]]
        if old.action not in ("calculate", "kept") or old.parameters:
            kind = "function" if old.parameters else "table"
            raise UsageError(f"{given.target} is a {kind}, so it cannot be set to a value.")
        given = replace(given, value=period_value(old, given.value))
        words = names_in("calculate", given.value)
        edited = replace(
            old,
            action="calculate",
            text=given.value,
            reads={word: self._scope[word] for word in words if word in self._scope},
            retyped=(),
            warnings=(),
            expectations=(),
            states_rate=old.states_rate and "=" in given.value,
            is_edited=True,
        )
        self.edited[old.name] = marked_if_input(edited)
        if old.is_input and _is_mixed_up(old.text, given.value):
            text = f"{given.target} was {old.text} and is now {given.value}: check the % sign."
            self.doubts.append(Doubt("percent_mixup", text, old.name, text))

    def _set_numbers(self, assignments: list[Assignment]) -> None:
        if not assignments:
            return
        changes = {given: NumberChange.of(given.target, given.value) for given in assignments}
        others = [f for f in self._formulas.values() if f.name not in self.edited]
        for formula in others:
            text = with_numbers(formula, changes.values())
            if text is not None:
                self.edited[formula.name] = replace(formula, text=text)
        for given, change in changes.items():
            typed = [formula for formula in others for _ in change.places(formula)]
            if not typed:
                raise UsageError(f"{given.target} is not typed in any step{self._hint('')}")
            if len(typed) > 1:
                text = (
                    f"{given.target} was typed in {len(typed)} places, and all were changed: "
                    "check that they mean the same thing."
                )
                self.doubts.append(Doubt("same_number", text, typed[-1].name, text))
            for formula in others:
                for disguise in change.disguises(formula):
                    text = f"{disguise} in {formula.label} may hold {given.target}, and stays."
                    self.doubts.append(not_followed(text, formula.name))

    def _hint(self, target: str) -> str:
        has_query = any(formula.action == "query" for formula in self._formulas.values())
        if target in PERIOD_INPUTS and has_query and self._scope.keys().isdisjoint(PERIOD_INPUTS):
            return ". /save makes one of a period that is typed in a query; /open then has it"
        if target not in PERIOD_INPUTS and (near := suggestion(target, self._scope)):
            return near
        inputs = [f.variable for f in self._formulas.values() if f.variable and f.is_input]
        if not inputs:
            return ". To change a number that has no name, give the old and the new: 5% = 6%"
        return f". The inputs: {', '.join(list(dict.fromkeys(inputs))[:_LISTED_INPUTS])}"


def _is_mixed_up(old: str, new: str) -> bool:
    """Whether one is a percentage and the other a count of percent, as 5% and 6."""
    if ("%" in old) == ("%" in new):
        return False
    try:
        return abs(Fraction(Calculator().evaluate(new if "%" in old else old).value or "")) >= 1
    except (CalcError, ValueError):
        return False

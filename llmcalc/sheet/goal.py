"""Goal seek: finds the value of an input that gives a result, through any steps and queries."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from llmcalc.calc import CalcError, Calculator
from llmcalc.calc.following import number_in, written_like
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.decimals import exact_text
from llmcalc.calc.numbers.roots import near
from llmcalc.calc.seek import seek, span_in_words
from llmcalc.calc.values import Value, as_quantity
from llmcalc.calc.work import Work
from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.core.text import listed
from llmcalc.sheet.assignments import Assignment
from llmcalc.sheet.changes import LiveSteps
from llmcalc.sheet.order import in_order
from llmcalc.sheet.runner import Runner
from llmcalc.tools.names import names_in
from llmcalc.tools.workspace import Workspace

_GOAL = re.compile(
    r"\s*(?P<result>[^=]*[^=\s<>!])\s*==?\s*(?P<wanted>[^=\s][^=]*?)"
    r"\s+by\s+(?:(?:changing|varying)\s+)?(?P<input>\S+)\s*"
)


@dataclass(frozen=True)
class Reached:
    goal: str  # "payment = 1500"
    setting: Assignment  # of the solutions, the nearest to the old value
    value: Fraction
    is_exact: bool
    remark: str
    others: tuple[str, ...]

    @property
    def text(self) -> str:
        sign = "=" if self.is_exact else "≈"
        sign = sign if self.setting.target.isidentifier() else "changed to"
        found = f"{self.setting.target} {sign} {self.setting.value} gives {self.goal}"
        return f"{found}; {self.remark}." if self.remark else f"{found}."

    @property
    def doubts(self) -> list[Doubt]:
        text = (
            f"There is more than one solution: {self.goal} also at {listed(self.others)}. "
            "The nearest to the old value was taken."
        )
        return [Doubt("several_solutions", text, None, text)] if self.others else []

    def to_dict(self) -> dict[str, object]:
        found = {"input": self.setting.target, "text": self.setting.value}
        return found | {
            "value": exact_text(self.value),
            "exact": self.is_exact,
            "others": self.others,
        }


def reach(text: str, working: LiveSteps, workspace: Workspace) -> Reached:
    """Nothing is changed: the caller sets the input."""
    if not (parts := _GOAL.fullmatch(text)):
        raise UsageError("Write a goal as RESULT = VALUE by INPUT, such as payment = 1500 by apr")
    goal, target = f"{parts['result']} = {parts['wanted']}", parts["input"]
    sides = [parts["result"], parts["wanted"]]
    words = [word for side in sides for word in names_in("calculate", side)]
    scope = {word: working.scope[word] for word in words if word in working.scope}
    needed = {f.name for f in in_order(scope.values(), working.needed)}
    named = working.named.get(target)
    planned = working.plan([Assignment(target, named.text if named else target)]).steps
    before = workspace.calculator
    try:
        old = _value(target, working.scope, before)
        start, shown = near(as_quantity(old).number), written_like(old)
        _miss(sides, scope, before)
    except CalcError as error:
        raise UsageError(f"{goal} by {target} cannot be sought: {error}") from None
    if needed.isdisjoint(step.name for step in planned):
        raise UsageError(f"{parts['result']} does not depend on {target}.")

    def miss(x: Fraction) -> Fraction | None:
        workspace.calculator = before.copy()
        try:
            steps = working.plan([Assignment(target, shown(x))]).steps
            done = Runner(workspace).compute_all(step for step in steps if step.name in needed)
            new = {step.name: step.result_name for step in done}
            return _miss(sides, {w: new.get(r, r) for w, r in scope.items()}, workspace.calculator)
        except LlmcalcError:
            return None
        finally:
            workspace.go_back_to(before)

    try:
        first, *others = seek(miss, start, shown, [])
    except CalcError as error:
        raise LlmcalcError(f"{goal} cannot be reached by {target}, as {error}.") from None
    remark = span_in_words(first.span, shown) if first.span else ""
    setting, more = Assignment(target, shown(first.value)), (shown(one.value) for one in others)
    return Reached(goal, setting, first.value, first.is_exact, remark, tuple(more))


def _value(text: str, scope: dict[str, str], calculator: Calculator) -> Value:
    scratch = calculator.copy()
    value = scratch.binding(scratch.evaluate_with(text, scope).name).value
    if scratch.result("ans").table or scratch.result("ans").definition:
        raise CalcError(f"{text} is not one number")
    return cast(Value, value)


def _miss(sides: list[str], scope: dict[str, str], calculator: Calculator) -> Fraction:
    """A wanted value with no unit is in the result's."""
    result, wanted = (_value(side, scope, calculator) for side in sides)
    with Work():
        return near(reals.subtract(as_quantity(result).number, number_in(result, wanted)))

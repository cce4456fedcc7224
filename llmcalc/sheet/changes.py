"""Sets inputs in a chat, and computes again all that depends on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.graph import Graph
from llmcalc.core.results import NamedResult
from llmcalc.core.transcript import ToolResult
from llmcalc.sheet.assignments import Assignment
from llmcalc.sheet.edits import Edits, not_followed
from llmcalc.sheet.hidden_numbers import earlier_values, hidden_numbers, not_followed_text
from llmcalc.sheet.order import CycleError, in_order
from llmcalc.sheet.references import with_references
from llmcalc.sheet.runner import Runner, StepError, as_one_result
from llmcalc.tools.workspace import Workspace


class LiveSteps:
    """The formulas of a chat that can follow a change: no dead ends, and none that was replaced."""

    def __init__(self, graph: Graph, workspace: Workspace) -> None:
        self.graph = graph
        formulas = with_references(graph, workspace.calculator)
        self.needed = {f.name: f for f in in_order(graph.in_use(), formulas)}
        self.live = {name: f for name, f in self.needed.items() if name not in graph.replaced}
        # Any result can be named, as in `/set r1 = 5`, or read, as in `/set rate = r3 * 2`.
        self.scope = {name: name for name in graph.results} | graph.scope
        self.named = {word: graph.results[name] for word, name in self.scope.items()}
        self._hidden: dict[str, list[Doubt]] = {}

    def hidden_in(self, name: str) -> list[Doubt]:
        """The typed numbers that stand for an input. A what-if table asks for each case."""
        if name not in self._hidden:
            given, formulas = self.live[name], list(self.live.values())
            found = hidden_numbers(formulas, given, earlier_values(given, self.graph))
            self._hidden[name] = [not_followed(not_followed_text(n), n.formula.name) for n in found]
        return self._hidden[name]

    def plan(self, assignments: Sequence[Assignment]) -> "Plan":
        for given in assignments:
            if given.target in self.graph.results and given.target not in self.live:
                now = self.graph.current(given.target)
                why = f"{now} took its place" if now != given.target else "nothing rests on it"
                raise LlmcalcError(f"{given.target} cannot be set, as {why}.")
        return Plan(self, Edits(self.live, self.scope, assignments))


class Plan:
    """`steps` are the edited formulas and those that depend on them, in an order to run them."""

    def __init__(self, working: LiveSteps, edits: Edits) -> None:
        self._working, self._graph, self.edits = working, working.graph, edits
        formulas = working.needed | edits.edited
        for name, formula in edits.edited.items():
            if older := self._typed_over(formula):
                formulas = {key: _reading(f, older, name) for key, f in formulas.items()}
        try:
            ordered = in_order(formulas, formulas, old_values=edits.edited)
        except CycleError as cycle:
            raise LlmcalcError(cycle.described(formulas)) from None
        self.steps: list[NamedResult] = []
        self._left: list[NamedResult] = []  # they depend on the change, and cannot follow it
        changed = set(edits.edited)
        for formula in ordered:
            if formula.name in changed or not changed.isdisjoint(formula.reads.values()):
                if formula.action == "kept" or formula.name not in working.live:
                    self._left.append(formula)
                else:
                    changed.add(formula.name)
                    self.steps.append(self._without_lost_name(formula))

    def run(self, workspace: Workspace) -> list[NamedResult]:
        """Compute the steps. If one fails, the calculator is left as it was."""
        before, workspace.calculator = workspace.calculator, workspace.calculator.copy()
        try:
            return Runner(workspace).compute_all(self.steps)
        except BaseException as error:
            workspace.go_back_to(before)
            if isinstance(error, StepError):
                step = "a chart" if error.formula.action == "plot" else error.formula.line
                raise LlmcalcError(f"Nothing was changed, as {step} fails: {error}") from None
            raise

    def doubts(self, done: Sequence[NamedResult]) -> list[Doubt]:
        new_names = {formula.name: formula.result_name for formula in done}
        found = [*self.edits.doubts, *self._not_followed(set(new_names))]
        unique = {doubt.text: doubt for doubt in found}.values()
        return [replace(d, result=new_names.get(d.result or "", d.result) or None) for d in unique]

    def _not_followed(self, changed: set[str]) -> Iterator[Doubt]:
        graph, live = self._graph, self._working.live
        read = {name for formula in live.values() for name in formula.reads.values()}
        for formula in self._left:
            if formula.name in read or (formula.name in live and not formula.is_what_if):
                why = f"{formula.tool} is not run again" if formula.name in live else "it is past"
                yield not_followed(f"{formula.label} keeps its old value, as {why}.", formula.name)
        edited = [live[name] for name in self.edits.edited]
        named = [f for f in edited if self.edits.edited[f.name].is_edited and f.is_input]
        for given in named:
            found = self._working.hidden_in(given.name)
            yield from (doubt for doubt in found if doubt.result not in self.edits.edited)
        variables = {formula.variable for formula in named}
        for formula in live.values():
            for copied in formula.retyped:
                if graph.current(copied.holder) in changed or copied.holder in graph.replaced:
                    text = f"{copied.typed} in {formula.label} seems to be copied from"
                    yield not_followed(f"{text} {copied.source}, and is as it was.", formula.name)
            if formula.name in changed:
                for name in graph.outdated.intersection(formula.reads.values()) - changed:
                    text = f"{graph.results[name].label} was computed before its file changed."
                    yield not_followed(text, formula.name)
            elif graph.is_current(formula):
                for word in variables.intersection(formula.reads):
                    old = formula.reads[word or ""]
                    text = f"{formula.label} reads an earlier {word}; /set {old} changes that one."
                    yield not_followed(text, formula.name)

    def _typed_over(self, edited: NamedResult) -> set[str]:
        """Earlier values of the variable. After `a = 5`, `b = a * 2`, `a = 7`, setting a sets b.

        Once both values have been used they may be two cases to compare, and stay apart.
        """
        if not (edited.is_edited and self._graph.is_current(edited)):
            return set()
        needed, older = self._working.needed, set[str]()
        read = {name for formula in needed.values() for name in formula.reads.values()}
        values = [f for f in self._graph.results.values() if f.variable == edited.variable]
        for earlier, later in zip(values[-2::-1], values[::-1], strict=False):
            if later.name in read or not (later.is_input and earlier.is_input):
                break
            older.add(earlier.name)
        return older

    def _without_lost_name(self, formula: NamedResult) -> NamedResult:
        """A step does not take back a variable that has since been given another value."""
        if not formula.variable or self._graph.is_current(formula):
            return formula
        function = f"{formula.variable}_{formula.name}"  # it cannot do without a name
        return replace(formula, variable=function if formula.parameters else None)


def set_inputs(plan: Plan, graph: Graph, workspace: Workspace) -> ToolResult:
    done = []
    for step in plan.run(workspace):
        old = graph.results[step.name]
        done.append(replace(step, replaces=old.name, old=old.stated, old_table=old.table))
    return as_one_result(done, plan.doubts(done))


def _reading(formula: NamedResult, older: set[str], name: str) -> NamedResult:
    if older.isdisjoint(formula.reads.values()) or formula.name == name:
        return formula
    reads = {word: name if read in older else read for word, read in formula.reads.items()}
    return replace(formula, reads=reads)

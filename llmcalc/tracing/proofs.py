"""What the equations in an answer prove, and what they refute."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal

from llmcalc.core.digits import approximately, spelled
from llmcalc.figures.arithmetic import (
    Number,
    brief,
    last_place,
    negated,
    rounding_to,
    shifted,
    size,
)
from llmcalc.figures.mention import Mention
from llmcalc.tracing.equations import Equation
from llmcalc.tracing.matching import Evidence
from llmcalc.tracing.operands import is_laundered, lineage_of
from llmcalc.tracing.sources import Lineage, Source
from llmcalc.tracing.terms import Unsourced


@dataclass
class Proofs:
    """Checks one answer's equations in order. Its dicts are keyed by where a figure starts."""

    text: str
    evidence: Evidence
    sources: dict[int, Source | None]  # it fills in those that an equation gives
    _proved: Evidence  # and adds the right side of each true one
    _look_up: Callable[[Mention], Source | None]
    _as_term: Callable[[Mention, Unsourced], Source | None]
    refuted: dict[int, str] = field(default_factory=dict)
    _leading_to: dict[int, Equation] = field(default_factory=dict)  # "a × b = c + d" leads to c

    def check(self, equation: Equation) -> None:
        """A true equation traces its right side. A false one overrules any source that it has."""
        right = equation.right
        if equation.runs_on:
            self._leading_to[right.start] = equation
            return
        outcome = self._stated_by(right, equation)
        if not outcome and self.sources[right.start] and self._may_be_rounded(equation):
            self._trace_operands(equation, lineage_of(equation.text, *self._operands_of(equation)))
            return
        if refuted := self._broken_link(equation) if outcome else equation:
            if refuted.is_sure and refuted.outcomes:
                value = refuted.outcomes[0].value
                truth = brief(value if isinstance(value, str) else approximately(value))
                self.refuted[right.start] = f"{brief(refuted.text)} is {truth}"
            return
        assert outcome
        lineage = lineage_of(equation.text, *self._operands_of(equation), reducer=equation.reducer)
        if is_laundered(outcome.value, lineage):
            return
        self._trace_operands(equation, lineage)
        proved = replace(outcome, text=right.text, lineage=lineage)
        self._proved.results.add(proved)
        known = self.sources[right.start]
        if not known or (known.origin == "user" and not lineage.assumptions):
            self.sources[right.start] = proved

    def _trace_operands(self, equation: Equation, lineage: Lineage) -> None:
        for operand in equation.operands:
            source = self.sources[operand.start] or self._look_up(operand)
            source = source or self._as_term(operand, lineage.unsourced)
            self.sources[operand.start] = source or self.evidence.for_operand(operand.value)

    def _may_be_rounded(self, equation: Equation) -> bool:
        """Whether it is off only by the rounding of a factor: "1,000 × 1.629 = 1,628.89"."""
        claim = equation.right.value
        values = [_unrounded(m.value, self._look_up(m)) for m in equation.operands]
        factors = {m.value for m in equation.operands if not self._look_up(m)}
        for factor in factors:
            if isinstance(factor, Decimal) and last_place(factor) < -2 and factor > 0:
                ends = [
                    outcome.value
                    for end in rounding_to(factor, last_place(factor))
                    for outcome in equation.outcomes_with(
                        [end if v == factor else v for v in values]
                    )
                    if not isinstance(outcome.value, str)
                ]
                if ends and not isinstance(claim, str) and min(ends) <= claim <= max(ends):
                    return True
        return False

    def _broken_link(self, equation: Equation) -> Equation | None:
        """The first equation of "16 × 19 = 300 + 60 = 360", which the true second one hides."""
        first = equation.operands[0]
        earlier = self._leading_to.get(first.start)
        if not earlier or not earlier.is_sure or not earlier.outcomes:
            return None
        # People also run on: "2 + 3 = 5 × 2 = 10".
        claims = (equation.right, *equation.operands, *first.parts[:1])
        return None if any(self._stated_by(claim, earlier) for claim in claims) else earlier

    def _stated_by(self, claim: Mention, equation: Equation) -> Source | None:
        """The value of the equation's left side, if that is what `claim` says."""
        if outcome := Evidence.of(equation.outcomes).for_figure(claim, self.text):
            return outcome
        # Operands are often shown rounded, beside a result that was computed from every digit.
        unrounded = [_unrounded(m.value, self._look_up(m)) for m in equation.operands]
        return Evidence.of(equation.outcomes_with(unrounded)).for_figure(claim, self.text)

    def _operands_of(self, equation: Equation) -> tuple[list[Source], list[str]]:
        """The sources of its operands, and those that have none."""
        parents, unsourced = [], []
        pending = list(reversed(equation.operands))
        while pending:
            operand = pending.pop()
            if source := self._look_up(operand) or self.evidence.for_operand(operand.value):
                parents.append(source)
            elif operand.form == "calculation":
                pending += reversed(operand.parts)
            elif not isinstance(operand.value, str):
                unsourced.append(spelled(size(operand.value)))
        return parents, unsourced


def _unrounded(written: Number | str, source: Source | None) -> Number | str:
    """The source's value, at the sign and scale of the figure that was rounded from it."""
    if not source or isinstance(source.value, str) or not isinstance(written, Decimal):
        return written
    value = size(source.value)
    if written and value > shifted(size(written), 1):  # 12.3% for a result of 12.34
        value = shifted(value, -2)
    return negated(value) if written < 0 else value

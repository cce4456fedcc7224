"""Give each figure of one answer its verdict."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from llmcalc.answer import Figure
from llmcalc.tracing.context import is_convention, is_operand
from llmcalc.tracing.dates import wrong_weekday
from llmcalc.tracing.equations import Equation, equations_in
from llmcalc.tracing.figures import figures_in, plainly_spaced
from llmcalc.tracing.matching import Evidence, matches
from llmcalc.tracing.mention import Mention
from llmcalc.tracing.numbers import Number, approximately, brief, negated, shifted, size, spelled
from llmcalc.tracing.operands import EXEMPT, is_laundered, lineage_of
from llmcalc.tracing.sources import Source, Sources

_NO_SOURCE = "neither the user nor a tool gave it"


@dataclass(frozen=True)
class Finding:
    figure: Figure
    source: Source | None


def judge(text: str, evidence: Evidence) -> list[Finding]:
    return _Judge(text, evidence).findings()


class _Judge:
    def __init__(self, text: str, evidence: Evidence) -> None:
        self.mentions = figures_in(text)
        self.text = plainly_spaced(text)
        self.evidence = evidence
        self.proved = Evidence()  # by the answer's own true equations
        self.faults: dict[int, str] = {}  # by where the figure starts
        self.claims: dict[int, tuple[Equation, list[tuple[Number, int | None]]]] = {}
        self.sources = {m.start: self._look_up(m) for m in self.mentions}

    def findings(self) -> list[Finding]:
        for equation in equations_in(self.text, self.mentions):
            self._check(equation)
        for mention in self.mentions:
            if not self.sources[mention.start]:
                self.sources[mention.start] = self._look_up(mention)
        # A number that was assumed may be quoted, but only beside a figure that rests on it.
        lineages = {source.lineage: None for source in self.sources.values() if source}
        quotable = {value: text for each in lineages for value, text in each.unsourced.items()}
        return [self._finding(mention, quotable) for mention in self.mentions]

    def _finding(self, mention: Mention, quotable: dict[Number | str, str]) -> Finding:
        span = mention.start, mention.end
        fault = self.faults.get(mention.start) or wrong_weekday(self.text, mention)
        source = self.sources[mention.start] or self._as_operand(mention, quotable)
        if fault or not source:
            return Finding(
                Figure(mention.text, "untraced", None, *span, (), fault or _NO_SOURCE), None
            )
        assumptions = source.lineage.assumptions
        slips = "; ".join(f"{a} may be a slip for {b}" for a, b in source.lineage.slips.items())
        verdict = "assumed" if assumptions else "traced"
        return Finding(
            Figure(mention.text, verdict, source.origin, *span, assumptions, slips), source
        )

    def _look_up(self, mention: Mention) -> Source | None:
        source = self.evidence.for_figure(mention, self.text)
        source = source or self.proved.for_figure(mention, self.text)
        if source or not mention.may_be_parts:
            return source
        parts = [self._look_up(part) for part in mention.parts]
        return _joined(mention, parts)

    def _as_operand(self, mention: Mention, quotable: dict[Number | str, str]) -> Source | None:
        """A source for a figure that is no result, but a term in the working."""
        in_formula = is_operand(self.text, mention)
        for reading in mention.readings:
            value = reading.value if isinstance(reading.value, str) else size(reading.value)
            if value in EXEMPT:
                if value in quotable or in_formula or is_convention(self.text, mention):
                    return Source(value, "constant", mention.text)
            elif value in quotable:
                return Source(
                    value, "assumption", mention.text, lineage_of("", [], [quotable[value]])
                )
        if in_formula and (source := self.evidence.for_operand(mention.value)):
            return source
        is_left_side = self.text[mention.end :][:4].lstrip(" )")[:1] in ("=", "≈")
        if mention.parts and (
            mention.may_be_parts or (_is_compound(mention) and (in_formula or is_left_side))
        ):
            return _joined(
                mention,
                [self._look_up(p) or self._as_operand(p, quotable) for p in mention.parts],
            )
        return None

    def _check(self, equation: Equation) -> None:
        """A true equation traces its right side. A false one overrules any source it has."""
        outcomes = list(equation.values())
        if not outcomes:
            return
        right = equation.right
        if not right:
            # In "16 × 19 = 300 + 60 = 360" the second sum is true, and proves nothing.
            self.claims[equation.follows.start] = equation, outcomes
            return
        parents, unsourced = self._operands_of(equation)
        lineage = lineage_of(equation.text, parents, unsourced)
        holding = self._holding(right, outcomes) or self._holding_unrounded(equation, right)
        if not holding:
            if equation.is_sure:
                self.faults[right.start] = (
                    f"{brief(equation.text)} is {approximately(outcomes[0][0])}"
                )
            return
        if fault := self._broken_chain(equation, right):
            self.faults[right.start] = fault
        elif not is_laundered(holding.value, lineage):
            proved = Source(holding.value, "equation", right.text, lineage, "", holding.certified)
            self.proved.results.add(proved)
            known = self.sources[right.start]
            self.sources[right.start] = known or proved
            for operand in equation.operands:
                if not self.sources[operand.start]:
                    self.sources[operand.start] = self._look_up(operand) or self._as_operand(
                        operand, lineage.unsourced
                    )

    def _broken_chain(self, equation: Equation, right: Mention) -> str:
        """Why "a = b = right" is false although "b = right" is true."""
        first = equation.operands[0]
        earlier, outcomes = self.claims.get(first.start, (None, []))
        if not earlier or not earlier.is_sure:
            return ""
        # People also run on: "2 + 3 = 5 × 2 = 10".
        if any(self._holding(claim, outcomes) for claim in (right, first, *first.parts[:1])):
            return ""
        if self._holding_unrounded(earlier, right) or self.sources[right.start]:
            return ""
        return f"{brief(earlier.text)} is {approximately(outcomes[0][0])}"

    def _operands_of(self, equation: Equation) -> tuple[list[Source], list[str]]:
        parents, unsourced = [], []
        pending = list(reversed(equation.operands))
        while pending:
            operand = pending.pop()
            source = (
                self._look_up(operand)
                or self.evidence.for_operand(operand.value)
                or self.proved.for_operand(operand.value)
            )
            if source:
                parents.append(source)
            elif _is_compound(operand):
                pending += reversed(operand.parts)
            elif not isinstance(operand.value, str):
                unsourced.append(spelled(size(operand.value)))
        return parents, unsourced

    def _holding(self, right: Mention, outcomes: list[tuple[Number, int | None]]) -> Source | None:
        """The outcome that the right side states, if any."""
        shelf = Sources()
        for value, certified in outcomes:
            shelf.add(Source(value, "equation", "", certified=certified))
        for is_rounding in (False, True):
            for source in matches(shelf, right, self.text, is_rounding, may_be_short=True):
                return source
        return None

    def _holding_unrounded(self, equation: Equation, right: Mention) -> Source | None:
        """Operands are often shown rounded, beside a result that was computed from all digits."""
        unrounded: list[Number] = []
        for operand in equation.operands:
            source, written = self._look_up(operand), operand.value
            assert not isinstance(written, str)
            unrounded.append(_unrounded(written, source))
        if unrounded == [operand.value for operand in equation.operands]:
            return None
        return self._holding(right, list(equation.values(unrounded)))


def _unrounded(written: Number, source: Source | None) -> Number:
    """The source's value at the sign and scale of the figure that was rounded from it."""
    if not source or isinstance(source.value, str) or not isinstance(written, Decimal):
        return written
    value = size(source.value)
    if value > 10 * size(written) > 0:  # 12.3% for a result of 12.34
        value = shifted(value, -2)
    return negated(value) if written < 0 else value


def _is_compound(mention: Mention) -> bool:
    """Whether it is a small calculation in itself: 3/4, 2 × 10^3."""
    return (
        len(mention.parts) > 1
        and (isinstance(mention.value, Fraction) or "10" in mention.text)
        and not isinstance(mention.value, str)
    )


def _joined(mention: Mention, parts: list[Source | None]) -> Source | None:
    """One source for a figure that is several numbers, if each of them has one."""
    found = [part for part in parts if part]
    if not found or len(found) < len(parts):
        return None
    return Source(mention.value, found[0].origin, mention.text, lineage_of(mention.text, found))

"""Give each figure of one answer its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from llmcalc.core.answer import Figure, Verdict
from llmcalc.figures.arithmetic import (
    Number,
    approximately,
    brief,
    last_place,
    negated,
    rounding_to,
    shifted,
    size,
    spelled,
)
from llmcalc.figures.dates import is_time_of_day, wrong_weekday
from llmcalc.figures.finder import plain_figures_in
from llmcalc.figures.markup import Plain
from llmcalc.figures.mention import Mention
from llmcalc.tracing.context import is_claim, is_convention, is_operand
from llmcalc.tracing.equations import Equation, equations_in
from llmcalc.tracing.matching import Evidence
from llmcalc.tracing.operands import is_laundered, lineage_of
from llmcalc.tracing.sources import Lineage, Source

Unsourced = dict[Number | str, str]

_NO_SOURCE = "neither the user nor a tool gave it"


@dataclass(frozen=True)
class Finding:
    figure: Figure
    source: Source | None


def judge(text: str, evidence: Evidence) -> list[Finding]:
    plain = Plain(text)

    def as_written(figure: Figure) -> Figure:
        start, end = plain.span(figure.start, figure.end)
        return replace(figure, text=text[start:end], start=start, end=end)

    findings = _Judge(plain.text, evidence).findings()
    return [Finding(as_written(finding.figure), finding.source) for finding in findings]


class _Judge:
    def __init__(self, text: str, evidence: Evidence) -> None:
        self.mentions = plain_figures_in(text)
        self.text = text
        self.evidence = evidence
        self.proved = Evidence()  # by the answer's own true equations
        # These are keyed by where a figure starts.
        self.sources = {m.start: self._look_up(m) for m in self.mentions}
        self.faults: dict[int, str] = {}
        self.leading_to: dict[int, Equation] = {}  # "a × b = c + d" leads to c

    def findings(self) -> list[Finding]:
        for equation in equations_in(self.text, self.mentions):
            self._check(equation)
        sources = [self.sources[m.start] or self._look_up(m) for m in self.mentions]
        # A number that was assumed may be quoted, but only beside a figure that rests on it.
        lineages = {source.lineage: None for source in sources if source}
        quotable = {value: text for each in lineages for value, text in each.unsourced.items()}
        return [
            self._finding(mention, source or self._as_term(mention, quotable))
            for mention, source in zip(self.mentions, sources, strict=True)
        ]

    def _finding(self, mention: Mention, source: Source | None) -> Finding:
        text, start, end = mention.text, mention.start, mention.end
        fault = self.faults.get(start) or self._wrong_weekday(mention, source)
        if fault or not source:
            figure = Figure(text, "untraced", None, start, end, reason=fault or _NO_SOURCE)
            return Finding(figure, None)
        assumptions = source.lineage.assumptions
        slips = tuple(
            f"{typed} may be a slip for {meant}" for typed, meant in source.lineage.slips.items()
        )
        verdict: Verdict = "assumed" if assumptions else "traced"
        return Finding(
            Figure(
                text,
                verdict,
                source.origin,
                start,
                end,
                assumptions,
                "; ".join(slips),
                slips,
                tuple(sorted(source.lineage.results)),
            ),
            source,
        )

    def _wrong_weekday(self, mention: Mention, source: Source | None) -> str:
        if not isinstance(day := mention.value, str) or len(mention.readings) > 1:
            return ""
        if source and source.text.endswith(day[1:]):  # "June 1" has the year of its result
            day = source.text
        return wrong_weekday(self.text, mention, day)

    def _look_up(self, mention: Mention) -> Source | None:
        source = self.evidence.for_figure(mention, self.text)
        source = source or self.proved.for_figure(mention, self.text)
        if source or mention.form != "ambiguous":
            return source
        return _joined(mention, [self._look_up(part) for part in mention.parts])

    def _as_term(self, mention: Mention, quotable: Unsourced) -> Source | None:
        """A source for a figure that is no result, but a term in the working."""
        in_formula = is_operand(self.text, mention)
        for reading in mention.readings:
            value = reading.value if isinstance(reading.value, str) else size(reading.value)
            if value in quotable:
                lineage = lineage_of("", [], [quotable[value]])
                if lineage.assumptions:
                    return Source(value, "assumption", mention.text, lineage)
                if in_formula or not is_claim(self.text, mention):
                    return Source(value, "constant", mention.text, lineage)
        is_constant = mention.text.removesuffix("%") == "100" or mention.text in ("0", "1", "2")
        if is_constant and (in_formula or is_convention(self.text, mention)):
            return Source(mention.value, "constant", mention.text)
        if mention.form == "ambiguous" or (mention.form == "calculation" and in_formula):
            parts = [self._look_up(p) or self._as_term(p, quotable) for p in mention.parts]
            return _joined(mention, parts)
        return self.evidence.for_operand(mention.value) if in_formula else None

    def _check(self, equation: Equation) -> None:
        """A true equation traces its right side. A false one overrules any source that it has."""
        right = equation.right
        if equation.runs_on:
            self.leading_to[right.start] = equation
            return
        outcome = self._stated_by(right, equation)
        if not outcome and self.sources[right.start] and self._may_be_rounded(equation):
            self._trace_operands(equation, lineage_of(equation.text, *self._operands_of(equation)))
            return
        if refuted := self._broken_link(equation) if outcome else equation:
            if refuted.is_sure and refuted.outcomes:
                truth = approximately(refuted.outcomes[0].value)
                self.faults[right.start] = f"{brief(refuted.text)} is {truth}"
            return
        assert outcome
        lineage = lineage_of(equation.text, *self._operands_of(equation), reducer=equation.reducer)
        if is_laundered(outcome.value, lineage):
            return
        self._trace_operands(equation, lineage)
        proved = replace(outcome, text=right.text, lineage=lineage)
        self.proved.results.add(proved)
        self.sources[right.start] = self.sources[right.start] or proved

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
        earlier = self.leading_to.get(first.start)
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


def _joined(mention: Mention, parts: Sequence[Source | None]) -> Source | None:
    """One source for a figure that is several numbers, if each of them has one."""
    found = [part for part in parts if part]
    if not found or len(found) < len(parts):
        return None
    if is_time_of_day(mention.text) and all(is_time_of_day(part.text) for part in found):
        return None  # 5:45 pm gives a 5 and a 45, but not 5:45 am
    return Source(mention.value, found[0].origin, mention.text, lineage_of(mention.text, found))

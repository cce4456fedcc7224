"""Give each figure of one answer its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from llmcalc.core.answer import Fault, Figure, Verdict
from llmcalc.figures.clauses import Passage
from llmcalc.figures.dates import is_time_of_day, wrong_weekday
from llmcalc.figures.finder import plain_figures_in
from llmcalc.figures.markup import Plain
from llmcalc.figures.mention import Mention
from llmcalc.tracing import terms
from llmcalc.tracing.bounds import bounded, end_of_range, stated_bound
from llmcalc.tracing.context import is_operand
from llmcalc.tracing.equations import equations_in
from llmcalc.tracing.facts import disputable
from llmcalc.tracing.fit import Fit
from llmcalc.tracing.matching import Evidence
from llmcalc.tracing.operands import EXEMPT, lineage_of
from llmcalc.tracing.proofs import Proofs
from llmcalc.tracing.sources import Source
from llmcalc.tracing.trends import contradictions
from llmcalc.tracing.units import COUNT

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
        self.passage = Passage(text, self.mentions)
        self.fit = Fit(self.passage, evidence)
        self.proved = Evidence()  # by the answer's own true equations
        # These are keyed by where a figure starts.
        self.faults: dict[int, tuple[Fault, str]] = {}  # they overrule any source
        self.objections: dict[int, tuple[Fault, str]] = {}  # they explain why there is none
        self.found: dict[Mention, Source | None] = {}
        self.sources = {m.start: self._look_up(m) for m in self.mentions}

    def findings(self) -> list[Finding]:
        proofs = Proofs(
            self.text, self.evidence, self.sources, self.proved, self._look_up, self._as_term
        )
        for equation in equations_in(self.text, self.mentions):
            proofs.check(equation)
        self.faults |= {at: ("false equation", truth) for at, truth in proofs.refuted.items()}
        for mention, reason in contradictions(self.text, self.mentions):
            self.faults[mention.start] = "wrong direction", reason
        sources = [self.sources[m.start] or self._look_up(m) for m in self.mentions]
        # A number that was assumed may be quoted, but only beside a figure that rests on it.
        lineages = {source.lineage: None for source in sources if source}
        quotable = {value: text for each in lineages for value, text in each.unsourced.items()}
        return [
            self._finding(m, source or self._as_term(m, quotable) or self._as_loose(m))
            for m, source in zip(self.mentions, sources, strict=True)
        ]

    def _finding(self, mention: Mention, source: Source | None) -> Finding:
        text, start, end = mention.text, mention.start, mention.end
        if weekday := self._wrong_weekday(mention, source):
            self.faults[start] = "wrong weekday", weekday
        if start in self.faults or not source:
            fault, reason = self.faults.get(start) or self._objection(mention)
            figure = Figure(text, "untraced", None, start, end, reason=reason, fault=fault)
            return Finding(figure, None)
        lineage = source.lineage
        slips = tuple(
            f"{typed} may be a slip for {meant}" for typed, meant in lineage.slips.items()
        )
        verdict: Verdict = "assumed" if lineage.assumptions else "traced"
        figure = Figure(
            text,
            verdict,
            source.origin,
            start,
            end,
            lineage.assumptions,
            "; ".join(slips),
            slips,
            tuple(sorted(lineage.results)),
            disputable=disputable(lineage, self.evidence.facts),
            is_sampled=self._is_sampled(source),
        )
        return Finding(figure, source)

    def _is_sampled(self, source: Source) -> bool:
        """An operand such as 2 or 12 may only happen to be in a sample row too."""
        pending, seen = [source], set()
        while pending:
            each = pending.pop()
            is_common = each is not source and each.value in EXEMPT | self.evidence.facts
            if each.is_described and each.cell and not is_common:
                return True
            if each.lineage not in seen:
                seen.add(each.lineage)
                pending += each.lineage.parents
        return False

    def _objection(self, mention: Mention) -> tuple[Fault, str]:
        reason = _NO_SOURCE
        if mention.readings[0].sense == "ratio":
            reason += " as a ratio or a percentage"
        return self.objections.get(mention.start, ("no source", reason))

    def _wrong_weekday(self, mention: Mention, source: Source | None) -> str:
        if not isinstance(day := mention.value, str) or len(mention.readings) > 1:
            return ""
        if source and source.text.endswith(day[1:]):  # "June 1" has the year of its result
            day = source.text
        return wrong_weekday(self.text, mention, day)

    def _look_up(self, mention: Mention) -> Source | None:
        if mention not in self.found:
            self.found[mention] = self._in_evidence(mention)
        source = self.found[mention] or self.proved.for_figure(mention, self.text)
        if source or mention.form != "ambiguous":
            return source
        return _joined(mention, [self._look_up(part) for part in mention.parts])

    def _in_evidence(self, mention: Mention) -> Source | None:
        def fits(source: Source) -> bool:
            earlier = self.objections.get(mention.start)
            if earlier and earlier[0] == "misplaced" and source.is_described:
                return False  # the same cell again, in the table's description
            if objection := self.fit.objection(source, mention):
                self.objections.setdefault(mention.start, objection)
            return not objection

        source = self.evidence.for_figure(mention, self.text, fits)
        if source and source.origin in ("user", "memory"):
            return self.fit.confirming(source, mention) or source
        return source

    def _as_term(self, mention: Mention, quotable: terms.Unsourced) -> Source | None:
        """A source for a figure that is no result, but a term in the working."""
        if source := terms.quoted(mention, self.text, quotable):
            return source
        if terms.is_constant(mention, self.text):
            return Source(mention.value, "constant", mention.text)
        in_formula = is_operand(self.text, mention)
        if mention.form == "ambiguous" or (mention.form == "calculation" and in_formula):
            parts = [self._look_up(p) or self._as_term(p, quotable) for p in mention.parts]
            return _joined(mention, parts)
        if not in_formula:
            return None
        return self.evidence.for_operand(mention.value) or terms.rate_behind(mention, self.evidence)

    def _as_loose(self, mention: Mention) -> Source | None:
        """A source for a figure that equals none: a bound, an hour, "18/20" or a supposition."""
        text = self.text
        if bound := stated_bound(text, mention) or end_of_range(text, mention):
            found = bounded(
                bound,
                mention,
                text,
                self.evidence.results,
                lambda source: not self.fit.misfit(source, mention),
            )
            if found and found[1]:
                return found[0]
            if found:
                reason = f"the bound does not hold: {found[0].origin} is {found[0].text}"
                self.objections.setdefault(mention.start, ("false bound", reason))
        if mention.start in self.objections:
            return None
        if mention.form == "calculation" and "/" in mention.text:
            parts = [self._look_up(part) for part in mention.parts]
            rows = {part and part.cell and (part.cell.table, part.cell.row) for part in parts}
            return _joined(mention, parts) if len(rows) == 1 and None not in rows else None
        others = self.passage.amounts_in(*self.passage.sentence_at(mention.start))
        if terms.is_supposed(mention, text, [self.sources[other.start] for other in others]):
            return Source(mention.value, "constant", mention.text)
        return terms.hour_behind(mention, text, self.evidence)


def _joined(mention: Mention, parts: Sequence[Source | None]) -> Source | None:
    """One source for a figure that is several numbers, if each of them has one."""
    found = [part for part in parts if part]
    if not found or len(found) < len(parts):
        return None
    if is_time_of_day(mention.text) and all(is_time_of_day(part.text) for part in found):
        return None  # 5:45 pm gives a 5 and a 45, but not 5:45 am
    if is_time_of_day(mention.text) and any(p.is_described or p.unit == COUNT for p in found):
        return None
    return Source(mention.value, found[0].origin, mention.text, lineage_of(mention.text, found))

"""Follow a conversation, and trace the figures of its answers."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

from llmcalc.core.answer import Figure
from llmcalc.core.digits import spelled
from llmcalc.core.graph import Graph
from llmcalc.core.records import Record
from llmcalc.core.results import ResultValue, Retyped
from llmcalc.core.transcript import Note, Step, ToolResult, User
from llmcalc.figures.arithmetic import Number, parse, shifted, size
from llmcalc.figures.finder import figures_in
from llmcalc.figures.question import parse_question, whole_neighbours
from llmcalc.figures.units import currencies_in
from llmcalc.tracing.collect import (
    sources_in_text,
    sources_in_values,
    sources_of_rows,
    sources_of_user,
)
from llmcalc.tracing.facts import disputable, facts_for
from llmcalc.tracing.judge import Finding, judge
from llmcalc.tracing.matching import Evidence
from llmcalc.tracing.operands import (
    EXEMPT,
    is_echo,
    is_laundered,
    likely_meant,
    lineage_of,
    merged,
    value_of,
)
from llmcalc.tracing.report import chain, warnings
from llmcalc.tracing.result_tables import ResultTable
from llmcalc.tracing.retyped import RetypedFinder
from llmcalc.tracing.sources import EITHER, GIVEN, Lineage, Source, Sources

_Call = tuple[str, tuple[str, ...], tuple[str, ...], bool]

_RECENT = 200  # how many numbers a mistyped operand is compared with


class Tracer:
    """Give it each record once, in order. No call's cost grows with the conversation."""

    def __init__(self) -> None:
        self.graph = Graph()
        self._evidence = Evidence()
        self._retyped = RetypedFinder()
        self._named: dict[str, Source] = {}  # "r1": that result, be it evidence or not
        self._recent: deque[str] = deque(maxlen=_RECENT)
        self._reviewed = 0  # how many results of the step that is running
        self._currencies: frozenset[str] = frozenset()  # that the user has named
        self._neighbours: dict[Number | str, Source] = {}  # the 4 that "at least 5" gives a query
        self._findings: list[Finding] = []  # of the last answer

    def observe(self, record: Record) -> None:
        self.graph.observe(record)
        if isinstance(record, User):
            self._evidence.results = Sources()
            self._take_as_users(record.text, "user")
            self._neighbours |= {
                Decimal(number): Source(Decimal(number), "user", amount.bound.text)
                for number, amount in whole_neighbours(parse_question(record.text)).items()
                if amount.bound
            }
            self._retyped.ask(record.text)
            self._reviewed = 0
        elif isinstance(record, Note):
            self._observe_note(record)
        elif isinstance(record, Step):
            self._observe_step(record)

    def review(self, result: ToolResult, tool: str = "") -> ToolResult:
        """Take in a call's result, and return it with its assumptions named."""
        values: list[ResultValue] = []
        lineages: list[Lineage] = []
        echoed: list[str] = []
        retyped: dict[str, tuple[Retyped, ...]] = {}
        reruns = {named.name for named in result.named if named.is_rerun}
        tables = {named.name: named.table for named in result.by_name()}
        for name, group in groupby(result.values, lambda value: value.result or value.name):
            members = list(group)
            # The columns of one query can rest on different literals.
            origins = {_call_of(value): value for value in members}
            by_user = result.by_user and name not in reruns
            by_call = {call: self._lineage(value, by_user) for call, value in origins.items()}
            values += [self._with_assumptions(v, by_call[_call_of(v)]) for v in members]
            lineages += by_call.values()
            table = tables.get(name)
            if not result.by_user:
                copied = self._copied(origins.values())
                retyped[members[0].result] = self._retyped.find(copied, table)
            self._retyped.keep(members, table)
            if not self._keep(name, members, by_call):
                echoed.append(name)
        if result.table:
            for source in sources_of_rows(result.table):
                self._evidence.results.add(source)
        self._reviewed += 1
        text = "\n".join([result.text, *warnings(lineages, echoed)])
        result = replace(result, text=text, values=tuple(values))
        self.graph.add(result, tool, retyped)
        return result

    def check(self, text: str) -> tuple[Figure, ...]:
        """The verdict on each figure of an answer. Nothing in `text` becomes a source."""
        self._findings = judge(text, self._evidence)
        figures = [finding.figure for finding in self._findings]
        behind = {
            names: tuple(sorted(self.graph.behind(names, with_retyped=True)))
            for names in {figure.results for figure in figures}
        }
        return tuple(replace(figure, results=behind[figure.results]) for figure in figures)

    def why(self, figure: str) -> str:
        """The chain from a figure, or from a result's name, back to the user's numbers."""
        figure = figure.strip()
        if figure in self._named:
            return chain(figure, self._named[figure], self.graph)
        if not figures_in(figure, everything=True):
            return f"'{figure}' is neither a figure nor the name of a result."
        finding = self.finding(figure)
        if not finding or not finding.source:
            reason = finding.figure.reason if finding else "it is not in the last answer"
            return f"{figure} is untraced: {reason}."
        return chain(finding.figure.text, finding.source, self.graph)

    def finding(self, figure: str) -> Finding | None:
        """The verdict on a figure in the last answer, or else on that figure by itself."""
        shown = [f for f in self._findings if _same_figure(f.figure.text, figure)]
        return next(iter(shown or judge(figure, self._evidence)), None)

    def _copied(self, values: Iterable[ResultValue]) -> dict[str, str]:
        """The literals that were copied from a result, each with the name of that value."""
        sources = {
            literal: self._source_of(literal, value)
            for value in values
            for literal in value.literals
            if value_of(literal) not in EXEMPT
        }
        return {
            literal: source.origin
            for literal, source in sources.items()
            if source and source.origin not in ("user", "memory", "today")
        }

    def _with_assumptions(self, value: ResultValue, lineage: Lineage) -> ResultValue:
        doubtful = disputable(lineage, self._evidence.facts)
        facts = tuple(text for text in lineage.assumptions if text not in doubtful)
        return replace(value, assumptions=lineage.assumptions, facts=facts)

    def _observe_note(self, note: Note) -> None:
        if note.topic == "memory":
            for value in note.values:
                self._take_as_users(value.text, "memory")
        elif note.topic != "correction":
            for table in note.tables:
                for column in table.columns:
                    self._evidence.categories[f"{table.name}.{column.name}"] = column.categories
                    self._evidence.facts |= facts_for(column.name.replace("_", " "))
            for _, group in groupby(note.values, lambda value: value.tables):
                values = list(group)
                samples = ResultTable(values, self._evidence.categories)
                for value in values:
                    for source in sources_in_values([value], GIVEN, samples):
                        self._evidence.given.add(source)

    def _observe_step(self, step: Step) -> None:
        for call, result in step.exchanges[self._reviewed :]:  # as from a saved session
            self.review(result, call.name)
        self._reviewed = 0
        for citation in step.reply.citations:
            for source in sources_in_text(citation.passage, citation.url, GIVEN):
                self._evidence.given.add(source)

    def _take_as_users(self, text: str, origin: str) -> None:
        self._evidence.facts |= facts_for(text)
        self._currencies |= currencies_in(text)
        for source in sources_of_user(text, origin):
            self._evidence.given.add(source)
            self._remember(source)

    def _remember(self, source: Source) -> None:
        if (
            isinstance(source.value, Decimal)
            and source.sense != "operand"
            and len(source.text) < 200
        ):
            self._recent.appendleft(spelled(source.value.copy_abs()))

    def _keep(self, name: str, values: list[ResultValue], by_call: dict[_Call, Lineage]) -> bool:
        """Keep the values of one calculation or query. False if they were all laundered."""
        whole = merged(list(by_call.values()))
        table = ResultTable(values, self._evidence.categories)
        sources = [
            source
            for call, lineage in by_call.items()
            for source in sources_in_values(
                [v for v in values if _call_of(v) == call], lineage, table, self._currencies
            )
        ]
        named = Source(name, name, values[0].text if values[0].name == name else "", whole)
        if sources and values[0].is_result:
            named = replace(named, shares=sources[0].shares, currencies=sources[0].currencies)
        self._named[name] = named
        sound = [source for source in sources if not is_laundered(source.value, source.lineage)]
        for source in sound:
            if values[0].from_web:  # a page has too many numbers for short roundings
                self._evidence.given.add(source)
            elif not is_echo(source, values[0]):
                self._evidence.results.add(source)
                self._evidence.earlier.add(source)
        if len(sound) == 1:
            self._remember(sound[0])
        return bool(sound) or not sources

    def _lineage(self, value: ResultValue, by_user: bool) -> Lineage:
        literals = dict.fromkeys(value.literals)
        parents = [self._named[name] for name in value.inputs if name in self._named]
        unsourced, slips = [], {}
        for literal in literals:
            if by_user:
                self._evidence.given.add(Source(value_of(literal), "user", literal, shares=EITHER))
            source = self._source_of(literal, value)
            if source and not _is_a_constant(literal, source):
                parents.append(source)
                continue
            unsourced.append(
                typed := _in_percent(literal) if literal in value.percents else literal
            )
            unused = (number for number in self._recent if number not in literals)
            if meant := likely_meant(literal, unused):
                slips[typed] = meant if typed == literal else _in_percent(meant)
        return lineage_of(
            value.expression,
            parents,
            unsourced,
            slips,
            reads_a_table=bool(value.tables),
            reducer=value.reducer,
            result=value.result,
        )

    def _source_of(self, literal: str, result: ResultValue) -> Source | None:
        value = value_of(literal)
        if source := self._evidence.for_operand(value):
            return source
        if result.tables and not result.calculated and value in self._neighbours:
            return self._neighbours[value]
        if isinstance(value, str):  # the user's "3 March", with a year that has a source
            year = parse(value[:4])
            has_year = year is not None and self._evidence.for_operand(year)
            return self._evidence.for_operand(f"-{value[4:]}") if has_year else None
        if literal in result.percents:  # a rate of 5, typed as 5%
            return self._evidence.for_operand(shifted(value, 2))
        return self._evidence.rate_in(value)


def _is_a_constant(literal: str, source: Source) -> bool:
    """The 1 of "1 + r" is not from some result that came to 1, unless that would hide a guess."""
    is_given = source.origin in ("user", "memory")
    return value_of(literal) in (0, 1) and not is_given and not source.lineage.assumptions


def _in_percent(literal: str) -> str:
    number = parse(literal)
    return literal if number is None else f"{spelled(shifted(size(number), 2))}%"


def _call_of(value: ResultValue) -> _Call:
    return value.expression, value.literals, value.inputs, bool(value.tables)


def _same_figure(written: str, asked: str) -> bool:
    return re.sub(r"[^\w.%-]", "", written) == re.sub(r"[^\w.%-]", "", asked)

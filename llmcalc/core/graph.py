"""A chat's named results, and which of them each one rests on.

The tracer, the checks, `/set`, sheets and reports all read this one graph.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from llmcalc.core.answer import Answer
from llmcalc.core.doubts import Doubt
from llmcalc.core.records import Answered, Record
from llmcalc.core.results import NamedResult, ResultValue, Retyped
from llmcalc.core.transcript import LoadedFile, Note, ToolResult, User


class Graph:
    """Every result comes after those that it reads."""

    def __init__(self) -> None:
        self.results: dict[str, NamedResult] = {}
        self.values: dict[str, ResultValue] = {}  # by name: "r1", "r2.total[3]"
        self.files: dict[str, LoadedFile] = {}  # by source, each as it was last seen
        self.scope: dict[str, str] = {}  # each variable and `ans`, with the result that it names
        self.assigned: dict[str, list[str]] = {}  # every result that a variable has named
        self.replaced: dict[str, str] = {}
        self.order: dict[str, int] = {}  # in which they were computed
        self.places: dict[str, int] = {}  # the same, but a rerun has the place of the first run
        self.answers: set[str] = set()  # what answers rest on, and what the user asked for
        self.outdated: set[str] = set()  # built on a file that has changed since
        self.questions: list[str] = []
        self.remembered: list[str] = []  # the user's saved facts
        self._question = ""
        self._turn: list[NamedResult] = []

    def observe(self, record: Record) -> None:
        """Follow the questions, files and answers. A step's results come through `add`."""
        if isinstance(record, User):
            self._question, self._turn = record.text, []
            self.questions.append(record.text)
        elif isinstance(record, Note) and record.topic == "memory":
            self.remembered += (value.text for value in record.values)
        elif isinstance(record, Note) and record.file:
            self._observe_file(record.file)
        elif isinstance(record, Answered):
            self.answers |= self._cited_by(record.answer)
            self._turn = []

    def add(
        self,
        result: ToolResult,
        tool: str = "",
        retyped: Mapping[str, tuple[Retyped, ...]] | None = None,
    ) -> list[NamedResult]:
        """Add the named results of a call, and return them."""
        added = []
        for named in result.by_name():
            named = replace(
                named,
                name=named.name or f"{named.action} {len(self.results)}",
                reads={word: name for word, name in named.reads.items() if name in self.results},
                retyped=(retyped or {}).get(named.name, ()),
                tool=named.action if result.runs_steps else tool,
            )
            if named.replaces in self.results:
                added.append(self._add_in_place(named, self.results[named.replaces]))
            else:
                added.append(self._add_new(named))
        self.add_doubts(result.doubts)
        return added

    def add_doubts(self, doubts: Iterable[Doubt]) -> None:
        for doubt in doubts:
            named = self.results.get(doubt.result or "")
            if named and doubt not in named.doubts:
                self.results[named.name] = replace(named, doubts=(*named.doubts, doubt))

    def behind(self, names: Iterable[str], *, with_retyped: bool = False) -> set[str]:
        """These results, and all that they were built on."""
        found: set[str] = set()
        pending = list(names)
        while pending:
            name = pending.pop()
            if name not in found and (named := self.results.get(name)):
                pending += named.inputs
                if with_retyped:
                    pending += (r.holder for r in named.retyped if r.holder and not r.is_text)
            found.add(name)
        return found

    def current(self, name: str) -> str:
        """The result that stands in for this one, after any changes of input."""
        while name in self.replaced:
            name = self.replaced[name]
        return name

    def is_current(self, named: NamedResult) -> bool:
        """Whether it has a variable that has not been given another value since."""
        return self.scope.get(named.variable or "") == named.name

    def in_use(self) -> list[str]:
        """The answers, the variables, and the steps of a question that has no answer yet."""
        names = {*self.answers, *(named.name for named in self._turn)}
        names = {*map(self.current, names), *self.scope.values()}
        return [name for name in self.results if name in names]

    def stale(self) -> set[str]:
        """The results that rest on an old value of a variable, or on a file that has changed."""
        found = set(self.outdated)
        for name, named in self.results.items():
            if name not in self.replaced and any(
                read in found or (word != named.variable and self._has_changed(word, read))
                for word, read in named.reads.items()
            ):
                found.add(name)
        return found

    def tables_of(self, file: LoadedFile) -> set[str]:
        """Its own tables, and those that were extracted from it."""
        made = (named.extracted for named in self.results.values() if named.document == file.source)
        return {*file.tables, *made}

    def _has_changed(self, word: str, read: str) -> bool:
        if word == "ans" or self.scope.get(word, read) == read:
            return False
        then, now = self.results[read], self.results[self.scope[word]]
        is_running_total = word in now.reads  # balance = balance + interest
        return not is_running_total and _numbers(then) != _numbers(now)

    def _observe_file(self, file: LoadedFile) -> None:
        old, self.files[file.source] = self.files.get(file.source), file
        if old and (old.fingerprint, old.options) != (file.fingerprint, file.options):
            tables = self.tables_of(old)
            for name, named in self.results.items():
                if tables & named.tables or not self.outdated.isdisjoint(named.reads.values()):
                    self.outdated.add(name)

    def _add_in_place(self, named: NamedResult, earlier: NamedResult) -> NamedResult:
        if named.is_rerun:
            typed = {text for value in named.values for text in value.literals}
            if named.table:
                typed |= {f"'{text}'" for text in named.table.texts}
            named = replace(named, retyped=tuple(r for r in earlier.retyped if r.typed in typed))
        named = replace(named, question=earlier.question, comment=earlier.comment, is_edited=False)
        self.replaced[earlier.name] = named.name
        self._register(named, self.places[earlier.name])
        return named

    def _add_new(self, named: NamedResult) -> NamedResult:
        if not named.by_user:
            named = replace(named, question=self._question)
        self._register(named, len(self.places))
        self._turn.append(named)
        if (named.by_user and named.action != "kept") or named.action == "plot":
            self.answers.add(named.name)
        return named

    def _register(self, named: NamedResult, place: int) -> None:
        name = named.name
        self.order[name], self.places[name] = len(self.order), place
        self.results[name] = named
        self.values |= {v.name: v for v in named.values if v.result and not v.part}
        if not self.outdated.isdisjoint(named.reads.values()):
            self.outdated.add(name)
        if named.has_result_name:
            self.scope["ans"] = name
        if named.variable:
            self.scope[named.variable] = name
            self.assigned.setdefault(named.variable, []).append(name)

    def _cited_by(self, answer: Answer) -> set[str]:
        """The results that its figures come from, or the turn's last if it has no such figure."""
        sources = {figure.source for figure in answer.figures}
        cited = {name for figure in answer.figures for name in figure.results}
        cited |= {one.name for one in self._turn if any(v.name in sources for v in one.values)}
        results = [named.name for named in self._turn if named.has_result_name]
        if answer.text and results and cited.isdisjoint(results):
            cited.add(results[-1])
        return cited & self.results.keys()


def _numbers(named: NamedResult) -> list[tuple[str, str | None]]:
    return [(value.number or value.text, value.unit) for value in named.values]

"""A conversation's entries, and all that follows from them."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from llmcalc.core.records import Answered, Record, Undone, is_standing, not_undone
from llmcalc.core.transcript import Entry, Note, Step, ToolResult, Usage, User
from llmcalc.sessions.store import Session

if TYPE_CHECKING:
    from llmcalc.core.graph import Graph
    from llmcalc.tracing import Tracer


class History:
    """Each append costs the same, however long the conversation is."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.entries: list[Entry] = []
        self.context: list[Entry] = []  # what the model is sent
        self.context_tokens = 0  # its size when last sent; 0 if unknown
        self.usage = Usage()
        self.spent_usd = Decimal(0)  # counts the requests whose price is known
        self.session: Session | None = None
        self._tracer: Tracer | None = None
        self._untraced: deque[Record] = deque()  # the records that it has yet to be given

    @property
    def tracer(self) -> "Tracer":
        """Made when first needed, so that the prompt appears without waiting for it."""
        if self._tracer is None:
            from llmcalc.tracing import Tracer

            self._tracer, self._untraced = Tracer(), deque(not_undone(self.records))
        tracer, self._tracer = self._tracer, None  # an interrupt may leave it half updated
        while self._untraced:
            tracer.observe(self._untraced.popleft())
        self._tracer = tracer
        return tracer

    @property
    def graph(self) -> "Graph":
        return self.tracer.graph

    @property
    def turn(self) -> list[Entry]:
        """The last question, and the entries after it."""
        places = reversed(range(len(self.entries)))
        return self.entries[next(p for p in places if isinstance(self.entries[p], User)) :]

    def append(self, record: Record) -> None:
        self.records.append(record)
        self._untraced.append(record)
        if self.session:
            self.session.append(record)
        if isinstance(record, Step):
            self._count(record.reply.usage)
        elif isinstance(record, Answered):
            for other in record.answer.others:
                self._count(other.usage)
        if isinstance(record, Entry):
            self._take(record)
        elif isinstance(record, Undone):  # what the turn cost stays spent
            self.entries, self.context, self.context_tokens, self._tracer = [], [], 0, None
            for kept in not_undone(self.records):
                if isinstance(kept, Entry):
                    self._take(kept)

    def _count(self, usage: Usage) -> None:
        self.usage += usage
        self.spent_usd += usage.cost_usd or 0

    def _take(self, entry: Entry) -> None:
        self.entries.append(entry)
        if isinstance(entry, Note) and entry.topic == "summary":
            cut = max(len(self.context) - entry.keeps, 0)
            standing = filter(is_standing, self.context[:cut])
            self.context = [*standing, entry, *map(_without_opaque, self.context[cut:])]
            self.context_tokens = 0
            return
        self.context.append(entry)
        if isinstance(entry, Step) and entry.reply.usage.input_tokens:
            self.context_tokens = entry.reply.usage.input_tokens + entry.reply.usage.output_tokens


def results_of(entries: Iterable[Entry]) -> list[ToolResult]:
    return [result for entry in entries if isinstance(entry, Step) for result in entry.results]


def _without_opaque(entry: Entry) -> Entry:
    # Anthropic binds thinking blocks to all that came before, and refuses them once that changes.
    if isinstance(entry, Step):
        return replace(entry, reply=replace(entry.reply, opaque=()))
    return entry

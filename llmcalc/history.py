"""A conversation's entries, and all that follows from them."""

from dataclasses import replace
from decimal import Decimal

from llmcalc.sessions import Session
from llmcalc.tracing import Tracer
from llmcalc.transcript import Entry, Note, Step, Usage, User

# These notes describe the workspace, not a turn: they outlive an undo and a compaction.
STANDING_TOPICS = ("date", "memory", "tables")


class History:
    """Each append costs the same, however long the conversation is."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.context: list[Entry] = []  # what the model is sent
        self.context_tokens = 0  # its size when last sent; 0 if unknown
        self.tracer = Tracer()
        self.usage = Usage()
        self.spent_usd = Decimal(0)  # counts the requests whose price is known
        self.session: Session | None = None

    def append(self, entry: Entry) -> None:
        self._take(entry)
        if isinstance(entry, Step):
            self.usage += entry.reply.usage
            self.spent_usd += entry.reply.usage.cost_usd or 0
        if self.session:
            self.session.append(entry)

    def drop_turn(self) -> None:
        """Forget the last question and its working. What it cost stays spent."""
        start = max(i for i, entry in enumerate(self.entries) if isinstance(entry, User))
        kept = self.entries[:start] + [e for e in self.entries[start:] if is_standing(e)]
        self.entries, self.context, self.context_tokens, self.tracer = [], [], 0, Tracer()
        for entry in kept:
            self._take(entry)

    def _take(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.tracer.observe(entry)
        if isinstance(entry, Note) and entry.topic == "summary":
            cut = max(len(self.context) - entry.keeps, 0)
            standing = filter(is_standing, self.context[:cut])
            self.context = [*standing, entry, *map(_without_opaque, self.context[cut:])]
            self.context_tokens = 0
            return
        self.context.append(entry)
        if isinstance(entry, Step) and entry.reply.usage.input_tokens:
            self.context_tokens = entry.reply.usage.input_tokens + entry.reply.usage.output_tokens


def is_standing(entry: Entry) -> bool:
    return isinstance(entry, Note) and entry.topic in STANDING_TOPICS


def _without_opaque(entry: Entry) -> Entry:
    # Anthropic binds thinking blocks to all that came before, and refuses them once that changes.
    if isinstance(entry, Step):
        return replace(entry, reply=replace(entry.reply, opaque=()))
    return entry

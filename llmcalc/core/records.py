"""All that happens in a chat, in order: the transcript's entries, and what no model is sent."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from llmcalc.core.answer import Answer
from llmcalc.core.transcript import Entry, Note, User


@dataclass(frozen=True)
class Answered:
    """The end of a turn. The answer's steps are not repeated: they are the turn's entries."""

    answer: Answer
    kind: Literal["answer"] = "answer"


@dataclass(frozen=True)
class Undone:
    """The last turn was taken back."""

    kind: Literal["undo"] = "undo"


@dataclass(frozen=True)
class ModelChosen:
    model: str
    base_url: str = ""
    kind: Literal["model"] = "model"


Record = Entry | Answered | Undone | ModelChosen


def is_standing(record: Record) -> bool:
    """Notes about the workspace, not about one turn, outlive an undo and a compaction."""
    return isinstance(record, Note) and record.topic in ("date", "memory", "tables", "definitions")


def not_undone(records: Iterable[Record]) -> list[Record]:
    kept: list[Record] = []
    starts: list[int] = []
    for record in records:
        if isinstance(record, User):
            starts.append(len(kept))
        if not isinstance(record, Undone):
            kept.append(record)
        elif starts:
            start = starts.pop()
            kept[start:] = filter(is_standing, kept[start:])
    return kept

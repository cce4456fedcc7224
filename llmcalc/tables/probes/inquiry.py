"""The parent's side of probing: what the probes are told, and what happens if they cannot run."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Question
from llmcalc.tables.model import QueryResult, Remark, TableError
from llmcalc.tables.worker.requests import ProbeQuery

if TYPE_CHECKING:
    from llmcalc.tables.worker.process import WorkerProcess

_ROWS_SEEN = 1000  # of the result


@dataclass(frozen=True)
class Inquiry:
    question: Question = field(default_factory=Question)
    spent: float = 0  # seconds that the query itself took
    quoting: bool = True  # the model that answers it may be shown cells


@dataclass(frozen=True)
class Findings:
    reading: str
    doubts: tuple[Doubt, ...]


def probed(worker: "WorkerProcess", result: QueryResult, inquiry: Inquiry) -> QueryResult:
    """The result with its doubts. Probing is a call of its own, so no failure loses the result."""
    try:
        brief = replace(result, rows=result.rows[:_ROWS_SEEN])
        found = worker.send(ProbeQuery(brief, inquiry))
    except TableError:
        return unprobed(result, inquiry, "that hit a limit")
    return replace(result, reading=found.reading, doubts=found.doubts)


def unprobed(result: QueryResult, inquiry: Inquiry, cause: str) -> QueryResult:
    warned = (from_warning(warning, inquiry.quoting) for warning in result.warnings)
    doubt = unchecked(f"The query's set-up was not checked: {cause}.")
    return replace(result, doubts=(*warned, doubt))


def from_warning(warning: Remark, quoting: bool, kind: str = "load_warning") -> Doubt:
    advice = f"{warning.worded(quoting=quoting)}."
    return Doubt(kind, f"{warning}.", advice=advice, mendable=kind != "load_warning")


def unchecked(text: str) -> Doubt:
    return Doubt("unchecked", text, advice=f"{text} The result is complete.", mendable=False)

"""What the loop reports as it works. Panels, `eval` and Python callers all listen to these."""

from collections.abc import Callable
from dataclasses import dataclass

from llmcalc.core.answer import Answer
from llmcalc.core.transcript import Reply, ToolCall, ToolResult


@dataclass(frozen=True)
class Requested:
    """A request to the model begins. Any draft text from before it is void."""

    model: str


@dataclass(frozen=True)
class Drafted:
    """More of the model's text has arrived. It has not been checked."""

    text: str


@dataclass(frozen=True)
class Replied:
    reply: Reply


@dataclass(frozen=True)
class CallStarted:
    call: ToolCall


@dataclass(frozen=True)
class CallFinished:
    call: ToolCall
    result: ToolResult


@dataclass(frozen=True)
class Checking:
    """The first working has its answer, and a second working begins."""

    answer: Answer


@dataclass(frozen=True)
class Notice:
    """Something the user should know: a retry, a fallback, how a file was read."""

    text: str


@dataclass(frozen=True)
class Progress:
    """A long job has advanced. It is over when `done` reaches `total`."""

    label: str
    done: int
    total: int


@dataclass(frozen=True)
class Prompting:
    """The terminal is about to ask for a file's password, so nothing should draw on it."""


Event = (
    Requested
    | Drafted
    | Replied
    | CallStarted
    | CallFinished
    | Checking
    | Notice
    | Progress
    | Prompting
)
Emit = Callable[[Event], None]
Confirm = Callable[[str], bool]  # puts a yes-or-no question to the user

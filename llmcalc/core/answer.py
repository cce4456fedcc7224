"""The outcome of one question."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from llmcalc.core.doubts import Doubt
from llmcalc.core.transcript import Citation, Step, Usage

Status = Literal["ok", "untraced", "incomplete", "error"]
Verdict = Literal["traced", "assumed", "untraced"]
Fault = Literal[
    "no source", "misplaced", "wrong unit", "false equation", "false bound", "wrong direction",
    "wrong weekday",
]  # fmt: skip

_GIVEN = ("user", "memory", "today", "constant")


@dataclass(frozen=True)
class Figure:
    """A number or date in an answer; `text` is `answer.text[start:end]`."""

    text: str
    verdict: Verdict
    source: str | None  # a result's name, a URL, or a word such as "user" (docs/tracing.md)
    start: int
    end: int
    assumptions: tuple[str, ...] = ()
    reason: str = ""  # why it is untraced
    slips: tuple[str, ...] = ()  # a sentence for each assumption that looks like a typing error
    results: tuple[str, ...] = ()  # the named results that it comes from, directly or not
    fault: Fault | None = None  # the sort of reason why it is untraced
    disputable: tuple[str, ...] = ()  # its assumptions, without facts such as 12 months a year
    is_sampled: bool = False  # it rests on a table's sample rows, and on no query


@dataclass(frozen=True)
class OtherWorking:
    """A working of the same question that is not the one in the answer."""

    model: str
    text: str  # its own answer; empty if it failed
    final: str  # the values that it came to
    agrees: bool
    steps: tuple[Step, ...]
    usage: Usage  # beyond that of the transcript's steps
    error: str | None = None
    interrupted: bool = False


@dataclass(frozen=True)
class Answer:
    text: str
    status: Status
    model: str = ""
    session: str | None = None
    steps: tuple[Step, ...] = ()
    figures: tuple[Figure, ...] = ()
    usage: Usage = Usage()  # noqa: RUF009 (frozen)
    error: str | None = None  # why it failed or is incomplete
    doubts: tuple[Doubt, ...] = ()  # signs of a wrong set-up that still stand
    verified: bool | None = None  # whether a second working agreed; None if there was none
    others: tuple[OtherWorking, ...] = ()
    cleared: tuple[Doubt, ...] = ()  # assumptions that a second working bore out
    is_foreign: bool = False  # the question is not in English, so its words were not accounted for

    @property
    def has_tick(self) -> bool:
        """Whether it is shown with ✓: it was computed, and nothing speaks against it."""
        return self.status == "ok" and self.is_computed and not self.is_questioned

    @property
    def is_computed(self) -> bool:
        """False if its figures only repeat those that the model was given."""
        return bool(self.verified) or any(f.results or f.source not in _GIVEN for f in self.figures)

    @property
    def is_questioned(self) -> bool:
        return bool(self.doubts) or self.verified is False or self.was_interrupted

    @property
    def was_interrupted(self) -> bool:
        """Whether the user stopped the second working, which leaves the answer unchecked."""
        return self.verified is None and any(other.interrupted for other in self.others)

    @property
    def assumptions(self) -> tuple[str, ...]:
        """The numbers behind the figures that neither the user nor a tool supplied."""
        return tuple(dict.fromkeys(a for figure in self.figures for a in figure.assumptions))

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple({c.url: c for step in self.steps for c in step.reply.citations}.values())

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        cost = self.usage.cost_usd if self.usage.requests else 0
        fields: dict[str, Any] = {
            "answer": self.text,
            "status": self.status,
            "model": self.model,
            "session": self.session,
            "steps": _listed(self.steps),
            "figures": [
                {"text": figure.text, "verdict": figure.verdict, "source": figure.source}
                for figure in self.figures
            ],
            "assumptions": list(self.assumptions),
            "doubts": [doubt.to_dict() for doubt in self.doubts],
            "verified": self.verified,
            "citations": [{"url": c.url, "title": c.title} for c in self.citations],
            "usage": {
                "requests": self.usage.requests,
                "input_tokens": self.usage.input_tokens,
                "output_tokens": self.usage.output_tokens,
                "cost_usd": None if cost is None else float(cost),
            },
        }
        if self.cleared:
            fields["cleared"] = [doubt.to_dict() for doubt in self.cleared]
        if self.others:
            fields["other_workings"] = [
                {"model": o.model, "answer": o.text, "agrees": o.agrees, "steps": _listed(o.steps)}
                | ({"error": o.error} if o.error else {})
                for o in self.others
            ]
        if self.error:
            fields["error"] = self.error
        return fields


def _listed(steps: tuple[Step, ...]) -> list[dict[str, Any]]:
    return [
        {
            "tool": call.name,
            "arguments": _parsed(call.arguments),
            "result": result.text,
            "is_error": result.is_error,
        }
        | ({"reading": result.table.reading} if result.table and result.table.reading else {})
        for step in steps
        for call, result in step.exchanges
    ]


def _parsed(arguments: str) -> Any:
    """Arguments as an object, or as the raw text where they are not JSON."""
    try:
        return json.loads(arguments or "{}", parse_float=_lossless, parse_constant=str)
    except (ValueError, RecursionError):
        return arguments


def _lossless(number: str) -> float | str:
    return float(number) if repr(float(number)) == number else number

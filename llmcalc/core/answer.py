"""The outcome of one question."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from llmcalc.core.doubts import Doubt
from llmcalc.core.transcript import Citation, Step, Usage

Status = Literal["ok", "untraced", "incomplete", "error"]
Verdict = Literal["traced", "assumed", "untraced"]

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

    @property
    def has_tick(self) -> bool:
        """Whether it is shown with ✓: it was computed, and nothing speaks against it."""
        is_sound = self.status == "ok" and not self.doubts and self.verified is not False
        return is_sound and any(f.results or f.source not in _GIVEN for f in self.figures)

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
            "steps": [
                {
                    "tool": call.name,
                    "arguments": _parsed(call.arguments),
                    "result": result.text,
                    "is_error": result.is_error,
                }
                for step in self.steps
                for call, result in step.exchanges
            ],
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
        if self.error:
            fields["error"] = self.error
        return fields


def _parsed(arguments: str) -> Any:
    """Arguments as an object, or as the raw text where they are not JSON."""
    try:
        return json.loads(arguments or "{}", parse_float=_lossless, parse_constant=str)
    except (ValueError, RecursionError):
        return arguments


def _lossless(number: str) -> float | str:
    return float(number) if repr(float(number)) == number else number

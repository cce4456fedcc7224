"""The outcome of one attempt, and the file that outcomes are written to as they come."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from llmcalc.core.errors import UsageError
from llmcalc.core.redaction import redact

_VERSION = 1
_OPENING = '{"version": '

Key = tuple[str, str, str, int]


@dataclass(frozen=True)
class Trial:
    model: str
    mode: str
    suite: str
    id: str
    repeat: int
    fingerprint: str
    question: str
    expected: str
    outcome: Literal["right", "wrong", "error", "skipped"]
    got: str | None = None  # the final answer, as grading read it
    status: str = ""
    answer: str = ""
    error: str | None = None
    steps: list[dict[str, Any]] = field(default_factory=list)
    malformed_calls: int = 0
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    seconds: float = 0
    miscopied: bool = False
    shown_as_traced: bool = False
    has_tick: bool | None = None  # None in a file from before ticks were recorded
    verified: bool | None = None
    doubts: list[str] = field(default_factory=list)  # their kinds

    @property
    def was_ticked(self) -> bool:
        return self.shown_as_traced if self.has_tick is None else self.has_tick

    @property
    def key(self) -> Key:
        return self.model, self.mode, self.fingerprint, self.repeat


class ResultFile:
    """A JSON Lines file of results. If an attempt appears twice, the later line wins."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        self.results = {result.key: result for result in self._read()}

    def is_settled(self, key: Key) -> bool:
        """Whether the attempt is done. One that ended in a provider error must be retried."""
        return key in self.results and self.results[key].outcome != "error"

    def append(self, result: Trial) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(redact(json.dumps({"version": _VERSION, **asdict(result)})) + "\n")
        self.results[result.key] = result

    def clear(self) -> None:
        self.path.write_bytes(b"")
        self.results.clear()

    def _read(self) -> list[Trial]:
        *lines, torn = self.path.read_bytes().split(b"\n")
        try:
            results = [_result(line) for line in lines if line.strip()]
            if torn[: len(_OPENING)] != _OPENING.encode()[: len(torn)]:
                raise ValueError
        except (ValueError, TypeError, KeyError, AttributeError):
            raise UsageError(
                f"{self.path} is not a results file of this version. Give --out another path."
            ) from None
        if torn:  # the run was killed as it wrote
            with self.path.open("r+b") as file:
                file.truncate(self.path.stat().st_size - len(torn))
        return results


def _result(line: bytes) -> Trial:
    fields = json.loads(line)
    if fields.pop("version") != _VERSION:
        raise ValueError
    return Trial(**fields)

"""What the slash commands share: what they show, and the paths that they are given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError
from llmcalc.events import Confirm


@dataclass(frozen=True)
class Printout:
    """What a command shows: a table, text, a note on standard error, or several of these."""

    text: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str | None]] = ()
    note: str = ""
    fields: dict[str, Any] = field(default_factory=dict)  # more for --json
    doubts: Sequence[Doubt] = ()
    fails: bool = False  # it found a wrong figure


def typed_path(text: str) -> Path:
    """A path as it is typed, or as a terminal pastes a dragged file: quoted, or with `\\ `."""
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    return Path(os.path.expanduser(text.replace("\\ ", " ")))


def check_replaceable(path: Path, confirm: Confirm | None) -> None:
    if path.exists() and not (confirm and confirm(f"{path} exists. Replace it?")):
        raise LlmcalcError(f"{path} exists, and was left as it is. Choose another name.")

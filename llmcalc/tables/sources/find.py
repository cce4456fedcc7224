"""Turns what follows `-f` or `/load` into a source."""

import glob
import os
import re
from typing import TYPE_CHECKING

from llmcalc.tables.sources.base import Source
from llmcalc.tables.sources.files import Files
from llmcalc.tables.sources.streams import PASTED, Download, Pasted, Piped

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings

_NAMED = re.compile(r"(\w[\w -]*)=(.+)", re.DOTALL)


def split_name(text: str) -> tuple[str | None, str]:
    """The two parts of NAME=SOURCE. A path such as year=2024/ that exists is not split."""
    named = _NAMED.fullmatch(text)
    first = text.partition("\n")[0]
    if not named or os.path.lexists(first) or any(glob.iglob(first, recursive=True)):
        return None, text
    return named[1], named[2]


def find_source(text: str, settings: "Settings") -> Source:
    """`text` is "-", a URL, a pasted table's address, or paths and patterns, one on each line."""
    if text == "-":
        return Piped()
    if text.startswith(PASTED):
        return Pasted(text)
    if text.lower().startswith(("http://", "https://")):
        return Download(text, settings)
    return Files(text)

"""Turns what follows `-f` or `/load` into a source."""

import glob
import os
import re
from typing import TYPE_CHECKING

from llmcalc.core.database_urls import is_database_url
from llmcalc.tables.sources.data_source import DataSource
from llmcalc.tables.sources.files import Files
from llmcalc.tables.sources.server import Server
from llmcalc.tables.sources.streams import PASTED, Pasted, Piped, WebFile

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings

_NAMED = re.compile(r"(\w[\w -]*)=(.+)", re.DOTALL)
_WORD = re.compile(r"""(['"])(.+?)\1(?!\S)|(?:\\ |\S)+""")


def split_name(text: str) -> tuple[str | None, str]:
    """The two parts of NAME=SOURCE. A path such as year=2024/ that exists is not split."""
    named = _NAMED.fullmatch(text)
    if not named or _is_there(text.partition("\n")[0]):
        return None, text
    return named[1], named[2]


def as_typed(text: str) -> str:
    """The source for what follows `/load`: paths as they are typed, or dragged into a terminal."""
    name, paths = split_name(text)
    if "://" in text and len(paths) > 1 and paths[0] == paths[-1] in "'\"":
        return text.removesuffix(paths) + paths[1:-1]
    if "://" in text or text.startswith(PASTED) or _is_there(paths):
        return text
    words = [word[2] or word[0].replace("\\ ", " ") for word in _WORD.finditer(paths)]
    if len(words) > 1 and not any(map(_is_there, words)):  # one mistyped name, with spaces
        return text
    return (f"{name}=" if name else "") + "\n".join(words)


def find_source(text: str, settings: "Settings") -> DataSource:
    """`text` is "-", a URL, a database's name, a pasted table's address, or paths, one a line."""
    if text == "-":
        return Piped()
    if text.startswith(PASTED):
        return Pasted(text)
    if text.lower().startswith(("http://", "https://")):
        return WebFile(text, settings)
    if is_database_url(text):
        return Server(text, settings)
    if text in settings.databases and not os.path.lexists(text):
        return Server(settings.databases[text], settings)
    return Files(text)


def _is_there(path: str) -> bool:
    path = os.path.expanduser(path)
    return "\0" not in path and (os.path.lexists(path) or any(glob.iglob(path, recursive=True)))

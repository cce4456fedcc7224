"""Loads a sheet's sources. One that is not in the sheet's own folder needs the user's leave."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.text import listed, printable
from llmcalc.events import Notice
from llmcalc.sheet.file.patterns import left_out
from llmcalc.sheet.file.syntax import LineError
from llmcalc.sheet.sheet import SheetSource
from llmcalc.tables import Loaded
from llmcalc.tables.sources.files import Files
from llmcalc.tables.sources.find import find_source
from llmcalc.tables.sources.listing import files_at
from llmcalc.tables.sources.streams import Pasted
from llmcalc.tools.workspace import Workspace


def permitted(
    sources: Sequence[SheetSource], folder: Path, workspace: Workspace, *, trusted: bool = False
) -> list[SheetSource]:
    """The sources, with their paths made absolute. Nothing has been opened when one is refused."""
    found = []
    for source in sources:
        if source.location == "-":
            message = f"{source.name} came from standard input; give it with -f {source.name}=FILE"
            raise LineError(source.line_number, message)
        kind = find_source(source.location, workspace.settings)
        outside = "" if isinstance(kind, Pasted) else kind.address
        if isinstance(kind, Files):
            places = (os.path.expanduser(place) for place in source.location.split("\n"))
            paths = [os.path.abspath(os.path.join(folder, place)) for place in places]
            source = replace(source, location="\n".join(paths))
            outside = "" if trusted else _first_outside(paths, folder)
        if outside and not trusted:
            _ask_leave(source, outside, workspace)
        found.append(source)
    return found


def load(source: SheetSource, workspace: Workspace, taken: Collection[str] = ()) -> Loaded:
    """`taken` has the names of other sources' tables, which the sheet would read by mistake."""
    settings = workspace.settings
    reading = {k: v for k, v in source.options.items() if settings.origin(k) != "option"}
    try:
        if source.name.lower() in taken:
            raise LlmcalcError(
                f"this chat has another table called {source.name}; open the sheet in a new chat"
            )
        loaded = workspace.database.load(
            source.location, name=source.name or None, reading=reading, usual=dict(source.usual)
        )
    except LlmcalcError as error:
        if not source.line_number:
            raise
        raise LineError(source.line_number, str(error)) from None
    for note in loaded.notes:
        workspace.emit(Notice(note))
    return loaded


def missed_files(sources: Sequence[SheetSource]) -> Iterator[Doubt]:
    """Files that have come to lie beside those that a source lists. Its comment may name them."""
    for source in (source for source in sources if source.line_number):
        names = map(os.path.basename, left_out(source.location.split("\n")))
        if missed := [name for name in names if name not in source.comment]:
            shown = listed([*missed[:3], "others"] if missed[3:] else missed)
            text = (
                f"{source.name} lists its files one by one, and so leaves out {shown}. On line"
                f" {source.line_number}, write a pattern such as *{Path(missed[0]).suffix}, or"
                " name what is left out in a comment."
            )
            yield Doubt("missed_file", text, advice=text)


def _first_outside(paths: Sequence[str], folder: Path) -> str:
    """A link counts as the place that it leads to."""
    home = os.path.realpath(folder)

    def is_inside(path: str) -> bool:
        return "\0" not in path and Path(os.path.realpath(path)).is_relative_to(home)

    for path in paths:
        for file in files_at(path) if is_inside(path) else [path]:
            if not is_inside(file):
                return file if "\0" in file else os.path.realpath(file)
    return ""


def _ask_leave(source: SheetSource, place: str, workspace: Workspace) -> None:
    place = " ".join(printable(place).split())
    if not (workspace.confirm and workspace.confirm(f"The sheet wants to read {place}. Allow it?")):
        raise LineError(
            source.line_number,
            f"{place} is outside the sheet's folder, and was not opened. "
            f"To allow it, use llmcalc run --trust, or give it yourself: -f {source.name}=SOURCE",
        )

"""`llmcalc sessions`: list, show and delete saved chats."""

from datetime import datetime
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Literal

import typer

from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.core.records import not_undone
from llmcalc.core.text import printable
from llmcalc.core.transcript import User
from llmcalc.sessions import store
from llmcalc.sessions.markdown import as_markdown


def command(
    action: Annotated[Literal["list", "show", "delete"], typer.Argument()] = "list",
    ids: Annotated[
        list[str] | None, typer.Argument(help='A chat\'s id, its start or end, or "last".')
    ] = None,
) -> None:
    """List, show or delete saved chats."""
    if action == "list":
        if ids:
            raise UsageError(f"list takes no id. To see one chat: llmcalc sessions show {ids[0]}")
        rows = [_row(path) for path in store.saved_paths()]
        typer.echo(printable("\n".join(rows)) or "There are no saved chats.", err=not rows)
        return
    if not ids:
        raise UsageError(f"Say which chat: llmcalc sessions {action} ID")
    for path in dict.fromkeys([store.find(wanted) for wanted in ids]):
        if action == "show":
            print(as_markdown(store.read(path).records, path.stem), end="")
        else:
            path.unlink()
            typer.echo(f"Deleted {path.stem}.", err=True)


def _row(path: Path) -> str:
    used = f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}"
    try:
        records = not_undone(store.read(path).records)
    except LlmcalcError as error:
        return f"{path.stem}  {used}  {error}"
    questions = [record.text for record in records if isinstance(record, User)]
    first = shorten(questions[0][:500], 60, placeholder=" …") if questions else ""
    return f"{path.stem}  {used}  {len(questions):>3} asked  {first}"

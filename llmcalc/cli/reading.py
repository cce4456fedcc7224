"""The options that name a database or say how to read a file, shared by several commands."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings

_PANEL = "Reading files"

Servers = Annotated[
    list[str] | None,
    typer.Option(
        "--db",
        metavar="URL|NAME",
        help="A postgresql:// or trino:// URL, or a name under [llmcalc.databases]. Repeatable.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="Text encoding, such as cp1250.",
        rich_help_panel=_PANEL,
    ),
]
Separator = Annotated[
    str | None,
    typer.Option(
        "--separator",
        metavar="CHAR",
        help="The character between fields, or 'tab'.",
        rich_help_panel=_PANEL,
    ),
]
HeaderRow = Annotated[
    int | None,
    typer.Option(
        "--header-row",
        metavar="N",
        help="The row that holds the headings, counted from 1; 0 if there is none.",
        rich_help_panel=_PANEL,
    ),
]
DecimalMark = Annotated[
    Literal["auto", ".", ","] | None,
    typer.Option(
        "--decimal-mark",
        help="With '.', 1.500 is one and a half; with ',' it is 1500.",
        rich_help_panel=_PANEL,
    ),
]
DateOrder = Annotated[
    Literal["auto", "dmy", "mdy"] | None,
    typer.Option(
        "--date-order",
        help="With dmy, 01/02/2024 is in February; with mdy it is in January.",
        rich_help_panel=_PANEL,
    ),
]


def sources(files: list[str] | None, servers: list[str] | None, settings: "Settings") -> list[str]:
    """What `-f` and `--db` name, in the form that `Database.load` takes."""
    if not servers:
        return files or []
    from llmcalc.tables.sources.server import database_source

    return [*(files or ()), *(database_source(text, settings) for text in servers)]


def as_settings(
    encoding: Encoding,
    separator: Separator,
    header_row: HeaderRow,
    decimal_mark: DecimalMark,
    date_order: DateOrder,
) -> dict[str, str | int | None]:
    return {
        "encoding": encoding,
        "separator": separator,
        "header_row": header_row,
        "decimal_mark": decimal_mark,
        "date_order": date_order,
    }

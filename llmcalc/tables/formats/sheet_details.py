"""What a workbook holds beside its cells' values, all of which calamine leaves out."""

from dataclasses import dataclass, field

from llmcalc.tables.formats.cell_styles import Style
from llmcalc.tables.model import Options

Place = tuple[int, int]  # a row and a column, counted from 0

_CELL_BYTES = 32


@dataclass
class SheetDetails:
    errors: dict[Place, str] = field(default_factory=dict)  # and formula results never saved
    styles: dict[Place, Style] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # first and last cells
    hidden_rows: int = 0


def check_area(rows: int, columns: int, options: Options) -> None:
    """The whole rectangle is held in memory, however few of its cells are filled."""
    options.check_size(rows * columns * _CELL_BYTES, "the area that a sheet's cells span")

"""A category's file of rules: a pattern and a label on each line."""

import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from llmcalc.core.errors import LlmcalcError

Rules = tuple[tuple[str, str], ...]

MAX_RULES = 50_000
_MAX_BYTES = 8 * 2**20
_SEPARATORS = "\t;,"
_PATTERN_HEADINGS = {"pattern", "patterns", "match", "keyword", "contains", "rule", "text"}
_LABEL_HEADINGS = {"label", "labels", "category"}


def read_rules(path: Path, name: str, column: str) -> Rules:
    """`name` and `column` are those of the definition, which the file may have as headings."""
    try:
        if not path.is_file():
            raise LlmcalcError(f"there is no file {path}")
        if path.stat().st_size > _MAX_BYTES:
            raise LlmcalcError(f"{path} is too large for a file of rules")
        data = path.read_bytes()
        lines = data.decode(json.detect_encoding(data)).splitlines()
        rows = list(_rows(lines))
    except OSError as error:
        raise LlmcalcError(f"cannot read {path}: {error.strerror}") from None
    except (UnicodeDecodeError, csv.Error):
        raise LlmcalcError(f"cannot read {path}: save it as CSV, in UTF-8") from None
    patterns, labels = {column.lower(), *_PATTERN_HEADINGS}, {name, *_LABEL_HEADINGS}
    first = [cell.lower() for cell in rows[0][1]] if rows else []
    order = (0, 1)
    if len(first) > 1 and (labels & set(first) or first[0] in patterns):
        label = next((place for place, cell in enumerate(first) if cell in labels), 1)
        pattern = next((p for p, cell in enumerate(first) if cell in patterns), int(label == 0))
        order, width, rows = (pattern, label), len(first), rows[1:]
    else:
        width = 2
    for number, cells in rows:
        if not max(order) < len(cells) <= width or not all(cells[place] for place in order):
            raise LlmcalcError(
                f"{path}, line {number}: a rule needs one pattern and one label, as in "
                "oak market,Groceries. Put quotes around one that holds a comma"
            )
    if not 1 <= len(rows) <= MAX_RULES:
        raise LlmcalcError(f"{path} must have from 1 to {MAX_RULES:,} rules")
    return tuple((cells[order[0]], cells[order[1]]) for _, cells in rows)


def _rows(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells, without blank lines and comments."""
    kept = [(n, line) for n, line in enumerate(lines, 1) if not line.startswith("# ")]
    kept = [(n, line) for n, line in kept if line.strip(f" {_SEPARATORS}")]
    separator = max(_SEPARATORS, key=lambda s: sum(len(cells_of(t, s)) == 2 for _, t in kept[:50]))
    if kept and separator not in kept[0][1]:
        separator = max(_SEPARATORS, key=kept[0][1].count)
    for number, line in kept:
        yield number, cells_of(line.rstrip(f" {separator}"), separator)


def cells_of(line: str, separator: str = ",") -> list[str]:
    [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in cells]


def line_of(cells: Iterable[str]) -> str:
    quoted = ('"' + c.replace('"', '""') + '"' if "," in c or '"' in c else c for c in cells)
    return ", ".join(quoted)

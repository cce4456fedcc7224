"""Finds the lists of records in a JSON document, and flattens them into grids."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llmcalc.tables.columns.profile import is_figure
from llmcalc.tables.layout.grid import STORED_NUMBER, Grid, spool
from llmcalc.tables.model import Remark, TableError

Record = dict[str, Any]
Keys = tuple[str, ...]

_MOST_COLUMNS = 2000


def find_records(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, list[Record]]]:
    """The outermost parts of `value` that are plainly tables, with the keys that lead to each."""
    if records := obvious_records(value):
        yield keys, records
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from find_records(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            if isinstance(inner, list):
                yield from find_records(inner, keys)


def obvious_records(value: Any) -> list[Record]:
    if isinstance(value, list):
        return _listed_records(value) or _listed_rows(value) or _paged_records(value)
    if not isinstance(value, dict) or len(value) < 2:
        return []
    parts = list(value.values())
    if records := _rows_under_names(value.get("columns"), value.get("data", value.get("rows"))):
        return records
    if all(_is_flat_list(part) and len(part) == len(parts[0]) > 1 for part in parts):  # columns
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if list(parts[0]) == [str(n) for n in range(len(parts[0]))]:  # columns, as pandas has them
            return [{name: part[row] for name, part in value.items()} for row in parts[0]]
        label = "key" if "key" not in parts[0] else "_key"
        return [{label: key, **part} for key, part in value.items()]
    return []


def _listed_records(items: list[Any]) -> list[Record]:
    if all(item is None for item in items) or not all(isinstance(i, dict | None) for i in items):
        return []
    return [item or {} for item in items]


def _paged_records(pages: list[Any]) -> list[Record]:
    """Lists of like records, one after another, as the pages of an API's answer are saved."""
    if not all(isinstance(page, list) and (not page or _listed_records(page)) for page in pages):
        return []
    records = [_listed_records(page) for page in pages if page]
    alike = all(page[0].keys() & records[0][0].keys() for page in records)
    return list(itertools.chain(*records)) if alike else []


def _rows_under_names(names: Any, rows: Any) -> list[Record]:
    if not (_is_flat_list(names) and isinstance(rows, list)) or len(set(names)) < len(names):
        return []
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return []
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]


def _listed_rows(items: list[Any]) -> list[Record]:
    """Lists of equal length. The first is the headings if it is words, and the next is not."""
    if not items or not all(_is_flat_list(row) and len(row) == len(items[0]) for row in items):
        return []
    words = [[isinstance(c, str) and not is_figure(c) for c in row] for row in items[:2]]
    if all(words[0]) and not all(words[-1]) and len(set(items[0])) == len(items[0]):
        return [dict(zip(items[0], row, strict=True)) for row in items[1:]]
    return [{f"column {place}": cell for place, cell in enumerate(row, 1)} for row in items]


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def to_grids(records: list[Record], part: str, folder: Path, *, nested: bool) -> list[Grid]:
    """A grid of `records`. With `nested`, one more for each list of records inside them."""
    rows = [dict(_flattened(record, ())) for record in records]
    columns = list(dict.fromkeys(keys for row in rows for keys in row))
    if len(columns) > _MOST_COLUMNS:
        raise TableError(f"its records have {len(columns)} fields, too many for one table")
    # An object that is null in some records needs no column of its own.
    objects = {keys[:length] for keys in columns for length in range(1, len(keys))}
    columns = [k for k in columns if k not in objects or any(r.get(k) is not None for r in rows)]
    inner = [keys for keys in columns if nested and _holds_records(rows, keys)]
    columns = [keys for keys in columns if keys not in inner]
    headers = [".".join(keys) for keys in columns]
    cells = ([_text(row.get(keys)) for keys in columns] for row in rows)
    if inner:
        headers.append("record_number")
        cells = ([*row, number] for number, row in enumerate(cells, 1))
    if not headers:
        return []
    grids = [Grid(headers, spool(cells, len(headers), folder), part=part)]
    for keys in inner:
        children = [
            {**(child or {}), "parent_record_number": number}
            for number, row in enumerate(rows, 1)
            for child in row.get(keys) or ()
        ]
        found = to_grids(children, " ".join((part, *keys)).strip(), folder, nested=True)
        text = (
            f"holds the {'.'.join(keys)} lists of another table's records;"
            " parent_record_number joins it to that table's record_number"
        )
        found[0].remarks.append(Remark(text))
        grids += found
    return grids


def _flattened(record: Record, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, (*keys, key))
        else:
            yield (*keys, key), value


def _holds_records(rows: list[dict[Keys, Any]], keys: Keys) -> bool:
    values = (row[keys] for row in rows if row.get(keys) not in (None, []))
    first = next(values, None)
    return all(
        isinstance(value, list) and _listed_records(value)
        for value in itertools.chain([first], values)
    )


def _text(value: Any) -> object:
    if value is None or type(value) in (str, int):
        return value
    return STORED_NUMBER + repr(value) if isinstance(value, float) else _as_json(value)


def _as_json(value: Any) -> str:
    """Like `json.dumps`, but numbers keep the digits that the file gave them."""
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(k)}: {_as_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, str) and value.startswith(STORED_NUMBER):
        return value[1:]
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)

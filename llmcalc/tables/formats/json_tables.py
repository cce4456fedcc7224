"""Makes tables from JSON: its obvious lists of records, and whatever a JMESPath selects."""

from pathlib import Path
from typing import Any

from llmcalc.tables.formats.json_outline import outline
from llmcalc.tables.formats.json_records import Record, find_records, obvious_records, to_grids
from llmcalc.tables.formats.json_text import parse_json
from llmcalc.tables.layout.grid import STORED_NUMBER, Contents, Grid
from llmcalc.tables.model import Options, Remark, TableError

_MOST_TABLES = 40
# These rearrange values. The others compute, and do so in floats.
_SELECTING = {"keys", "values", "length", "map", "merge", "not_null", "reverse", "to_array", "type"}


class _Written(float):
    """A number that compares as a float in a JMESPath filter, but keeps its digits."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


def read_json(path: Path, options: Options) -> Contents:
    document, remarks = parse_json(path, options, STORED_NUMBER.__add__)
    if document in ([], {}, None):
        raise TableError("it holds no data")
    found = list(find_records(document)) or [((), _as_records(document))]
    found.sort(key=lambda item: -len(item[1]))
    contents = Contents([], remarks, document=path)
    for keys, records in found[:_MOST_TABLES]:
        part = " ".join(keys) if len(found) > 1 else ""
        try:
            grids = to_grids(records, part, path.parent, nested=True)
        except TableError as error:
            contents.remarks.append(
                Remark(f"no table was made of {'.'.join(keys) or 'it'}: {error}")
            )
            continue
        if keys and grids:
            grids[0].remarks.append(Remark(f"holds the records under {'.'.join(keys)}"))
        contents.grids += grids
    if len(found) > _MOST_TABLES or len(contents.grids) > _MOST_TABLES:
        del contents.grids[_MOST_TABLES:]
        contents.remarks.append(Remark(f"only {_MOST_TABLES} of its lists were made into tables"))
    is_one_list = isinstance(document, list) and len(found[0][1]) == len(document)
    if not is_one_list or len(contents.grids) != 1:
        contents.outline = outline(document)
    return contents


def extract(path: Path, expression: str, options: Options) -> Grid:
    import jmespath

    document, _ = parse_json(path, options, _Written)
    try:
        compiled = jmespath.compile(expression)
        _check_only_selects(compiled.parsed)
        selected = compiled.search(document)
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        raise TableError(f"the JMESPath failed: {' '.join(str(error).split())[:300]}") from None
    while isinstance(selected, list) and any(map(_is_list_of_objects, selected)):
        selected = [inner for item in selected for inner in _as_list(item)]
    records = obvious_records(selected) or _as_records(selected)
    grids = to_grids(records, "", path.parent, nested=False)
    if not grids or selected is None:
        raise TableError("the JMESPath selects nothing; check its keys against the outline")
    return grids[0]


def _as_records(value: Any) -> list[Record]:
    return [item if isinstance(item, dict) else {"value": item} for item in _as_list(value)]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _check_only_selects(node: Any) -> None:
    """Every cell must be the document's own. Only a filter's test may hold anything else."""
    if not isinstance(node, dict):
        return
    if node["type"] == "literal":
        raise TableError('a literal is allowed only in a [?filter]; keys with spaces take "quotes"')
    if node["type"] == "function_expression" and node["value"] not in _SELECTING:
        raise TableError(f"{node['value']}() is not available: select the fields, then use SQL")
    for child in node["children"][: 2 if node["type"] == "filter_projection" else None]:
        _check_only_selects(child)

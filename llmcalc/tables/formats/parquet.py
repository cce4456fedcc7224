"""Reads Parquet files, as a copy or, if they are large, in place."""

from pathlib import Path

import duckdb
from duckdb.sqltypes import DuckDBPyType

from llmcalc.tables.connection import Connection, column_types, is_exact_number, is_float, one_row
from llmcalc.tables.formats.views import COPIED_CELLS, View, selecting, widened
from llmcalc.tables.layout.grid import Contents, Grid
from llmcalc.tables.model import Options, Remark, TableError
from llmcalc.tables.names import identifier, literal, literals
from llmcalc.tables.sources.batch import Member, partitions_of

SOURCE_FILE = "source_file"
_PATH = "_llmcalc_path"


def parquet_types(db: Connection, member: Member) -> dict[str, str]:
    try:
        return column_types(db, f"read_parquet({literal(member.path)}, hive_partitioning = false)")
    except duckdb.Error:
        raise TableError("its Parquet data is damaged or cut short") from None


def read_parquet(db: Connection, path: Path, options: Options) -> Contents:
    member = Member("", path)  # unnamed, as the folders above a lone file are no partitions
    return Contents([parquet_table(db, {member: parquet_types(db, member)}, options)])


def parquet_table(
    db: Connection, files: dict[Member, dict[str, str]], options: Options, *, named: bool = False
) -> Grid:
    """One table from files with the same columns, given with their types.

    If `named`, its last column tells the files apart.
    """
    members, paths = list(files), f"[{literals(member.path for member in files)}]"
    keys = [folder.partition("=")[0] for folder in partitions_of(members[0].name)]
    # Without union_by_name, the first file's types would round the other files' values.
    differ = len({tuple(types.items()) for types in files.values()}) > 1
    scan = (
        f"read_parquet({paths}, hive_partitioning = {bool(keys)}, union_by_name = {differ},"
        f" filename = '{_PATH}')"
    )
    own = {name.lower() for name in (*files[members[0]], *keys)}
    types = {name: kind for name, kind in column_types(db, scan).items() if name.lower() in own}
    [rows] = one_row(db, f"SELECT sum(num_rows) FROM parquet_file_metadata({paths})")
    is_small = rows * len(types) <= COPIED_CELLS
    if is_small:
        size = _size_in_memory(db, scan, paths, options)
        if any(member.stamp for member in members):
            is_small = size <= options.max_file_mb * 2**20
        else:
            options.check_size(size, "decompressed, it")
    cells = [
        _exact(db, scan, identifier(name), kind) if is_small else widened(identifier(name), kind)
        for name, kind in types.items()
    ]
    headers = list(types)
    if named:
        headers.append(SOURCE_FILE)
        cells.append(f"[{literals(m.name for m in members)}][list_position({paths}, {_PATH})]")
    source = selecting(cells, scan)
    remarks = _rounded_columns(types, list(files.values())) if differ else []
    if is_small:
        return Grid(headers, source, remarks, typed=True)
    return View(headers, source, remarks, typed=True, rows=rows, members=members)


def _size_in_memory(db: Connection, scan: str, paths: str, options: Options) -> int:
    """A file stores a repeated value once. In memory each takes 8 bytes, or its length."""
    stored = "sum(greatest(total_uncompressed_size, 8 * num_values))"
    [size] = one_row(db, f"SELECT coalesce({stored}, 0) FROM parquet_metadata({paths})")
    if size > options.max_file_mb * 2**20:
        return int(size)
    bound = db.sql(f"SELECT * EXCLUDE ({_PATH}) FROM {scan}")
    lengths = map(_length, map(identifier, bound.columns), bound.types)
    sums = ", ".join(f"coalesce(sum({length}), 0)" for length in lengths if length)
    return int(max(size, sum(one_row(db, f"SELECT {sums} FROM {scan}")) if sums else 0))


def _length(value: str, kind: DuckDBPyType) -> str:
    """SQL for the bytes of text within a value. Empty if its type holds none."""
    if kind.id in ("varchar", "blob"):
        return f"coalesce({'strlen' if kind.id == 'varchar' else 'octet_length'}({value}), 0)"
    if kind.id not in ("list", "array", "map", "struct"):
        return ""
    parts = [(name, part) for name, part in kind.children if isinstance(part, DuckDBPyType)]
    if kind.id == "struct":
        lengths = [_length(f"({value}).{identifier(name)}", part) for name, part in parts]
    else:
        lists = [f"map_keys({value})", f"map_values({value})"] if kind.id == "map" else [value]
        lengths = [
            f"coalesce(list_sum(list_transform({items}, lambda item: {length})), 0)"
            for items, (_, part) in zip(lists, parts, strict=True)
            if (length := _length("item", part))
        ]
    return " + ".join(filter(None, lengths))


def _rounded_columns(types: dict[str, str], files: list[dict[str, str]]) -> list[Remark]:
    """Two wide decimal types have no common one that holds the places of both."""
    kept = {name.lower(): _places(kind) for name, kind in types.items() if is_exact_number(kind)}
    rounded = {
        name.lower()
        for file in files
        for name, kind in file.items()
        if _places(kind) > kept.get(name.lower(), 38)
    }
    text = "the files store {} with different decimal places, and some values were rounded"
    return [Remark(text.format(name), warning=True) for name in sorted(rounded)]


def _places(kind: str) -> int:
    return int(kind.partition(",")[2][:-1] or 0) if is_exact_number(kind) else 0


def _exact(db: Connection, scan: str, column: str, kind: str) -> str:
    """SQL for a column in a type whose sums and products are exact, if its values allow one."""
    if is_float(kind):
        text = f"{column}::VARCHAR"
        short, scale = one_row(
            db,
            f"""SELECT bool_and(regexp_full_match({text}, '-?[0-9.]{{1,16}}')),
                max(length(rtrim(split_part({text}, '.', 2), '0'))) FROM {scan}""",
        )
        if short:
            return f"{text}::DECIMAL(38,{scale})"
    elif is_exact_number(kind) and kind.startswith("DECIMAL"):
        return f"{column}::DECIMAL(38,{_places(kind)})"
    return widened(column, kind)

"""Loads files as their publishers saved them, and runs queries that failed in similar tools.

    python -m benchmarks.public_files DATA_FOLDER

files/index.json gives each `file` either its `rows` and one `column` with its count of `values` and
its `sum`, or an `expected` JSON file of every record. The lines of reported-faults.jsonl whose
`area` is "sql" each have a CSV `table`, a query as `input`, and the `expected` cell.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path

from benchmarks.calculator import rows
from llmcalc.core.errors import LlmcalcError
from tests.tables.support import Reader


def file_is_right(reader: Reader, folder: Path, entry: dict) -> bool:
    tables = reader.load((folder / entry["file"]).read_bytes()).loaded.tables
    if "expected" in entry:
        records = [
            dict(zip(reader.names, [cell or "" for cell in row], strict=True))
            for row in reader.rows()
        ]
        return records == json.loads((folder / entry["expected"]).read_bytes())
    found = [(t, c.name) for t in tables for c in t.columns if c.header == entry["column"]]
    if len(found) != 1:
        return False
    [(table, name)] = found
    totals = reader.query(f"SELECT count({name}), sum({name}) FROM {table.name}").rows
    row_counts = (entry["rows"], *entry.get("rows_also_accepted", ()))
    return table.rows in row_counts and totals == [(entry["values"], Decimal(entry["sum"]))]


def query_is_right(reader: Reader, case: dict) -> bool:
    return reader.load(case["table"]).cells(case["input"]) == [case["expected"]]


def all_right(title: str, cases: dict[str, dict], is_right: Callable[[dict], bool]) -> bool:
    right = 0
    for name, case in cases.items():
        try:
            if is_right(case):
                right += 1
            else:
                print(f"wrong: {name}")
        except LlmcalcError as error:
            print(f"refused: {name}: {error}")
    print(f"{right} of {len(cases)} {title} right")
    return 0 < right == len(cases)


def main(folder: Path) -> int:
    files = {e["file"]: e for e in json.loads((folder / "files" / "index.json").read_bytes())}
    queries = {c["kind"]: c for c in rows(folder / "reported-faults.jsonl") if c["area"] == "sql"}
    with tempfile.TemporaryDirectory() as scratch:
        reader = Reader(Path(scratch))
        passed = [
            all_right("files", files, partial(file_is_right, reader, folder / "files")),
            all_right("queries", queries, partial(query_is_right, reader)),
        ]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

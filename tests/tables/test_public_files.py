"""Files as their publishers saved them, and faults that users of other tools reported."""

import json
from decimal import Decimal


def test_each_file_gives_its_row_count_and_exact_sum(reader, shared):
    folder = shared / "data" / "files"
    for entry in json.loads((folder / "index.json").read_text()):
        tables = reader.load((folder / entry["file"]).read_bytes()).loaded.tables
        if "expected" in entry:
            expected = json.loads((folder / entry["expected"]).read_text())
            rows = [
                dict(zip(reader.names, [c or "" for c in r], strict=True)) for r in reader.rows()
            ]
            assert rows == expected, entry["file"]
            continue
        [(table, name)] = [
            (t, c.name) for t in tables for c in t.columns if c.header == entry["column"]
        ]
        assert table.rows in (entry["rows"], *entry.get("rows_also_accepted", ())), entry["file"]
        result = reader.query(f"SELECT count({name}), sum({name}) FROM {table.name}")
        assert result.rows == [(entry["values"], Decimal(entry["sum"]))], entry["file"]


def test_reported_faults(reader, shared):
    lines = (shared / "data" / "reported-faults.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if case["area"] == "sql"]
    assert cases
    for case in cases:
        assert reader.load(case["table"]).cells(case["input"]) == [case["expected"]], case["kind"]

"""A big CSV file is read by DuckDB alone, which must not overlook what a small one reports."""

import pytest

from llmcalc.tables.formats import delimited

ROWS = "2024-01-02,pipe,1\n" * 400


@pytest.mark.parametrize(
    ("odd", "rows", "warning"),
    [
        ('2024-01-03,"pipe,1\n2024-01-03,tap,1\n2024-01-03,pipe 5",1\n', 801, "stray"),
        ('2024-01-03,"pipe,1\n2024-01-03,pipe 5",1\n', 801, "stray"),
        ('2024-01-03,"High St\nLeeds, UK",1\n', 801, ""),
        ("Posted,,\n", 800, ""),
        (",Posted,\n", 801, "section"),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_odd_row_far_down_is_noticed(reader, monkeypatch, odd, rows, warning, line_end):
    monkeypatch.setattr(delimited, "IN_PLACE_BYTES", 1000)
    reader.load(f"day,k,x\n{ROWS}{odd}{ROWS}".replace("\n", line_end))
    assert reader.cells("SELECT count(*) FROM t") == [str(rows)]
    found = reader.warnings("SELECT count(*) FROM t")
    assert warning in found if warning else not found

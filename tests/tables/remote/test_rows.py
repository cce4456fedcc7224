"""The row account and /rows, worked out on the server."""

from llmcalc.tables.rows import partners
from llmcalc.tables.rows.wanted import RowsWanted

REPEATING = "SELECT sum(amount) FROM orders JOIN parcels ON order_id = id"


def test_the_rows_counted_and_left_out_come_from_the_server(shop):
    sql = "SELECT sum(amount) FROM orders JOIN customers c ON c.id = customer_id WHERE name = 'Ana'"
    result = shop.query(sql, keep_as="r90")
    counted, left_out = (shop.source_rows("r90", RowsWanted(out)) for out in (False, True))
    assert [row[0] for row in counted.rows] == [1, 2]
    assert [row[0] for row in left_out.rows] == [3, 4]
    assert sum(row[-1] for row in counted.rows) == result.rows[0][0]


def test_a_query_on_a_servers_result_is_checked_too(shop):
    shop.query("SELECT units FROM orders WHERE id < 4", keep_as="r91")
    result = shop.query("SELECT count(*) FROM r91", keep_as="r92")
    assert (result.rows, result.doubts) == ([(3,)], ())
    assert shop.source_rows("r92", RowsWanted()).row_count == 3


def test_a_repeating_join_on_a_large_table_is_named_from_its_first_rows(shop, monkeypatch):
    monkeypatch.setattr(partners, "_MANY_ON_A_SERVER", 0)
    monkeypatch.setattr(partners, "meeting", None)
    assert [doubt.kind for doubt in shop.query(REPEATING).doubts] == ["join_repeats"]

import pytest

from llmcalc.tables import TableError

SHOP = """{"shop": {"name": "Corner"}, "orders": [
    {"id": 1, "to": {"city": "Rome"}, "items": [{"price": 0.1}, {"price": 0.2, "gift": true}]},
    {"id": 2, "to": null, "items": []},
    {"id": 3, "items": [{"price": 12345678901234567890.123}]}]}"""


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ('[{"a": 1.500}, {"b": {"c": "x"}}]', ["a", "b_c"], [["1.500", None], [None, "x"]]),
        ('{"a": 1}\n\n{"a": 12345678901234567890123}', ["a"], [["1"], ["12345678901234567890123"]]),
        ('[{"page": 1}, [{"a": 5}, {"a": 7}]]', ["a"], [["5"], ["7"]]),
        ('[["k", "n"], ["x", "5"]]', ["k", "n"], [["x", "5"]]),
        ('{"d": {"k": ["x", "y"], "n": [1, 3]}}', ["k", "n"], [["x", "1"], ["y", "3"]]),
        ('{"x": {"n": 1}, "y": {"n": 3}}', ["key", "n"], [["x", "1"], ["y", "3"]]),
        ('[{"a": 1}, {"a": 5}]\n[{"a": 3}]\n[]', ["a"], [["1"], ["5"], ["3"]]),
        (
            '{"k": {"0": "x", "1": "y"}, "n": {"0": 1, "1": 3}}',
            ["k", "n"],
            [["x", "1"], ["y", "3"]],
        ),
        ('{"columns": ["k", "n"], "index": [0], "data": [["x", 5]]}', ["k", "n"], [["x", "5"]]),
        ("[1.5, 2]", ["value"], [["1.5"], ["2.0"]]),
        ('{"a": 1, "a": 2, "l": [0.10, "é"]}', ["a", "a_2", "l"], [["1", "2", '[0.10, "é"]']]),
        ('[{"a": 1.250}, {"a": "1.000,5"}]', ["a"], [["1.250"], ["1000.500"]]),
        ('[{"a": 1.5}, {"a": "x"}, {"a": "y"}]', ["a"], [["1.5"], ["x"], ["y"]]),
        ('[{"+1": 2, "-1": 1e2}]', ["plus_1", "minus_1"], [["2", "100"]]),
        ('[{"a": null}, {"a": "x\\r\\n\\u0000y\\ud800"}]', ["a"], [[None], ["x\r\n\0y?"]]),
    ],
)
def test_obvious_records_become_a_table(reader, text, names, rows):
    assert (reader.load(text).names, reader.rows()) == (names, rows)
    assert not reader.warnings()


def test_a_list_inside_records_becomes_a_table_that_joins_to_them(reader):
    reader.load(SHOP)
    assert reader.names == ["id", "to_city", "record_number"]
    assert reader.rows(
        "SELECT id, sum(price) FROM t JOIN t_items ON record_number = parent_record_number"
        " GROUP BY id ORDER BY id"
    ) == [["1", "0.300"], ["3", "12345678901234567890.123"]]


def test_the_outline_merges_all_elements_and_can_withhold_values(reader):
    outline = reader.load(SHOP).loaded.outline
    assert "items: [{price: 0.1, gift: true}]" in outline.with_samples
    assert outline.types_only == (
        "{shop: {name: text}, orders: [{id: number, to: {city: text},"
        " items: [{price: number, gift: boolean}]}]}"
    )


@pytest.mark.parametrize(
    ("expression", "total"),
    [
        ("orders[].items[].{x: price}", "12345678901234567890.423"),
        ("orders[*].items[?price >= `0.2`].{x: price}", "12345678901234567890.323"),
        ("orders[].items[] | [?price == `0.1`].{x: price}", "0.1"),
    ],
)
def test_extract_loses_no_digit(reader, expression, total):
    reader.load(SHOP).engine.extract("t", expression, "Part")
    assert reader.cells("SELECT sum(x) FROM part") == [total]


@pytest.mark.parametrize(
    ("expression", "table", "cause"),
    [
        ("orders[", "p", "JMESPath failed"),
        ("nothing", "p", "selects nothing"),
        ("orders[?id > `9`]", "p", "selects nothing"),
        ("{x: `360`}", "p", "literal"),
        ("sum(orders[].items[].price)", "p", "use SQL"),
        ("orders", "t", "already a table"),
    ],
)
def test_extract_refuses(reader, expression, table, cause):
    with pytest.raises(TableError, match=cause):
        reader.load(SHOP).engine.extract("t", expression, table)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"a": 1},]', "no comma after the last"),
        ('{"a": 1}\n{"a": ', "line 2.*ends too soon"),
        ("[" * 100_000, "max_json_depth"),
        ("[]", "no data"),
    ],
    ids=range(4),
)
def test_bad_json_is_refused_with_its_cause(reader, text, cause):
    with pytest.raises(TableError, match=cause):
        reader.load(text)

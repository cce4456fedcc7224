"""The query and extract tools, and the note that introduces a file."""

import json
from contextlib import closing

import pytest

from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Reply, Step, ToolCall, User
from llmcalc.tools.builtin.extract import extract_tool
from llmcalc.tools.builtin.query import SHOWN_BYTES, query_tool
from llmcalc.tools.builtin.table_notes import estimated_tokens, table_note
from llmcalc.tools.workspace import Workspace
from llmcalc.tracing import Tracer

SALES = "Secret report\nid,region,year,Unit Price (€),ratio\n" + "".join(
    f"{n},{['North', 'South'][n % 2]},{2023 + n % 2},{n}.25,1.{n:03}\n" for n in range(1, 121)
)


@pytest.fixture(scope="module")
def workspace():
    with closing(Workspace(Settings())) as workspace:
        workspace.sales = workspace.database.load_bytes(SALES.encode(), "sales.csv")
        workspace.database.load_bytes(b"item,weight\npen,1.500\nink,2.250\n", "doubtful.csv")
        yield workspace


def query(workspace, sql):
    return query_tool(workspace).run(json.dumps({"sql": sql}))


def test_a_long_result_is_cut_for_the_model_but_whole_for_what_builds_on_it(workspace):
    result = query(workspace, "SELECT id, unit_price FROM sales ORDER BY id DESC")
    name = result.table.name
    assert result.text.startswith(f"{name}: 120 rows. The list is cut: only the first 50")
    assert (len(result.text.splitlines()), result.table.row_count) == (52, 120)
    assert {value.number for value in result.values if ".id[" in value.name} == {
        str(number) for number in range(71, 121)
    }
    assert workspace.calculator.evaluate(f"sum({name}.unit_price)").value == "7290"
    assert workspace.calculator.evaluate(f"{name}.unit_price[1] * 4").value == "481"
    [total, _] = query(workspace, f"SELECT sum(id) FROM {name}").values
    assert (total.number, total.inputs) == ("7260", (name,))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT repeat('語 ', 9999) FROM sales",
        "SELECT " + ", ".join(f"repeat('x ', 200) AS c{n}" for n in range(100)),
    ],
    ids=["long", "wide"],
)
def test_the_model_gets_a_bounded_number_of_bytes(workspace, sql):
    text = query(workspace, sql).text
    assert len(text.encode()) < SHOWN_BYTES + 200
    assert "shown" in text.splitlines()[0]


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("FROM sales WHERE id < 0", "no rows"),
        ("SELECT sum(id) FROM sales WHERE id < 0", "not zero"),
        ("SELECT id FROM sales LIMIT 7", "set by LIMIT"),
        ("SELECT 1 / 3", "≈ 0.333333333333"),
    ],
)
def test_says_plainly_what_a_result_is_not(workspace, sql, said):
    assert said in query(workspace, sql).text


def test_a_failed_query_takes_no_name(workspace):
    before = workspace.calculator.next_number
    assert query(workspace, "SELECT regoin FROM sales").is_error
    assert workspace.calculator.next_number == before


def test_a_doubt_about_a_column_reaches_model_and_user_and_follows_the_result(
    workspace, monkeypatch
):
    monkeypatch.setattr(workspace, "emit", (events := []).append)
    name = query(workspace, "SELECT weight AS x FROM doubtful").table.name
    result = query(workspace, f"SELECT sum(x) FROM {name}")
    assert result.text.count("Doubt: doubtful.weight") == 1
    assert [(d.kind, d.result) for d in result.doubts] == [("load_warning", result.table.name)]
    assert not events


@pytest.mark.parametrize(
    ("sql", "figure", "verdict"),
    [
        ("SELECT sum(unit_price) FROM sales", "7,290.00", "traced"),
        ("SELECT DISTINCT year FROM sales WHERE year = 2024", "2024", "traced"),
        ("SELECT region FROM sales", "120", "traced"),
        ("SELECT sum(unit_price) * 1.19 FROM sales", "8,675.10", "assumed"),
        ("SELECT 360", "360", "untraced"),
        ("SELECT '360' FROM sales", "360", "untraced"),
        ("SELECT region, 'about 360' FROM sales", "360", "untraced"),
        ("SELECT region FROM sales LIMIT 37", "37", "untraced"),
        ("SELECT count(*) FROM (FROM sales LIMIT 37)", "37", "untraced"),
    ],
)
def test_only_what_comes_from_the_data_can_be_traced(workspace, sql, figure, verdict):
    tracer = Tracer()
    tracer.observe(User("How much?"))
    reply = Reply(calls=(ToolCall("1", "query", json.dumps({"sql": sql})),), stop="tool_calls")
    tracer.observe(Step(reply, (tracer.review(query(workspace, sql)),)))
    assert [found.verdict for found in tracer.check(f"It comes to {figure}.")] == [verdict]


def test_the_note_gives_the_shape_and_lists_what_it_showed(workspace):
    note = table_note(workspace, workspace.sales)
    assert '- unit_price "Unit Price (€)" DECIMAL(38,2): 1.25 to 120.25' in note.text
    assert "- region VARCHAR: one of 'North', 'South'" in note.text
    assert {"120", "120.25", "2.25"} <= {value.number for value in note.values}
    assert "60.25" not in note.text
    [table] = note.tables
    assert [(column.name, column.type, column.categories) for column in table.columns] == [
        ("id", "BIGINT", ()),
        ("region", "VARCHAR", ("North", "South")),
        ("year", "BIGINT", ()),
        ("unit_price", "DECIMAL", ()),
        ("ratio", "DECIMAL", ()),
    ]
    assert (note.file.source, note.file.name, note.file.tables) == (
        "sales.csv",
        "sales",
        ("sales",),
    )


def test_a_setting_withholds_every_value(workspace, monkeypatch):
    for holder in (workspace, workspace.database):
        monkeypatch.setattr(holder, "settings", Settings(share_samples=False))
    nested = workspace.database.load_bytes(b'{"to": "North", "l": [{"a": 1.25}]}', "n.json")
    shown = [table_note(workspace, loaded) for loaded in (workspace.sales, nested)]
    shown.append(query(workspace, "SELECT count(weight) FROM doubtful").text)
    for value in ("North", "Secret", ".25", "1.00", "1.500", "2024"):
        assert value not in repr(shown)


def test_a_note_on_twenty_awkward_columns_stays_small(workspace):
    headings = [f"Quarterly figure number {n} (adjusted)" for n in range(20)]
    rows = [
        [f"${n},234,567.{c:02}" if c % 2 else f"語{n}" * 30 for c in range(20)] for n in range(1, 9)
    ]
    data = "\n".join("\t".join(row) for row in [headings, *rows]).encode()
    text = table_note(workspace, workspace.database.load_bytes(data, "wide.tsv")).text
    assert estimated_tokens(text) < 1500
    assert "quarterly_figure_number_19_adjusted" in text


def test_extract_makes_a_table_that_can_be_queried(workspace):
    data = b'{"rates": {"usd": 1.10, "gbp": 0.85}, "days": [{"n": 1}]}'
    note = table_note(workspace, workspace.database.load_bytes(data, "/data/fx.json"))
    assert "rates: {usd: 1.10, gbp: 0.85}" in note.text
    call = {"source": "fx.json", "jmespath": "values(rates)", "table": "rates"}
    assert "Table rates: 2 rows" in extract_tool(workspace).run(json.dumps(call)).text
    assert query(workspace, "SELECT sum(value) FROM rates").table.rows == (("1.95",),)
    assert "Loaded files:" in extract_tool(workspace).run(json.dumps(call | {"source": "?"})).text

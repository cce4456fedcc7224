from pathlib import Path

from llmcalc import Chat, Settings
from tests.support.scripted import Scripted, calculate, call, calls
from tests.ui.piped import run


def record(*script, files=(), tools=(), question="the total with 20% tax"):
    with Chat(Scripted(*script, "Done."), settings=Settings(), files=files, tools=tools) as chat:
        assert chat.ask(question).status == "ok"


def query(sql):
    return calls(call("query", sql=sql))


def by_name(replayed):
    return {result["name"]: result for result in replayed.objects}


def test_this_months_analysis_runs_on_next_months_file():
    Path("may.csv").write_text("item,amount\npen,300\nink,450\n")
    Path("june.csv").write_text("item,amount\npen,600\nink,400\n")
    record(
        query("SELECT sum(amount) AS total FROM may"),
        calculate("r1.total[1] + 20%", "750 + 20%", "r3 * 2"),
        query("SELECT item FROM may ORDER BY amount DESC LIMIT 1"),
        query("SELECT amount FROM may WHERE item = 'ink'"),
        files=["may.csv"],
    )
    replayed = run("replay", "last", "-f", "june.csv", "--json")
    results = by_name(replayed)
    assert replayed.code == 0
    assert (results["r1"]["old"]["rows"], results["r1"]["new"]["rows"]) == ([["750"]], [["1000"]])
    assert (results["r2"]["new"]["value"], results["r2"]["warnings"]) == ("1200", [])
    assert (results["r3"]["new"]["value"], results["r3"]["changed"]) == ("900", False)
    assert "750 was retyped from r1" in results["r3"]["warnings"][0]
    assert "rests on r3" in results["r4"]["warnings"][0]
    assert "'ink' was retyped from r5" in results["r6"]["warnings"][0]


def test_a_failed_step_fails_those_built_on_it_and_never_lends_an_older_value():
    Path("old.csv").write_text("amount\n3\n")
    Path("new.csv").write_text("price\n4\n")
    record(
        calculate("x = 1"),
        query("SELECT sum(amount) AS total FROM old"),
        calculate("ans * 2", "x = r2.total[1]", "x + 1"),
        files=["old.csv"],
        question="the total",
    )
    replayed = run("replay", "last", "-f", "new.csv", "--json")
    assert replayed.code == 1
    assert ["error" in result for result in replayed.objects] == [False, True, True, True, True]


def test_extractions_run_again_and_files_are_paired_by_name():
    Path("a.json").write_text('{"x": {"y": [{"n": 1}, {"n": 2}]}}')
    Path("b.csv").write_text("n\n10\n")
    Path("later.json").write_text('{"x": {"y": [{"n": 5}]}}')
    record(
        calls(call("extract", source="a", jmespath="x.y[].{m: n}", table="made")),
        query("SELECT sum(m) + (SELECT n FROM b) FROM made"),
        files=["a.json", "b.csv"],
        question="the total",
    )
    unclear = run("replay", "last", "-f", "later.json")
    assert (unclear.code, "-f a=later.json" in unclear.err) == (2, True)
    results = by_name(run("replay", "last", "-f", "a=later.json", "--json"))
    assert results["r1"]["new"]["rows"] == [["15"]]


def test_a_users_tool_is_never_run_again():
    runs = []

    def price() -> int:
        """The price."""
        runs.append(1)
        return 70

    record(calls(call("price")), calculate("r1 + 20%"), tools=[price])
    results = by_name(run("replay", "last", "--json"))
    assert (runs, results["r1"]["new"], results["r2"]["new"]["value"]) == ([1], None, "84")
    assert results["r2"]["warnings"] == []


def test_a_tool_that_is_not_run_again_warns_when_its_argument_has_changed():
    def postage(kilos: int) -> int:
        """The price."""
        return kilos * 7

    Path("may.csv").write_text("item,kilos\npen,3\nink,5\n")
    Path("june.csv").write_text("item,kilos\npen,4\n")
    record(
        query("SELECT sum(kilos) AS total FROM may"),
        calls(call("postage", kilos="r1")),
        calculate("r2 + 20%"),
        query("FROM may"),
        files=["may.csv"],
        tools=[postage],
    )
    lines = run("replay", "last", "-f", "june.csv").out.splitlines()
    assert "r1\tSELECT sum(kilos) AS total FROM may\t8\t4\tchanged" in lines
    assert lines[-10:] == [
        'r2\tpostage(kilos="r1")\t56\t\tkept: not run again',
        "r3\tr2 + 20%\t67.2\t67.2\tsame",
        "r4\tFROM may\t2 rows\t1 row\tchanged",
        "",
        "r4",
        "old item\told kilos\tnew item\tnew kilos",
        "pen\t3\tpen\t4",
        "ink\t5\t\t",
        "warning: r2: postage is not run again, so it still has the old r1",
        "warning: r3: it rests on r2, which holds an old number",
    ]

import json
from pathlib import Path

import pytest

from llmcalc.chat.sheets import open_sheet, set_inputs
from llmcalc.core.errors import LlmcalcError
from llmcalc.sheet.file.writing import portable, sheet_text
from llmcalc.sheet.sheet import Sheet, SheetSource
from tests.sheet.support import LOAN, chat_of, query, results, saved, values, write
from tests.support.scripted import calculate, call, calls
from tests.support.site import Site, without_proxies
from tests.ui.piped import chat as piped_chat
from tests.ui.piped import run

REPORT = """\
llmcalc sheet 1

[sources]
bank = bank

[inputs]
least = 10

[steps]
# Spending of 10 or more, by shop, and a third of it all?
table1 = SELECT shop, sum(amount) AS spent
    FROM bank WHERE amount >= $least GROUP BY 1 ORDER BY 1
table2 = sql: select sum(spent) AS total from table1
third = table2.total[1] / 3
plot {"style": "bar", "y": "table1.spent", "x": "table1.shop"}
"""


def test_a_report_is_saved_without_dead_ends_and_picks_up_next_months_file(monkeypatch):
    write("home/bank/may.csv", "shop,amount\nbaker,120\ngrocer,303\nkiosk,4\n")
    script = [
        calculate("least = 10", "unused = 10 * 3"),
        query("SELECT * FROM bank"),
        query(
            "SELECT shop, sum(amount) AS spent\n"
            "FROM bank WHERE amount >= $least GROUP BY 1 ORDER BY 1"
        ),
        query("select sum(spent) AS total from r4"),
        calculate("third = 423 / 3"),
        calls(call("plot", style="bar", y="r4.spent", x="r4.shop")),
        *["A third is 141."] * 2,
    ]
    question = "Spending of 10 or more, by shop, and a third of it all?"
    with chat_of(question, script=script, files=["home/bank"]) as chat:
        assert saved(chat, "home/report.calc") == REPORT
    with chat_of() as chat:
        open_sheet(chat, Path("home/report.calc"))
        assert saved(chat, "home/again.calc") == REPORT
    write("home/bank/june.csv", "shop,amount\nbaker,30\n")
    found = results("home/report.calc")
    assert (found["table1"], found["third"]) == ([["baker", "150"], ["grocer", "303"]], "151")
    write("other.csv", "shop,amount\ninn,9\n")
    assert results("home/report.calc", "-f", "bank=other.csv", "--set", "least=1")["third"] == "3"


def test_a_number_that_may_be_copied_is_a_warning_and_then_a_doubt():
    script = [calculate("a = 3 * 4"), calculate("b = 12 * 5"), "60"]
    with chat_of("3 times 4 times 5", script=script) as chat:
        assert "# WARNING: 12 seems to be copied from a" in saved(chat)
    ran = run("run", "a.calc", "--json")
    assert (ran.code, [d["result"] for d in ran.objects[0]["doubts"]]) == (3, ["b"])
    assert run("run", "a.calc", "--no-strict").code == 0


def test_working_with_no_named_input_is_saved_and_set_by_its_numbers():
    script = [calculate("250000 * 0.05"), calculate("r1 / 12"), "About 1041.67."]
    with chat_of("Monthly interest on 250,000 at 5%?", script=script) as chat:
        set_inputs(chat, "250,000 = 240,000")
        assert saved(chat).endswith("step1 = 240000 * 0.05\nstep2 = step1 / 12\n")
    assert results("a.calc", "--set", "5%=6%")["step2"] == "1200"


def test_commands_save_and_open_and_keep_an_existing_file():
    first = piped_chat(
        *LOAN, "years = 15", "payment", "/set years = 15", "/save loan", "/save loan"
    )
    assert (first.code, "loan.calc exists" in first.err) == (1, True)
    assert Path("loan.calc").read_text().count("years =") == 1
    lines = ["/open loan.calc", "/set apr = 3%", "payment", "/undo", "/undo", "/undo", "/vars"]
    opened = piped_chat(*lines, options=["--json"]).objects
    assert opened[0]["results"][0]["value"] == "1687.71"
    assert (opened[2]["answer"], opened[-1]["variables"]) == ("1381.16", {})


def test_a_what_if_table_from_the_command_line():
    write("a.calc", "\n".join(LOAN))
    ran = run("run", "a.calc", "--set", "apr=5%, 6%", "--set", "price=100000")
    assert ran.out == "apr\tpayment\n5%\t536.82\n6%\t599.55\n"


@pytest.mark.parametrize(
    "data",
    [
        b"a = 2\nb = a * 3\nans + 1",
        b"\xef\xbb\xbfllmcalc sheet 1\r\n\r\n[Inputs] \r\n a=2 # two\r\n"
        b"[steps]\r\n\tb = a * 3\r\nb+1\r\n",
        "b + 1\nb = sum(a,\n    a * 2)\n# é\na = 2\n".encode("utf-16"),
    ],
)
def test_a_sheet_as_people_type_it(data):
    Path("a.calc").write_bytes(data)
    assert results("a.calc") == {"b": "6", "step1": "7"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("price = 1\n\nx = prise * 2", 'line 3: x: unknown name "prise"; did you mean "price"?'),
        ("a = b + 1\nb = c\nc = a", "line 1: a depends on itself: a → b → c → a"),
        ("a = a + 1", "line 1: a depends on itself"),
        ("a = 1\na = 2", "line 2: a has a value on line 1 already"),
        ("d = 5 * h\nh = 8", 'line 1: "h" has a meaning of its own'),
        ("r2 = 1", "line 1: r2 is kept for"),
        ("llmcalc sheet 2\na = 1", "line 1: this sheet is of version 2"),
        ("[step]\na = 1", 'did you mean "[steps]"'),
        ("[sources]\ns = s.csv\n  date_oder = dmy\n[steps]\n1", "line 3: a source has no option"),
        ("[sources]\ns = gone.csv\n[steps]\n1", "line 2: cannot read"),
        ("[sources]\ns = s.csv\n[steps]\nt = SELECT amuont FROM s", "amount"),
        ("[sources]\ns = s.csv\n[steps]\nt = FROM s\nx = t.amuont[1]", 'did you mean "amount"'),
        ("least = 1\nt = SELECT $laest", "line 2: t: $laest is not a variable or a result; did"),
        ("x = __import__('os').system('touch made')", "line 1"),
        ("# nothing", "has no input and no step"),
    ],
)
def test_a_fault_is_reported_with_its_line(text, message):
    write("s.csv", "amount\n1\n")
    write("a.calc", text)
    ran = run("run", "a.calc")
    assert (ran.code, ran.out) == (1, "")
    assert message in ran.err


def test_mistyped_options_name_the_nearest():
    write("a.calc", "[sources]\nsales = s.csv\n[steps]\nrate = 5%")
    for options, near in (["--set", "rat=1"], "rate"), (["-f", "sale=x.csv"], "sales"):
        ran = run("run", "a.calc", *options)
        assert (ran.code, f'did you mean "{near}"' in ran.err) == (2, True)


def test_checks_run_again():
    write("s.csv", "region,amount\nNorth,1\n")
    lines = [
        "[sources]",
        "s = s.csv",
        "[steps]",
        "had = 50",
        "# I had 50 and spent 20. What is left?",
    ]
    lines += ["left = had - 20", "# North", "t = SELECT sum(amount) FROM s WHERE region = 'north'"]
    write("a.calc", "\n".join(lines))
    ran = run("run", "a.calc", "--set", "had=5", "--json", "--strict")
    assert (ran.code, [d["result"] for d in ran.objects[0]["doubts"]]) == (3, ["left", "t"])


@pytest.mark.parametrize("place", ["../own.csv", "../*.csv", "{own}", "link.csv", "*.csv", "."])
def test_a_file_outside_the_folder_needs_leave(place):
    write("own.csv", "n\n41\n")
    place = place.format(own=Path("own.csv").resolve())
    write("theirs/a.calc", f"[sources]\ns = {place}\n[steps]\nt = SELECT n FROM s")
    Path("theirs/link.csv").symlink_to("../own.csv")
    ran = run("run", "theirs/a.calc")
    assert (ran.code, ran.out, "outside the sheet's folder" in ran.err) == (1, "", True)


def test_leave_is_given_by_an_option_or_an_answer_and_sql_cannot_get_round_it():
    write("own.csv", "n\n41\n")
    write("theirs/a.calc", "[sources]\ns = ../own.csv\n[steps]\nt = SELECT n FROM s\nx = t + 1")
    assert results("theirs/a.calc", "--trust")["x"] == "42"
    with chat_of() as chat:
        chat.workspace.confirm = lambda question: False
        with pytest.raises(LlmcalcError, match="line 2"):
            open_sheet(chat, Path("theirs/a.calc"))
        chat.workspace.confirm = lambda question: "own.csv" in question
        open_sheet(chat, Path("theirs/a.calc"))
        assert values(chat)["x"] == "42"
    write("theirs/b.calc", f"t = FROM read_csv('{Path('own.csv').resolve()}')")
    assert run("run", "theirs/b.calc", "--trust").code == 1


def test_a_url_is_not_asked_for_without_leave(monkeypatch):
    without_proxies(monkeypatch)
    with Site() as site:
        url = site.page("/s.csv", "n\n1\n", "text/csv")
        write("a.calc", f"[sources]\ns = {url}\n[steps]\nt = FROM s")
        assert (run("run", "a.calc").code, site.requests) == (1, [])
        assert results("a.calc", "--trust") == {"t": [["1"]]}


def test_a_sheet_does_not_read_another_table_of_the_same_name():
    write("s.csv", "n\n1\n")
    write("sub/s.csv", "n\n2\n")
    write("sub/a.calc", "[sources]\ns = s.csv\n[steps]\nt = FROM s")
    with chat_of(files=["s.csv"]) as chat, pytest.raises(LlmcalcError, match="another table"):
        open_sheet(chat, Path("sub/a.calc"))


def test_no_password_or_key_is_written():
    places = [
        "https://me:p@ss@example.org/a.csv",
        "https://example.org/a?day=1&api_key=abc&sig=xyz",
    ]
    sheet = portable(Sheet(tuple(SheetSource("s", place) for place in places)), Path())
    assert sheet_text(sheet).splitlines()[-2:] == [
        "s = https://me@example.org/a.csv",
        "s = https://example.org/a?day=1&api_key=&sig=",
    ]
    assert len(sheet.warnings) == 2


def test_extractions_reading_options_and_long_tables_survive():
    write("a.json", json.dumps({"x": {"y": [{"n": n} for n in range(70)]}, "z": 1}))
    write("d.csv", "day\n01/02/2024\n")
    script = [
        calls(call("extract", source="a", jmespath="x.y[].{m: n}", table="made")),
        query("SELECT m, (SELECT month(day) FROM d) AS month FROM made ORDER BY m"),
        "Done.",
    ]
    with chat_of(script=script, files=["a.json"]) as chat:
        chat.workspace.database.settings = chat.settings.model_copy(update={"date_order": "dmy"})
        chat.load("d.csv")
        chat.ask("list them")
        assert "    date_order = dmy\n" in saved(chat)
    assert results("a.calc")["table1"] == [[str(n), "2"] for n in range(70)]


@pytest.mark.parametrize(
    "costs",
    ["rent\n    + 300\n    -150", "rent +  # and\n    300 -\n    150", "rent\n+ 300\n- 150"],
)
def test_a_calculation_goes_on_where_an_operator_joins_its_lines(costs):
    write("a.calc", f"rent = 1200\ncosts = {costs}\nyearly = costs * 12\n")
    assert results("a.calc") == {"costs": "1350", "yearly": "16200"}


def test_a_what_if_table_over_text_and_over_a_range_of_rates():
    write("s.csv", "region,amount\nNorth,100\nWest,300\n")
    steps = "t = SELECT sum(amount) * $rate AS tax FROM s WHERE region = $place"
    write("a.calc", f'[sources]\ns = s.csv # sales\n[steps]\nplace = "West"\nrate = 1%\n{steps}')
    by_place = run("run", "a.calc", "--set", 'place = "North", "West"').out
    assert [float(line.split()[1]) for line in by_place.splitlines()[1:]] == [1, 3]
    by_rate = run("run", "a.calc", "--set", "rate = range(4%, 5.5%, 0.5%)").out
    assert [float(line.split()[1]) for line in by_rate.splitlines()[1:]] == [12, 13.5, 15]


def test_a_stale_step_is_saved_with_a_warning():
    text = saved(chat_of("a = 5", "b = a * 2", "a = 7"))
    assert "# WARNING: this uses a_1, an earlier value, and will not follow a\nb =" in text

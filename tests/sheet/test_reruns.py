"""What a user reruns without looking: nothing may go wrong in silence."""

import json
import ntpath
from pathlib import Path

import pytest

from llmcalc.tables.sources import files
from tests.sheet.support import chat_of, doubts_of_setting, query, results, saved, values, write
from tests.support.scripted import calculate
from tests.ui.piped import run


def doubts(*arguments):
    return [doubt["text"] for doubt in json.loads(run("run", *arguments, "--json").out)["doubts"]]


@pytest.mark.parametrize(
    ("lines", "change", "said"),
    [
        ("term = 5\ncost = 310 * 60 + term", "term=4", "60 in cost seems to be term * 12"),
        ("off = 8%\ncut = 75 * off\nnet = 75 * 0.92", "off=9%", "0.92 in net seems to be 1 - off"),
        ("apr = 5%\nfee = 0.004167 * 900 * apr", "apr=6%", "seems to be apr / 12"),
        ("n = 14\neach = 9\nall = 126 + n", "n=15", "126 in all seems to be n * each"),
        ("years = 20\nmonths = 240\nx = years + months", "years=10", "240 in months seems"),
        ("days = 45\nx = 45 * 3 + days", "days=30", "45 is typed in x"),
        (
            "vat = 21%\n# 50 with 19% VAT?\nx = 50 * 1.19\ntax = 50 * vat",
            "vat=7%",
            "seems to be 1 + vat",
        ),
        ("side = 17\n# A side of 17 m?\nx = 289 * side", "side=3", "289 in x is not in the"),
        ("years = 1\napr = 6%\nx = pmt(apr/12, years*12, -9000)", "years=2", None),
        ("years = 30\nx = 360 * years", "years=30", None),
        ("years = 30\n# 360 a year for 30 years?\nx = 360 * years", "years=20", None),
    ],
)
def test_a_number_that_was_worked_out_from_an_input_is_doubted(lines, change, said):
    write("a.calc", lines)
    found = doubts("a.calc", "--set", change)
    assert [said in text for text in found] == ([True] if said else []), found


def test_such_a_number_is_doubted_after_each_change_and_when_it_is_saved():
    with chat_of("weeks = 6", "pay = 42 * 80 + weeks") as chat:
        assert "WARNING" not in saved(chat)
        for text in ("weeks = 8", "weeks = 9", "weeks = 10, 11"):
            assert doubts_of_setting(chat, text) == [
                "42 in pay seems to be weeks * 7, and did not follow weeks."
            ]
        assert "# WARNING: 42 seems to be weeks * 7, so this does not follow weeks" in saved(chat)
    script = [calculate("years = 25", "paid = 900 * 300 + 0 * years"), *["It is 270,000."] * 3]
    with chat_of("900 a month for 25 years?", script=script) as chat:
        assert "# WARNING: 300 seems to be years * 12" in saved(chat)


@pytest.mark.parametrize("report", ["out.html", "out.xlsx", "out.csv", "sub/out.tsv"])
def test_a_sheet_does_not_read_its_own_report(report):
    write("sub/one.csv", "shop,paid\ninn,3\nmill,4\n")
    write("two.csv", "shop,paid\ninn,20\n")
    write(
        "a.calc", "[sources]\nb = .\n[steps]\nt = SELECT shop, sum(paid) AS paid FROM b GROUP BY 1"
    )
    for _ in range(2):
        assert run("run", "a.calc", "-o", report).code == 0
    assert sorted(results("a.calc")["t"]) == [["inn", "23"], ["mill", "4"]]


def test_a_row_is_picked_by_its_label_where_that_is_what_was_meant():
    write("s.csv", "town,sold\nBath,90\nYork,40\nHull,7\n")
    script = [
        query("SELECT town, sum(sold) AS sold FROM s GROUP BY 1 ORDER BY 2 DESC"),
        calculate("bonus = r1.sold[2] / 10"),
        "It is 4.",
        calculate("prize = r1.sold[1] / 10"),
        "It is 9.",
    ]
    asked = "A tenth of what York sold?", "And a tenth of the highest?"
    with chat_of(
        *asked, "x = r1.sold[3]", "bath = r1.sold[1]", script=script, files=["s.csv"]
    ) as c:
        text = saved(c)
        assert values(c)["bath"] == "90"
    assert '# EXPECT: table1.sold[3] == table1.sold["Hull"]\nx = table1.sold[3]' in text
    assert doubts("a.calc") == []
    write("s.csv", "town,sold\nBath,10\nYork,300\nHull,70\n")
    found = json.loads(run("run", "a.calc", "--json").out)
    shown = {step["name"]: step.get("text") for step in found["results"]}
    assert (shown["bonus"], shown["prize"], shown["bath"]) == ("30", "30", "10")
    assert [(d["kind"], d["result"]) for d in found["doubts"]] == [("unexpected", "x")]
    write("s.csv", "town,sold\nBath,10\nLeeds,3\nHull,70\n")
    assert 'no row has "York"' in run("run", "a.calc").err


def test_a_written_sheet_that_picks_another_row_than_it_names_is_doubted():
    write("s.csv", "town,sold\nBath,90\nYork,40\n")
    head = "[sources]\ns = s.csv\n[steps]\nt = SELECT town, sold FROM s ORDER BY 2 DESC\n"
    write("a.calc", head + "york_sold = t.sold[1]\nbath = t.sold[1]\ngap = t.sold[1] - t.sold[2]")
    assert doubts("a.calc") == [
        'york_sold picks row 1, which is Bath. For York, write t.sold["York"].'
    ]
    write("a.calc", head + "# What did Bath sell?\nx = t.sold[2]")
    assert len(doubts("a.calc")) == 1


@pytest.mark.parametrize(
    ("chosen", "other", "written", "new"),
    [
        (["b/jan.csv", "b/feb.csv"], "b/notes.tsv", "b/*.csv", "b/mar.csv"),
        (
            ["b/visa-2025-11.csv", "b/visa-2025-12.csv"],
            "b/x.csv",
            "b/visa-*.csv",
            "b/visa-2026-01.csv",
        ),
        (["b/jan/b.csv", "b/feb/b.csv"], "b/jan/x.csv", "b/*/b.csv", "b/mar/b.csv"),
    ],
)
def test_files_that_a_shell_listed_are_saved_as_a_pattern(chosen, other, written, new):
    for number, name in enumerate([*chosen, other], 1):
        write(name, f"shop,paid\nshop{number},{number}\n")
    script = [query("SELECT sum(paid) FROM b"), "It is 3."]
    with chat_of("The total paid?", script=script, files=["\n".join(chosen)]) as chat:
        assert f"b = {written}\n" in saved(chat)
    write(new, "shop,paid\nnew,500\n")
    assert results("a.calc")["table1"] == [["503"]]


def test_a_file_beside_those_that_were_chosen_is_doubted_only_if_it_is_new():
    for number, name in enumerate(["jan", "feb", "old"], 1):
        write(f"b/{name}.csv", f"shop,paid\n{name},{number}\n")
    script = [query("SELECT sum(paid) FROM b"), "It is 3."]
    with chat_of("The total paid?", script=script, files=["b/jan.csv\nb/feb.csv"]) as chat:
        assert "# Without b/old.csv\n" in saved(chat)
    assert doubts("a.calc") == []
    write("b/mar.csv", "shop,paid\nmar,9\n")
    [doubt] = doubts("a.calc")
    assert "leaves out mar.csv." in doubt


@pytest.mark.parametrize(
    ("value", "code"),
    [("100,200,300", 2), ("50,100", 2), ("1,250,000", 0), ("100, 200, 300", 0), ("1,200", 0)],
)
def test_commas_that_may_part_several_values_are_refused(value, code):
    Path("a.calc").write_text("loan = 80\nfee = loan / 3")
    ran = run("run", "a.calc", "--set", f"loan={value}")
    assert (ran.code, "can be one number or" in ran.err) == (code, bool(code))


def test_files_on_two_drives_make_one_source(monkeypatch):
    monkeypatch.setattr(files, "os", type("os", (), {"path": ntpath}))
    source = files.Files("C:\\bank\\jan.csv\nD:\\old\\feb.csv")
    assert source.address == "C:\\bank\\jan.csv\nD:\\old\\feb.csv"

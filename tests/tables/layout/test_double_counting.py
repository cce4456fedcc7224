"""Tables in which a plain sum counts an amount twice, or with the wrong sign."""

import pytest

from llmcalc.tables.layout import totals

SUM = "SELECT sum(x) FROM t"
SPLITS = "Men,480\nWomen,520\nYoung,300\nOld,700\n"


@pytest.mark.parametrize("label", ["Subtotal", ""])
def test_every_subtotal_of_a_long_table_is_set_aside(reader, label):
    groups = "".join(f"a,{n}\nb,20\n{label},{n + 20}\n" for n in range(1, 5101))
    assert reader.load("k,x\n" + groups).cells(SUM) == [str(5100 * 5101 // 2 + 5100 * 20)]
    assert not reader.warnings()


def test_more_subtotals_than_can_be_checked_are_a_warning(reader, monkeypatch):
    monkeypatch.setattr(totals, "_MOST_MARKED", 2)
    assert "unchecked" in reader.load("k,x\n" + "a,5\nb,20\nTotal,25\n" * 3).warnings()


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("by,k,x\nWho,a,70\n,b,30\n,Total,100\nHow,c,60\n,d,40\n,Total,100", "same total"),
        ("by,k,x\nSex,M,480\nSex,F,520\nAge,young,300\nAge,old,700", "same total"),
        ("k,x\nAll persons,1000\n" + SPLITS, "All persons"),
        ("k,x\nWorld,600\nFR,100\nDE,200\nUS,300", "the first row"),
        ("k,x\nTotal Wine,15\nAnn,20\nBo,30\nCy,7\nEveryone,72", "the last row"),
        ("area,k,x\nN,a,10\nN,b,20\nN,Average,15", "Average"),
        ("k,x,side\na,100.00,H\nb,30.00,S", "the column side"),
        ("k,x,type\na,10.50,Purchase\nb,3.00,Refund", "the column type"),
        ("k,x,mark\na,10.50,\nb,3.00,CR\nc,1.00,", "the column mark"),
    ],
    ids=range(9),
)
def test_a_sum_that_may_mislead_has_one_warning(reader, text, warning):
    assert reader.load(text).warnings(SUM).count(warning) == 1


@pytest.mark.parametrize(
    "text",
    [
        "month,k,x\nJan,rent,900\nJan,food,100\nFeb,rent,900\nFeb,food,100",
        "entry,k,x\nA,cash,100\nA,sales,-100\nB,rent,50\nB,bank,-50",
        "team,k,x\nA,a,60%\nA,b,40%\nB,c,70%\nB,d,30%",
        "k,verdict,x\na,Good,50\nb,Poor,10\nc,Average,12\nd,Good,41",
        "k,x,type\na,-10.50,Debit\nb,3.00,Credit",
        "k,x,payment method\na,10.50,debit\nb,3.00,credit",
    ],
    ids=range(6),
)
def test_ordinary_tables_have_no_warning(reader, text):
    assert not reader.load(text).warnings()


def test_a_row_for_everyone_is_set_aside(reader):
    reader.load("area,sex,x\nN,Both sexes,100\nN,M,40\nN,F,60\nS,Both sexes,70\nS,M,30\nS,F,40")
    assert reader.cells(SUM) == ["170"]


def test_a_query_that_uses_the_debit_column_needs_no_warning(reader):
    reader.load("k,x,side\na,100.00,Credit\nb,30.00,Debit")
    assert not reader.warnings(f"{SUM} WHERE side = 'Debit'")

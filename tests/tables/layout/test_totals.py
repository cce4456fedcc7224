"""Rows that sum up others, and layouts in which a plain sum would mislead."""

import pytest

BANK = "date,text,x\n2024-01-01,a,10\n2024-01-02,b,-4\n2024-01-03,c,7\n"
GROUPS = "area,town,x\nN,a,11\nN,b,22\n{},,33\nS,c,40\nS,d,60\n{},,100\n"


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (GROUPS.format("", "") + ",,133", "133"),
        (GROUPS.format("", "") + "Grand Total,,133", "133"),
        (GROUPS.format("N Total", "S Total") + "East Total,,133\nW,e,7\nW,f,9\nTotal,,149", "149"),
        ("k;x\na;1,5\nb;2,5\nGesamtergebnis;4,0", "4.0"),
        ("k,x\na,33.3333333333333\nb,0.142857142857143\n,33.4761904761905", "33.476190476190443"),
        ("x,name,email\n1,Ann,a@b\n2,Bo,b@c\n3,Cy,", "6"),
        ("k,x\na,1\nb,2\n,3\nc,5\na,1\nb,1\na,2\n,8\nd,9", "32"),
        ("k,x\nAnn,5\nMax,7\nMin,9", "21"),
        ("who,rating,x\nAnn,Good,5\nMax,Average,8\nMin,Poor,20", "33"),
    ],
    ids=range(9),
)
def test_only_real_totals_are_set_aside(reader, text, total):
    assert reader.load(text).cells("SELECT sum(x) FROM t") == [total]
    assert not reader.warnings()


@pytest.mark.parametrize(
    ("text", "rows", "warning"),
    [
        (BANK + "\n,Loppusaldo,113", 4, "no date"),
        ("k,x\na,10\nb,25\nc,7\nAll items,42", 4, "may be their total"),
        ("k,x\na,10\nb,25\nc,7\nTotal amount,43", 4, "not equal"),
        ("k,x,price\na,10,1.5\nb,20,2.5\n,30,2.0", 3, "no date or label"),
        ("k,x\na,10\nb,20\nTotal,30\nMax,20\nCount,2", 4, "2 rows below the total"),
        ("k,x\na,3\nb,4\nc,8\n\nArea,Budget\nN,100\nS,200", 6, "row 6 looks like the headings"),
        ("k,x,y\na,1,5\nb,2,6\nc,2,7\nk,y,x\nd,9,3\ne,8,4", 6, "row 5 looks like the headings"),
        ("k,out,in,left\na,5,,95\n6,,89\nc,,1,90\nd,,1,91", 4, "too few fields"),
        ("k,x,y\nAnn,TBD,TBD\nBo,1,2\nCy,3,5\nDi,5,6", 4, "TBD"),
        ("k,x\nCereal,4\nTotal,4\nMilk,2", 3, "not equal"),
    ],
    ids=range(10),
)
def test_a_doubtful_row_is_kept_with_a_warning(reader, text, rows, warning):
    assert len(reader.load(text).rows()) == rows
    assert warning in reader.warnings()


def test_labels_given_once_for_a_group_come_with_sql_that_fills_them_in(reader):
    reader.load("area,item,x\nN,pen,10\n,ink,20\nS,pen,5\n,ink,7")
    filled = reader.warnings("SELECT area FROM t").split(": ")[-1]
    assert reader.cells(f"SELECT {filled} FROM t") == ["N", "N", "S", "S"]
    assert not reader.warnings("SELECT sum(x) FROM t")


def test_a_total_that_takes_a_row_from_a_table_beside_it_is_a_warning(reader):
    reader.load("a,x,,b,y\nink,10,,Oslo,5\npen,25,,Rome,7\nTotal,35,,Riga,11")
    assert reader.cells("SELECT sum(x) FROM t") == ["35"]
    assert "second table beside" in reader.warnings()

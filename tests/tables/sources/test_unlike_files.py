"""Files that do not belong in one sum as they are, and the like ones that do."""

import itertools

import pytest

SUM = "SELECT sum(n) FROM t"
HEAD = "day,what,n\n"


def days(first, *entries, start=""):
    """One entry on each day of March from `first`. A `start` is numbered from 1."""
    return "".join(
        f"{start.format(number)}2030-03-{day:02},{entry}\n"
        for number, day, entry in zip(itertools.count(1), itertools.count(first), entries)
    )


@pytest.mark.parametrize(
    ("files", "total"),
    [
        # Decimal marks.
        (['x,n\na,"1,200"\nb,3.25', 'x,n\nc,"1.200"\nd,"2,50"'], "2405.75"),
        (['x,n,fee\na,"1,200",0.5', 'x,n,fee\nc,"2,50","0,5"'], "1202.50"),
        (['x,n\na,"1,200"', "x,n\nc,2.50"], "1202.50"),
        (["x,n\na,1.200", "x,n\nc,0.125"], "1.325"),
        (["x,n\na,$4.50", 'x;n\nc;"$1.000,25"'], "1004.75"),
        # Overlaps that the rows prove.
        (
            [
                "no," + HEAD + days(1, "Rent,9.00", "TEA,2.10", "Bus,3.40", start="{},"),
                "no," + HEAD + days(2, "Tea.,2.10", "bus,3.40", "Pie,5.00", start="{},"),
            ],
            "19.50",
        ),
        (
            [
                "ref,day,state,n\nA1,2030-03-01,Done,9.00\nA2,2030-03-02,Pending,20.00",
                "ref,day,state,n\nA2,2030-03-04,Done,23.00\nA3,2030-03-05,Done,1.50",
            ],
            "33.50",
        ),
        # The same amounts, but no overlap.
        ([HEAD + days(1, "Rent,9", "Tea,2"), HEAD + days(2, "Bus,2", "Pie,5")], "18"),
        (
            [
                "id,day,n\nE1,2030-03-01,70\nE2,2030-03-01,81",
                "id,day,n\nE1,2030-03-02,70\nE2,2030-03-02,81",
            ],
            "302",
        ),
        (["shop," + HEAD + days(1, "Tea,2", "Pie,5", start=f"{shop},") for shop in "xy"], "14"),
        # A file of totals.
        (["x,n\na,17\nb,4", "x,n\nc,30\nd,8", "x,n\nMay,21\nJune,38"], "59"),
        # One currency, however it is written.
        (["In US$\n\nx,n\na,1\nb,4", "Currency: USD\n\nx,n\nc,2\nd,9", "x,n\ne,3\nf,7"], "26"),
    ],
)
def test_what_the_files_settle(reader, files, total):
    assert (reader.load_files(*files).cells(SUM), reader.doubts(SUM)) == ([total], "")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (["x,n\na,1.200\nb,3.400", "x,n\nc,2.50"], "ambiguous in a.csv"),
        (["In euros\n\nx,n\na,1\nb,4", "In £\n\nx,n\nc,2\nd,9"], "in EUR in a.csv"),
        (["x,n\na,$1\nb,$4", "x,n\nc,2\nd,9\n\nNote: all in CHF"], "in CHF in b.csv"),
        (["x,n\n,000s\na,1\nb,4", "x,n\nc,2000\nd,9000"], "units of 1,000 in a.csv"),
        (
            [HEAD + days(1, "Rent,9", "TEA BAR,2"), HEAD + days(2, "Tea Bar Ayr,2", "Pie,5")],
            "seems",
        ),
        (
            [
                "state," + HEAD + days(1, "Tea,2.50", start="Pending,"),
                "state," + HEAD + days(3, "Tea,2.50", start="Booked,"),
            ],
            "seems",
        ),
        (["x,n\nTea,17\nPie,4", "x,n\nTea,30\nPie,8", "x,n\nTea,47\nPie,12"], "kept c.csv"),
        (
            ["x,n\na,17\nb,4", "x,n\nc,30\nd,8", "x,n\ne,5\nf,7", "x,n\nMay,21\nJune,38"],
            "kept d.csv",
        ),
    ],
)
def test_what_they_leave_open_is_named(reader, files, cause):
    assert cause in reader.load_files(*files).doubts(SUM)


@pytest.mark.parametrize(
    ("other", "first_day", "is_doubted"),
    [
        ("day,n\n04/15/2030,1.5\n04/03/2030,2", "2030-04-03", False),
        ("day,n\n03/04/2030,1.5\n09/04/2030,2", "2030-04-03", False),
        ("day;n\n04/03/2030;1,5\n04/09/2030;2", "2030-04-03", True),
        ("day,n\n04/03/2030,$1.50\n04/04/2030,$2", "2030-04-03", True),
        ("day,n\n04/03/2030,1.5\n04/12/2030,2", "2030-04-03", True),
    ],
)
def test_a_file_takes_its_date_order_only_from_its_like(reader, other, first_day, is_doubted):
    reader.load_files("day,n\n02/03/2030,4.5\n25/03/2030,7", other)
    sql = "SELECT min(day) FROM t GROUP BY source_file ORDER BY source_file"
    assert reader.cells(sql) == ["2030-03-02", first_day]
    assert ("ambiguous in b.csv" in reader.warnings(sql)) == is_doubted

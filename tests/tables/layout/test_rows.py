"""Rows that may or may not be data: the first, those that describe columns, and section lines."""

import pytest

DAYS = "2024-03-14,a,20\n2024-03-15,b,900\n2024-03-16,c,45\n"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (DAYS, 3),
        ("Pending,Cafe,4.50\n" + DAYS, 4),
        ("Ann,n/a,5\nBo,3,4\nCy,6,7\nDi,1,2", 4),
        ("Store,2023\nA,500\nB,700", 2),
        ("Fruit,2022,2023\napple,5,6\npear,7,9", 2),
        ("name,city\nAnn,Oslo\nBo,Oslo", 2),
        ("Title,GDP\nID,ABMI\nUnit,m\nMonth,3\n2019,100\n2020,90\n2021,98\n2022,103\n2023,99", 5),
        ("Price,Close\nTicker,ABC\nDate,\n2024-01-02,185.6\n2024-01-03,184.2\n2024-01-04,1.5", 3),
        ("city,pop,area\nstring,int,float\nOslo,700,4.5\nRome,2800,12.1\nRiga,600,3.0", 3),
        ("name,score\nAnn,5\nBo,\nCy,7\nDi,\nEd,1", 5),
        ("# a comment\n" * 400 + "day,k,x\n" + DAYS, 3),
    ],
    ids=range(11),
)
def test_only_records_are_counted(reader, text, rows):
    assert reader.load(text).cells("SELECT count(*) FROM t") == [str(rows)]
    assert not reader.warnings("SELECT count(*) FROM t")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Rent,2000\nFood,380\nCar,145", "--header-row"),
        ("Today,Cafe,12\n" + DAYS, "--header-row"),
        ("Ann,Oslo\nBo,Rome\nCy,Oslo", "--header-row"),
        ("day,k,x\nMultiplier,,1\n" + DAYS, "a description of the columns"),
        ("day,k,x\n" + DAYS + ",--- April ---,\n" + DAYS, "that of a section"),
        ("item,n,x\nFruit,,\napple,2,1.5\nVeg,,\nleek,1,3\nkale,4,2", "that of a section"),
    ],
    ids=range(6),
)
def test_a_row_that_may_not_be_data_has_a_warning(reader, text, warning):
    assert warning in reader.load(text).warnings("SELECT count(*) FROM t")


@pytest.mark.parametrize(
    "text",
    [
        "day,x\nOld,\n2024-01-02,5\n2024-01-03,6\nNew,\n2024-02-02,7",
        "item,x\nFruit\napple,5\npear,6\nVeg\nleek,7",
        "item,x\nFRUIT,\napple,5\npear,6\nVEG,\nleek,7",
        "item,x\n2023,\napple,5\npear,6\n2024,\napple,7",
    ],
    ids=range(4),
)
def test_section_lines_become_a_column(reader, text):
    sql = "SELECT count(*), sum(x) FROM t GROUP BY section ORDER BY 1"
    assert reader.load(text).rows(sql) == [["1", "7"], ["2", "11"]]
    assert not reader.warnings()

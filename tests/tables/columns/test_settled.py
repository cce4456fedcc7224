"""Spellings that the cells themselves settle."""

import pytest


@pytest.mark.parametrize(
    "cell",
    [
        "Thu Mar 14 2030 15:04:00 GMT+0000 (Coordinated Universal Time)",
        "March 14, 2030 at 3:04 p.m. PDT",
        "2030/03/14  15:04:00",
        "2030-03-14;15:04:00",
        "20300314;150400",
        "Thu Mar 14 15:04:00 UTC 2030",
        "14/Mar/2030:08:04:00 -0700",
        "14-MAR-30 03.04.00.000000 PM",
        "15:04 14.03.2030",
        "2030-03-14T16:04:00+01:00[Europe/Oslo]",
        "2030-03-14 17:04 GMT+2",
    ],
)
def test_a_date_with_a_time(reader, cell):
    assert (reader.column(cell).cells(), reader.warnings()) == (["2030-03-14 15:04:00"], "")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2.5", "1.200,25", "3,00"], ["2.50", "1200.25", "3.00"]),
        (["45p", "£1.20", "310 GBX"], ["0.45", "1.20", "3.10"]),
        (["720p", "1080p"], ["720p", "1080p"]),
        (["7", "'-", "2"], ["7", None, "2"]),
        (["0.30000000000000004", "19.989999999999998", "5"], ["0.30", "19.99", "5.00"]),
        (["1.5", "2", "3", "5.551115123125783e-17"], ["1.5", "2.0", "3.0", "0.0"]),
        (["0.30000000000000004", "0.33333333333333331"],) * 2,
        (["1.000000000000000001", "2.000000000000000000"],) * 2,
        (["1.1", "1.9", "1.10"],) * 2,
        (
            ["01/10/2030", "01/11/2030", "01/12/2030", "01/01/2031"],
            ["2030-10-01", "2030-11-01", "2030-12-01", "2031-01-01"],
        ),
    ],
)
def test_cells_that_can_be_read_in_one_way(reader, cells, values):
    assert (reader.column(*cells).cells(), reader.warnings()) == (values, "")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2030", "01/03/2030", "01/04/2030", "01/05/2030"], "ambiguous"),
        (["2030-03-14 09:00 PST", "2030-03-14 10:00 EST"], "several time zones"),
        (["14 mars 2030 à 10:15", "2 avril 2030 à 09:00"], "by its spelling"),
    ],
)
def test_cells_that_cannot(reader, cells, cause):
    assert cause in reader.column(*cells).warnings()


def test_item_numbers_stay_text_but_amounts_do_not(reader):
    reader.load("Pos,price\n3.9,2.1\n3.10,2.10")
    assert reader.rows() == [["3.9", "2.10"], ["3.10", "2.10"]]


def test_times_beside_a_date_are_times_of_day_in_any_language(reader):
    reader.load("Päivä,Kello\n2030-03-14,08:05\n2030-03-15,11:40")
    assert (reader.types["kello"], reader.notes) == ("VARCHAR", "")


def test_what_an_earlier_file_settled_decides_only_what_the_cells_leave_open(reader):
    settled = reader.load("d;n\n25/02/2030;1,5").loaded.settled
    assert settled == {"date_order": "dmy", "decimal_mark": ","}
    assert reader.load("d;n\n03/02/2030;1.500", usual=settled).rows() == [["2030-02-03", "1500"]]
    assert reader.load("d;n\n03/25/2030;1.5", usual=settled).rows() == [["2030-03-25", "1.5"]]

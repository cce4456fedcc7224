"""Money, dates and durations in their less common spellings, some of which need the heading."""

import pytest


def read(reader, heading, cells):
    reader.load(f"k,{heading}\n" + "".join(f'row,"{cell}"\n' for cell in cells.split("|")))
    return "|".join(str(row[1]) for row in reader.rows())


@pytest.mark.parametrize(
    ("heading", "cells", "values"),
    [
        ("x", "₦35,000|-₦1,200.50", "35000.00|-1200.50"),
        ("x", "KES 1,200|KES 50", "1200|50"),
        ("x", "1,200.50 AED|7 AED", "1200.50|7.00"),
        ("x", "Rp 15.000|Rp 250.000", "15000|250000"),
        ("x", "€5|7 EUR", "5|7"),
        ("x", "TOP 10|TOP 40", "TOP 10|TOP 40"),
        ("price", "TOP 10|TOP 40", "10|40"),
        ("x", "7.00 DR|1,500.00 Cr|20dr", "-7.00|1500.00|-20.00"),
        ("x", "100,00 S|50,00 H", "-100.00|50.00"),
        ("x", "100.00-|50.00+", "-100.00|50.00"),
        ("x", "36.50 C|37.10 C", "36.50|37.10"),
        ("x", "5|−|7", "5|None|7"),
        ("attendance", "39,782|41,005", "39782|41005"),
        ("version", "10.1|10.10", "10.1|10.10"),
        ("date", "20240131|20240201", "2024-01-31|2024-02-01"),
        ("posted", "31012024|1022024", "2024-01-31|2024-02-01"),
        ("order_id", "20240131|20240201|20240305", "20240131|20240201|20240305"),
        ("x", "03/18/2024 as of 03/15/2024|03/20/2024", "2024-03-18|2024-03-20"),
        ("x", "2024-03-18 (estimated)|2024-03-21*", "2024-03-18|2024-03-21"),
        ("born", "16/07/58|21/03/05", "1958-07-16|2005-03-21"),
        ("expiry", "16/07/58|21/03/30", "2058-07-16|2030-03-21"),
        ("hours", "7:30|-0:15|25:00", "07:30:00|-00:15:00|25:00:00"),
        ("pace", "5:30|4:45", "00:05:30|00:04:45"),
        ("x", "1h 30m|PT45S|1 day, 2:03:04", "01:30:00|00:00:45|26:03:04"),
        ("score", "2:10|3:15", "2:10|3:15"),
    ],
)
def test_cells_are_read_with_no_warning(reader, heading, cells, values):
    assert read(reader, heading, cells) == values
    assert not reader.warnings()


@pytest.mark.parametrize(
    ("heading", "cells", "values", "warning"),
    [
        ("x", "500 NGN|20 GHS", "500|20", "mixes GHS and NGN"),
        ("amount", "N500|N1,200", "N500|N1,200", "by its spelling"),
        ("date", "240131|240201", "240131|240201", "year may come first or last"),
        ("x", "1:02:03|59:10", "01:02:03|00:59:10", "may be hours and minutes"),
    ],
)
def test_a_guess_has_a_warning(reader, heading, cells, values, warning):
    assert read(reader, heading, cells) == values
    assert warning in reader.warnings()


def test_durations_and_numbers_can_be_summed_in_one_query(reader):
    reader.load("hours,x\n7:30,1\n25:00,5")
    assert reader.rows("SELECT sum(x), sum(hours) FROM t") == [["6", "32:30:00"]]


def test_labels_that_become_one_number_are_pointed_out(reader):
    read(reader, "ios", "10.1|10.10|10.2")
    assert "a zero at the end" in reader.notes

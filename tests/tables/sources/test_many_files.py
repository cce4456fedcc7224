"""Many files as one table."""

import os
import zipfile
from contextlib import closing
from dataclasses import fields
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from llmcalc.config.settings import Settings
from llmcalc.tables import Database, TableError
from llmcalc.tables.formats import delimited
from llmcalc.tables.model import Loaded, Options
from llmcalc.tables.sources.batch import Batch, Member
from llmcalc.tables.sources.find import find_source, split_name
from llmcalc.tables.worker.engine import TableEngine

JANUARY = "Date,Payee,Amount\n01/02/2024,Rent,10.10\n13/02/2024,Food,0.20\n"
FEBRUARY = "amount;DATE;payee\n5;27/02/2024;Bus\n"


@pytest.fixture(scope="module")
def database():
    with closing(Database(Settings(max_file_mb=1, max_files=6))) as database:
        yield database


def write(folder, **files):
    """jan_csv="…" writes jan.csv."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        path = Path(folder, ".".join(name.rsplit("_", 1)))
        path.write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def total(database, table):
    result = database.query(f"SELECT sum(amount) FROM {table.name}")
    return result.rows[0][0], " ".join(map(str, result.warnings))


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("source", ["{}", "{}/", "{}/*.csv", "{0}/a.csv\n{0}/b.csv", "{}.zip"])
def test_files_with_the_same_headings_are_one_table_typed_over_all_of_them(database, source):
    folder = write(f"bank{sum(source.encode())}", a_csv=JANUARY, b_csv=FEBRUARY)
    Path(folder, ".DS_Store").write_bytes(b"\0\0\0\1")
    zipped(f"{folder}.zip", {"a.csv": JANUARY, "b.csv": FEBRUARY, "__MACOSX/._a.csv": "\0"})
    [table] = database.load(source.format(folder)).tables
    result = database.query(f"FROM {folder}")
    assert result.columns == ("date", "payee", "amount", "source_file")
    assert result.rows == [
        (date(2024, 2, 1), "Rent", Decimal("10.10"), "a.csv"),
        (date(2024, 2, 13), "Food", Decimal("0.20"), "a.csv"),
        (date(2024, 2, 27), "Bus", Decimal(5), "b.csv"),
    ]
    assert (table.rows, result.warnings) == (3, ())


def test_other_headings_make_other_tables_and_a_near_miss_is_a_warning(database):
    write("mixed", a_csv=JANUARY, b_csv=FEBRUARY, towns_csv="town,zip\nAyr,7\n", README_md="# Hi")
    main, towns = database.load("mixed").tables
    assert (main.name, towns.name, total(database, main)) == (
        "mixed",
        "towns",
        (Decimal("15.3"), ""),
    )
    write("mixed", c_csv="Date,Payee,Amount,Memo\n28/02/2024,Tea,1,hot\n")
    assert "leave out c.csv" in total(database, database.load("mixed").tables[0])[1]


def test_other_tables_are_named_after_their_folder_or_what_their_names_share(database):
    write("shop", orders_01_csv=JANUARY, orders_02_csv=FEBRUARY)
    write("shop/stock/year=1", part_csv="sku,n\npen,1\n")
    write("shop/stock/year=2", part_csv="sku,n\npen,2\n")
    assert [table.name for table in database.load("shop").tables] == ["orders", "stock"]


def test_each_file_may_have_its_own_decimal_mark(database):
    german = "Date;Payee;Amount\n27.02.2024;Bus;-5,5\n28.02.2024;Car;1.250\n29.02.2024;Tip;\n"
    write("marks", a_csv=JANUARY, b_csv=german)
    assert total(database, database.load("marks").tables[0]) == (Decimal("1254.8"), "")


def test_amounts_in_two_currencies_stay_apart(database):
    write("money", eu_csv="item,Price (€)\npen,1\n", us_csv="item,Price ($)\npen,2\n")
    assert [table.name for table in database.load("money").tables] == ["eu", "us"]


@pytest.mark.parametrize("data", [b"%PDF-1.4", b"", JANUARY + "1,2,3,4,5\n", None])
def test_a_file_that_cannot_be_read_is_a_warning_on_every_total(database, data):
    write("broken", a_csv=JANUARY)
    if data is None:
        os.symlink("nowhere", "broken/march.csv")
    else:
        write("broken", march_csv=data)
    amount, warning = total(database, database.load("broken").tables[0])
    assert amount == Decimal("10.3")
    assert "march.csv could not be read" in warning


def test_rows_that_repeat_across_files_are_kept_with_a_warning(database):
    twice = "Date,Payee,Amount\n27/02/2024,Bus,5\n27/02/2024,Bus,5\n"
    write("overlap", a_csv=JANUARY, b_csv=twice)
    assert total(database, database.load("overlap").tables[0]) == (Decimal("20.3"), "")
    write("overlap", c_csv="Payee;Date;Amount\nFood;13/02/2024;0.2\n")
    amount, warning = total(database, database.load("overlap").tables[0])
    assert amount == Decimal("20.5")
    assert "1 row that another file has too (a.csv and c.csv)" in warning


@pytest.mark.parametrize("label", ["Total", ""])
def test_each_file_may_have_its_own_title_and_total_row(database, label):
    write(
        "totals",
        a_csv="item,amount\npen,7.50\nink,1.25\n",
        b_csv=f"Sales for May\n\nitem,amount\ncup,20.00\nmug,3.10\n{label},23.10\n",
        total_2024_csv="item,amount\nhat,100.00\n",
    )
    assert total(database, database.load("totals").tables[0]) == (Decimal("131.85"), "")


@pytest.mark.parametrize(
    ("odd", "amount", "warning"),
    [
        ("item,amount\nd,8\ne,16\n", 24, ""),
        ("AMOUNT,Item\n8,d\n16,e\n", 24, ""),
        ("May\n\nitem,amount\nd,8\ne,16\n", 24, ""),
        ("item,amount\nd,8\ne,16\nTotal,24\n", 24, ""),
        ("item,amount\nd,8\nitem,amount\ne,16\n", 24, ""),
        ('item,amount\n"d,e",8\ne,"1,000.00"\n', 1008, ""),
        ("item,amount\n", 0, ""),
        ("item,amount\nd,8,9,10\ne,16\n", 0, "b.csv could not be read"),
        ("", 0, "b.csv could not be read"),
    ],
)
def test_files_that_are_read_in_one_scan_give_the_same_rows(odd, amount, warning, monkeypatch):
    monkeypatch.setattr(delimited, "IN_PLACE_BYTES", 0)
    files = {"a": "item,amount\na,1.5\nb,2\n", "b": odd, "c": "item,amount\nc,4\n"}
    folder = Path(write("scan", **{f"{name}_csv": text for name, text in files.items()})).resolve()
    options = Options(**{field.name: getattr(Settings(), field.name) for field in fields(Options)})
    engine = TableEngine(folder, options)
    batch = Batch([Member(name, folder / name) for name in ("a.csv", "b.csv", "c.csv")])
    engine.load_many(batch, Loaded("scan", "", "scan", []))
    result = engine.query("SELECT source_file, sum(amount) FROM scan GROUP BY 1", None, "")
    assert dict(result.rows) == {"a.csv": 3.5, "c.csv": 4} | ({"b.csv": amount} if amount else {})
    assert [remark.text[: len(warning)] for remark in result.warnings] == [warning] * bool(warning)


def test_a_files_own_source_file_column_is_kept(database):
    write("own", a_csv="source_file,amount\nx,1\n", b_csv="source_file,amount\ny,2\n")
    database.load("own")
    assert database.query("FROM own").rows == [("x", 1, "a.csv"), ("y", 2, "b.csv")]


def test_a_folders_fingerprint_covers_its_files(database):
    marks = [database.load(write("marked", a_csv=JANUARY)).fingerprint]
    assert database.load("marked").fingerprint == marks[0]
    for files in ({"b_csv": FEBRUARY}, {"b_csv": FEBRUARY.replace("5", "6")}, {"c_csv": ""}):
        marks.append(database.load(write("marked", **files)).fingerprint)
    assert len(set(marks)) == 4


def test_a_name_before_the_source_names_the_table_unless_that_path_exists(database):
    write("year=2024", a_csv=JANUARY)
    assert split_name("year=2024") == (None, "year=2024")
    assert split_name("year=2024/*.csv") == (None, "year=2024/*.csv")
    assert split_name("https://example.org/a?b=c") == (None, "https://example.org/a?b=c")
    assert database.load("My Spend=year=2024/*.csv").name == "my_spend"
    with pytest.raises(TableError, match="already a table called my_spend"):
        database.load("my_spend=year=2024/a.csv")


def test_a_source_lists_the_files_that_it_would_open():
    write("a [1]/deep", x_csv="", y_txt="")
    os.symlink("..", "a [1]/deep/up")
    found = [os.path.abspath(f"a [1]/deep/{name}") for name in ("x.csv", "y.txt")]
    assert find_source("a [1]", Settings()).paths() == found
    assert find_source("a [1]/*/*.csv", Settings()).paths() == found[:1]


def test_an_archive_writes_nothing_outside_the_private_folder(database, tmp_path):
    zipped("paths.zip", {f"../../..{tmp_path}/out.csv": JANUARY, f"{tmp_path}/b.csv": FEBRUARY})
    assert total(database, database.load("paths.zip").tables[0])[0] == Decimal("15.3")
    assert os.listdir() == ["paths.zip"]


def test_a_source_past_a_limit_or_with_no_table_is_refused_with_the_cause(database):
    many = {f"{n}.csv": JANUARY for n in range(7)}
    for source, cause in (
        (zipped("many.zip", many), "max_files"),
        (zipped("big.zip", {"a.csv": "0\n" * 300_000, "b.csv": "0\n" * 300_000}), "max_file_mb"),
        (write("many", **{f"f{n}_csv": JANUARY for n in range(7)}), "max_files"),
        (write("big", a_csv=JANUARY, b_csv="0\n" * 2**20), "max_file_mb"),
        (write("empty"), "has no files"),
        ("none/*.csv", "no file matches"),
        (write("scans", a_pdf="%PDF-"), "a.pdf: it is a PDF"),
        (write("lake/_delta_log", a_json="{}").partition("/")[0], "Delta"),
    ):
        with pytest.raises(TableError, match=f"cannot read .*{cause}"):
            database.load(source)


def test_export_never_overwrites_a_file_of_a_loaded_folder(database):
    database.load(write("kept", a_csv=JANUARY))
    with pytest.raises(TableError, match="loaded file"):
        database.export("SELECT 1", "kept/a.csv")


def test_a_file_of_thousands_goes_by_those_with_its_separator_or_is_doubted(database):
    whole = "Date;Payee;Amount\n25.01.2024;Rent;-1.200\n26.01.2024;Pay;2.500\n"
    write("alone", a_csv=JANUARY, b_csv=whole)
    assert "ambiguous in b.csv" in total(database, database.load("alone").tables[0])[1]
    write("kin", a_csv=JANUARY, b_csv=whole, c_csv="Date;Payee;Amount\n27.01.2024;Fee;-1,50\n")
    assert total(database, database.load("kin").tables[0]) == (Decimal("1308.8"), "")


def test_files_that_mark_debits_in_different_ways_are_doubted(database):
    both, card = "x,amount\na,10.00 DR\nb,25.00 CR\n", "x,amount\nc,10.00\nd,26.00 CR\n"
    write("sides", a_csv=both, b_csv=card)
    assert "neither debit nor credit" in total(database, database.load("sides").tables[0])[1]

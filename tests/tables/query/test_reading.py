import pytest

from llmcalc.config.settings import Settings
from llmcalc.tables import Database

BANK = """Date,Payee,Category,Paid Out
2026-01-03,OAK STORES,food,12.50
2026-01-09,OAK MOBILE,phone,30.00
2026-02-01,OAK STORES,food,8.25
2026-02-11,Elm Lettings,rent,900.00
2026-02-12,Corner Cafe,food,
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder, database = tmp_path_factory.mktemp("reading"), Database(Settings())
    for name, text in (("bank", BANK), ("budget", "Category,Plan\nfood,100\nphone,25\ntravel,40")):
        (folder / f"{name}.csv").write_text(text)
        database.load(str(folder / f"{name}.csv"))
    yield lambda sql: database.query(sql).reading.split("\n")
    database.close()


@pytest.mark.parametrize(
    ("sql", "lines"),
    [
        ("SELECT sum(paid_out) FROM bank WHERE payee ILIKE '%oak%'",
         ['Sum of Paid Out in bank, where Payee contains "oak"',
          "3 of 5 rows: OAK STORES (2), OAK MOBILE (1)"]),
        ("SELECT avg(paid_out) AS total FROM bank",
         ["Average of Paid Out in bank", "5 of 5 rows", "Paid Out is empty in 1 of them"]),
        ("SELECT category, sum(paid_out) FROM bank GROUP BY 1 ORDER BY 2 DESC LIMIT 2",
         ["Sum of Paid Out for each Category in bank, highest first, only the first 2",
          "2 of 5 rows", "The limit kept 2 of 3 groups, and cut 1"]),
    ],
)  # fmt: skip
def test_a_query_is_put_in_words_with_the_files_own_headings(read, sql, lines):
    assert read(sql) == lines


def test_a_join_says_what_found_no_partner_and_how_much_it_holds(read):
    lines = read("SELECT sum(paid_out) FROM bank JOIN budget USING (category)")
    assert "1 row of bank found no partner in budget (rent), holding 900.00 of Paid Out" in lines


def test_what_has_no_words_is_said_to_have_none(read):
    lines = read("SELECT * FROM bank PIVOT (sum(paid_out) FOR category IN ('food'))")
    assert "The part between backticks cannot be put in words." in lines

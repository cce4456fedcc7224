from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from llmcalc.config import definitions as stored
from llmcalc.config import paths
from llmcalc.config.settings import Settings
from llmcalc.core.errors import LlmcalcError
from llmcalc.figures.question import parse_question
from llmcalc.tables import Database
from llmcalc.tables.coverage import unmatched

BANK = """date,payee,amount,tax,region
2026-01-05,OAK MARKET 12,-40.10,2.00,North
2026-02-09,Oak Market,-10.00,1.00,South
2026-03-01,City Rail,-7.25,0.25,North
2026-04-02,Oakley Dental,-90.00,0.00,South
2026-04-03,Payroll,2000.00,0.00,North
2026-05-03,Corner Kiosk,-3.00,0.50,North
"""
RULES = "pattern,label\noak market,Food\nrail,Travel\noak,Health\n"
DEFINED = (
    "net = amount - tax",
    "groceries = payee ILIKE 'oak market%' OR payee ILIKE '%kiosk' AND amount < 0",
    "tax share = sum(tax) / sum(net)",
    "category = payee by rules.csv",
)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank")
    (folder / "bank.csv").write_text(BANK)
    (folder / "staff.csv").write_text("region,head\nNorth,Ana\nSouth,Bo\n")
    with closing(Database(Settings(fiscal_year_start="April"))) as database:
        database.load(str(folder / "bank.csv"))
        database.load(str(folder / "staff.csv"))
        yield database


@pytest.fixture
def bank(opened):
    Path("rules.csv").write_text(RULES)
    for text in DEFINED:
        stored.store(stored.with_rules(stored.typed(text, Path.cwd())))
    return opened


def rows(database, sql):
    return [tuple(map(str, row)) for row in database.query(sql).rows]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT sum(net) FROM bank", [("1845.90",)]),
        ("SELECT 2 * net FROM bank LIMIT 1", [("-84.20",)]),
        ("SELECT sum(net) AS net FROM bank WHERE net < -50", [("-90.00",)]),
        ("SELECT count(*) FROM bank WHERE groceries AND region = 'South'", [("1",)]),
        ("SELECT count(*) FROM bank b JOIN staff USING (region) WHERE NOT b.groceries", [("3",)]),
        ("WITH n AS (FROM bank WHERE region = 'South') SELECT sum(NET) FROM n", [("-101.00",)]),
        ("SELECT sum(net) FROM (SELECT net FROM bank WHERE groceries)", [("-56.60",)]),
        ("SELECT region FROM bank GROUP BY 1 ORDER BY tax_share LIMIT 1", [("South",)]),
        (
            "SELECT category, sum(amount) FROM bank GROUP BY category ORDER BY category",
            [("Food", "-50.10"), ("Health", "-90.00"), ("Travel", "-7.25"), ("None", "1997.00")],
        ),
        (
            "SELECT coalesce(category, '?'), count(*) FROM bank GROUP BY category"
            " ORDER BY 1 LIMIT 2",
            [("?", "2"), ("Food", "2")],
        ),
        (
            "SELECT fiscal_year(date), fiscal_quarter(date), count(*) FROM bank"
            " GROUP BY ALL ORDER BY 1",
            [("2026", "4", "3"), ("2027", "1", "3")],
        ),
    ],
)
def test_a_defined_word_works_wherever_a_column_would(bank, sql, expected):
    assert rows(bank, sql) == expected


def test_a_measure_is_worked_out_for_each_group(bank):
    result = bank.query("SELECT region, tax_share FROM bank GROUP BY region ORDER BY 1")
    assert result.columns == ("region", "tax_share")
    assert [row[1] for row in result.rows] == pytest.approx([2.75 / 1946.9, 1 / -101])
    assert [d.name for d in result.definitions] == ["net", "tax_share"]


def test_the_numbers_in_a_definition_were_not_typed_in_the_query(bank):
    lineage = bank.query("SELECT sum(net) FROM bank WHERE groceries").lineage
    assert (lineage.literals, lineage.texts) == ((), ())
    assert {"amount", "tax", "payee"} <= lineage.columns


def test_a_table_without_the_columns_says_which_is_missing(bank):
    with pytest.raises(LlmcalcError, match="net needs a column called amount"):
        bank.query("SELECT sum(net) FROM staff")


def test_rules_say_what_they_missed_and_follow_their_file(bank):
    sql = "SELECT count(*) FROM bank WHERE category = 'Food'"
    assert unmatched(bank, bank.query(sql)) == [
        "No rule of category matches 2 of 6 rows in bank; amount there adds up to 1997.00, "
        "of which the negative ones are -3.00."
    ]
    Path("rules.csv").write_text(RULES + "KIOSK,Food\n")
    assert rows(bank, sql) == [("3",)]
    Path("rules.csv").unlink()
    assert rows(bank, sql) == [("3",)]


@pytest.mark.parametrize(
    "text",
    [
        "oak market,Food\n50%_,Sale\n",
        "\ufeffPattern;Category\r\n\r\noak market;Food\r\n50%_;Sale\r\n;\r\n",
        "label\tpayee\nFood\toak market\nSale\t50%_\n",
        '# shops\n"oak market", Food\n50%_ , Sale,\n',
    ],
)
def test_rules_are_read_as_people_save_them(text):
    Path("rules.csv").write_text(text)
    found = stored.with_rules(stored.typed("category = payee by rules.csv", Path.cwd()))
    assert found.rules == (("oak market", "Food"), ("50%_", "Sale"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gross = amount + vat", "no column vat"),
        ("net = tax_share + 1", "rest on itself"),
        ("loop = loop + 1", "rest on itself"),
        ("tax = amount * 0.2", "already has a column tax"),
        ("select = amount", "already means something"),
        ("r1 = amount", "already means something"),
        ("x = 1; DROP TABLE bank", "only reads"),
        ("x = DELETE FROM bank", "only reads"),
        ("x = amount FROM bank", "one SQL expression"),
        ("x = (SELECT content FROM read_text('rules.csv'))", "only reads"),
        ("x = amount) + (tax", "one SQL expression"),
        ("x = sum(tax_share)", "cannot be worked out"),
        ("x = payee + 1", "cannot be worked out"),
        ("net = payee", "tax_share could not be worked out"),
        ("x = payee by nowhere.csv", "no file"),
        ("x =", "a name, = and SQL"),
    ],
)
def test_a_bad_definition_is_refused(bank, text, message):
    before = paths.definitions_file().read_bytes()
    with pytest.raises(LlmcalcError, match=message):
        bank.glossary.checked(text)
    assert paths.definitions_file().read_bytes() == before


def test_the_file_is_versioned_text_that_keeps_comments(bank):
    path = paths.definitions_file()
    assert path.read_text().startswith("# llmcalc definitions, version 1.")
    path.write_text(path.read_text() + "# agreed in May\nbig = amount > 1000\n")
    bank.glossary.forget("category")
    assert path.read_text().endswith("sum(net)\n# agreed in May\nbig = amount > 1000\n")
    assert bank.query("SELECT sum(amount) FROM bank WHERE big").rows == [(Decimal(2000),)]
    with pytest.raises(LlmcalcError, match="used by tax_share"):
        bank.glossary.forget("net")
    path.write_text(path.read_text().replace("version 1", "version 2"))
    with pytest.raises(LlmcalcError, match="upgrade"):
        bank.query("SELECT 1")


def doubts(database, question, sql):
    result = database.query(sql, question=parse_question(question))
    return [doubt.text for doubt in result.doubts if doubt.kind == "definition"]


SUM = "SELECT sum(amount) FROM bank"


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("How much on groceries?", f"{SUM} WHERE payee ILIKE 'oak%'"),
        ("How much on groceries?", SUM),
        ("How much on groceries?", f"{SUM} WHERE NOT groceries"),
        ("How much on groceries?", f"{SUM} WHERE groceries OR payee = 'City Rail'"),
        ("Total, excluding groceries?", f"{SUM} WHERE groceries"),
        ("What is the total net?", SUM),
        ("What is the total net?", "SELECT sum(amount + tax) AS net FROM bank"),
        ("Tax share by region", "SELECT region, avg(tax / net) FROM bank GROUP BY 1"),
        ("How much on food?", f"{SUM} WHERE payee ILIKE '%oak%'"),
        ("How much on food?", f"{SUM} WHERE category = 'Travel'"),
        ("Total?", f"{SUM} WHERE category = 'Fod'"),
        ("Total apart from travel?", f"{SUM} WHERE category <> 'Travel'"),
        ("Total in fiscal 2026?", f"{SUM} WHERE year(date) = 2026"),
        ("Total in fiscal 2026?", f"{SUM} WHERE date BETWEEN '2026-01-01' AND '2026-12-31'"),
    ],
)
def test_another_way_with_another_result_is_doubted(bank, question, sql):
    assert doubts(bank, question, sql)


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("How much on groceries in North?", f"{SUM} WHERE groceries AND region = 'North'"),
        ("Groceries in South?", f"{SUM} WHERE payee ILIKE 'oak m%' AND region = 'South'"),
        ("Total, excluding groceries?", f"{SUM} WHERE NOT groceries"),
        ("What is the total net?", "SELECT sum(amount) - sum(tax) FROM bank"),
        ("Tax share by region", "SELECT region, sum(tax) / sum(amount - tax) FROM bank GROUP BY 1"),
        ("How much on food?", f"{SUM} WHERE category = 'Food'"),
        ("How much on food?", "SELECT category, sum(amount) FROM bank GROUP BY 1"),
        ("Total in fiscal 2026?", f"{SUM} WHERE fiscal_year(date) = 2026"),
        ("Total in fiscal 2026?", f"{SUM} WHERE date BETWEEN '2025-04-01' AND '2026-03-31'"),
        ("Who heads the region with most groceries?", "SELECT head FROM staff"),
    ],
)
def test_the_same_result_is_not_doubted(bank, question, sql):
    assert not doubts(bank, question, sql)

from pathlib import Path

from llmcalc.figures.question import parse_question
from llmcalc.tables.coverage import coverage
from tests.tables.remote.test_results import shown


def test_definitions_work_on_a_server(server, connect):
    database = connect(server.url, fiscal_year_start=2)
    Path("rules.csv").write_text("AN,it's near\no,far\n")
    Path("notes.csv").write_text("id,note\n1,first\n")
    database.load("notes.csv")
    for text in (
        "worth = amount * units",
        "bulk = units > 3",
        "unit_cost = sum(worth) / sum(units)",
        "reach = name by rules.csv",
        "doubled = unitprice * 0",
        "pay = pay_eur + 1",
    ):
        database.glossary.store(database.glossary.checked(text).definition)

    def same(defined, plain):
        assert shown(database, defined) == shown(database, plain)

    worth = "SELECT sum(amount * units) FROM orders"
    same("SELECT sum(worth) FROM orders WHERE bulk", f"{worth} WHERE units > 3")
    same("SELECT unit_cost FROM orders", "SELECT sum(amount * units) / sum(units) FROM orders")
    same("SELECT sum(o.worth) FROM orders o JOIN notes USING (id)", f"{worth} WHERE id = 1")
    same('SELECT doubled FROM "price list"', 'SELECT unitprice * 0 FROM "price list"')
    assert shown(database, "SELECT sum(pay) FROM hr.salaries") == "7002"
    reach = "SELECT reach, count(*) FROM customers WHERE name = 'Ana' GROUP BY reach"
    assert shown(database, reach) == "it's near, 1"
    years = "SELECT fiscal_year(day), fiscal_quarter(day) FROM orders WHERE id = 1"
    assert shown(database, years) == "2024, 4"

    known = database.glossary.all()
    told = {
        found.name: coverage(database, found, known) for found in database.glossary.applied(known)
    }
    assert told["bulk"].startswith("bulk matches 2 of 4 rows in orders")
    question = parse_question("What do the bulk orders come to?")
    for test, is_doubted in (("bulk", False), ("units > 3", False), ("units > 1", True)):
        result = database.query(f"SELECT sum(amount) FROM orders WHERE {test}", question=question)
        assert any(doubt.kind == "definition" for doubt in result.doubts) == is_doubted

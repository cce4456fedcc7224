import pytest

from llmcalc.tables.remote.catalog import Catalog, search
from llmcalc.tables.remote.driver import ServerColumn, ServerTable


def table(schema, name, columns="id"):
    described = tuple(ServerColumn(column, "BIGINT") for column in columns.split())
    return ServerTable(("shop", schema, name), described, is_default=schema == "public")


def test_a_table_goes_by_the_shortest_name_that_means_only_it():
    pairs = [("public", "orders"), ("old", "orders"), ("a", "log"), ("b", "log"), ("hr", "Staff")]
    catalog = Catalog([table(*pair) for pair in pairs])
    names = [listed.info.name for listed in catalog.tables]
    assert names == ["orders", "old.orders", "a.log", "b.log", "Staff"]
    for listed in catalog.tables:
        assert catalog.matching(listed.info.name.upper().split(".")) == [listed]
    assert len(catalog.matching(["log"])) == 2


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("How many line items were shipped?", "lineitem"),
        ("What is the total of all salaries?", "EmployeeSalary"),
        ("Which warehouse holds the most?", "stock"),
        ("Sum the amount in sensor 457", "sensor_0457"),
        ("total amount of orders", "orders"),
        ("count the order statuses", "order_status"),
    ],
)
def test_a_question_finds_its_table_among_a_thousand(question, first):
    tables = [
        *(table("public", f"sensor_{number:04}", "id amount total") for number in range(1000)),
        *(table("public", name) for name in ("lineitem", "EmployeeSalary", "order_status")),
        table("public", "stock", "warehouse_id units"),
        table("public", "orders", "id amount"),
    ]
    found = search([listed.info for listed in Catalog(tables).tables], question)
    assert found[0].name == first

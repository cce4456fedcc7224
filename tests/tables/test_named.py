import pytest

from llmcalc.config.settings import Settings
from llmcalc.figures.question import parse_question
from llmcalc.tables import Database

CLUBS = """club,grade,city,points
AFC Milbrook,A,São Paulo,4
Harbour Town,B,York,5
Castle Town,No,New York,6
Mill Town,A,O'Fallon,7
Old Town,B,Москва,8
Reserve side,A,York,9
"""


@pytest.fixture(scope="module")
def database():
    database = Database(Settings())
    database.load_bytes(CLUBS.encode(), "clubs.csv")
    yield database
    database.close()


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("points of harbour town?", ["Harbour Town"]),
        ("how did milbrook do?", ["AFC Milbrook"]),
        ("clubs in sao paulo", ["São Paulo"]),
        ("clubs in New York", ["New York"]),
        ("clubs in York", ["York"]),
        ("who plays in o'fallon (.*)?", ["O'Fallon"]),
        ("клубы: москва", ["Москва"]),
        ("which town has a club with no points?", []),
        ("clubs with grade B", ["B"]),
        ("which side won?", []),
        ("???", []),
    ],
)
def test_a_question_names_cells(database, question, values):
    assert [cell.value for cell in database.named(parse_question(question)).cells] == values


def test_a_word_that_names_a_column_is_not_also_a_cell():
    database = Database(Settings())
    database.load_bytes(b"city,sales\nSale,4\nYork,5\n", "shops.csv")
    total, in_sale = (database.named(parse_question(q)) for q in ("Total sales?", "Sales in Sale?"))
    database.close()
    assert not total.cells and [column.column for column in total.columns] == ["sales"]
    assert [cell.value for cell in in_sale.cells] == ["Sale"]

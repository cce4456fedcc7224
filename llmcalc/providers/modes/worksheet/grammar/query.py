"""From a conversation to its last question's query."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from llmcalc.core.transcript import NamedCell, TableShape, User
from llmcalc.figures.question import parse_question
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.draft import LabelledQuery
from llmcalc.providers.modes.worksheet.grammar.follow_ups import whole_question
from llmcalc.providers.modes.worksheet.grammar.request import read_request
from llmcalc.providers.modes.worksheet.grammar.rewording import reworded
from llmcalc.providers.modes.worksheet.grammar.shapes import compose
from llmcalc.providers.modes.worksheet.grammar.wording import OutsideGrammarError, Wording

# Given the table, the question, some of its words and what they may mean, it picks a meaning.
Interpret = Callable[[TableShape, str, str, Sequence[str]], str]

_LONGEST = 300  # characters; more than that is a story, and not a question about a table
_MOST_FOLLOW_UPS = 8
UNKNOWN = User("")  # a question that could not be made whole


def query_for(
    asked: Sequence[User], tables: Sequence[TableShape], interpret: Interpret
) -> LabelledQuery:
    """Raises OutsideGrammarError or NotHeldError where there is none."""
    if len(asked[-1].text) > _LONGEST:
        raise OutsideGrammarError
    table = _table_of(asked, tables)
    whole: User | None = None
    for user in asked[-_MOST_FOLLOW_UPS:-1]:
        try:
            whole = whole_question(whole, user, table)
        except OutsideGrammarError:
            whole = UNKNOWN
    whole = whole_question(whole, asked[-1], table)
    text = reworded(whole.text, table)
    wording = Wording(text, table, partial(interpret, table, text))
    cells = [cell for cell in dict.fromkeys(whole.cells) if cell.table == table.name]
    cells = [*_labels_named(whole.text, table), *cells]
    return compose(read_request(wording, cells))


def is_word_problem(user: User, tables: Sequence[TableShape]) -> bool:
    """It has its own numbers to work on, and names nothing in any table."""
    amounts = [a for a in parse_question(user.text).amounts if not (a.bound or a.is_label)]
    return len(amounts) > 1 and not any(_mentions(user, table) for table in tables)


def _labels_named(text: str, table: TableShape) -> Iterator[NamedCell]:
    """The labels of a defined category are in no cell."""
    for column in (column for column in table.columns if column.defined):
        for label in column.categories:
            if found := english.phrase(f"{re.escape(label)}s?").search(text):
                yield NamedCell(column.name, label, found[0], table.name)


def _mentions(user: User, table: TableShape) -> set[int]:
    """Where the question names the table, its columns or its cells."""
    wording = Wording(user.text, table, lambda words, options: options[0])
    wording.name_columns()
    named = [*(n for n in wording.named if n.is_strong), *wording.table_names()]
    cells = (user.text.find(c.words) for c in user.cells if c.table == table.name and c.is_whole)
    return {*(words.start for words in named), *cells}


def _table_of(asked: Sequence[User], tables: Sequence[TableShape]) -> TableShape:
    """The one table that has all that the question names. A join is outside the grammar."""
    for user in reversed(asked):
        found = [_mentions(user, table) for table in tables]
        fitting = [t for t, own in zip(tables, found, strict=True) if own == set().union(*found)]
        if len(fitting) == 1:
            return fitting[0]
        if any(found):
            break
    raise OutsideGrammarError

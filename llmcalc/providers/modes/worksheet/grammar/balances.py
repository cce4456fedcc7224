"""A running balance, which is read from one row and never added up."""

from llmcalc.core.transcript import ColumnShape
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.request import Request
from llmcalc.providers.modes.worksheet.grammar.wording import OutsideGrammarError, heading


def asked_balance(request: Request) -> ColumnShape | None:
    """The column, if the question is what stood in the account at the end of some time."""
    named = [c for one in request.wording.named for c in one.columns if c.role != "date"]
    if not (request.date and len(named) == 1 and english.BALANCE.search(heading(named[0]))):
        return None
    ranking = request.ranking
    if request.measures or (ranking and english.IN_TIME.get(ranking.text.lower()) != "max"):
        return None
    if not all(one.is_period for one in request.filters):
        raise OutsideGrammarError
    return named[0]


def last_row(date: ColumnShape) -> str:
    """Of one day's rows, the file's own order tells which came last."""
    return f"ORDER BY {date.name} DESC, rowid{'' if date.is_newest_first else ' DESC'} LIMIT 1"

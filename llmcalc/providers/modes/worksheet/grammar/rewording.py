"""Turns of phrase that only say at length what the grammar has words for."""

import re

from llmcalc.core.transcript import TableShape
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.wording import heading_words

_YEAR = r"(?: (?:of )?(?:the year|(\d{4})))"
_ALWAYS = {
    r"most recent(?:ly)?": "latest",
    r"(?<!year )so far(?! this)": "",
    rf"(?:in|during|for) (?:the first half|H1){_YEAR}": r"between January and June \1",
    rf"(?:in|during|for) (?:the second half|H2){_YEAR}": r"between July and December \1",
    r"(?:the )?first quarter": "Q1",
    r"\A(?:what (?:is|was)|what['’]s) the date of": "When was",
    r"\A(?:what (?:is|was)|what['’]s) (?:the|our)(?: total)? head ?count": "How many people are",
    r"gap(?= between| in)": "difference",
    r"net (?:change|movement|difference)(?: in (?:the |my |our )?balance)?": "net amount",
}
# For a table that has a column of profit, and none of these words in a heading.
_WITH_PROFIT = {
    "margin": (r"(?:profit )?margin", "profit as a percentage of revenue"),
    "loss": (
        r"(?:(?:ma[dk]e|sold at|ran at) a loss|lost money|unprofitable)",
        "had a negative profit",
    ),
}
_WITH_A_FLOW = {
    r"(?<=I )saved?|(?<=we )saved?": "net",
    r"difference between money in and (?:money )?out": "net amount",
    r"difference between (?:my |our )?income and (?:my |our )?(?:spending|expenses)": "net amount",
}


def reworded(text: str, table: TableShape) -> str:
    words = {word for column in table.columns for word in heading_words(column)}
    own = [edit for word, edit in _WITH_PROFIT.items() if "profit" in words and word not in words]
    if any(column.role == "flow" for column in table.columns):
        own += _WITH_A_FLOW.items()
    for pattern, plainer in (*_ALWAYS.items(), *own):
        text = english.phrase(pattern).sub(plainer, text)
    return re.sub(r" +(?=[ ?,.]|\Z)", "", text)

"""The words of a sheet file, which its reader and its writer share."""

import re

from llmcalc.core.errors import LlmcalcError

VERSION = 1
HEADER = "llmcalc sheet"
SECTIONS = SOURCES, DEFINITIONS, INPUTS, STEPS = "[sources]", "[definitions]", "[inputs]", "[steps]"
WARNING = "WARNING: "  # starts a comment that is a doubt for as long as it stays in the file
EXPECT = "EXPECT: "  # starts a comment with a condition, which is a doubt if it does not hold
USUAL = "usual_"  # before a source's option that holds only where a file's cells leave it open
INDENT = "    "
SQL_MARK = "sql:"  # before a query that does not start like one
QUERY_START = re.compile(r"(SELECT|WITH|FROM)\s", re.IGNORECASE)
LINE_END = re.compile(r"\r\n|\r|\n")


class LineError(LlmcalcError):
    def __init__(self, number: int, message: str) -> None:
        super().__init__(f"line {number}: {message}")

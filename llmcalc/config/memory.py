"""What the user asked to be remembered: a Markdown list that every chat starts with.

People edit the file by hand, so any line counts, with or without a bullet, unless it is blank,
a heading or inside a comment. A write changes one line and leaves the rest as it was.
"""

import re
import unicodedata

from llmcalc.config import paths
from llmcalc.config.text_files import TextFormat
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.redaction import redact

VERSION = 1
MAX_CHARACTERS = 500

_FORMAT = TextFormat(
    VERSION,
    "<!-- llmcalc memory, version {}. One fact a line; edit freely. -->",
    re.compile(r"^<!-- llmcalc memory, version (\d{1,9})", re.MULTILINE),
)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_HEADING_OR_RULE = re.compile(r"#{1,6}(\s.*)?|[-*_=+ ]*")
_BULLET = re.compile(r"^[-*+]\s+")


def lines() -> list[str]:
    """The remembered facts, in order. `forget` counts them from 1."""
    return list(_facts(_FORMAT.read(paths.memory_file())).values())


def as_line(text: str) -> str:
    """`text` as it would be stored: one line, without invisible characters."""
    spaced = " ".join(redact(text).split())
    line = "".join(c for c in spaced if unicodedata.category(c) not in ("Cc", "Cf", "Cs")).strip()
    if not any(c.isalnum() for c in line):
        raise LlmcalcError("there is nothing to remember")
    if len(line) > MAX_CHARACTERS:
        raise LlmcalcError(f"a remembered line may have {MAX_CHARACTERS} characters at most")
    if "<!--" in line or "-->" in line:
        raise LlmcalcError("a remembered line may not hold <!-- or -->, which mark comments")
    return line


def add(text: str) -> str:
    """Remember a fact, unless it is there already. Returns it as stored."""
    line = as_line(text)
    with _FORMAT.editing(paths.memory_file()) as rows:
        if line not in _facts(rows).values():
            rows.append(f"- {line}")
    return line


def forget(number: int) -> str:
    """Remove the fact at this place in `lines()`, counting from 1, and return it."""
    with _FORMAT.editing(paths.memory_file()) as rows:
        facts = list(_facts(rows).items())
        if not 1 <= number <= len(facts):
            raise LlmcalcError(f"there is no remembered line {number}; memory has {len(facts)}")
        index, fact = facts[number - 1]
        # Keep any comment marks on this row, or the rows around it would be hidden or exposed.
        comments = re.findall(r"^(?:(?!<!--).)*-->|<!--.*?(?:-->|$)", rows[index])
        rows[index : index + 1] = [" ".join(comments)] if comments else []
    return fact


def _facts(rows: list[str]) -> dict[int, str]:
    """Each fact, by the index of its row in the file."""
    visible = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(rows))
    return {
        index: _BULLET.sub("", row.strip())
        for index, row in enumerate(visible.split("\n"))
        if not _HEADING_OR_RULE.fullmatch(row.strip())
    }

"""What the user asked to be remembered: a Markdown list that every chat starts with.

People edit the file by hand, so any line counts, with or without a bullet, unless it is blank,
a heading or inside a comment. A write changes one line and leaves the rest as it was.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from llmcalc.config import paths
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.files import write_text
from llmcalc.core.redaction import redact

VERSION = 1
MAX_CHARACTERS = 500

_HEADER = f"<!-- llmcalc memory, version {VERSION}. One fact a line; edit freely. -->"
_VERSION = re.compile(r"^<!-- llmcalc memory, version (\d{1,9})", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_HEADING_OR_RULE = re.compile(r"#{1,6}(\s.*)?|[-*_=+ ]*")
_BULLET = re.compile(r"^[-*+]\s+")
_LOCK_SECONDS = 10


def lines() -> list[str]:
    """The remembered facts, in order. `forget` counts them from 1."""
    return list(_facts(_read(paths.memory_file())).values())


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
    with _editing() as rows:
        if line not in _facts(rows).values():
            rows.append(f"- {line}")
    return line


def forget(number: int) -> str:
    """Remove the fact at this place in `lines()`, counting from 1, and return it."""
    with _editing() as rows:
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


def _read(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))  # UTF-8, UTF-16 or UTF-32
    except FileNotFoundError:
        return []
    except OSError as error:
        raise LlmcalcError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise LlmcalcError(f"cannot read {path}: save it as UTF-8") from error
    if (version := _VERSION.search(text)) and int(version[1]) > VERSION:
        raise LlmcalcError(f"{path} has format version {version[1]}; upgrade llmcalc to use it")
    return text.splitlines()


@contextmanager
def _editing() -> Iterator[list[str]]:
    """Yield the file's rows to change in place, under a lock, then save them atomically."""
    from filelock import FileLock, Timeout

    link = paths.memory_file()
    path = link.resolve()  # it may be a symbolic link into the user's dotfiles
    try:
        link.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{link}.lock", timeout=_LOCK_SECONDS, mode=0o600):
            rows = _read(path)
            yield rows
            header = [] if any(map(_VERSION.match, rows)) else [_HEADER]
            write_text(path, [f"{row}\n" for row in (*header, *rows)], private=True)
    except Timeout as error:
        raise LlmcalcError(f"another chat is holding {path}; try again") from error
    except OSError as error:
        raise LlmcalcError(f"cannot write {path}: {error.strerror}") from error

"""Converts a text file to UTF-8, which is what the readers and DuckDB expect."""

import json
import re
import shutil
from itertools import islice
from pathlib import Path

from llmcalc.tables.layout.grid import scratch_path
from llmcalc.tables.model import Remark, TableError

_ASCII_AND_SIGNS = bytes(range(128)) + "£€¥°×±²³½–\xa0".encode("cp1252")


def to_utf8(path: Path, encoding: str) -> tuple[Path, list[Remark]]:
    """The file as UTF-8 without a byte-order mark. A file that is so already is not copied."""
    with path.open("rb") as stream:
        start = stream.read(4096)
    unicode = json.detect_encoding(start)  # from a byte-order mark, or the first zero bytes
    # A byte-order mark wins over --encoding, which applies to every file of a run.
    if named := unicode if unicode in ("utf-8-sig", "utf-16", "utf-32") else encoding:
        return _converted(path, named), []
    if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", start)) > max(len(start) // 10, 2):
        if unicode != "utf-8" and re.search("[\r\n,]", start.decode(unicode, "ignore")):
            return _converted(path, unicode), []
        raise TableError("it is not text, a workbook, Parquet or SQLite, or it needs --encoding")
    try:
        with path.open(encoding="utf-8", newline="") as text:
            while text.read(2**16):
                pass
    except UnicodeError:
        return _guessed(path)
    return path, []


def _guessed(path: Path) -> tuple[Path, list[Remark]]:
    import chardet

    # chardet expects prose, and a table's digits and repeated values mislead it. So it gets
    # only the cells that are not ASCII, each of them once.
    with path.open("rb") as stream:
        lines = b"".join(islice((line for line in stream if not line.isascii()), 5000))
    cells = [cell for cell in dict.fromkeys(re.split(rb"[\r\n\t,;]", lines)) if not cell.isascii()]
    found = chardet.detect(
        b" ".join(cells),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )
    # Signs alone show no language, and chardet would read a column of £ as Polish or Thai.
    has_letters = lines.translate(None, _ASCII_AND_SIGNS)
    guess = (has_letters and found["encoding"]) or "cp1252"
    note = f"not valid UTF-8; read as {guess}; if letters look wrong, --encoding names another"
    examples = tuple(cell.decode(guess, "replace").strip('" ') for cell in cells[:3])
    return _converted(path, guess, "replace"), [Remark(note, examples)]


def _converted(path: Path, encoding: str, errors: str = "strict") -> Path:
    target = scratch_path(path.parent)
    try:
        with (
            path.open(encoding=encoding, errors=errors, newline="") as source,
            target.open("w", encoding="utf-8", newline="") as out,
        ):
            shutil.copyfileobj(source, out)
    except LookupError:
        raise TableError(f"--encoding {encoding} is not a known text encoding") from None
    except UnicodeError:
        raise TableError(f"it is not {encoding} text; --encoding names another") from None
    return target

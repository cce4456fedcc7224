"""Scores table finders on the ICDAR 2013 table competition's documents.

A table is right if one found table has each of its rows that holds a number, cell for cell,
label included. Empty cells, spaces, letter case and the spelling of dashes and quotes are ignored.
A label that spans several rows may stand in the first or in all.
"""

import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

Rows = list[list[str]]
_NUMBER = re.compile(r"[-+(<>€$£]*\d[\d.,]*%?\)?")
_YEAR = re.compile(r"(19|20)\d\d")


def true_tables(path: Path, *, repeating: bool = False) -> Iterator[Rows]:
    """With `repeating`, a cell that spans several rows stands in each of them."""
    for table in ElementTree.parse(path).iter("table"):
        rows = defaultdict(list)
        for place, region in enumerate(table.iter("region")):
            for cell in region.iter("cell"):
                text = cell.findtext("content") or ""
                first = int(cell.attrib["start-row"])
                last = int(cell.get("end-row", first)) if repeating else first
                for row in range(first, last + 1):
                    rows[place, row].append((int(cell.attrib["start-col"]), text))
        yield [[text for _, text in sorted(rows[key])] for key in sorted(rows)]


def numeric_rows(rows: Rows) -> Counter[tuple[str, ...]]:
    """Years are headings, so they do not make a row numeric."""
    plain = (tuple(filter(None, map(_plain, row))) for row in rows)
    return Counter(
        row for row in plain if any(_NUMBER.fullmatch(c) and not _YEAR.fullmatch(c) for c in row)
    )


def _plain(cell: str | None) -> str:
    text = unicodedata.normalize("NFKC", cell or "").lower()
    return re.sub(r"\s", "", text).translate(str.maketrans("−–—‐’‘“”", "----''\"\""))


def score(folder: Path, find: Callable[[Path], list[Rows]]) -> tuple[list[str], int, float]:
    """The tables that are wrong, how many there are in all, and the seconds taken."""
    wrong, count, seconds = [], 0, 0.0
    for pdf in sorted(folder.glob("*.pdf")):
        started = time.perf_counter()
        found = [numeric_rows(rows) for rows in find(pdf)]
        seconds += time.perf_counter() - started
        truth = pdf.with_name(f"{pdf.stem}-str.xml")
        both = zip(true_tables(truth), true_tables(truth, repeating=True), strict=True)
        for number, forms in enumerate(both, 1):
            if numeric_rows(forms[0]):
                count += 1
                if not any(numeric_rows(rows) <= one for rows in forms for one in found):
                    wrong.append(f"{pdf.stem} table {number}")
    return wrong, count, seconds

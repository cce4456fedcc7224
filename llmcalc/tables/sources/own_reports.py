"""Knows the reports that llmcalc wrote, so that a folder's data is not added to its own totals."""

import os
import zipfile
from contextlib import suppress
from pathlib import Path

SIGNATURE = "Worked out with llmcalc on"  # near the top of each page and workbook
_LIST = ".llmcalc-reports"  # a CSV file has no room for a signature, so its folder names it
_HEAD = 16_384


def is_own_report(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with suppress(OSError, zipfile.BadZipFile, KeyError, RuntimeError):
        if os.path.basename(path) in _listed(Path(path).parent):
            return True
        if path.lower().endswith((".html", ".htm")):
            with open(path, "rb") as page:
                return SIGNATURE.encode() in page.read(_HEAD)
        if path.lower().endswith(".xlsx"):
            return _is_signed(path)
    return False


def list_as_report(path: Path) -> None:
    if path.name not in _listed(path.parent):
        with path.with_name(_LIST).open("ab") as names:
            names.write(os.fsencode(path.name) + b"\n")


def _listed(folder: Path) -> list[str]:
    try:
        return os.fsdecode((folder / _LIST).read_bytes()).splitlines()
    except OSError:
        return []


def _is_signed(path: str) -> bool:
    with zipfile.ZipFile(path) as book:

        def has(part: str, text: str) -> bool:
            with book.open(part) as file:
                return text.encode() in file.read(_HEAD)

        texts = (name for name in book.namelist() if name.endswith(".xml"))
        return has("xl/workbook.xml", '"Working"') and any(has(n, SIGNATURE) for n in texts)

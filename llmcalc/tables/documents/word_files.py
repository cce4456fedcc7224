"""Tells a Word file from other zip files, without importing its reader."""

import re
import zipfile
from pathlib import Path

WORD_BODY = re.compile(r"word/document\d*\.xml")


def is_word_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(map(WORD_BODY.fullmatch, archive.namelist()))
    except zipfile.BadZipFile:
        return False

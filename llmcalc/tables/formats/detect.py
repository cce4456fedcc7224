"""Tells what kind of file this is, by its contents, and hands it to that kind's reader."""

import gzip
import re
import zlib
from pathlib import Path

from llmcalc.tables.connection import Connection
from llmcalc.tables.documents.word_files import is_word_file
from llmcalc.tables.formats.decoding import to_utf8
from llmcalc.tables.formats.delimited import read_delimited
from llmcalc.tables.layout.grid import Contents, Layouts, scratch_path
from llmcalc.tables.model import Options, TableError

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHERS = {b"\x89PNG": "an image", b"\xff\xd8\xff": "an image"}
_PDF_START = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-")
_BANKS = {
    "ofx": re.compile(r"\s*(OFXHEADER\s*:|(<[?!][^>]*>\s*)*<(\?OFX\s|OFX[\s>]))", re.I),
    "camt": re.compile(r"\s*<.*(camt\.05[234]|[<:]BkToCstmr)", re.S),
    "mt940": re.compile(r"(?s:.*?)(^|\n|\{4:)\W{0,2}:20:.*[\r\n@](?s:.*):(25|28C?|60[FM]):"),
    "qif": re.compile(r"\s*!(type:|account\s|option:|clear:)", re.I),
}
_JSON_NAME = re.compile(r"\.(json|jsonl|ndjson|geojson)(\.gz)?$", re.I)
_JSON_START = re.compile(r'\s*(```\w*\s*)?(\{\s*["}]|\[\s*([\[\]{"]|-?[\d.]+\s*(,|\]\s*$)))')
_MARKUP_START = re.compile(
    r"\s*<(!doctype|!--|\?xml|html|(head|meta|style|body|div|table|workbook)[\s>])"
    r"|[^,;\t]*<table[\s>]",  # after a title
    re.I,
)


def read_file(
    db: Connection, path: Path, source: str, options: Options, layouts: Layouts | None = None
) -> Contents:
    if _start(path).startswith(b"\x1f\x8b"):
        path = _gunzipped(path, options)
    start = _start(path)
    for signature, kind in _OTHERS.items():
        if start.startswith(signature):
            raise TableError(f"it is {kind}, not a table")
    if _PDF_START.match(start):
        from llmcalc.tables.documents.contents import read_pdf_tables

        return read_pdf_tables(path, options)
    if start.startswith(b"PK") and is_word_file(path):
        from llmcalc.tables.documents.contents import read_word_tables

        return read_word_tables(path, options)
    if start.startswith(_WORKBOOKS):
        from llmcalc.tables.formats.workbooks import read_workbook

        return read_workbook(path, options)
    if start.startswith(b"PAR1") and not start[4:5].isalnum():
        from llmcalc.tables.formats.parquet import read_parquet

        return read_parquet(db, path, options)
    if start.startswith(b"SQLite format 3\0"):
        from llmcalc.tables.formats.sqlite import read_sqlite

        return read_sqlite(path)
    return _read_text(path, source, options, layouts)


def _read_text(path: Path, source: str, options: Options, layouts: Layouts | None) -> Contents:
    path, remarks = to_utf8(path, options.encoding)
    start = _start(path).decode("utf-8", "replace")
    if bank_format := next((name for name, sign in _BANKS.items() if sign.match(start)), None):
        from llmcalc.tables.formats.banks.read import read_bank_file

        contents = read_bank_file(path, bank_format, options)
    elif _MARKUP_START.match(start):
        from llmcalc.tables.formats.html_tables import read_html

        contents = read_html(path, options)
    elif _JSON_START.match(start) or _JSON_NAME.search(source):
        from llmcalc.tables.formats.json_tables import read_json

        contents = read_json(path, options)
    else:
        contents = Contents([read_delimited(path, options, layouts)])
    for grid in contents.grids:
        grid.remarks[:0] = remarks
    return contents


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(1024)


def _gunzipped(path: Path, options: Options) -> Path:
    target = scratch_path(path.parent)
    try:
        with gzip.open(path) as packed, target.open("wb") as out:
            while chunk := packed.read(2**20):
                out.write(chunk)
                options.check_size(out.tell(), "decompressed, it")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise TableError("its gzip data is damaged or cut short") from None
    return target

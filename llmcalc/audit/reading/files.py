"""Tells what kind of file a report is, and hands it to that kind's reader."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from llmcalc.audit.blocks import Block, Piece, TableBlock, TextBlock
from llmcalc.audit.reading.html import html_blocks
from llmcalc.audit.reading.markdown import markdown_blocks
from llmcalc.config.settings import Settings
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.text import well_formed
from llmcalc.events import Emit

MOST_BYTES = 20 * 2**20  # of text
_DOCUMENTS = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HTML = re.compile(
    r"\s*(?:<!--.*?-->\s*)*<(?:!doctype|\?xml|html|head|meta|body|div|table|h[1-6]|p)\b",
    re.I | re.S,
)
_BULLET = re.compile(r"[•◦▪‣●–-] +")


def read_report(path: Path, settings: Settings, emit: Emit) -> list[Block]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise LlmcalcError(f"cannot read {path}: {error.strerror}") from None
    if data.startswith(_DOCUMENTS):
        return list(_document_blocks(path, settings, emit))
    return blocks_of_bytes(data, str(path), settings)


def blocks_of_bytes(data: bytes, name: str, settings: Settings) -> list[Block]:
    if data.startswith(_DOCUMENTS):
        raise LlmcalcError(f"cannot read {name}: give a PDF or Word file by its name")
    if len(data) > MOST_BYTES:
        raise LlmcalcError(f"cannot read {name}: a report has at most 20 MB of text")
    try:
        text = data.decode(settings.encoding or "utf-8-sig")
    except LookupError:
        raise LlmcalcError(f"--encoding {settings.encoding} is not a known text encoding") from None
    except UnicodeError:
        import chardet

        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(data, encoding_era=era, prefer_superset=True, max_bytes=len(data))
        text = data.decode(found["encoding"], "replace") if found["encoding"] else "\0"
    if "\0" in text:
        raise LlmcalcError(f"cannot read {name}: it is not Markdown, text, HTML, Word or PDF")
    return blocks_of_text(text, name)


def blocks_of_text(text: str, name: str = "") -> list[Block]:
    if len(text) > MOST_BYTES:
        raise LlmcalcError(f"cannot read {name or 'the text'}: a report has at most 20 MB of text")
    text = well_formed(text)
    is_markdown = name.lower().endswith((".md", ".markdown"))
    if name.lower().endswith((".html", ".htm")) or (_HTML.match(text) and not is_markdown):
        return html_blocks(text)
    return list(markdown_blocks(text))


def _document_blocks(path: Path, settings: Settings, emit: Emit) -> Iterator[Block]:
    from llmcalc.tables.documents.blocks import Paragraph
    from llmcalc.tools.workspace import Workspace

    with closing(Workspace(settings, emit=emit)) as workspace:
        blocks = workspace.database.read_document(path)
    level = 1  # only the first heading, the title, is known to stand over the others
    for block in blocks:
        if not isinstance(block, Paragraph):
            rows = zip(block.rows, block.places, strict=True)
            yield TableBlock(
                [[Piece(cell, line, page) for cell in row] for row, (page, line) in rows]
            )
        elif block.is_heading:
            yield TextBlock(Piece(block.text, block.line, block.page), "heading", level)
            level = 2
        elif bullet := _BULLET.match(block.text):
            yield TextBlock(Piece(block.text[bullet.end() :], block.line, block.page), "item")
        else:
            yield TextBlock(Piece(block.text, block.line, block.page))

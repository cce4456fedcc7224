"""The way in to the readers of documents."""

from pathlib import Path

from llmcalc.tables.documents.blocks import Block
from llmcalc.tables.documents.word import read_word
from llmcalc.tables.documents.word_files import is_word_file
from llmcalc.tables.model import Options, TableError


def read_blocks(path: Path, options: Options) -> list[Block]:
    if is_word_file(path):
        return read_word(path, options)
    with path.open("rb") as stream:
        if b"%PDF-" not in stream.read(1024):
            raise TableError("it is neither a PDF nor a Word file (.docx)")
    from llmcalc.tables.documents.flow import blocks_of
    from llmcalc.tables.documents.pdf import read_pdf

    return blocks_of(read_pdf(path, options).pages)

"""Hands a bank's file to the reader of its format."""

from pathlib import Path

from llmcalc.tables.formats.banks.camt import read_camt
from llmcalc.tables.formats.banks.mt940 import read_mt940
from llmcalc.tables.formats.banks.ofx import read_ofx
from llmcalc.tables.formats.banks.qif import read_qif
from llmcalc.tables.layout.grid import Contents
from llmcalc.tables.model import Options
from llmcalc.tables.statements.grid import statement_grid

_GROWTH = 10  # a file takes about this many times its size in memory


def read_bank_file(path: Path, bank_format: str, options: Options) -> Contents:
    options.check_size(path.stat().st_size * _GROWTH, "in memory, it")
    text = path.read_text(encoding="utf-8")
    if bank_format == "qif":
        statements = read_qif(text, options)
    else:
        statements = {"ofx": read_ofx, "camt": read_camt, "mt940": read_mt940}[bank_format](text)
    return Contents([statement_grid(statements, path.parent, bank_format)])

"""A result of the calculator's as CSV or TSV. The database writes a query's."""

import csv
import io
import re
from fractions import Fraction
from pathlib import Path

from llmcalc.calc import Columns
from llmcalc.calc.bindings import Binding, UserFunction
from llmcalc.calc.formatter import Formatter
from llmcalc.calc.values import Value
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.files import write_text
from llmcalc.core.text import FORMULA

SEPARATORS = {".csv": ",", ".tsv": "\t"}


def write_delimited(path: Path, binding: Binding, heading: str, digits: int) -> int:
    """Write a table, a list or one value, and count its rows."""
    value, formatter = binding.value, Formatter(digits, exact=binding.exact)

    def shown(item: Value) -> str:
        return (
            _inert(item) if isinstance(item, str) else formatter.show(item).text.removeprefix("≈ ")
        )

    if isinstance(value, Columns):
        if not value.complete:
            raise LlmcalcError(f"Only the first rows of {heading} are kept.")
        headings, cells = list(value.columns), zip(*value.columns.values(), strict=True)
        rows = [[shown(c) if isinstance(c, str | Fraction) else c for c in row] for row in cells]
    elif isinstance(value, UserFunction):
        raise LlmcalcError(f"{heading} is a function, so it has no rows.")
    else:
        headings, rows = (
            [heading],
            [[shown(x)] for x in (value if isinstance(value, list) else [value])],
        )
    text = io.StringIO()
    writer = csv.writer(text, delimiter=SEPARATORS[path.suffix.lower()], lineterminator="\n")
    writer.writerow(map(_inert, headings))
    writer.writerows(rows)
    write_text(path, text.getvalue())
    return len(rows)


def _inert(text: str) -> str:
    return re.sub(FORMULA, r"'\1", text)

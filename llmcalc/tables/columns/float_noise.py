"""Clears a column of the error that floating-point arithmetic left in it: 0.30000000000000004."""

from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.model import Remark

_PLACES = 6  # at most, once the error is gone
_LONG = r"-?\d+\.\d{9,}|-?\d\.\d{9,}[eE]-1\d"
# A double is printed with up to 17 digits. A number with more, or far fewer, was meant.
_DIGITS = "length(ltrim(regexp_replace(regexp_replace({}, '[eE].*', ''), '\\D', '', 'g'), '0'))"


def clear_float_noise(db: Connection, table: str, width: int) -> dict[int, Remark]:
    """Round a column of text cells if every long number in it is a short one with such an error."""
    cells = [f"c{place}" for place in range(width)]
    tests = (f"bool_or(strlen({c}) > 14 AND regexp_full_match({c}, '{_LONG}'))" for c in cells)
    has_long = one_row(db, f"SELECT {', '.join(tests)} FROM {table}")
    remarks = {}
    for place, cell in enumerate(cells):
        if not has_long[place]:
            continue
        is_long = f"regexp_full_match({cell}, '{_LONG}')"
        rounded = f"TRY_CAST({cell}::DOUBLE AS DECIMAL(18,{_PLACES}))"
        are_few = f"(SELECT count(*) FILTER ({is_long}) < count(*) / 2 FROM {table})"
        is_noise, example = one_row(
            db,
            f"""SELECT bool_and(coalesce({_DIGITS.format(cell)} BETWEEN 15 AND 17
                AND abs({cell}::DOUBLE - {rounded}::DOUBLE) < 1e-11 + 1e-14 * abs({cell}::DOUBLE)
                AND ({rounded} <> 0 OR {are_few}), false)), min({cell})
            FROM {table} WHERE {is_long}""",
        )
        if is_noise:
            short = f"rtrim(rtrim({rounded}::VARCHAR, '0'), '.')"
            db.execute(f"UPDATE {table} SET {cell} = {short} WHERE {is_long}")
            remarks[place] = Remark("floating-point error in some cells rounded away", (example,))
    return remarks

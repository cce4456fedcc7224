"""SQL that clears a cell of what is no part of its value."""

from llmcalc.tables.names import literal

_BLANKS = " \t\r\n\0\ufeff\u200b\u200e\u200f\u202a\u202b\u202c"  # with marks of text direction
_NARROW = "0123456789.,-"
_WIDE = "".join(chr(ord(character) + 0xFEE0) for character in _NARROW)
_FORMULA = '^="([^"]*)"$'  # how exports keep a spreadsheet from dropping leading zeros


def tidied(cell: str) -> str:
    """A cell without outer spaces, and in the one spelling that a typed query has."""
    spaced = f"replace(replace(replace({cell}, chr(160), ' '), chr(8239), ' '), chr(8201), ' ')"
    text = rf"regexp_replace(nfc_normalize(trim({spaced}, {literal(_BLANKS)})), '{_FORMULA}', '\1')"
    # 32 is a space, and 34 the quote that ends a formula.
    is_plain = f"strlen({cell}) = length({cell}) AND ascii({cell}) > 32 AND ascii({cell}[-1]) > 34"
    return f"""CASE WHEN {is_plain} THEN {cell}
        WHEN regexp_full_match({cell}, '[{_WIDE}{_NARROW}]+')
            THEN translate({cell}, '{_WIDE}', '{_NARROW}')
        ELSE nullif({text}, '') END"""

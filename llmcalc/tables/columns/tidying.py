"""SQL that clears a cell of what is no part of its value."""

from llmcalc.tables.names import literal

_BLANKS = " \t\r\n\0\ufeff\u200b\u200e\u200f\u202a\u202b\u202c"  # with marks of text direction
_NARROW = "0123456789.,-"
_WIDE = "".join(chr(ord(character) + 0xFEE0) for character in _NARROW)
_FORMULA = '^="([^"]*)"$'  # how exports keep a spreadsheet from dropping leading zeros
_ODD_ENDS = ' \t\r\n\0"'  # a quote may end a formula; suffix() is far quicker than slicing


def tidied(cell: str) -> str:
    """A cell without outer spaces, and in the one spelling that a typed query has."""
    spaced = f"replace(replace(replace({cell}, chr(160), ' '), chr(8239), ' '), chr(8201), ' ')"
    text = rf"regexp_replace(nfc_normalize(trim({spaced}, {literal(_BLANKS)})), '{_FORMULA}', '\1')"
    odd_end = " OR ".join(f"suffix({cell}, chr({ord(end)}))" for end in _ODD_ENDS)
    is_plain = f"strlen({cell}) = length({cell}) AND {cell} >= '!' AND NOT ({odd_end})"
    return f"""CASE WHEN {is_plain} THEN {cell}
        WHEN regexp_full_match({cell}, '[{_WIDE}{_NARROW}]+')
            THEN translate({cell}, '{_WIDE}', '{_NARROW}')
        ELSE nullif({text}, '') END"""

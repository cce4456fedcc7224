"""Names that SQL takes without quotes, and quoting for everything else."""

import re
import unicodedata
from collections.abc import Collection, Iterable

_SIGNS = {"%": " pct ", "#": " num "}


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    quoted = "'" + str(text).replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in quoted else quoted


def literals(texts: Iterable[object]) -> str:
    return ", ".join(map(literal, texts))


def plain_name(heading: str, fallback: str, reserved: Collection[str]) -> str:
    """`Unit Price (€)` becomes `unit_price`, `2024` becomes `_2024`, and `order` `order_`."""
    text = re.sub(r"(^|\.)\+(?=\d)", r"\1plus_", heading)
    text = re.sub(r"(^|\.)-(?=\d)", r"\1minus_", text)
    kept: list[str] = []
    for character in unicodedata.normalize("NFKD", text).lower():
        if unicodedata.category(character).startswith("M"):
            if kept and not kept[-1].isascii():  # an accent on a Latin letter is dropped
                kept.append(character)
        else:
            kept.append(character if character.isalnum() else _SIGNS.get(character, " "))
    name = unicodedata.normalize("NFC", "_".join("".join(kept).split()))[:64].rstrip("_")
    if not name:
        return fallback
    if name[0].isdigit():
        return f"_{name}"
    return f"{name}_" if name in reserved else name


def unused(name: str, taken: Collection[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate

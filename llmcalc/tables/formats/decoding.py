"""Turns a text file in any usual encoding into UTF-8."""

import codecs
import re
import shutil
import unicodedata
from pathlib import Path

from llmcalc.tables.layout.grid import scratch_path
from llmcalc.tables.model import Remark, TableError

_CHUNK = 2**20
_MARKS = {  # UTF-32's first, as they start like UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def _latin(*alphabets: str) -> str:
    return "|".join(f"(?i:[a-z{letters}]*)" for letters in alphabets)


# What a word looks like in the languages that use each code page. The first wins a tie.
_WORDS = {
    "cp1252": _latin(
        "àâçéèêëîïôùûüœ", "äöüß", "áéíñóúüºª", "áàâãçéêíóôõúºª", "àèéìòù", "åäöæøé", "µ"
    ),
    "cp1250": _latin("áčďéěíňóřšťúůýžäľô", "ąćęłńóśźż", "áéíóöőúüű", "ăâîşţ", "čćđšž"),
    "cp1254": _latin("çğıöşüİ"),
    "cp1251": "[А-ЯЁЄІЇ]?[а-яёєії]*|[А-ЯЁЄІЇ]*",
    "cp1253": "[Ά-Ω]?[ά-ώ]*|[Ά-Ω]*",
    "cp949": "[가-힣]{2,}",
    "gb2312": "[一-鿿]{2,}",
    "cp932": "[ぁ-ヿ一-鿿]{2,}",
    "big5": "[一-鿿]{2,}",
}
_SIGNS = "€£¥°§©®™±×·«»‘’“”„–—…•№²³½¼¿¡´\xa0、。，（）：\u3000"


def to_utf8(path: Path, encoding: str) -> tuple[Path, list[Remark]]:
    """A file with the same text in UTF-8, without a byte-order mark: `path` itself if it is one."""
    with path.open("rb") as stream:
        start = stream.read(4096)
    marked = next((name for mark, name in _MARKS.items() if start.startswith(mark)), "")
    if declared := marked or encoding or _wide_encoding(start):
        try:
            return _transcoded(path, declared), []
        except LookupError:
            raise TableError(f"--encoding {encoding} is not a known text encoding") from None
        except UnicodeError:
            if declared != "utf-8-sig":
                raise TableError(f"it is not {declared} text; --encoding names another") from None
    if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", start)) > max(len(start) // 10, 2):
        raise TableError("it is not text, a workbook, Parquet or SQLite")
    if (sample := _first_invalid_utf8(path)) is None:
        return path, []
    as_utf8 = sample.decode("utf-8", "replace")
    if len(re.findall("[^\x00-\x7f\ufffd]", as_utf8)) > 2 * as_utf8.count("\ufffd") or marked:
        text = "read as UTF-8, but some bytes are not and became �; --encoding names another"
        return _transcoded(path, "utf-8-sig", "replace"), [Remark(text)]
    guess = max(_WORDS, key=lambda name: _plausibility(sample, name))
    text = f"not UTF-8, so read as {guess}; if letters look wrong, --encoding names another"
    return _transcoded(path, guess, "replace"), [Remark(text)]


def _wide_encoding(start: bytes) -> str:
    """UTF-16 without its mark shows in the zero byte beside every Latin letter and digit."""
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) < len(start) / 6 or min(even, odd) > max(even, odd) / 10 or not start:
        return ""
    return "utf-16-le" if odd > even else "utf-16-be"


def _first_invalid_utf8(path: Path) -> bytes | None:
    """Lines from around the first byte that is not UTF-8, if there is one."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as stream:
        while True:
            chunk = stream.read(_CHUNK)
            try:
                decoder.decode(chunk, final=not chunk)
            except UnicodeDecodeError as error:
                lines = error.object.splitlines()
                return b"\n".join(line for line in lines if not line.isascii())[: 2**16]
            if not chunk:
                return None


def _plausibility(sample: bytes, encoding: str) -> float:
    """The share of words with letters beyond ASCII that some language could have."""
    text = unicodedata.normalize("NFC", sample.decode(encoding, "replace"))
    pieces = re.split(f"[\x00-@\\[-`{{-\x7f{_SIGNS}]+", text)
    words = [piece for piece in pieces if not piece.isascii()]
    plausible = sum(bool(re.fullmatch(_WORDS[encoding], word)) for word in words)
    return plausible / len(words) if words else 1.0


def _transcoded(path: Path, encoding: str, errors: str = "strict") -> Path:
    target = scratch_path(path.parent)
    with (
        path.open(encoding=encoding, errors=errors, newline="") as source,
        target.open("w", encoding="utf-8", newline="") as out,
    ):
        shutil.copyfileobj(source, out, _CHUNK)
    return target

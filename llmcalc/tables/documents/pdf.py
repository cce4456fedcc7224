"""Takes the words of a PDF, with their places, and the rules drawn between them."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from llmcalc.tables.documents.lines import NARROWED, DrawnRule, PlacedWord, TextLine, lines_of
from llmcalc.tables.documents.wrapped_dates import with_whole_dates
from llmcalc.tables.model import Options, TableError
from llmcalc.tables.worker.interim import ask_password, reading_pages

_MOST_STROKES = 20_000  # on one page; more are a picture
_RAISED = dict(zip("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True))
_HYPHENS = {"\x02": "-", "\ufffe": "-", "\xad": "-"}  # PDFium marks one that ends a line
# Turns a page's text upright, for each quarter turn, and makes y count downwards.
_UPRIGHT = [(1, 0, 0, -1), (0, -1, -1, 0), (-1, 0, 0, 1), (0, 1, 1, 0)]


@dataclass
class PdfText:
    pages: list[list[TextLine]] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)  # pages that are a picture with no text


def read_pdf(path: Path, options: Options) -> PdfText:
    text = PdfText()
    try:
        with reading_pages() as report, closing(_opened(path)) as document:
            count = len(document)
            if count > options.max_pages:
                raise TableError(
                    f"it has {count} pages, more than {options.max_pages}; the setting max_pages"
                    " raises that"
                )
            for number in range(1, count + 1):
                with closing(document[number - 1]) as page:
                    text.pages.append(_lines(page, number))
                    if len(text.pages[-1]) < 3 and _is_picture(page):
                        text.scanned.append(number)
                report(number, count)
    except pdfium.PdfiumError:
        raise TableError("it is a PDF that is damaged or cut short") from None
    if not any(text.pages) or len(text.scanned) == len(text.pages):
        raise TableError(
            "it is a PDF with no text, such as a scan. Download it again as CSV or OFX, or add text"
            " to it with an OCR program such as ocrmypdf"
        )
    return text


def _opened(path: Path) -> pdfium.PdfDocument:
    password, attempt = None, 0
    while True:
        try:
            return pdfium.PdfDocument(path, password)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise TableError("it is locked by something other than a password") from None
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise
        password = ask_password(attempt)
        if password is None:
            cause = "the password is wrong" if attempt else "it is protected by a password"
            raise TableError(f"{cause}; type it in a terminal, or set LLMCALC_FILE_PASSWORD")
        attempt += 1


def _is_picture(page: pdfium.PdfPage) -> bool:
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], 1))
    return bool(2 * sum((box[2] - box[0]) * (box[3] - box[1]) for box in boxes) > width * height)


def _lines(page: pdfium.PdfPage, number: int) -> list[TextLine]:
    with closing(page.get_textpage()) as text:
        count = text.count_chars()
        turns = Counter(_turn(text.raw, index) for index in range(0, count, count // 60 + 1))
        del turns[None]
        if not turns:
            return []
        [(turn, _)] = turns.most_common(1)
        words = list(_words(text.raw, count, turn or 0))
    return with_whole_dates(lines_of(words, *_rules(page, turn or 0), number))


def _turn(text: object, index: int) -> int | None:
    """By how many quarters a character is turned. None for a slanting one, as in a watermark."""
    quarters: float = raw.FPDFText_GetCharAngle(text, index) / (math.pi / 2)
    if abs(quarters - round(quarters)) > 0.25 or raw.FPDFText_IsGenerated(text, index):
        return None
    return round(quarters) % 4


def _words(text: object, count: int, turn: int) -> Iterator[PlacedWord]:
    xx, xy, yx, yy = _UPRIGHT[turn]
    box = raw.FS_RECTF()
    word, is_kept = None, False
    for index in range(count + 1):
        code = raw.FPDFText_GetUnicode(text, index) if index < count else 0
        letter = chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else " "
        if letter.isspace():
            if word and is_kept:
                word.ends_in_space = not raw.FPDFText_IsGenerated(text, index)
                yield word
            word = None
            continue
        raw.FPDFText_GetLooseCharBox(text, index, box)
        x0, y0, x1, y1 = box.left, box.bottom, box.right, box.top
        left, right = xx * x0 + xy * y0, xx * x1 + xy * y1
        if left > right:
            left, right = right, left
        middle = (yx * (x0 + x1) + yy * (y0 + y1)) / 2
        height = abs(yx * (x1 - x0) + yy * (y1 - y0))
        letter = _HYPHENS.get(letter) or NARROWED.get(code, letter)
        if word and word.left - 1 < left < word.right + 0.3 * word.height:
            rise = (word.middle - middle) / word.height
            if abs(rise) < 0.6:
                if rise > 0.15 and height < 0.85 * word.height and word.text[-1].isdigit():
                    letter = _RAISED.get(letter, letter)  # a footnote's mark is not a digit more
                elif rise > 0.15 and word.text[-1] in _RAISED.values():
                    letter = _RAISED.get(letter, letter)
                word.text += letter
                word.right = max(word.right, right)
                continue
        if word and is_kept:
            yield word
        word = PlacedWord(left, right, letter, middle, max(height, 1))
        is_kept = _turn(text, index) == turn


def _rules(page: pdfium.PdfPage, turn: int) -> tuple[list[DrawnRule], list[DrawnRule]]:
    """The upright rules, and the level ones."""
    xx, xy, yx, yy = _UPRIGHT[turn]
    upright, level = set(), set()
    for count, (x0, y0, x1, y1) in enumerate(_strokes(page)):
        if count > _MOST_STROKES:
            return [], []
        left, right = sorted((round(xx * x0 + xy * y0, 1), round(xx * x1 + xy * y1, 1)))
        top, bottom = sorted((round(yx * x0 + yy * y0, 1), round(yx * x1 + yy * y1, 1)))
        if right - left < 2.5 and bottom - top > 4:
            upright.add(DrawnRule((left + right) / 2, top, bottom))
        elif bottom - top < 2.5 and right - left > 4:
            level.add(DrawnRule((top + bottom) / 2, left, right))
    return list(upright), list(level)


def _strokes(page: pdfium.PdfPage) -> Iterator[tuple[float, float, float, float]]:
    """The straight pieces of what is drawn. Of a filled shape, only a thin one counts."""
    x, y = ctypes.c_float(), ctypes.c_float()
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH]):
        matrix, outer = shape.get_matrix(), shape.container
        while outer:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        raw.FPDFPath_GetDrawMode(shape.raw, fill, is_stroked)
        outlines: list[list[tuple[float, float]]] = []
        for place in range(raw.FPDFPath_CountSegments(shape.raw)):
            segment = raw.FPDFPath_GetPathSegment(shape.raw, place)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if not outlines or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                outlines.append([])
            outlines[-1].append(matrix.on_point(x.value, y.value))
        for points in outlines:
            if is_stroked.value:
                yield from ((*a, *b) for a, b in pairwise(points))
            else:
                xs, ys = zip(*points, strict=True)
                yield min(xs), min(ys), max(xs), max(ys)

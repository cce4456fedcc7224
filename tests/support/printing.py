"""Writes small PDF and Word files."""

import ctypes
import zipfile
from hashlib import md5
from xml.sax.saxutils import escape

import pypdfium2 as pdfium
import pypdfium2.raw as raw

WIDTH, HEIGHT = 595, 842


class Printer:
    """Distances are in points, from the top left."""

    def __init__(self, font="Helvetica", size=9):
        self._font, self._size = font.encode(), size
        self._document = pdfium.PdfDocument.new()
        self._page = None
        self.pages = 0
        self.new_page()

    def new_page(self):
        self._finish_page()
        self._page = self._document.new_page(WIDTH, HEIGHT)
        self.pages += 1

    def text(self, x, y, text, *, right=False, size=None):
        if not text:
            return
        drawn = raw.FPDFPageObj_NewTextObj(self._document, self._font, size or self._size)
        encoded = ctypes.create_string_buffer((text + "\0").encode("utf-16-le"))
        raw.FPDFText_SetText(drawn, ctypes.cast(encoded, raw.FPDF_WIDESTRING))
        bounds = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(drawn, *bounds)
        left = x - bounds[2].value if right else x
        raw.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, left, HEIGHT - y)
        raw.FPDFPage_InsertObject(self._page, drawn)

    def row(self, y, columns, cells):
        """A negative place in `columns` is a right edge."""
        for x, cell in zip(columns, cells, strict=False):
            self.text(abs(x), y, cell, right=x < 0)

    def rows(self, y, columns, rows, step=14):
        for number, cells in enumerate(rows):
            self.row(y + number * step, columns, cells)

    def rule(self, x0, y0, x1, y1):
        path = raw.FPDFPageObj_CreateNewPath(x0, HEIGHT - y0)
        raw.FPDFPath_LineTo(path, x1, HEIGHT - y1)
        raw.FPDFPath_SetDrawMode(path, 0, True)
        raw.FPDFPage_InsertObject(self._page, path)

    def picture(self):
        """One that fills the page, as a scan does."""
        image = pdfium.PdfImage.new(self._document)
        image.set_bitmap(pdfium.PdfBitmap.new_native(4, 4, raw.FPDFBitmap_Gray))
        image.set_matrix(pdfium.PdfMatrix().scale(WIDTH, HEIGHT))
        self._page.insert_obj(image)

    def save(self, path):
        self._finish_page()
        self._document.save(path)
        self._document.close()
        return path

    def _finish_page(self):
        if self._page:
            self._page.gen_content()
            self._page.close()


def word_paragraph(text):
    return f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"


def word_table(rows):
    """A cell that starts with < is taken as XML."""

    def cell(text):
        return f"<w:tc>{text if text.startswith('<') else word_paragraph(text)}</w:tc>"

    return (
        f"<w:tbl>{''.join('<w:tr>' + ''.join(map(cell, row)) + '</w:tr>' for row in rows)}</w:tbl>"
    )


def write_word(path, *parts, start=""):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f'{start}<w:document xmlns:w="{space}"><w:body>{"".join(parts)}</w:body></w:document>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", body)
    return path


def write_locked_pdf(path, password, rows):
    """A table behind the PDF standard's oldest cipher, which PDFium reads but cannot write."""
    padding = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
    padded = (password.encode() + padding)[:32]
    owner = _rc4(md5(padded).digest()[:5], padded)
    key = md5(padded + owner + b"\xff" * 4 + b"0" * 16).digest()[:5]
    text = " ".join(
        f"BT /F 9 Tf {40 + 150 * x} {700 - 14 * y} Td ({cell}) Tj ET"
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    stream = _rc4(md5(key + b"\4\0\0\0\0").digest()[:10], text.encode())
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {WIDTH} {HEIGHT}]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream.decode('latin-1')}\nendstream",
        f"<</Filter/Standard/V 1/R 2/P -1/O<{owner.hex()}>/U<{_rc4(key, padding).hex()}>>>",
    ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    trailer = f"trailer\n<</Root 1 0 R/Encrypt 5 0 R/ID[({'0' * 16})({'0' * 16})]>>\n%%EOF\n"
    path.write_text(f"%PDF-1.4\n{body}{trailer}", encoding="latin-1", newline="")
    return path


def _rc4(key, data):
    box, j = list(range(256)), 0
    for i in range(256):
        j = (j + box[i] + key[i % len(key)]) % 256
        box[i], box[j] = box[j], box[i]
    out, j = bytearray(), 0
    for place, byte in enumerate(data, 1):
        i = place % 256
        j = (j + box[i]) % 256
        box[i], box[j] = box[j], box[i]
        out.append(byte ^ box[(box[i] + box[j]) % 256])
    return bytes(out)

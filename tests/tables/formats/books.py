"""Small workbooks, made in memory."""

import io
import zipfile

import openpyxl


def xlsx(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(data := io.BytesIO())
    return data.getvalue()


def zipped(**parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def repacked(data, *changes):
    """A zip archive with each (old, new) pair replaced in its parts and in their names."""

    def changed(text):
        for old, new in changes:
            text = text.replace(old, new)
        return text

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return zipped(**{changed(n): changed(archive.read(n).decode()) for n in archive.namelist()})


def ods(cells):
    """One column, `x`. Each cell is the XML from its attributes to the end of its content."""
    cells = ['office:value-type="string"><text:p>x</text:p>', *cells]
    rows = "".join(
        f"<table:table-row><table:table-cell {cell}</table:table-cell></table:table-row>"
        for cell in cells
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="S">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    parts = {"content.xml": content, "META-INF/manifest.xml": "<manifest/>"}
    return zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", **parts)

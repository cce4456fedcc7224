"""Converts a downloaded page to plain text, keeping each number as a browser shows it."""

import re
from collections import Counter
from html.parser import HTMLParser

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, resolve_encoding

from llmcalc.core.errors import LlmcalcError
from llmcalc.core.text import printable
from llmcalc.web.download import Download

_MAX_PAGE_MB = 5
_HTML_START = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\^\[[^\]\n]{1,20}\]")
_GAP_OUTSIDE_A_FIGURE = re.compile(r"(?<!\d) | (?!\d)")

_UNSEEN = re.compile("script|style|template|svg|nav|select")
_EMPTY = re.compile("area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_END_IS_OPTIONAL = re.compile("p|li|dt|dd|tr|td|th")
_BLOCK = re.compile(
    "title|h[1-6]|p|div|br|hr|pre|[oud]l|li|d[td]|table|caption|tr|main|section|article|aside"
    "|header|footer|blockquote|figure|figcaption|details|summary|address|form"
)
# Without these, 10<sup>3</sup> would read as 103, and a struck-out price as the price.
_OPENING_MARK = {"sup": "^", "sub": "_", "td": " | ", "th": " | ", "del": " ~~", "s": " ~~"}
_CLOSING_MARK = {"del": "~~ ", "s": "~~ "}


def page_text(download: Download) -> str:
    if len(download.data) > _MAX_PAGE_MB * 2**20:
        raise LlmcalcError(f"{download.url} is over {_MAX_PAGE_MB} MB, too long to read as a page.")
    text = _decoded(download)
    kind = download.content_type
    if "\0" in text or not (kind.startswith("text/") or "xml" in kind or not kind):
        raise LlmcalcError(f"{download.url} is not a page or a table ({kind or 'binary data'}).")
    if "html" in kind or _HTML_START.match(text):
        text = _visible(text)
    return printable("\n".join(text.splitlines())).strip()


def split_text(text: str, size: int) -> list[str]:
    """Split into parts of at most `size` characters, between lines or words if possible."""
    parts, start = [], 0
    while len(text) - start > size:
        window = text[start : start + size]
        gaps = [gap.end() for gap in _GAP_OUTSIDE_A_FIGURE.finditer(window, 0, size - 1)]
        length = (
            window.rfind("\n", size // 2) + 1
            or max((gap for gap in gaps if gap < size - 1), default=0)
            or len(window.rstrip("0123456789.,-"))
            or size
        )
        parts.append(window[:length].strip())
        start += length
    return [part for part in (*parts, text[start:].strip()) if part]


def _decoded(download: Download) -> str:
    try:
        return download.data.decode("utf-8-sig")  # servers often label UTF-8 as Latin-1
    except UnicodeError:
        # Left to guess, w3lib reads the "£5" of an unlabelled page as "Ł5".
        label = resolve_encoding(download.charset) or html_body_declared_encoding(download.data)
        return html_to_unicode(f"charset={label or 'cp1252'}", download.data)[1]


def _visible(html: str) -> str:
    reader = _Reader()
    # A browser shows nothing of a tag or comment that never ends. The parser's `close` would try
    # it again from each "<", which takes minutes. The last line break brings out the last text.
    reader.feed(html.replace("<![", "<!-[") + "\n")  # and "<![" starts a comment, not a section
    if ">" in reader.rawdata and not reader.cdata_elem:
        reader.pieces.append("\n[The rest of the page is inside a tag or comment that never ends.]")
    text = _FOOTNOTE.sub(" ", "".join(reader.pieces))
    lines = (re.sub(" +", " ", line).strip().removeprefix("| ") for line in text.split("\n"))
    return "\n".join(line for line in lines if line.strip("| "))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._open: list[tuple[str, bool]] = []  # each open element, and whether it is hidden
        self._depths: Counter[str] = Counter()  # how many of each tag are open
        self._closed = False  # an element has ended since the last text

    @property
    def _hidden(self) -> bool:
        return bool(self._open) and self._open[-1][1]

    def _within(self, *tags: str) -> bool:
        return any(self._depths[tag] for tag in tags)

    def _pop(self) -> tuple[str, bool]:
        element = self._open.pop()
        self._depths[element[0]] -= 1
        return element

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._open and self._open[-1][0] == tag and _END_IS_OPTIONAL.fullmatch(tag):
            self._pop()
        attributes = dict(attrs)
        hidden = self._hidden or bool(
            _UNSEEN.fullmatch(tag)
            or "hidden" in attributes
            or _HIDING_STYLE.search(attributes.get("style") or "")
        )
        if not hidden:
            self._mark(tag, _OPENING_MARK)
        if not _EMPTY.fullmatch(tag):
            self._depths[tag] += 1
            self._open.append((tag, hidden))

    def handle_endtag(self, tag: str) -> None:
        if self._within(tag):
            while (element := self._pop())[0] != tag:
                pass
            if not element[1]:
                self._mark(tag, _CLOSING_MARK)
            self._closed = True

    def handle_data(self, data: str) -> None:
        if self._hidden or not data:
            return
        # Keep <b>12</b><i>34</i> as two numbers: CSS, which is ignored here, usually spaces them.
        if self._closed and data[0].isdigit() and self.pieces and self.pieces[-1][-1].isdigit():
            self.pieces.append(" | ")
        self.pieces.append(data if self._within("pre") else re.sub(r"[ \t\r\n]+", " ", data))
        self._closed = False

    def _mark(self, tag: str, marks: dict[str, str]) -> None:
        if _BLOCK.fullmatch(tag):
            in_a_cell = tag not in ("table", "tr") and self._within("td", "th")
            self.pieces.append(" " if in_a_cell else "\n")
        elif tag in marks:
            self.pieces.append(marks[tag])

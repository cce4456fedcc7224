"""The `fetch` tool: a page as text, or data as a table.

A URL can carry data away, and a cell or a page may ask the model to build such a URL. So none is
opened unless the user typed it, character for character, or approves it.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from llmcalc.core.errors import LlmcalcError
from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import ToolResult
from llmcalc.events import Notice
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

if TYPE_CHECKING:
    from llmcalc.web.download import Download

PART_CHARACTERS = 10_000

_URL = re.compile(r'https?://[^\s<>"“”]+', re.IGNORECASE)
_CLOSING_PUNCTUATION = ".,;:!?)]}'’`*。"
_DATA_TYPE = re.compile(r"json|csv|tab-separated|spreadsheet|ms-excel|parquet")
_DATA_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".ods", ".parquet")
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')


def fetch_tool(workspace: Workspace) -> Tool:
    pages: dict[str, tuple[str, list[str]]] = {}  # so that all parts come from one download

    def fetch(url: str, part: int = 1) -> ToolResult:
        """Read a web page as text, or load JSON or CSV from a URL as a table."""
        from llmcalc.web.download import download, host_of
        from llmcalc.web.page_text import page_text, split_text

        if part == 1 or url not in pages:
            _require_consent(url, host_of(url), workspace)
            fetched = download(url, workspace.settings)
            if _is_data(fetched):
                return _load(fetched, workspace)
            pages[url] = fetched.url, split_text(page_text(fetched), PART_CHARACTERS)
        return _page(*pages[url], part)

    return Tool.from_function(fetch, workspace)


def was_typed(url: str, user_texts: Iterable[str]) -> bool:
    """Whether the user wrote this whole URL, perhaps with a sentence's punctuation after it."""
    return any(
        typed.startswith(url) and not typed[len(url) :].strip(_CLOSING_PUNCTUATION)
        for text in user_texts
        for typed in _URL.findall(text)
    )


def _require_consent(url: str, host: str, workspace: Workspace) -> None:
    if was_typed(url, workspace.user_texts):
        return
    if not url.isprintable() or " " in url:
        raise LlmcalcError("Not opened: the URL has spaces or invisible characters.")
    if workspace.confirm is None:
        raise LlmcalcError("Not opened: only a URL exactly as the user typed it may be. Ask them.")
    if not workspace.confirm(f"Open {url} (a URL you did not type, on {host})?"):
        raise LlmcalcError("Not opened: the user declined.")


def _is_data(download: "Download") -> bool:
    """Many servers send data as plain text, so its name and first bytes count too."""
    if "html" in download.content_type:
        return False
    return bool(
        _DATA_TYPE.search(download.content_type)
        or urlsplit(download.url).path.lower().endswith(_DATA_SUFFIXES)
        or _JSON_START.match(download.data)
    )


def _load(download: "Download", workspace: Workspace) -> ToolResult:
    from llmcalc.tools.builtin.table_notes import table_note

    loaded = workspace.database.load_bytes(download.data, download.url)
    for note in loaded.notes:
        workspace.emit(Notice(note))
    workspace.pending_notes.append(table_note(workspace, loaded))
    return ToolResult(f"Loaded for `query`: {', '.join(table.name for table in loaded.tables)}")


def _page(url: str, parts: list[str], part: int) -> ToolResult:
    if not parts:
        raise LlmcalcError(f"{url} has no text. It may need JavaScript, which is not run.")
    if not 1 <= part <= len(parts):
        raise LlmcalcError(f"There is no part {part}: the page has {len(parts)}.")
    text = parts[part - 1]
    which = f", part {part} of {len(parts)}" if len(parts) > 1 else ""
    return ToolResult(
        f"Text of {url}{which}:\n{text}",
        values=(ResultValue(url, text, expression=url, from_web=True),),
    )

"""Writes checked reports to a file, in the format that its name asks for."""

from collections.abc import Sequence
from pathlib import Path

from llmcalc.audit.findings import CheckedReport
from llmcalc.core.errors import UsageError
from llmcalc.core.files import replacing, write_text


def check_output(path: Path, reports: Sequence[str]) -> None:
    """Refuses a name before the work begins."""
    if path.suffix.lower() not in (".html", ".htm", ".xlsx", ".calc"):
        raise UsageError(
            f"cannot write {path}: end the name in .html for the report with its figures coloured, "
            ".xlsx for a list of them, or .calc for a sheet"
        )
    if any(path.resolve() == Path(report).expanduser().resolve() for report in reports):
        raise UsageError(f"cannot write {path}: it is one of the files that are being checked")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")


def write_output(path: Path, reports: Sequence[CheckedReport]) -> None:
    if path.suffix.lower() == ".xlsx":
        from llmcalc.audit.output.workbook import write_workbook

        with replacing(path) as file:
            write_workbook(file, reports)
    elif path.suffix.lower() == ".calc":
        from llmcalc.audit.output.sheet import sheet_of

        write_text(path, sheet_of(reports, path.parent))
    else:
        from llmcalc.audit.output.page import page_of

        write_text(path, page_of(reports))

"""Measures the reading of bank files, PDF and Word files, and the proof of that reading.

    python -m benchmarks.documents published DATA FOLDER
    python -m benchmarks.documents icdar FOLDER
    python -m benchmarks.documents printed
    python -m benchmarks.documents speed

DATA/documents.jsonl says where each published file comes from; FOLDER holds them under their own
names. For icdar, FOLDER is a half of the ICDAR 2013 table competition's documents. The last two
need no data. icdar and speed compare with pdfplumber and camelot, which must be installed.
"""

import argparse
import json
import os
import tempfile
import time
import warnings
from collections import Counter
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from benchmarks import icdar
from llmcalc.config.settings import Settings
from llmcalc.tables import Database, TableError
from llmcalc.tables.documents.blocks import PrintedTable
from llmcalc.tables.names import identifier
from tests.support.statements import LAYOUTS, damaged, print_statement, seeded_account

_ROWS_A_PAGE = 36


def published(data: Path, folder: Path) -> None:
    """A bank file's sum is that of amount. In a document it is any column's, as headings differ."""
    cases = [json.loads(line) for line in (data / "documents.jsonl").read_text().splitlines()]
    right = 0
    for case in cases:
        os.environ["LLMCALC_FILE_PASSWORD"] = case.get("password", "")
        name = Path(case["path"]).name
        with closing(Database(Settings())) as database:
            table = database.load(str(folder / name)).tables[0]
            columns = [c.name for c in table.columns if c.type.startswith(("DECIMAL", "BIGINT"))]
            if case["format"] not in ("pdf", "docx", "html"):
                columns = ["amount"]
            sums = ", ".join(f"sum({identifier(column)})" for column in columns)
            [found] = database.query(f"SELECT {sums} FROM {table.name}").rows
        is_right = table.rows == case["rows"] and Decimal(case["sum"]) in found
        right += is_right
        print(f"{'right' if is_right else 'WRONG'}  {name}: {table.size}, proof {table.proof}")
    print(f"{right} of {len(cases)} have the row count and the sum")


def _plumber_tables(path: Path) -> list[icdar.Rows]:
    import pdfplumber

    with pdfplumber.open(path) as pdf:
        return [table for page in pdf.pages for table in page.extract_tables()]


def _camelot_tables(path: Path) -> list[icdar.Rows]:
    import camelot

    warnings.simplefilter("ignore")
    return [table.data for table in camelot.read_pdf(str(path), pages="all", flavor="auto")]


def compare_on_icdar(folder: Path) -> None:
    with closing(Database(Settings())) as database:

        def ours(path: Path) -> list[icdar.Rows]:
            blocks = database.read_document(path)
            return [block.rows for block in blocks if isinstance(block, PrintedTable)]

        finders = {"llmcalc": ours, "pdfplumber": _plumber_tables, "camelot": _camelot_tables}
        for name, find in finders.items():
            wrong, count, seconds = icdar.score(folder, find)
            print(f"{name}: {count - len(wrong)} of {count} tables right, in {seconds:.1f} s")
            if find is ours:
                print(f"  wrong: {', '.join(wrong)}")


def printed(folder: Path, seeds: range) -> None:
    path = folder / "statement.pdf"
    counts: Counter[str] = Counter()
    for name, layout in LAYOUTS.items():
        with closing(Database(Settings())) as database:
            for seed in seeds:
                account = seeded_account(layout, seed, 8 + seed * 37 % 110)
                print_statement(path, layout, account)
                table = database.load(str(path)).tables[0]
                wanted = [(e.day, " ".join(e.lines), e.amount, e.page) for e in account.entries]
                try:
                    rows = database.query(
                        "SELECT date, description, amount, page FROM statement"
                    ).rows
                except TableError:
                    rows = []
                outcomes = {
                    "every row exact": Counter(rows) == Counter(wanted),
                    "balances": table.proof == "balances",
                }
                for what, lose in (
                    ("a lost row reported", True),
                    ("a changed digit reported", False),
                ):
                    print_statement(path, layout, damaged(account, seed, lose=lose))
                    outcomes[what] = database.load(str(path)).tables[0].proof == "differs"
                counts.update(outcomes)
                counts["rows"] += len(wanted)
                if failed := [what for what, is_met in outcomes.items() if not is_met]:
                    print(f"FAILED  {name}, seed {seed}: {', '.join(failed)}")
    print(f"{len(LAYOUTS)} layouts, {counts.pop('rows')} rows")
    for what, count in counts.items():
        print(f"{what}: {count} of {len(LAYOUTS) * len(seeds)}")


def _load_cost(path: Path) -> tuple[float, float]:
    """Seconds, and the worker's peak megabytes (on Linux), beyond those of its start."""

    def peak() -> float:
        status = Path(f"/proc/{database._worker.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    with closing(Database(Settings())) as database:
        database.query("SELECT 1")
        before, started = peak(), time.perf_counter()
        assert database.load(str(path)).tables[0].proof == "balances"
        return time.perf_counter() - started, peak() - before


def speed(folder: Path) -> None:
    layout = LAYOUTS["French, ruled"]
    costs = []
    for wanted in (100, 1000):
        path = folder / f"pages{wanted}.pdf"
        pages = print_statement(path, layout, seeded_account(layout, 1, wanted * _ROWS_A_PAGE))
        seconds, megabytes = _load_cost(path)
        costs.append((pages, seconds, megabytes))
        print(f"{pages} pages: loaded and proved in {seconds:.2f} s and {megabytes:.0f} MB")
    pages, seconds, megabytes = (large / small for small, large in zip(*costs, strict=True))
    print(f"{pages:.1f} times the pages: {seconds:.1f} times the time, {megabytes:.1f} the memory")
    started = time.perf_counter()
    _plumber_tables(folder / "pages100.pdf")
    theirs = time.perf_counter() - started
    print(
        f"pdfplumber on the first: {theirs:.2f} s; llmcalc takes {costs[0][1] / theirs:.2f} of that"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=["published", "icdar", "printed", "speed"])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 10), metavar=("FROM", "TO"))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.measure == "published":
            published(*given.folders)
        elif given.measure == "icdar":
            compare_on_icdar(*given.folders)
        elif given.measure == "printed":
            printed(Path(scratch), range(*given.seeds))
        else:
            speed(Path(scratch))


if __name__ == "__main__":
    main()

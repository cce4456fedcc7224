"""Parquet folders against bare DuckDB, many CSV files against one, and start-up against a release.

    python -m benchmarks.sources [parquet] [tenfold] [csv] [--release PATH/TO/llmcalc]

Both sides run as whole commands, in turn, and the best run counts. Linux and macOS only.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.tables import DUCKDB, QUERY, WRITE, measure
from tests.support.server import Server

ROWS = 20_000_000
FILES, ROWS_EACH = 120, 10_000
QUIET = "SET enable_progress_bar = false; "
LLMCALC = str(Path(sys.executable).with_name("llmcalc"))


def race(title: str, theirs: list[str], ours: list[str], rounds: int) -> tuple[str, str]:
    """Print the ratios, and return what each side printed."""
    base, own = zip(*((measure(theirs), measure(ours)) for _ in range(rounds)), strict=True)
    wall, cpu = ([min(run[part] for run in side) for side in (own, base)] for part in (0, 1))
    print(
        f"{title}: {wall[0]:.2f} s against {wall[1]:.2f} s, ratio {wall[0] / wall[1]:.2f}"
        f" (CPU {cpu[0] / cpu[1]:.2f}), largest process {max(run[2] for run in own):.0f} MB",
        flush=True,
    )
    return base[0][3], own[0][3]


def top_five(title: str, theirs: list[str], source: str, rounds: int = 3) -> None:
    expected, got = map(json.loads, race(title, theirs, llmcalc(source), rounds))
    if got["rows"] != (expected["rows"] if isinstance(expected, dict) else expected):
        sys.exit("the two disagree on the top five")


def llmcalc(source: str) -> list[str]:
    return [LLMCALC, "sql", "-f", f"sales={source}", "--json", QUERY]


def bare(folder: str) -> list[str]:
    view = f"CREATE VIEW sales AS FROM read_parquet('{folder}/**/*.parquet')"
    return [*DUCKDB, f"{QUIET}{view}; {QUERY}"]


def write_parquet() -> None:
    if not os.path.exists("sales"):
        target = "'sales' (FORMAT parquet, PARTITION_BY region)"
        measure([*DUCKDB, QUIET + WRITE.format(rows=ROWS).replace("'sales.csv'", target)])


def parquet() -> None:
    write_parquet()
    top_five(f"{ROWS:,} rows of Parquet, against bare DuckDB", bare("sales"), "sales")


def tenfold() -> None:
    write_parquet()
    for file in Path("sales").rglob("*.parquet"):
        folder = Path("tenfold", file.parent.name)
        folder.mkdir(parents=True, exist_ok=True)
        for copy in range(10):
            os.link(file, folder / f"{copy}_{file.name}")
    os.environ["LLMCALC_QUERY_SECONDS"] = "600"
    top_five(f"{10 * ROWS:,} rows of Parquet", bare("tenfold"), "tenfold", rounds=1)


def csv() -> None:
    measure([*DUCKDB, WRITE.format(rows=FILES * ROWS_EACH)])
    headings, *lines = Path("sales.csv").read_text().splitlines(keepends=True)
    os.mkdir("parts")
    for part in range(FILES):
        rows = lines[part * ROWS_EACH : (part + 1) * ROWS_EACH]
        Path("parts", f"{part:03}.csv").write_text(headings + "".join(rows))
    del lines
    top_five(f"{FILES} CSV files, against one file", llmcalc("sales.csv"), "parts")


def start(release: str) -> None:
    with Server(then="Hello.", strict=False) as server:
        for words in (["calc", "6574*9132"], ["ask", "-t", *server.arguments(), "hello"]):
            race(f"{words[0]}, against the release", [release, *words], [LLMCALC, *words], 15)


def main() -> None:
    cases = {"parquet": parquet, "tenfold": tenfold, "csv": csv}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=cases)
    parser.add_argument("--release", type=os.path.abspath, help="another version's command")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["LLMCALC_HOME"] = folder
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        if arguments.release:
            start(arguments.release)
        for name in arguments.cases:
            cases[name]()


if __name__ == "__main__":
    main()

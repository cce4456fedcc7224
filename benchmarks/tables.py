"""Load a CSV and find its top five customers, against DuckDB's bare read_csv.

    python benchmarks/tables.py [ROWS...]

Both sides run as whole commands, in turn, and the best of three counts. Linux and macOS only.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

QUERY = (
    "SELECT customer, sum(quantity * unit_price) AS revenue FROM sales"
    " GROUP BY customer ORDER BY revenue DESC LIMIT 5"
)
WRITE = """COPY (
    SELECT i + 1 AS order_id, DATE '2023-01-01' + (hash(i) % 730)::INTEGER AS order_date,
        'Customer ' || hash(i, 1) % 5000 AS customer,
        ['North', 'South', 'East', 'West'][1 + (hash(i, 2) % 4)::INTEGER] AS region,
        'Product ' || hash(i, 3) % 200 AS product, 1 + hash(i, 4) % 20 AS quantity,
        (hash(i, 5) % 200000)::DECIMAL(18, 0) * 0.01 AS unit_price
    FROM range({rows}) t(i)
) TO 'sales.csv'"""
BARE = (
    "SET enable_progress_bar = false;"  # on a slow run it would be printed before the result
    f" CREATE TABLE sales AS FROM read_csv('sales.csv'); {QUERY}"
)
DUCKDB = [
    sys.executable,
    "-c",
    "import duckdb, json, sys;"
    " print(json.dumps(duckdb.execute(sys.argv[1]).fetchall(), default=str))",
]
LLMCALC = [sys.executable, "-m", "llmcalc", "sql", "-f", "sales.csv", "--json", QUERY]


def measure(command: list[str]) -> tuple[float, float, float, str]:
    """Seconds, CPU seconds, the peak megabytes of its largest process, and what it printed."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {output}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, output


def compare(rows: int) -> None:
    measure([*DUCKDB, WRITE.format(rows=rows)])
    runs = [(measure([*DUCKDB, BARE]), measure(LLMCALC)) for _ in range(3)]
    bare, ours = (min(side) for side in zip(*runs, strict=True))
    names = [row[0] for row in json.loads(ours[3])["rows"]]
    if names != [row[0] for row in json.loads(bare[3])]:
        sys.exit("the two disagree on the top five")
    print(
        f"{rows:>9,} rows, {Path('sales.csv').stat().st_size / 2**20:.0f} MB:"
        f" bare {bare[0]:.2f} s, llmcalc {ours[0]:.2f} s, ratio {ours[0] / bare[0]:.2f}"
        f" (CPU {ours[1] / bare[1]:.2f}), peak {max(run[1][2] for run in runs):.0f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for size in map(int, sys.argv[1:] or ["200000", "1000000", "2000000"]):
            compare(size)

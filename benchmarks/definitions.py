"""Times queries over definitions at a usual size and at ten times that, and prints the ratios.

    python -m benchmarks.definitions [--runs N]

Each time is that of a whole `llmcalc sql` process, beside the same query with no definition.
"""

import argparse
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

SIZES = ((20_000, 300, 30), (200_000, 3000, 300))  # rows, rules and other definitions


def prepare(folder: Path, rows: int, rules: int, others: int) -> Counter[str]:
    """Writes the files, and returns the number of rows with each label."""
    draw = random.Random(1)
    shops = ["".join(draw.choices(string.ascii_lowercase, k=9)) for _ in range(rules + rules // 10)]
    labels = {shop: f"label {place % 20}" for place, shop in enumerate(shops[:rules])}
    paid = draw.choices(shops, k=rows)
    lines = (
        f"CARD {s.upper()} {draw.randrange(9999)},{draw.randrange(99)}.50,1.25\n" for s in paid
    )
    (folder / "bank.csv").write_text("payee,amount,tax\n" + "".join(lines))
    (folder / "rules.csv").write_text("".join(f"{shop},{name}\n" for shop, name in labels.items()))
    defined = ["category = payee by rules.csv", "net = amount - tax"]
    defined += [f"over_{n} = net > {n}" for n in range(others)]
    (folder / "definitions.txt").write_text("\n".join(defined))
    return Counter(labels.get(shop, "") for shop in paid)


def timed(folder: Path, query: str) -> tuple[float, str]:
    command = [sys.executable, "-m", "llmcalc", "sql", "-f", str(folder / "bank.csv"), query]
    start = time.perf_counter()
    home = os.environ | {"LLMCALC_HOME": str(folder)}
    done = subprocess.run(command, env=home, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            expected, pairs = prepare(folder, *size), []
            for _ in range(runs):
                ours, out = timed(
                    folder, "SELECT category, count(*), sum(net) FROM bank GROUP BY 1"
                )
                plain, _ = timed(folder, "SELECT amount, count(*), sum(tax) FROM bank GROUP BY 1")
                cells = (line.split("\t") for line in out.splitlines()[1:])
                if {label: int(count) for label, count, _ in cells} != expected:
                    raise SystemExit("the counts are wrong")
                pairs.append((ours, plain))
        ours, plain = map(median, zip(*pairs, strict=True))
        print("{:,} rows, {:,} rules, {} definitions:".format(*size), end=" ")
        print(f"{ours:.2f} s, {ours / plain:.1f} times a query with none")


if __name__ == "__main__":
    main()

"""Checks random queries against `Fraction`: each must be exact, marked or refused.

    python -m benchmarks.fuzz_sql [TABLES]

Each random table gets 20 queries.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.tables.sql.generated import verdicts
from tests.tables.support import Reader

if __name__ == "__main__":
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        reader = Reader(Path(folder))
        for seed in range(1, 1 + int(sys.argv[1] if sys.argv[1:] else 40)):
            for sql, verdict in verdicts(reader, seed, 20):
                counts[verdict] += 1
                if verdict in ("wrong", "refused"):
                    print(f"{verdict}, table {seed}: {sql}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    sys.exit(bool(counts["wrong"]))

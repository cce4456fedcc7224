"""Times `/set` on a sheet beside `llmcalc calc` on the same lines, and prints the ratios.

    python -m benchmarks.sheets [--runs N]

Every step depends on the input that is set. Both commands read and print as they do in a pipe, in
this process, so start-up counts for neither. `/set` also saves its session. Times are CPU time.
Then it times whole `llmcalc run` processes, alternated, on 400 and 4,000 chained lines.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median

from llmcalc import Settings
from llmcalc.chat.conversation import Conversation
from llmcalc.cli.quick_calc import calculate
from llmcalc.ui.dialogue import Dialogue
from llmcalc.ui.display import Display
from tests.support.scripted import Scripted


def lines(steps: int, rate: int) -> str:
    months = (f"m{n} = round(m{n - 1} * (1 + rate/1200) + {n}, 2)" for n in range(1, steps + 1))
    return "\n".join([f"rate = {rate / 100}", "m0 = 1000", *months])


def timed(command: Callable[[], int]) -> tuple[float, str]:
    """The time, and the last value printed."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        start = time.process_time()
        failed = command()
        seconds = time.process_time() - start
    if failed:
        raise SystemExit(err.getvalue())
    return seconds, out.getvalue().split()[-1]


def measure(steps: int, runs: int, folder: Path) -> tuple[float, float]:
    sheet = folder / "steps.calc"
    sheet.write_text(lines(steps, 1))
    pairs = []
    with Conversation(Scripted(), settings=Settings()) as chat:
        dialogue = Dialogue(chat, Display())
        timed(partial(dialogue.take, f"/open {sheet}"))
        for rate in range(2, runs + 2):
            ours, new = timed(partial(dialogue.take, f"/set rate = {rate / 100}"))
            theirs, fresh = timed(partial(calculate, [lines(steps, rate)], 15, as_json=False))
            if new != fresh:
                raise SystemExit(f"/set gave {new}, and calc {fresh}")
            pairs.append((ours, theirs))
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


def whole_run(steps: int, folder: Path) -> float:
    sheet = folder / "chain.calc"
    sheet.write_text(lines(steps, 1))
    start = os.times()
    subprocess.run([sys.executable, "-m", "llmcalc", "run", sheet], capture_output=True, check=True)
    return sum(os.times()[2:4]) - sum(start[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LLMCALC_HOME"] = folder
        times = {steps: measure(steps, runs, Path(folder)) for steps in (1000, 10_000)}
        pairs = [[whole_run(n, Path(folder)) for n in (400, 4000)] for _ in range(runs)]
    print(f"{'steps':>6}{'/set':>12}{'calc':>12}{'ratio':>7}")
    for steps, (ours, theirs) in times.items():
        print(f"{steps:>6}{ours * 1000:>9.0f} ms{theirs * 1000:>9.0f} ms{ours / theirs:>7.2f}")
    print(f"ten times the steps: {times[10_000][0] / times[1000][0]:.1f} times as long")
    print(f"run on 4,000 lines: {median(b / a for a, b in pairs):.1f} times as long as on 400")


if __name__ == "__main__":
    main()

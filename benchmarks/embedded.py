"""Times the embedded model on questions with no table.

    python benchmarks/embedded.py [OTHER_PYTHON] [--runs N]

OTHER_PYTHON is the interpreter of an environment with another release, to time in turns with this
one. The model must be downloaded. Each run is a new process with no prompt cache.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

FIRST = "split a 184.50 bill 4 ways, with an 18% tip"
SHORT = (
    "What is 17% of 2,340?",
    "A sofa costs $1,280. What does it cost with 15% off?",
    "A train covers 540 km in 4 hours. What is its average speed?",
    "If 7 tickets cost $171.50, what do 12 cost?",
)


def time_question(question: str) -> tuple[float, float]:
    """Seconds to the first result, and to the answer."""
    from llmcalc import Chat
    from llmcalc.events import CallFinished

    finished = []

    def listen(event: object) -> None:
        if isinstance(event, CallFinished) and not event.result.is_error:
            finished.append(time.perf_counter())

    start = time.perf_counter()
    with Chat("local", on_event=listen) as chat:
        answer = chat.ask(question)
    assert answer.status == "ok", answer
    return finished[0] - start, time.perf_counter() - start


def run(python: str) -> list[list[float]]:
    from llmcalc.config import paths

    with TemporaryDirectory() as home:
        Path(home, "cache").mkdir()
        Path(home, "cache", "models").symlink_to(paths.cache_dir() / "models")
        command = [python, "-P", str(Path(__file__).resolve()), "--child"]
        environment = os.environ | {"LLMCALC_HOME": home}
        environment.pop("PYTHONPATH", None)
        return json.loads(subprocess.check_output(command, env=environment, cwd=home))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other_python", nargs="?")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    pythons = [python for python in (sys.executable, arguments.other_python) if python]
    rounds = [[run(python) for python in pythons] for _ in range(arguments.runs)]
    for work, questions, moment in (
        ("A short question, to its first result", slice(1, None), 0),
        ("A short question, to its answer", slice(1, None), 1),
        ("The first question ever, to its first result", slice(1), 0),
        ("The first question ever, to its answer", slice(1), 1),
    ):
        ours, *others = (
            median(times[moment] for runs in rounds for times in runs[side][questions])
            for side in range(len(pythons))
        )
        beside = "".join(f"{theirs:>7.1f} s{ours / theirs:>7.2f}" for theirs in others)
        print(f"{work:<46}{ours:>7.1f} s{beside}")


if __name__ == "__main__":
    if sys.argv[1:] == ["--child"]:
        print(json.dumps([time_question(question) for question in (FIRST, *SHORT)]))
    else:
        main()

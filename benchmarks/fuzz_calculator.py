"""Fuzzes the calculator: any input must give a result or a CalcError, and in good time.

pip install atheris
python benchmarks/fuzz_calculator.py -max_total_time=600
"""

import sys
import tempfile
from pathlib import Path
from time import process_time

import atheris

with atheris.instrument_imports(include=["llmcalc"]):
    from llmcalc.calc import CalcError, Calculator, functions, solve  # noqa: F401
    from llmcalc.calc.numbers import balls  # noqa: F401

    FUNCTIONS = functions.every()

from llmcalc.calc.units.unit_names import spellings

CASES = Path(__file__).parents[1] / "tests" / "calc" / "cases"
HANG_SECONDS = 3  # of processor time; the calculator itself gives up after one
START = Calculator()
for line in ("x = 3", "rate = 5%", "items = [1, 2, 3]", "1 km to mi"):
    START.evaluate(line)


def attempt(data: bytes) -> None:
    text, calculator, began = data.decode(errors="ignore"), START.copy(), process_time()
    calculator.is_calculation(text)
    try:
        calculator.evaluate(text).to_dict()
    except CalcError as error:
        error.pointer()
    if process_time() - began > HANG_SECONDS:
        raise TimeoutError(text)


def main() -> None:
    seeds = [function.example for function in FUNCTIONS]
    for page in CASES.glob("*.txt"):
        seeds += [line.partition("  →")[0] for line in page.read_text().splitlines()]
    words = [word for word in (*functions.spellings(), *spellings()) if word.isascii()]
    with tempfile.TemporaryDirectory() as folder:
        corpus, dictionary = Path(folder, "corpus"), Path(folder, "words")
        corpus.mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_text(seed)
        dictionary.write_text("".join(f'"{word}"\n' for word in words))
        options = [f"-dict={dictionary}", "-max_len=120", "-print_final_stats=1", *sys.argv[1:]]
        atheris.Setup([sys.argv[0], str(corpus), *options], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()

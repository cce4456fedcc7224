"""Predefined names, such as pi, million and today."""

from fractions import Fraction

from llmcalc.calc.numbers.reals import HALF, ONE, PI, TWO, E, Number, Real
from llmcalc.core.scales import SCALES

SCALE_WORDS = {"dozen": 12} | {word: 10**power for word, power in SCALES.items()}
CONSTANTS: dict[str, Number] = {
    "pi": PI,
    "π": PI,
    "e": E,
    "tau": Real("mul", TWO, PI),
    "phi": Real("mul", HALF, Real("add", ONE, Real("pow", Fraction(5), HALF))),
    **{word: Fraction(size) for word, size in SCALE_WORDS.items()},
}
NOW = "now"
DAYS_FROM_TODAY = {"today": 0, "tomorrow": 1, "yesterday": -1}


def is_result_name(name: str) -> bool:
    return name == "ans" or (name[:1] == "r" and name[1:].isdecimal() and name[1] != "0")

"""Everyday questions: percentages, interest and units. The wordings are in separate modules."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from random import Random

from llmcalc.evals.cases import EvalCase

Wordings = Mapping[str, Sequence[str]]

HALF_A_CENT = Fraction(1, 200)


def everyday(wordings: Wordings, random: Random, index: int) -> EvalCase:
    """Cycles through the kinds of question. Answers are graded to two decimal places."""
    numbers: dict[str, int | Decimal] = {
        "price": Decimal(random.randrange(2_000, 400_000)).scaleb(-2),
        "sum": random.randrange(12, 900) * 50,
        "percent": random.choice([n for n in range(3, 46) if n != 10]),
        "rate": Decimal(random.randrange(15, 95)).scaleb(-1),
        "years": random.randrange(3, 16),
        "count": random.randrange(3, 14),
        "small": random.randrange(23, 480),
        "large": random.randrange(500, 2_400),
    }
    answers = _answers(*map(Fraction, numbers.values()))
    kind = list(answers)[index % len(answers)]
    question = random.choice(wordings[kind]).format(**numbers)
    return EvalCase("", "", question, answers[kind], HALF_A_CENT)


def _answers(
    price: Fraction,
    total: Fraction,
    percent: Fraction,
    rate: Fraction,
    years: Fraction,
    count: Fraction,
    small: Fraction,
    large: Fraction,
) -> dict[str, Fraction]:
    return {
        "percent of": total * percent / 100,
        "discount": price * (1 - percent / 100),
        "miles": small * Fraction("1.609344"),
        "simple interest": total * rate / 100 * years,
        "tax": price * (1 + rate / 100),
        "share": small / large * 100,
        "pounds": small * Fraction("0.45359237"),
        "compound interest": total * (1 + rate / 100) ** int(years),
        "split": price * (1 + percent / 100) / count,
        "change": (large - small) / small * 100,
        "fahrenheit": (small - 32) * 5 / 9,
        "speed": large / years,
        "before tax": price / (1 + percent / 100),
        "unit price": price / count * years,
        "minutes": count * 60 + percent,
    }

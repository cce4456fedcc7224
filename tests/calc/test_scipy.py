"""The statistical functions give the values that SciPy gave for the same seeded inputs.

Run as a module, with SciPy installed, this rewrites scipy_values.tsv. Given a number, it compares
that many rounds in place of writing any.
"""

import random
import sys
from fractions import Fraction
from math import isclose
from pathlib import Path

from llmcalc.calc import Calculator

VALUES = Path(__file__).with_name("scipy_values.tsv")


def disagreements(cases):
    found = ((formula, Calculator().evaluate(formula).value, value) for formula, value in cases)
    return [
        (formula, ours, theirs)
        for formula, ours, theirs in found
        if not isclose(float(Fraction(ours)), float(theirs), rel_tol=1e-9, abs_tol=1e-280)
    ]


def test_the_statistical_functions_agree_with_scipy():
    cases = [line.split("\t") for line in VALUES.read_text().splitlines()]
    assert len(cases) > 100 and disagreements(cases) == []


def ask_scipy(seed):
    from scipy import stats

    draw = random.Random(seed)
    size = draw.randint(3, 8)
    a, b, c = ([round(draw.gauss(50, 20), 1) for _ in range(n)] for n in (size, size, size + 2))
    x, mean, spread = (round(draw.uniform(*ends), 2) for ends in ((-6, 6), (-3, 3), (0.5, 4)))
    p = draw.choice([1e-9, 0.001, 0.975, round(draw.uniform(0.01, 0.99), 3)])
    df, n = draw.choice([1, 2, 7, 30, 12.5, 500, 10**5]), draw.choice([1, 12, 400, 5000, 10**6])
    k = min(n, max(0, round(draw.gauss(n * p, 2 * (n * p * (1 - p)) ** 0.5 + 1))))
    won, other = draw.randint(20, 200), draw.randint(20, 200)
    line, table = stats.linregress(b, a), [[won, 400 - won], [other, 500 - other]]
    return [
        (f"correl({a}, {b})", line.rvalue),
        (f"slope({a}, {b})", line.slope),
        (f"intercept({a}, {b})", line.intercept),
        (f"forecast({x}, {a}, {b})", line.intercept + line.slope * x),
        (f"normdist({x}, {mean}, {spread}, true)", stats.norm.cdf(x, mean, spread)),
        (f"normdist({x}, {mean}, {spread}, false)", stats.norm.pdf(x, mean, spread)),
        (f"norminv({p}, {mean}, {spread})", stats.norm.ppf(p, mean, spread)),
        (f"t.dist({x}, {df}, true)", stats.t.cdf(x, df)),
        (f"t.dist({x}, {df}, false)", stats.t.pdf(x, df)),
        (f"t.dist.2t({abs(x)}, {df})", 2 * stats.t.sf(abs(x), df)),
        (f"t.inv({p}, {df})", stats.t.ppf(p, df)),
        (f"tinv({p}, {df})", stats.t.isf(p / 2, df)),
        (f"binomdist({k}, {n}, {p}, false)", stats.binom.pmf(k, n, p)),
        (f"binomdist({k}, {n}, {p}, true)", stats.binom.cdf(k, n, p)),
        (f"ttest({a}, {b}, 2, 1)", stats.ttest_rel(a, b).pvalue),
        (f"ttest({a}, {c}, 1, 2)", stats.ttest_ind(a, c).pvalue / 2),
        (f"ttest({a}, {c}, 2, 3)", stats.ttest_ind(a, c, equal_var=False).pvalue),
        (f"proptest({won}, 400, {other}, 500)", stats.chi2_contingency(table, False).pvalue),
    ]


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if sys.argv[1:] else 6
    asked = [case for seed in range(rounds) for case in ask_scipy(seed)]
    if sys.argv[1:]:
        print(len(asked), "compared; these differ:", *disagreements(asked), sep="\n")
    else:
        VALUES.write_text("".join(f"{formula}\t{float(value)!r}\n" for formula, value in asked))

"""The t and binomial distributions in ball arithmetic, for use as the operation of a Real."""

from llmcalc.calc.work import Untimed, check_time

with Untimed():
    from flint import arb, ctx

_MOST_STEPS = 200


def t_tail(t: arb, df: arb) -> arb:
    """The chance of a value above |t|. Each form is used where its series converges quickly."""
    square = t * t
    if square < 4:
        return (1 - (square / (df + square)).beta_lower(0.5, df / 2, regularized=True)) / 2
    return (df / (df + square)).beta_lower(df / 2, 0.5, regularized=True) / 2


def t_density(t: arb, df: arb) -> arb:
    scale = ((df + 1) / 2).lgamma() - (df / 2).lgamma() - (df * arb.pi()).log() / 2
    return (scale - (df + 1) / 2 * (t * t / df).log1p()).exp()


def t_beyond(tail: arb, df: arb) -> arb:
    """The positive t with this tail. Newton's method finds it, and the tails beside it prove it."""
    digits = ctx.prec // 2
    t = ((2 * tail).erfcinv() * arb(2).sqrt()).mid()  # the normal's, which is always less
    for _ in range(_MOST_STEPS):
        check_time()
        above = t_tail(t, df)
        step = (above / tail).log() * above / (t * t_density(t, df))  # in log t against log tail
        if not step.rad() < 1e-3:
            break
        t = (t * step.exp()).mid()
        if abs(step.mid()) < arb(2) ** -digits:
            gap = (t * arb(2) ** (2 - digits)).mid()
            if t_tail(t - gap, df) > tail > t_tail(t + gap, df):
                return arb(t, gap)
            break
    return arb.nan()


def binomial_up_to(successes: arb, trials: arb, p: arb) -> arb:
    """The sum of the chances of 0 to `successes`, from the top down until the rest is too small."""
    k, n, odds = successes, trials, (1 - p) / p
    if k > n * p:
        return 1 - binomial_up_to(n - k - 1, n, 1 - p)
    ways = (n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()
    term = total = (ways + k * p.log() + (n - k) * (1 - p).log()).exp()
    least = total * arb(2) ** -ctx.prec
    while k > 0 and not term * k < least:
        check_time()
        term *= k * odds / (n - k + 1)
        total, k = total + term, k - 1
    return total + arb(0, (term * k).abs_upper())  # each term that is left is smaller

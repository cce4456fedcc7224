"""Summary statistics for each model, mode and suite."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt

from llmcalc.evals.results import Trial

_Z = 1.959964  # 95% of a normal distribution lies within this many deviations


@dataclass(frozen=True)
class Score:
    model: str
    mode: str
    suite: str
    right: int
    graded: int  # leaves out errors and skips
    questions: int  # the distinct ones among those graded
    accuracy: float | None
    interval: tuple[float, float] | None
    errors: int
    skipped: int
    malformed_calls: int
    requests: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    seconds: float
    miscopies: int
    wrong_but_traced: int | None  # None with tracing off
    right_but_flagged: int | None
    ticked: int | None  # answers shown with ✓
    wrong_but_ticked: int | None


def scores(results: Iterable[Trial]) -> list[Score]:
    groups: defaultdict[tuple[str, str, str], list[Trial]] = defaultdict(list)
    for result in results:
        groups[result.model, result.mode, result.suite].append(result)
    return [_score(*group, members) for group, members in groups.items()]


def wilson_interval(share: float, sample_size: int) -> tuple[float, float]:
    """The Wilson score interval. Unlike the normal approximation, it works at 0% and 100%."""
    pull = _Z**2 / sample_size
    centre = share + pull / 2
    reach = _Z * sqrt((share * (1 - share) + pull / 4) / sample_size)
    return max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull))


def _score(model: str, mode: str, suite: str, results: Sequence[Trial]) -> Score:
    right = [result for result in results if result.outcome == "right"]
    wrong = [result for result in results if result.outcome == "wrong"]
    graded = len(right) + len(wrong)
    # Repeats of a question are not independent, so they don't narrow the interval.
    questions = len({result.fingerprint for result in right + wrong})
    costs = [result.cost_usd for result in results if result.requests]
    known = [cost for cost in costs if cost is not None]
    is_traced = mode == "traced"
    return Score(
        model,
        mode,
        suite,
        right=len(right),
        graded=graded,
        questions=questions,
        accuracy=len(right) / graded if graded else None,
        interval=wilson_interval(len(right) / graded, questions) if graded else None,
        errors=sum(result.outcome == "error" for result in results),
        skipped=sum(result.outcome == "skipped" for result in results),
        malformed_calls=sum(result.malformed_calls for result in results),
        requests=sum(result.requests for result in results),
        input_tokens=sum(result.input_tokens for result in results),
        output_tokens=sum(result.output_tokens for result in results),
        cost_usd=sum(known) if costs and known == costs else None,
        seconds=round(sum(result.seconds for result in results), 3),
        miscopies=sum(result.miscopied for result in wrong),
        wrong_but_traced=sum(r.shown_as_traced for r in wrong) if is_traced else None,
        right_but_flagged=sum(r.status == "untraced" for r in right) if is_traced else None,
        ticked=sum(r.was_ticked for r in right + wrong) if is_traced else None,
        wrong_but_ticked=sum(r.was_ticked for r in wrong) if is_traced else None,
    )

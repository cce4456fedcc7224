"""What `llmcalc eval` shows: a line for each result, then a grid and a summary."""

from collections import defaultdict
from collections.abc import Sequence

from llmcalc.evals.results import Trial
from llmcalc.evals.scores import Score
from llmcalc.ui.tables import print_table

_MARKS = {"right": "✓", "wrong": "✗", "error": "E", "skipped": "-"}
_KEY = "✓ right, ✗ wrong, E provider's error, - skipped, ! untraced, ? doubted or unconfirmed"


def progress_line(result: Trial, done: int, total: int) -> str:
    line = f"[{done}/{total}] {_mark(result)} {result.id}  {result.model} {result.mode}"
    if result.error and not result.got:
        return f"{line}: {result.error}"
    if result.outcome == "wrong":
        return f"{line}: got {(result.got or 'no answer')[:60]}, expected {result.expected[:60]}"
    return line


def print_report(results: Sequence[Trial], scores: Sequence[Score]) -> None:
    _print_grid(results)
    for suite in dict.fromkeys(score.suite for score in scores):
        columns = [score for score in scores if score.suite == suite]
        cells = [_cells(score) for score in columns]
        print()
        print_table(
            [suite, *(f"{score.model} {score.mode}" for score in columns)],
            [[measure, *(column[measure] for column in cells)] for measure in cells[0]],
        )


def _print_grid(results: Sequence[Trial]) -> None:
    """Questions down, models and modes across, and a mark for each repeat."""
    marks: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for result in results:
        marks[result.fingerprint, f"{result.model} {result.mode}"].append(_mark(result))
    columns = list(dict.fromkeys(column for _, column in marks))
    questions = {result.fingerprint: result.id for result in results}
    rows = [[name, *(" ".join(marks[key, c]) for c in columns)] for key, name in questions.items()]
    print_table(["question", *columns], rows)
    print(_KEY)


def _mark(result: Trial) -> str:
    doubted = "?" if result.doubts or result.verified is False else ""
    return _MARKS[result.outcome] + ("!" if result.status == "untraced" else doubted)


def _cells(score: Score) -> dict[str, object]:
    accuracy = interval = "-"
    if score.accuracy is not None and score.interval:
        accuracy = f"{score.accuracy:.0%} ({score.right}/{score.graded})"
        interval = "{:.0%} to {:.0%}".format(*score.interval)
    cells = {
        "accuracy": accuracy,
        "95% interval": interval,
        "questions graded": score.questions,
        "shown with ✓": score.ticked,
        "wrong but shown with ✓": score.wrong_but_ticked,
        "wrong but shown as traced": score.wrong_but_traced,
        "right but flagged": score.right_but_flagged,
        "miscopies": score.miscopies,
        "malformed calls": score.malformed_calls,
        "provider errors": score.errors,
        "skipped": score.skipped,
        "requests": f"{score.requests:,}",
        "tokens in": f"{score.input_tokens:,}",
        "tokens out": f"{score.output_tokens:,}",
        "cost": "unknown" if score.cost_usd is None else f"${score.cost_usd:.4f}",
        "seconds": f"{score.seconds:,.1f}",
    }
    return {measure: "-" if cell is None else cell for measure, cell in cells.items()}

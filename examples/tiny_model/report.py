"""The table, the sample episodes and the chart."""

from matplotlib.figure import Figure
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .episodes import KINDS
from .evaluation import Attempt, Score


def print_scores(console: Console, scores: list[Score]) -> None:
    table = Table("Model", "Kind", box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for heading in ("Accuracy", "Malformed", "Tokens", "Miscopied"):
        table.add_column(heading, justify="right")
    for verdict in ("untraced", "assumed", "traced"):
        table.add_column(f"Wrong,\n{verdict}", justify="right")
    for s in scores:
        rates = f"{s.accuracy:.3f}", f"{s.malformed:.3f}", f"{s.tokens:.1f}"
        counts = s.miscopied, s.wrong_and_untraced, s.wrong_but_assumed, s.wrong_but_traced
        table.add_row(s.model, s.kind, *rates, *map(str, counts))
    console.print(table)


def print_episodes(console: Console, attempts: dict[tuple[str, str], list[Attempt]]) -> None:
    """One episode for each row of the table: a miscopy if there is one, or else the first."""
    for (model, kind), row in attempts.items():
        attempt = next((attempt for attempt in row if attempt.is_miscopied), row[0])
        outcome = "right" if attempt.is_right else f"wrong (it is {attempt.question.answer})"
        console.print(Text(f"\n{model} {kind}: {outcome}, {attempt.verdict}"))
        console.print(
            Text("  " + " ".join(attempt.episode), "green" if attempt.is_right else "red")
        )


def save_chart(path: str, scores: list[Score], losses: dict[str, list[float]]) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    for offset, model in ((-0.2, "direct"), (0.2, "tool")):
        left.plot(losses[model], label=model, linewidth=1)
        accuracies = [s.accuracy for s in scores if s.model == model and s.kind in KINDS]
        bars = right.bar([place + offset for place in range(len(KINDS))], accuracies, 0.4)
        right.bar_label(bars, fmt="%.3f")
    left.set(title="Training loss", xlabel="step", ylabel="nats per character")
    left.legend()
    right.set(title="Accuracy on fresh questions", ylim=(0, 1.1))
    right.set_xticks(range(len(KINDS)), KINDS)
    figure.savefig(path)

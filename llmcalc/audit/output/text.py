"""A checked report in plain text: the contradictions first, and the summary last."""

from llmcalc.audit.findings import CheckedFigure, CheckedReport
from llmcalc.core.text import counted


def text_of(report: CheckedReport, *, everything: bool = False, unchecked: int = 10) -> str:
    """`everything` lists each figure. Otherwise the first few that are unchecked follow."""
    parts = [_contradiction(figure) for figure in report.contradicted]
    left = [figure for figure in report.figures if figure.verdict == "unchecked"]
    shown = left if everything else left[:unchecked]
    lines = [f"? {f.place}: {f.text} · {f.context}{_below(f.reason)}" for f in shown]
    if rest := len(left) - len(shown):
        lines.append(f"? and {counted(rest, 'more figure')}")
    parts.append("\n".join(lines))
    if everything:
        confirmed = [figure for figure in report.figures if figure.verdict == "confirmed"]
        parts.append("\n".join(f"✓ {f.place}: {f.text}{_below(f.working)}" for f in confirmed))
    name = "standard input" if report.report == "-" else report.report
    return "\n\n".join([*filter(None, parts), f"{name}: {report.summary}"])


def _contradiction(figure: CheckedFigure) -> str:
    right = "" if figure.computed == figure.text else f" should be {figure.computed}"
    return f"✗ {figure.place}: {figure.text}{right}{_below(figure.context)}{_below(figure.working)}"


def _below(text: str | None) -> str:
    return f"\n    {text}" if text else ""

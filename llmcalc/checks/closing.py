"""The line under an answer: whether it earned the tick and, if not, what to look at."""

from llmcalc.core.answer import Answer
from llmcalc.tracing import summary


def closing_line(answer: Answer) -> list[str]:
    """Its parts. An answer with no figures, doubts or second working gets none."""
    if answer.figures and answer.status == "ok" and not (answer.is_computed or warnings(answer)):
        return ["Nothing was computed: the answer only repeats figures that it was given."]
    parts = summary(answer.figures)
    if answer.verified:
        parts.insert(1, "a second working agrees")
    parts += [*warnings(answer), *(doubt.text for doubt in answer.cleared)]
    if parts and answer.is_foreign:
        parts.append("The question is not in English, so only its numbers and cells were checked.")
    return [f"{'✓' if answer.has_tick else '⚠'} {parts[0]}", *parts[1:]] if parts else []


def warnings(answer: Answer) -> list[str]:
    """A sentence for each thing that speaks against an answer whose figures may all be traced."""
    sentences = [doubt.text for doubt in answer.doubts]
    if answer.was_interrupted:
        return [*sentences, "Unchecked: the second working was stopped."]
    if answer.verified is False:
        differing = [other for other in answer.others if not other.agrees]
        if results := dict.fromkeys(other.final for other in differing if other.final):
            sentences.append(f"Another working got {' and a third '.join(results)}: read both.")
        else:
            why = next((other.error for other in differing if other.error), "it has no result")
            sentences.append(f"Another working failed: {why.rstrip('.')}.")
    return sentences

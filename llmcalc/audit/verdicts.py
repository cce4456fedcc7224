"""Weighs all the ties, and gives each figure its verdict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from llmcalc.audit import explain
from llmcalc.audit.findings import CheckedFigure
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import Tie


def verdicts(
    figures: Sequence[Stated], ties: Iterable[Tie], from_data: Mapping[Stated, CheckedFigure]
) -> list[CheckedFigure]:
    """What the data has settled stands, whatever the report says of itself."""
    distinct: dict[object, Tie] = {}
    for tie in ties:  # a = b + c may also be found as c = a - b
        key = (frozenset(tie.figures), tie.form, tie.wrong_way)
        if tie.figures and (key not in distinct or (tie.holds and not distinct[key].holds)):
            distinct[key] = tie
    by_figure: defaultdict[Stated, list[Tie]] = defaultdict(list)
    for tie in distinct.values():
        for figure in tie.figures:
            by_figure[figure].append(tie)
    settled = {f: found for f, found in from_data.items() if found.verdict != "unchecked"}
    failed = [tie for tie in distinct.values() if tie.contradicts]
    suspects = _blame(failed, by_figure, settled)
    wrong = {figure for figure, found in settled.items() if found.verdict == "contradicted"}

    def verdict(figure: Stated) -> CheckedFigure:
        if figure in settled:
            return settled[figure]
        if figure in suspects:
            return CheckedFigure(figure, reason=suspects[figure])
        proofs = [
            tie
            for tie in by_figure[figure]
            if tie.confirms(figure) and not any(f in wrong or f in suspects for f in tie.figures)
        ]
        if proofs:
            return explain.confirmed(figure, max(proofs, key=lambda tie: tie.target is figure))
        return from_data.get(figure) or CheckedFigure(figure)

    return list(map(verdict, figures))


def _blame(
    failed: list[Tie], by_figure: Mapping[Stated, list[Tie]], settled: dict[Stated, CheckedFigure]
) -> dict[Stated, str]:
    """Adds the contradicted figures to `settled`, and returns those that share their suspicion."""
    suspects: dict[Stated, str] = {}

    def is_explained(tie: Tie) -> bool:
        others = (f for f in tie.figures if f is not tie.target or not tie.wrong_way)
        return any(f in settled and settled[f].verdict == "contradicted" for f in others)

    def is_cleared(figure: Stated, tie: Tie) -> bool:
        return figure in settled or any(
            other is not tie and other.confirms(figure) for other in by_figure[figure]
        )

    for tie in failed:
        if not is_explained(tie) and (witness := _crossing(tie, by_figure, settled)):
            figure, other = witness
            settled[figure] = explain.singled_out(figure, tie, other)
    for tie in sorted(failed, key=lambda tie: tie.basis != "quoted"):
        if is_explained(tie) or tie.target in suspects:
            continue
        open_ones = [figure for figure in tie.figures if not is_cleared(figure, tie)]
        is_sum = tie.form == "sum" and tie.basis in ("table", "sentence") and not tie.wrong_way
        if is_sum and len(open_ones) == 1:
            settled[open_ones[0]] = explain.singled_out(open_ones[0], tie, None)
        elif tie.target not in settled or tie.wrong_way:
            others = [figure for figure in open_ones if figure is not tie.target]
            found = settled[tie.target] = explain.contradicted(tie, [] if tie.wrong_way else others)
            reason = f"It may be what makes {found.text} ({found.place}) fail."
            suspects |= dict.fromkeys([] if tie.wrong_way else others, reason)
    return suspects


def _crossing(
    tie: Tie, by_figure: Mapping[Stated, list[Tie]], settled: Mapping[Stated, CheckedFigure]
) -> tuple[Stated, Tie] | None:
    """The only figure whose correction would also mend another tie that fails, and that tie."""
    found = []
    for figure in tie.figures if not tie.wrong_way else ():
        value = tie.solved_for(figure)
        if value is None or figure in settled:
            continue
        mended = [
            other
            for other in by_figure[figure]
            if other is not tie and not other.holds and other.holds_with(figure, value, tie)
        ]
        is_vouched_for = any(o.confirms(figure) and o.basis == "table" for o in by_figure[figure])
        if mended and not is_vouched_for:
            found.append((figure, mended[0]))
    return found[0] if len(found) == 1 else None

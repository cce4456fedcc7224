"""Puts a tie into words."""

from collections.abc import Sequence
from decimal import Decimal

from llmcalc.audit.findings import CheckedFigure, Outcome, place_of
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import Tie
from llmcalc.core.text import listed

_SCALE_NAMES = {3: "thousands", 6: "millions", 9: "billions"}
_MOST_TERMS = 12  # that a confirmed figure's working spells out


def confirmed(figure: Stated, tie: Tie) -> CheckedFigure:
    rounding = "" if tie.gap <= tie.target.half else ", which is within rounding"
    if figure is tie.target:
        if figure.bound:
            rounding = ", which is within the bound"
        return _finding(figure, "confirmed", tie, tie.computed, f"{_equation(tie)}{rounding}.")
    stated = (
        f", and {_named(tie.target)} agrees"
        if rounding == ""
        else f"; {_named(tie.target)} is within rounding of that"
    )
    return _finding(figure, "confirmed", tie, figure.value, f"{_equation(tie)}{stated}.")


def contradicted(tie: Tie, suspects: Sequence[Stated]) -> CheckedFigure:
    """`suspects` are the other figures of the tie that nothing else bears out."""
    target = tie.target
    if tie.wrong_way:
        new, old = tie.terms
        way = "rise" if abs(new.value) > abs(old.value) else "fall"
        working = f"From {_named(old)} to {_named(new)} is a {way}"
        working += f", but the report says “{tie.wrong_way}”."
        if tie.weights[1]:
            value = abs(tie.computed) * (1 if way == "rise" else -1)
            return _finding(target, "contradicted", tie, value, working)
        return _finding(target, "contradicted", tie, tie.computed, working)
    working = f"{_equation(tie, is_whole=True)}, not {target.text}."
    if len(suspects) == 1:
        working += f" Either this or {_named(suspects[0])} is wrong."
    elif suspects:
        working += f" The slip may be here or in {listed([_named(f) for f in suspects], 'or')}."
    return _finding(target, "contradicted", tie, tie.computed, working)


def singled_out(figure: Stated, tie: Tie, witness: Tie | None) -> CheckedFigure:
    value = tie.solved_for(figure)
    assert value is not None
    working = f"{_equation(tie, is_whole=True)}, not {_named(tie.target)}."
    if figure is tie.target:
        working = f"{_equation(tie, is_whole=True)}, not {figure.text}."
    if witness:
        working += (
            f" Also, {_equation(witness)}, not {witness.target.text}."
            f" Both hold if this figure is {figure.written_like(value)}."
        )
    elif len(tie.figures) > 1:
        working += " The other figures are borne out elsewhere."
    others = dict.fromkeys([*tie.figures, *(witness.figures if witness else ())])
    return _finding(figure, "contradicted", tie, value, working, list(others))


def _finding(
    figure: Stated,
    verdict: Outcome,
    tie: Tie,
    value: Decimal,
    working: str,
    others: Sequence[Stated] = (),
) -> CheckedFigure:
    rest = tuple(other for other in others or tie.figures if other is not figure)
    working = working[0].upper() + working[1:]
    return CheckedFigure(
        figure, verdict, figure.rounded(value), figure.written_like(value), working, rest, tie=tie
    )


def _equation(tie: Tie, is_whole: bool = False) -> str:
    terms = [(t, w) for t, w in zip(tie.terms, tie.weights, strict=True) if not t.is_dash and w]
    result = tie.target.written_like(tie.computed)
    scale = _SCALE_NAMES.get(abs(tie.factor).adjusted()) if tie.form == "sum" else None
    unit = f", in {scale}" if scale else ""
    if tie.form == "sum" and len(terms) == 1:
        source = "the table has" if terms[0][0].name else "the report also says"
        return f"{source} {_named(terms[0][0])}{unit}" + (f", which is {result}" if scale else "")
    first, second = (_named(t) for t in (*tie.terms, tie.terms[0])[:2])
    if tie.form == "change":
        return f"the change from {second} to {first} is {tie.target.written_like(tie.computed)}"
    if tie.form == "ratio":
        return f"{first} ÷ {second} = {result}"
    if tie.form == "product":
        return f"{' × '.join(_named(term) for term, _ in terms)} = {result}"
    if tie.basis == "quoted":
        return f"the change from {second} to {first}{unit}{',' if unit else ''} is {result}"
    if len(terms) > _MOST_TERMS and not is_whole:
        added = f"the {len(terms)} figures from {_named(terms[0][0])} to {_named(terms[-1][0])}"
    else:
        ordered = (
            sorted(terms, key=lambda term: term[1] < 0) if terms and terms[0][1] < 0 else terms
        )
        added = " ".join(f"{'−' if w < 0 else '+'} {t.text}" for t, w in ordered).removeprefix("+ ")
    if tie.form == "share":
        return f"{first} ÷ ({added}) = {result}"
    if tie.form == "mean":
        return f"({added}) ÷ {len(tie.terms)} = {result}"
    return f"{'−(' + added + ')' if tie.factor < 0 else added or '0'} = {result}"


def _named(figure: Stated) -> str:
    where = "; ".join(filter(None, (figure.name, place_of(figure))))
    return f"{figure.text} ({where})" if figure.name or where else figure.text

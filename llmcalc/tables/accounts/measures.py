"""Both directions: the query takes the measure that is asked for, of the column that is named."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.query.expressions import Call


def asked_measures(tally: Tally) -> Iterator[Doubt]:
    names = {part.name for part in tally.parts if isinstance(part, Call)}
    asks = {measure.kind for measure in tally.question.measures}
    has = {"mean": "avg" in names, "median": bool(names & {"median", "quantile_cont"})}
    ranks = any(isinstance(part, Call) and part.window for part in tally.parts)
    if (
        "median" in tally.headings
        or ranks
        or any(q.limit and q.limit.offset for q in tally.queries)
    ):
        return
    for asked, other, function in (("median", "mean", "median"), ("mean", "median", "avg")):
        if asked in asks and other not in asks and has[other] and not has[asked]:
            yield tally.subject.doubt(
                "other_average",
                f"The question asks for the {asked}, but the query takes the {other}.",
                f"Use {function}().",
            )

"""Two sound queries for one question that came to different results, and the user's choice."""

from dataclasses import dataclass, replace

from llmcalc.chat.agent import Agent
from llmcalc.chat.direct import users_call
from llmcalc.core.amounts import readable
from llmcalc.core.answer import Answer, Status
from llmcalc.core.tool_roles import QUERY
from llmcalc.core.transcript import Reply, Step, Usage


@dataclass(frozen=True)
class Reading:
    words: str  # the query, as the program reads it
    text: str  # the answer that it gives
    cells: str  # the first row of its result
    sql: str
    label: str  # only a query from the grammar has one


def readings_of(answer: Answer) -> list[Reading]:
    """The answer's own first. There are two, or none."""
    if answer.verified is not False or answer.status != "ok":
        return []
    rivals = (_reading(o.steps, o.text) for o in answer.others if o.text and not o.agrees)
    own, rival = _reading(answer.steps, answer.text), next(filter(None, rivals), None)
    return [own, rival] if own and rival and own.sql != rival.sql else []


def answer_with(reading: Reading, agent: Agent) -> Answer:
    """Run the query as the user's own, so that a follow-up builds on it."""
    call = users_call(QUERY.name, {QUERY.code: reading.sql})
    [result] = agent.step(replace(call, written=reading.sql, label=reading.label))
    if result.is_error:
        return Answer("", "error", error=result.error)
    agent.step(Reply(reading.text, usage=Usage(), by_user=True))
    figures = agent.history.tracer.check(reading.text)
    is_traced = all(figure.verdict != "untraced" for figure in figures)
    status: Status = "ok" if is_traced else "untraced"  # the data may have changed since
    return Answer(reading.text, status, figures=figures, doubts=result.doubts)


def _reading(steps: tuple[Step, ...], text: str) -> Reading | None:
    """That of a working which is one query, with no doubt about it."""
    ran = [(step, result) for step in steps for result in step.results if not result.is_error]
    if len(ran) != 1:
        return None
    [(step, result)] = ran
    if result.doubts or not (result.table and result.table.sql and result.table.reading):
        return None
    words = result.table.reading.partition("\n")[0]
    cells = ", ".join(readable(value) for value in result.values if value.row == 1)
    return Reading(words, text, cells or "no rows", result.table.sql, step.reply.label)

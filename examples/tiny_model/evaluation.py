"""Puts questions to a model through llmcalc's own loop, and scores the answers."""

import re
from dataclasses import dataclass
from statistics import fmean

from llmcalc import Answer, Chat, Provider, Settings, User

from .episodes import Question
from .provider import episode_of

# Without direct=False, llmcalc would work out "47*82=?" itself and never ask the model.
SETTINGS = Settings(direct=False, save=False)


@dataclass(frozen=True)
class Attempt:
    question: Question
    answer: Answer

    @property
    def episode(self) -> list[str]:
        return episode_of([User(self.question.text), *self.answer.steps])

    @property
    def is_right(self) -> bool:
        return self.answer.text == f"A:{self.question.answer};"

    @property
    def is_malformed(self) -> bool:
        """A tool refused a call, or the last message is not an answer."""
        refused = any(result.is_error for step in self.answer.steps for result in step.results)
        return refused or not re.fullmatch(r"A:\d+;", self.answer.text)

    @property
    def is_miscopied(self) -> bool:
        """The answer is a number, but not the one that the last tool returned."""
        *_, before, last = self.episode
        return not self.is_malformed and before.startswith("R:") and before[2:] != last[2:]

    @property
    def verdict(self) -> str:
        """The worst verdict that tracing gave a figure in the answer."""
        verdicts = {figure.verdict for figure in self.answer.figures}
        return next((v for v in ("untraced", "assumed", "traced") if v in verdicts), "no figure")


def ask(provider: Provider, question: Question) -> Attempt:
    """Each question gets a new chat, so that no figure can trace to an earlier question."""

    def lookup(key: str) -> int:
        """The value stored under a two-letter key."""
        return question.values[key]

    def tax(key: str) -> int:
        """The tax due under a two-letter key."""
        return question.taxes[key]

    with Chat(provider, tools=[lookup, tax], settings=SETTINGS) as chat:
        return Attempt(question, chat.ask(question.text))


@dataclass(frozen=True)
class Score:
    model: str
    kind: str
    questions: int
    accuracy: float
    malformed: float
    tokens: float
    miscopied: int
    wrong_and_untraced: int
    wrong_but_assumed: int
    wrong_but_traced: int


def score(model: str, kind: str, attempts: list[Attempt]) -> Score:
    wrong = [attempt.verdict for attempt in attempts if not attempt.is_right]
    return Score(
        model,
        kind,
        questions=len(attempts),
        accuracy=fmean(attempt.is_right for attempt in attempts),
        malformed=fmean(attempt.is_malformed for attempt in attempts),
        tokens=fmean(attempt.answer.usage.output_tokens for attempt in attempts),
        miscopied=sum(attempt.is_miscopied for attempt in attempts),
        wrong_and_untraced=wrong.count("untraced"),
        wrong_but_assumed=wrong.count("assumed"),
        wrong_but_traced=wrong.count("traced"),
    )

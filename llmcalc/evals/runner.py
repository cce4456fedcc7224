"""Put each question to each model in each mode."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice, product
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue

from llmcalc.config.settings import Settings
from llmcalc.core.answer import Answer
from llmcalc.core.errors import ContextFullError, LlmcalcError
from llmcalc.core.transcript import Entry, Reply, ToolSpec, User
from llmcalc.evals.cases import EvalCase
from llmcalc.evals.grading import final_figure, grade, is_right
from llmcalc.evals.modes import Mode, open_chat, prompt_for
from llmcalc.evals.results import Key, ResultFile, Trial
from llmcalc.events import Emit, Notice
from llmcalc.figures.finder import figures_in
from llmcalc.providers import Provider
from llmcalc.providers.base import policy_of
from llmcalc.tracing import Tracer

_MOST_ERRORS_IN_A_ROW = 3
_TOO_LONG = "the table's rows can't be put in the prompt"


@dataclass(frozen=True)
class Attempt:
    provider: Provider
    mode: Mode
    case: EvalCase
    repeat: int

    @property
    def key(self) -> Key:
        return self.provider.name, self.mode, self.case.fingerprint, self.repeat


def plan(
    providers: Sequence[Provider], modes: Sequence[Mode], cases: Sequence[EvalCase], repeat: int
) -> list[Attempt]:
    """Attempts are grouped by model, so that an embedded model is loaded only once."""
    return [Attempt(*parts) for parts in product(providers, modes, cases, range(1, repeat + 1))]


def run(
    attempts: Sequence[Attempt], settings: Settings, file: ResultFile, emit: Emit, jobs: int = 1
) -> Iterator[Trial]:
    """Make the attempts that `file` lacks, and write each result there before yielding it."""
    errors_in_a_row: Counter[str] = Counter()
    spent = 0.0

    def due() -> Iterator[Attempt]:
        for attempt in attempts:
            given_up = errors_in_a_row[attempt.provider.name] >= _MOST_ERRORS_IN_A_ROW
            if file.is_settled(attempt.key) or given_up:
                continue
            if 0 < settings.spending_cap_usd <= spent:
                emit(Notice(f"Stopped at the spending cap of ${settings.spending_cap_usd:g}."))
                return
            yield attempt

    one_by_one = (_try(attempt, settings) for attempt in due())
    results = one_by_one if jobs == 1 else _together(due(), settings, jobs)
    for result in results:
        file.append(result)
        yield result
        spent += result.cost_usd or 0
        model = result.model
        errors_in_a_row[model] = errors_in_a_row[model] + 1 if result.outcome == "error" else 0
        if errors_in_a_row[model] == _MOST_ERRORS_IN_A_ROW:
            emit(Notice(f"Gave up on {model} after {_MOST_ERRORS_IN_A_ROW} errors in a row."))


def _together(attempts: Iterator[Attempt], settings: Settings, jobs: int) -> Iterator[Trial]:
    """Results as they come. An attempt starts only when one ends, so that a cap can stop it."""
    outcomes: SimpleQueue[Trial | BaseException] = SimpleQueue()
    running = 0
    with ThreadPool(jobs) as pool:  # Ctrl-C does not wait for its threads
        while True:
            for attempt in islice(attempts, jobs - running):
                own = replace(attempt, provider=copy(attempt.provider))
                pool.apply_async(_try, (own, settings), {}, outcomes.put, outcomes.put)
                running += 1
            if not running:
                return
            outcome = outcomes.get()
            running -= 1
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome


class _Watched:
    """Wraps a provider to record its last exception, which an Answer has only as text."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self.name = provider.name
        self.policy = replace(policy_of(provider), concurrent=False)  # it has one `failure`
        self.failure: LlmcalcError | None = None

    def reply(
        self,
        system: str,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        self.failure = None
        try:
            return self._provider.reply(system, entries, tools, on_text)
        except LlmcalcError as error:
            self.failure = error
            raise


def _try(attempt: Attempt, settings: Settings) -> Trial:
    case, mode, provider = attempt.case, attempt.mode, _Watched(attempt.provider)
    result = Trial(
        provider.name,
        mode,
        case.suite,
        case.id,
        attempt.repeat,
        case.fingerprint,
        case.question,
        case.expected,
        "skipped",
    )
    prompt = prompt_for(case, mode, provider.name, settings)
    if prompt is None:
        return replace(result, error=_TOO_LONG)
    with open_chat(case, mode, provider, settings) as chat:
        started = time.monotonic()
        answer = chat.ask(prompt)
        result = _with_costs(result, answer, time.monotonic() - started)
    if isinstance(provider.failure, ContextFullError) and prompt != case.question:
        return replace(result, error=_TOO_LONG)
    if provider.failure:
        return replace(result, outcome="error")
    # A reply that was cut off, or never came, has no final answer.
    got, right = grade(case, answer.text if answer.status in ("ok", "untraced") else "")
    return replace(
        result,
        outcome="right" if right else "wrong",
        got=got,
        miscopied=not right and _is_miscopied(case, answer),
        shown_as_traced=answer.status == "ok" and bool(answer.figures),
        has_tick=answer.has_tick,
        verified=answer.verified,
        doubts=[doubt.kind for doubt in answer.doubts],
    )


def _with_costs(result: Trial, answer: Answer, seconds: float) -> Trial:
    shown = answer.to_dict()
    return replace(
        result,
        status=answer.status,
        answer=answer.text,
        error=answer.error,
        steps=shown["steps"],
        malformed_calls=sum(step["is_error"] for step in shown["steps"]),
        seconds=round(seconds, 3),
        **shown["usage"],
    )


def _is_miscopied(case: EvalCase, answer: Answer) -> bool:
    """Whether a tool gave the right answer, and the model wrote one that no tool gave."""
    results = [result for step in answer.steps for result in step.results]
    numbers = (value.number or "" for result in results for value in result.values)
    figure = final_figure(answer.text, case.question)
    if not figure or not any(is_right(case, f.value) for n in numbers for f in figures_in(n)):
        return False
    tracer = Tracer()
    # Whatever a tool returned counts here, even a result that only repeats an unsourced operand.
    tracer.observe(User("; ".join(value.text for result in results for value in result.values)))
    for result in results:
        tracer.review(result)
    return all(checked.verdict == "untraced" for checked in tracer.check(figure.text))

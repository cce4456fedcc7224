"""`llmcalc eval`: compare models on questions whose answers are known."""

import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from llmcalc.config import paths
from llmcalc.core.errors import UsageError

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings
    from llmcalc.evals.cases import EvalCase
    from llmcalc.evals.results import ResultFile
    from llmcalc.evals.runner import Attempt
    from llmcalc.providers import Provider
    from llmcalc.ui.display import Display

_SUITE_SIZE = 10


def command(
    models: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="PROVIDER:NAME", help="A model to try. Repeatable."),
    ] = None,
    suites: Annotated[
        list[str] | None,
        Option(
            "--suite",
            metavar="NAME",
            help="arithmetic, everyday, everyday-heldout, lookup, compose, tables, tables-100, "
            "tables-1000 or tables-50000. Repeatable.",
        ),
    ] = None,
    case_files: Annotated[
        list[Path] | None,
        Option("--cases", metavar="FILE.jsonl", help="Questions of your own. Repeatable."),
    ] = None,
    modes: Annotated[
        list[str] | None,
        Option(
            "--mode",
            metavar="MODE",
            help="no-tools, four-function, tools or traced (the default). Repeatable.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Questions from each suite (10) and each file (all)."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="What the suites are generated from.")] = 1,
    repeat: Annotated[int, Option(min=1, metavar="N", help="Times to ask each question.")] = 1,
    jobs: Annotated[int, Option(min=1, max=8, metavar="N", help="Questions to ask at once.")] = 1,
    verify: Annotated[
        bool | None, Option("--verify/--no-verify", help="Work each question out twice.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Keep results here, and reuse those in it.")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Discard earlier results; don't resume.")
    ] = False,
    base_url: Annotated[str | None, Option(metavar="URL", help="The provider's endpoint.")] = None,
    tool_mode: Annotated[
        Literal["auto", "native", "prompted", "worksheet"] | None,
        Option(help="How tools are offered."),
    ] = None,
    max_steps: Annotated[int | None, Option(metavar="N", help="Most requests an answer.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Read settings from here.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Compare models on questions whose answers are known."""
    from llmcalc.config.loading import load_settings
    from llmcalc.evals.modes import modes_named
    from llmcalc.evals.runner import plan
    from llmcalc.ui.display import Display

    display = Display(as_json=as_json, terse=True)
    options = {"base_url": base_url, "tool_mode": tool_mode, "max_steps": max_steps}
    options["verify"] = {None: None, True: "always", False: "never"}[verify]
    settings = load_settings(options, config)
    chosen_modes = modes_named(modes or ["traced"])
    providers = _providers(models or [], options, config, display)
    with TemporaryDirectory(prefix="llmcalc-eval-") as folder:
        cases = _cases(suites or [], case_files or [], seed, limit, Path(folder))
        attempts = plan(providers, chosen_modes, cases, repeat)
        file = _result_file(out, fresh, attempts, settings)
        code = _run(attempts, settings, file, display, jobs)
    _report(attempts, file, display)
    raise typer.Exit(code)


def _providers(
    models: list[str], options: dict[str, Any], config: Path | None, display: "Display"
) -> list["Provider"]:
    from llmcalc.config.loading import load_settings, provider_of
    from llmcalc.providers import open_provider

    each = [load_settings(options | {"model": model or None}, config) for model in models or [""]]
    if len({provider_of(settings.model) for settings in each if settings.base_url} - {"local"}) > 1:
        raise UsageError(
            "A base URL serves one provider, or another's key would be sent to it. "
            "Name further endpoints under [llmcalc.providers] in the config file."
        )
    confirm = display.confirm if sys.stdin.isatty() and sys.stderr.isatty() else None
    providers = (open_provider(settings, display.on_event, confirm) for settings in each)
    return list({provider.name: provider for provider in providers}.values())


def _cases(
    suites: list[str], files: list[Path], seed: int, limit: int | None, folder: Path
) -> list["EvalCase"]:
    from llmcalc.evals.cases import read_cases
    from llmcalc.evals.suites import DEFAULT_SUITES, generate

    cases = [case for file in files for case in read_cases(file, limit)]
    for suite in suites or (() if files else DEFAULT_SUITES):
        cases += generate(suite, seed, limit or _SUITE_SIZE, folder)
    return list({case.fingerprint: case for case in cases}.values())


def _result_file(
    out: Path | None, fresh: bool, attempts: list["Attempt"], settings: "Settings"
) -> "ResultFile":
    """Without --out, the file name derives from the options, so the same command resumes it."""
    from llmcalc.evals.cases import digest
    from llmcalc.evals.results import ResultFile

    name = digest([[attempt.key for attempt in attempts], settings.model_dump_json()])
    file = ResultFile(out or paths.sessions_dir().parent / "evals" / f"{name}.jsonl")
    if fresh or (not out and all(file.is_settled(attempt.key) for attempt in attempts)):
        file.clear()
    return file


def _run(
    attempts: list["Attempt"],
    settings: "Settings",
    file: "ResultFile",
    display: "Display",
    jobs: int,
) -> int:
    """Show progress, and return the exit code."""
    from llmcalc.evals.runner import run
    from llmcalc.ui.eval_report import progress_line

    note = display.screen.note
    done = sum(file.is_settled(attempt.key) for attempt in attempts)
    note(f"Results go to {file.path}" + (f"; resuming after {done}." if done else ""))
    try:
        with display.busy("evaluating"):
            for result in run(attempts, settings, file, display.on_event, jobs):
                done += 1
                note(progress_line(result, done, len(attempts)))
    except KeyboardInterrupt:
        note("Interrupted. Run the command again, without --fresh, to resume.")
        return 130
    if missing := sum(not file.is_settled(attempt.key) for attempt in attempts):
        note(f"{missing} of {len(attempts)} have no result. Run the command again to retry them.")
    return 1 if missing else 0


def _report(attempts: list["Attempt"], file: "ResultFile", display: "Display") -> None:
    from llmcalc.evals.scores import scores
    from llmcalc.ui.eval_report import print_report

    results = [file.results[attempt.key] for attempt in attempts if attempt.key in file.results]
    if display.as_json:
        for result in results:
            display.json({"type": "result", **asdict(result)})
        for score in scores(results):
            display.json({"type": "summary", **asdict(score)})
    elif results:
        print_report(results, scores(results))

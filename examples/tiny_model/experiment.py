"""Trains both models, tests them and reports."""

import json
from argparse import Namespace
from dataclasses import asdict
from functools import partial

import torch
from rich.console import Console
from rich.progress import Progress

from .episodes import KINDS, Questions
from .evaluation import ask, score
from .provider import TinyProvider
from .report import print_episodes, print_scores, save_chart
from .training import EARLY_STEP, train

QUESTIONS = 300  # of each kind
CHART = "tiny_model.png"


def run(options: Namespace) -> None:
    torch.set_num_threads(1)  # the matrices are small, and a result shouldn't depend on the cores
    stdout, stderr = Console(highlight=False), Console(stderr=True, highlight=False)
    test_set = Questions(options.seed, test=True)
    questions = {kind: test_set.draw(kind, QUESTIONS) for kind in (*KINDS, *options.extra_kinds)}

    with Progress(console=stderr) as progress:
        trained = {}
        for name in ("direct", "tool"):
            task = progress.add_task(f"Training the {name} model", total=options.steps)
            trained[name] = train(
                options.seed,
                options.steps,
                with_tools=name == "tool",
                masked=not options.no_mask,
                on_step=partial(progress.advance, task),
            )

        tests = [("direct", trained["direct"].model, kind) for kind in KINDS]
        tests += [("tool", trained["tool"].model, kind) for kind in questions]
        if not options.json and options.steps > EARLY_STEP:
            tests += [("early", trained["tool"].early, kind) for kind in KINDS]
        attempts = {
            (name, kind): [ask(TinyProvider(model.write), question) for question in questions[kind]]
            for name, model, kind in progress.track(tests, description="Testing")
        }

    scores = [score(name, kind, row) for (name, kind), row in attempts.items()]
    if options.json:
        print("\n".join(json.dumps(asdict(row)) for row in scores))
    else:
        print_episodes(stdout, attempts)
        unaided = [f"Q:{questions['calc'][0].text}"]
        for _ in range(3):
            unaided.append(trained["tool"].model.write("".join(unaided)))
        print(f"\nThe tool model, if nothing stops it after its call:\n  {' '.join(unaided)}\n")
        print_scores(stdout, scores)
        print(f"\n{QUESTIONS} questions a row. 'early' is the tool model at step {EARLY_STEP}.")
    save_chart(CHART, scores, {name: result.losses for name, result in trained.items()})
    stderr.print(f"Saved the chart as {CHART}.")

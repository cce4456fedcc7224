"""Train two tiny transformers, one with tools and one without, and test them through llmcalc."""

import sys
from argparse import ArgumentParser
from importlib.util import find_spec


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m examples.tiny_model", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, metavar="N", help="for weights and questions (default 0)")
    add("--steps", type=int, default=1000, metavar="N", help="training steps (default 1000)")
    add("--json", action="store_true", help="print one JSON object for each model and kind")
    add("--no-mask", action="store_true", help="train on the questions and results too")
    for kind, text in {
        "wrong-tool": "also test with a lookup tool that returns a wrong number",
        "unseen-tool": "also ask for a tool that the model was never trained on",
    }.items():
        add(f"--{kind}", dest="extra_kinds", action="append_const", const=kind, help=text)
    parser.set_defaults(extra_kinds=[])
    options = parser.parse_args(arguments)
    if options.steps < 1:
        parser.error("--steps must be at least 1")
    if not 0 <= options.seed < 2**64:
        parser.error("--seed must be from 0 to 2^64 - 1")
    if not find_spec("torch"):
        sys.exit("This example needs PyTorch. In the repository, run: pip install -e '.[torch]'")

    from .experiment import run  # here, so that --help is quick and works without PyTorch

    run(options)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)

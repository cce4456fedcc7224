import json
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")

from examples.tiny_model import experiment  # noqa: E402
from examples.tiny_model.__main__ import main  # noqa: E402
from examples.tiny_model.episodes import Questions, calc  # noqa: E402
from examples.tiny_model.training import NO_LOSS, batch, train  # noqa: E402
from examples.tiny_model.transformer import ALPHABET, CONTEXT, Transformer  # noqa: E402


def text_of(tokens):
    return "".join("_" if token == NO_LOSS else ALPHABET[token] for token in tokens)


def test_loss_is_taken_only_on_what_the_model_writes():
    inputs, targets = batch([calc(47, 82).episode(True), calc(10, 11).episode(False)], masked=True)
    assert text_of(inputs[0]) == "Q:47*82=?C:47*82;R:3854;A:3854"
    assert text_of(targets[0]) == "________C:47*82;_______A:3854;"
    assert text_of(targets[1]) == "________A:110;________________"


def test_without_the_mask_only_padding_has_no_loss():
    _, targets = batch([calc(47, 82).episode(True), calc(10, 11).episode(False)], masked=False)
    assert text_of(targets[0]) == ":47*82=?C:47*82;R:3854;A:3854;"
    assert text_of(targets[1]) == ":10*11=?A:110;________________"


def test_one_step_lowers_the_loss():
    episodes = [question.episode(True) for question in Questions(0, test=True).draw("compose", 8)]
    inputs, targets = batch(episodes, masked=True)
    torch.manual_seed(0)
    untrained = Transformer()
    trained = train(0, 1, with_tools=True, masked=True, on_step=lambda: None).model
    before, after = (
        torch.nn.functional.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())
        for model in (untrained, trained)
    )
    assert after < before


def test_writing_stops_at_the_end_of_the_context():
    assert len(Transformer().write("1" * (CONTEXT - 1))) == 1
    assert Transformer().write("≈" * 100) == ""


def test_a_short_run_prints_json_and_saves_a_chart(monkeypatch, capsys):
    monkeypatch.setattr(experiment, "QUESTIONS", 1)
    main(["--steps", "1", "--json", "--wrong-tool"])
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["model"], row["kind"]) for row in rows] == [
        *((model, kind) for model in ("direct", "tool") for kind in ("calc", "lookup", "compose")),
        ("tool", "wrong-tool"),
    ]
    fields = {"questions", "accuracy", "malformed", "tokens", "miscopied", "wrong_but_traced"}
    assert fields <= set(rows[0])
    assert Path("tiny_model.png").read_bytes().startswith(b"\x89PNG")

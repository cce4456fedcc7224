import io
import json
import subprocess
import sys

import pytest

from llmcalc.cli import quick_calc
from llmcalc.cli.app import run


@pytest.mark.parametrize("command", [quick_calc.run, lambda argv: run(["calc", *argv])])
@pytest.mark.parametrize(
    ("argv", "printed"),
    [
        (["-5+3"], "-2"),
        (["2", "+", "2"], "4"),
        (["--digits", "5", "-pi"], "≈ -3.1416"),
        (["1/3", "--digits=2"], "≈ 0.33"),
        (["2^2000"], str(2**2000)),
    ],
    ids=["negative", "words", "digits", "digits last", "long"],
)
def test_the_quick_and_the_full_command_agree(command, argv, printed, capsys):
    assert command(argv) == 0
    assert capsys.readouterr() == (f"{printed}\n", "")


@pytest.mark.parametrize("argv", [["--digits", "0", "1"], ["--digits", "10001", "1"], ["--jsno"]])
def test_wrong_usage(argv):
    assert quick_calc.run(argv) is None
    assert run(["calc", *argv]) == 2


def test_a_batch_shares_variables_and_continues_after_a_bad_line(monkeypatch, capsys):
    lines = "\ufeffx = 4\r\n\r\n# halve it\r\nx/0\r\nx + 50%"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    assert quick_calc.run([]) == 1
    out, err = capsys.readouterr()
    assert out == "4\n6\n"
    assert err == "error: division by zero\nx/0\n ^\nnote: read as x * (1 + 50%)\n"


def test_json_has_an_object_for_each_line(capsys):
    assert quick_calc.run(["--json", "1 km / 3\nsqrt(3)\n1/0"]) == 1
    third, root, failure = map(json.loads, capsys.readouterr().out.splitlines())
    assert (third["value"], third["exact"], third["unit"]) == ("1/3", True, "km")
    assert (root["value"], root["exact"], root["unit"]) == ("1.73205080756888", False, None)
    assert failure == {"expression": "1/0", "error": "division by zero"}


def test_control_characters_never_reach_the_terminal(capsys):
    assert quick_calc.run(["1 + \x1b[31m2"]) == 1
    assert "\x1b" not in capsys.readouterr().err


def test_plain_arithmetic_loads_no_heavy_library():
    code = "import sys; from llmcalc.cli import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", code, "calc", "1.5 * 4"]
    answer, *modules = subprocess.check_output(command, text=True).split()
    assert answer == "6"
    assert not {"typer", "rich", "pydantic", "flint", "pint"} & set(modules)

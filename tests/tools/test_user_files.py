import sys
from pathlib import Path
from textwrap import dedent

import pytest

from llmcalc.chat.conversation import Conversation
from llmcalc.config.settings import Settings
from llmcalc.core.errors import UsageError
from llmcalc.tools.user_files import load_functions
from tests.support.scripted import Scripted, call, calls


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(source, name="mine.py"):
    Path(name).write_text(dedent(source).lstrip("\n"))
    return name


def chat(*files, script=()):
    return Conversation(Scripted(*script), settings=Settings(tools=files, save=False))


def test_only_the_files_own_public_functions():
    write("def borrowed(n: int): return n", "neighbour_of_mine.py")
    file = write("""
        from __future__ import annotations
        import functools
        from dataclasses import dataclass
        from statistics import mean
        from neighbour_of_mine import borrowed

        @dataclass
        class Parcel:
            kilos: int

        def _helper(): ...
        def postage(parcel: Parcel): return parcel.kilos * 2
        alias = postage

        @functools.cache
        def rate(year: int): return mean([1, 3])

        if __name__ == "__main__":
            raise SystemExit
    """, "statistics.py")  # fmt: skip
    assert [function.__name__ for function in load_functions(file)] == ["postage", "rate"]
    tools = chat(file, f"./{file}")
    assert tools.run_tool("postage", parcel={"kilos": 4}).text == "r1 = 8"
    assert tools.run_tool("rate", year=2024).text == "r2 = 2"


def test_all_chooses():
    file = write("__all__ = ['a']\ndef a(): ...\ndef main(argv): ...")
    assert [function.__name__ for function in load_functions(file)] == ["a"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\ndef f(:", r"mine\.py:1: SyntaxError"),
        ("x = 1\nimport no_such_module", r"mine\.py:2: ModuleNotFoundError"),
        ("import json\ndef _f():\n  json.loads('')\n_f()", r"mine\.py:3: JSONDecodeError"),
        ("import sys\nsys.exit('no key')", r"mine\.py:2: SystemExit: no key"),
        ("x = 1\ndef f(a: int, b): ...", r"mine\.py:2: f: the parameter 'b' needs a type"),
        ("def f(*n: int): ...", r"mine\.py:1: f: a model cannot fill '\*n: int'"),
        ("def f(a: 'Missing'): ...", r"mine\.py:1: f: .*'Missing' is not defined"),
        ("class A: ...\ndef f(a: A): ...", r"mine\.py:2: f: a parameter's type has no JSON form"),
        ("x = 1\ndef calculate(): ...", r"mine\.py:2: calculate: a built-in tool has this name"),
        ("def fetch(): ...", r"mine\.py:1: fetch: a built-in tool has this name"),
        ("x = 1", r"mine\.py defines no public function"),
    ],
)
def test_faults_name_file_and_line(source, message):
    with pytest.raises(UsageError, match=message):
        chat(write(source))


def test_a_missing_file():
    with pytest.raises(UsageError, match=r"cannot read the tools file .*gone\.py"):
        chat("gone.py")


def test_a_clash_between_files_names_both():
    files = write("def rate(): ...", "a.py"), write("x = 1\ndef rate(): ...", "b.py")
    with pytest.raises(UsageError, match=r"b\.py:2: rate: the tool at .*a\.py:1 has this name"):
        chat(*files)


def test_nothing_that_a_file_prints_reaches_standard_output(capfd):
    file = write("""
        import os, subprocess, sys
        print("importing")
        os.write(1, b"descriptor\\n")

        def noisy():
            print("calling")
            print("original", file=sys.__stdout__)
            subprocess.run([sys.executable, "-Sc", "print('child')"])
            yield 1
            print("generating")
    """)
    print("before")
    answer = chat(file, script=[calls(call("noisy")), "Done."]).ask("Go on")
    print("after")
    out, err = capfd.readouterr()
    assert answer.steps[0].results[0].text == "r1 = [1]"
    assert out.split() == ["before", "after"]
    assert set(err.split()) == {
        *("importing", "descriptor", "calling", "original", "child", "generating")
    }

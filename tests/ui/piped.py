"""The command with its three streams piped, run in this process for speed."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

from llmcalc.cli import app


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run(*arguments, stdin=""):
    out, err = io.StringIO(), io.StringIO()
    piped_in = io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8")
    with mock.patch("sys.stdin", piped_in), redirect_stdout(out), redirect_stderr(err):
        code = app.run([str(argument) for argument in arguments])
    return Run(code, out.getvalue(), err.getvalue())


def chat(*lines, options=()):
    return run("chat", *options, stdin="\n".join(lines) + "\n")

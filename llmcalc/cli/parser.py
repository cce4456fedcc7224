"""Command lines that Typer alone would misread."""

import os
import re
import sys
from collections.abc import Iterable
from itertools import pairwise, takewhile
from typing import Any

from typer.core import TyperCommand, TyperOption

_OPTION = re.compile(r"--([A-Za-z][\w-]*(=.*)?)?|-[ct]*([mf][\w./~:@\\-]*|[A-Za-z])?", re.DOTALL)
_FILE_OPTION = re.compile(r"--file|-[ct]*f")
_WITH_FILE = re.compile(r"(?:--file=|-[ct]*f)(.+)", re.DOTALL)
_DATA_FILE = re.compile(
    r"\S+\.(csv|tsv|json|jsonl|ndjson|xlsx?|xlsm|ods|parquet|duckdb|sqlite3?|zip|gz"
    r"|pdf|docx|ofx|qfx|qif|sta|mt940|xml)",
    re.I,
)


class FilesParser(TyperCommand):
    """Takes `-f a.csv b.csv`, which a shell makes of `-f *.csv`, as one source: a path a line."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if any("--file" in param.opts for param in self.params):
            args = self._with_files_joined(args)
        return super().parse_args(ctx, args)

    def _with_files_joined(self, args: list[str]) -> list[str]:
        joined: list[str] = []
        place = 0
        while place < len(args) and args[place] != "--":
            arg, place = args[place], place + 1
            attached = _WITH_FILE.fullmatch(arg)
            if attached or (joined and _FILE_OPTION.fullmatch(joined[-1])):
                more = self._more_files(attached[1] if attached else arg, args[place:])
                arg, place = "\n".join([arg, *more]), place + len(more)
            joined.append(arg)
        return joined + args[place:]

    def _more_files(self, first: str, rest: list[str]) -> list[str]:
        if takes_stdin([first]) or "://" in first:
            return []
        return list(takewhile(self._is_file, rest))

    def _is_file(self, arg: str) -> bool:
        """A mistyped name counts too, or its rows would be left out with no word."""
        if arg.startswith("-") or "://" in arg or (self.name == "run" and arg.endswith(".calc")):
            return False
        return bool(_DATA_FILE.fullmatch(arg) or (re.search(r"\w", arg) and os.path.lexists(arg)))


class Parser(FilesParser):
    """For an argument of several words. Takes `-5*cos(1)` as one, where Typer sees -5 and -c."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = (param for param in self.params if isinstance(param, TyperOption))
        take_values = {name for option in options if not option.is_flag for name in option.opts}
        shielded = [
            f" {arg}"
            if arg.startswith("-") and before not in take_values and not _OPTION.fullmatch(arg)
            else arg
            for before, arg in pairwise(["", *args])
        ]
        return super().parse_args(ctx, shielded)

    def _more_files(self, first: str, rest: list[str]) -> list[str]:
        """In `-f a.csv sales by month`, a folder called sales is there by chance."""
        files = super()._more_files(first, rest)
        after = rest[len(files) : len(files) + 1]
        if files == [first] and after:  # the question starts with the file's name
            return []
        is_quoted = " " in "".join(after).strip()
        if is_quoted or first.isalnum() or _is_all([first, *files]):
            return files
        while files and files[-1].isalnum():
            word = files.pop()
            print(f"note: {word} is part of the question; ./{word} would load it", file=sys.stderr)
        return files


def takes_stdin(sources: Iterable[str] | None) -> bool:
    return any(source == "-" or source.endswith("=-") for source in sources or ())


def _is_all(names: list[str]) -> bool:
    """Whether a shell made these names of `*`."""
    return set(names) == {name for name in os.listdir() if not name.startswith(".")}

"""A shell turns `bank/*.csv` into a list of files. A sheet needs the pattern, for next month."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePath

from llmcalc.tables.sources.listing import files_at, is_pattern
from llmcalc.tables.sources.own_reports import is_own_report


def pattern_for(paths: Sequence[str]) -> str | None:
    """A pattern that matches these files and no others."""
    return next((p for p in _patterns(paths) if _matches(p) == set(paths)), None)


def left_out(paths: Sequence[str]) -> list[str]:
    """The files that lie beside these and are named like them."""
    narrowest = list(_patterns(paths))[-1:]
    return [path for pattern in narrowest for path in sorted(_matches(pattern) - set(paths))]


def _matches(pattern: str) -> set[str]:
    return {path for path in files_at(pattern) if not is_own_report(path)}


def _patterns(paths: Sequence[str]) -> Iterator[str]:
    """The widest first: `bank/*.csv`, then `bank/card-*.csv`."""
    parts = [PurePath(path).parts for path in paths]
    if len(paths) < 2 or len({(len(each), each[0]) for each in parts}) > 1:
        return
    if not all(map(os.path.isfile, paths)):
        return
    levels = list(zip(*parts, strict=True))
    first = next(place for place, names in enumerate(levels) if len(set(names)) > 1)
    if any(is_pattern(name) for names in levels[first:] for name in names):
        return
    *folders, names = levels
    ending = os.path.splitext(names[0])[1]
    if all(name.endswith(ending) for name in names):
        above = [_shared(level) for level in folders]
        yield os.path.join(*above, f"*{ending}")
        yield os.path.join(*above, _shared(names))


def _shared(names: Sequence[str]) -> str:
    """The whole words at each end that the names have in common. A year is not one: it passes."""
    if len(set(names)) == 1:
        return names[0]
    start = re.match(r"\D*[\W_]|\D*(?=\d)|", _common_start(names))
    end = re.search(r"[\W_]\D*$|$", _common_start([name[::-1] for name in names])[::-1])
    assert start and end
    return f"{start[0]}*{end[0]}"


def _common_start(texts: Sequence[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in same)

"""Finds the files that a folder, a pattern or an archive stands for."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import PurePath

from llmcalc.tables.model import TableError

# What systems, editors and Spark leave beside the data.
_LITTER = re.compile(
    r"\.[^.].*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS|_temporary|_(common_)?metadata"
    r"|_(started|committed)_.*|.*(-wal|-shm|\.wal)"
)
_NO_TABLE = re.compile(
    r"(readme|licen[cs]e|changelog)(\.(txt|rst|pdf))?"
    r"|.*\.(md|py|ipynb|r|sql|sh|calc|toml|ya?ml|ini|png|jpe?g|gif|svg|doc|pptx?)",
    re.I,
)
_LAKE = re.compile(r"_delta_log|\.hoodie|(v\d+|\d{5}-[\w-]+)\.metadata\.json")


def is_pattern(path: str) -> bool:
    return any(sign in path for sign in "*?[")


def files_at(path: str) -> Iterator[str]:
    """`path` if it is one file. Otherwise the files that match it, or lie below it, in order."""
    if is_pattern(path) and not os.path.lexists(path):
        root = pattern_root(path)
        for match in sorted(glob.glob(os.path.relpath(path, root), root_dir=root, recursive=True)):
            if not is_litter(match):
                yield from _walk(os.path.normpath(os.path.join(root, match)), ())
    else:
        yield from _walk(path, ())


def pattern_root(path: str) -> str:
    """The deepest folder above a pattern. Its own name may hold brackets."""
    return next((str(up) for up in PurePath(path).parents if os.path.isdir(up)), os.curdir)


def is_litter(name: str) -> bool:
    """Whether a relative path is one that nobody would count among a folder's files."""
    parts = PurePath(name).parts
    if any(map(_LAKE.fullmatch, parts)):
        raise TableError(
            "it is a Delta, Iceberg or Hudi table, whose files also hold deleted rows; export it"
            " as Parquet first"
        )
    return any(map(_LITTER.fullmatch, parts))


def holds_no_table(name: str) -> bool:
    """Whether a file's name shows it to be a text, a program or a picture."""
    return bool(_NO_TABLE.fullmatch(os.path.basename(name)))


def _walk(path: str, above: tuple[str, ...]) -> Iterator[str]:
    try:
        names = sorted(os.listdir(path))
    except (OSError, ValueError):  # a file; or reading it will show what is wrong
        yield path
        return
    real = os.path.realpath(path)
    if real in above:  # a link back up
        return
    for name in names:
        if not is_litter(name):
            yield from _walk(os.path.join(path, name), (*above, real))

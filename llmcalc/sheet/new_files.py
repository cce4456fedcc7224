"""Pairs the files given with `-f` with the sources that they stand in for."""

from collections.abc import Sequence
from pathlib import PurePath

from llmcalc.calc.errors import suggestion
from llmcalc.core.errors import UsageError
from llmcalc.tables.sources.find import split_name


def replacements(names: Sequence[str], new_files: Sequence[str], owner: str) -> dict[int, str]:
    """The new file for each place in `names`: as in OLD=NEW, by its name, or the only one left."""
    pairs: dict[int, str] = {}
    unnamed = []
    for given in new_files:
        name, _, path = given.partition("=")
        if name not in names or not path:
            if typed := split_name(given)[0]:
                hint = suggestion(typed, names) or f". It has: {', '.join(names) or 'none'}"
                raise UsageError(f"This {owner} has no source called {typed}{hint}")
            name, path = PurePath(given).name.partition(".")[0], given
        free = [place for place, known in enumerate(names) if known == name and place not in pairs]
        if free:
            pairs[free[0]] = path
        else:
            unnamed.append(given)
    left = [place for place in range(len(names)) if place not in pairs]
    if unnamed and not left:
        raise UsageError(f"This {owner} has no file for {unnamed[0]} to replace.")
    if len(unnamed) > 1 or (unnamed and len(left) > 1):
        choices = [names[place] for place in left]
        raise UsageError(
            f"Say which file {unnamed[0]} replaces ({', '.join(choices)}): "
            f"-f {choices[0]}={unnamed[0]}"
        )
    return pairs | dict(zip(left, unnamed, strict=False))

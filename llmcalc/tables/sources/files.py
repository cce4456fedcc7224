"""Files on this machine: one, a folder, a pattern, or several of those, one on each line."""

import os
from collections.abc import Iterator
from itertools import islice

from llmcalc.tables.model import Loaded, TableError
from llmcalc.tables.sources.batch import stem_of
from llmcalc.tables.sources.listing import files_at, holds_no_table, is_pattern, pattern_root
from llmcalc.tables.sources.staging import Staging, cause, check_count
from llmcalc.tables.worker.process import WorkerProcess


class Files:
    def __init__(self, text: str) -> None:
        typed = [text] if os.path.lexists(text) else text.split("\n")
        self._paths = list(dict.fromkeys(os.path.abspath(os.path.expanduser(p)) for p in typed))
        self.address = "\n".join(self._paths)
        self._is_one = len(self._paths) == 1 and _folder_of(self.address) is None
        self._root = os.path.commonpath([_folder_of(p) or os.path.dirname(p) for p in self._paths])
        self.stem = stem_of(self.address if self._is_one else self._root)
        self.label = os.path.basename(text) if os.path.isfile(self.address) else typed[0]
        if len(self._paths) > 1:
            self.label += f" and {len(self._paths) - 1} more"

    def paths(self) -> list[str]:
        return list(self._found())

    def load(self, worker: WorkerProcess, blank: Loaded) -> Loaded:
        try:
            if self._is_one:
                return Staging(worker).load_file(self.address, blank)
            most = worker.options.max_files
            found = list(islice(self._found(), most + 1))
            check_count(len(found), most)
            if not found:
                is_folder = all(map(os.path.isdir, self._paths))
                raise TableError("the folder has no files" if is_folder else "no file matches it")
            # Beside other files, a pattern that matches nothing is a file that is missing.
            found += [p for p in self._paths if not (os.path.lexists(p) or any(files_at(p)))]
            paths = {os.path.relpath(path, self._root): path for path in found}
            skipped = [name for name in paths if self._is_skipped(paths[name])]
            paths = {name: path for name, path in paths.items() if not self._is_skipped(path)}
            return Staging(worker).load_files(paths, skipped, blank)
        except (OSError, ValueError) as error:
            raise TableError(cause(error)) from None

    def _found(self) -> Iterator[str]:
        for path in self._paths:
            yield from files_at(path)

    def _is_skipped(self, path: str) -> bool:
        """A Markdown file is read as a table only if the user names that ending."""
        asked = path.endswith(".md") and all(typed.endswith(".md") for typed in self._paths)
        return holds_no_table(path) and not asked


def _folder_of(path: str) -> str | None:
    """The folder that a path stands for, or that a pattern searches. None for one file."""
    if os.path.lexists(path):
        return path if os.path.isdir(path) else None
    return pattern_root(path) if is_pattern(path) else None

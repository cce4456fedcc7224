"""Files on this machine: one, a folder, a pattern, or several of those, one on each line."""

import os
from collections.abc import Iterator
from itertools import islice

from llmcalc.tables.model import Loaded, TableError
from llmcalc.tables.sources.batch import stem_of
from llmcalc.tables.sources.listing import files_at, holds_no_table, is_pattern, pattern_root
from llmcalc.tables.sources.own_reports import is_own_report
from llmcalc.tables.sources.staging import Staging, cause, check_count
from llmcalc.tables.worker.process import WorkerProcess


class Files:
    def __init__(self, text: str) -> None:
        typed = [text] if os.path.lexists(text) else text.split("\n")
        self._paths = list(dict.fromkeys(os.path.abspath(os.path.expanduser(p)) for p in typed))
        self.address = "\n".join(self._paths)
        self._is_one = len(self._paths) == 1 and _folder_of(self.address) is None
        folders = [_folder_of(path) or os.path.dirname(path) for path in self._paths]
        is_one_drive = len({os.path.splitdrive(folder)[0].lower() for folder in folders}) == 1
        self._root = os.path.commonpath(folders) if is_one_drive else ""
        self.stem = stem_of(self.address if self._is_one else self._root or folders[0])
        self.label = os.path.basename(text) if os.path.isfile(self.address) else typed[0]
        if len(self._paths) > 1:
            self.label += f" and {len(self._paths) - 1} more"

    def paths(self) -> list[str]:
        found = list(self._found())
        reports = _reports_among(found)
        return [path for path in found if path not in reports]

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
            paths = {os.path.relpath(p, self._root) if self._root else p: p for p in found}
            unread = _reports_among(found) | set(filter(self._is_skipped, found))
            skipped = [name for name in paths if paths[name] in unread]
            paths = {name: path for name, path in paths.items() if path not in unread}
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


def _reports_among(paths: list[str]) -> set[str]:
    """Where there is nothing else, the reports are the data."""
    reports = set(filter(is_own_report, paths))
    return reports if any(p not in reports and not holds_no_table(p) for p in paths) else set()


def _folder_of(path: str) -> str | None:
    """The folder that a path stands for, or that a pattern searches. None for one file."""
    if os.path.lexists(path):
        return path if os.path.isdir(path) else None
    return pattern_root(path) if is_pattern(path) else None

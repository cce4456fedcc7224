"""Files of lines that people also edit by hand. A header line gives the format's version."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from llmcalc.core.errors import LlmcalcError
from llmcalc.core.files import write_text

_LOCK_SECONDS = 10


@dataclass(frozen=True)
class TextFormat:
    version: int
    header: str  # with {} for the version
    version_pattern: re.Pattern[str]

    def read(self, path: Path) -> list[str]:
        try:
            data = path.read_bytes()
            text = data.decode(json.detect_encoding(data))  # UTF-8, UTF-16 or UTF-32
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise LlmcalcError(f"cannot read {path}: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise LlmcalcError(f"cannot read {path}: save it as UTF-8") from error
        if (found := self.version_pattern.search(text)) and int(found[1]) > self.version:
            raise LlmcalcError(f"{path} has format version {found[1]}; upgrade llmcalc to use it")
        return text.splitlines()

    @contextmanager
    def editing(self, link: Path) -> Iterator[list[str]]:
        """Yield the file's rows to change in place, under a lock, then save them atomically."""
        from filelock import FileLock, Timeout

        path = link.resolve()  # it may be a symbolic link into the user's dotfiles
        try:
            link.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{link}.lock", timeout=_LOCK_SECONDS, mode=0o600):
                rows = self.read(path)
                yield rows
                if not any(map(self.version_pattern.match, rows)):
                    rows.insert(0, self.header.format(self.version))
                write_text(path, [f"{row}\n" for row in rows], private=True)
        except Timeout as error:
            raise LlmcalcError(f"another chat is holding {path}; try again") from error
        except OSError as error:
            raise LlmcalcError(f"cannot write {path}: {error.strerror}") from error

"""Writing a file so that it is replaced whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from llmcalc.core.redaction import redact

_DRAFT = ".llmcalc-draft-"


def write_text(path: Path, text: str | Iterable[str], *, private: bool = False) -> None:
    """Replace a file with UTF-8 text, less any secrets. Pieces must end at the end of a line."""
    with replacing(path, private=private) as file:
        for piece in [text] if isinstance(text, str) else text:
            file.write(redact(piece).encode(errors="replace"))


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a draft that takes the place of `path` if the block ends without an error.

    A file keeps its mode, and a symbolic link its target. With `private`, only the owner can read
    it. A pipe, a device or standard output cannot be replaced, so it is written directly.
    """
    try:
        try:
            old = path.stat()
        except FileNotFoundError:
            old = None
        if old and (stream := _as_stream(path, old)):
            with stream:
                yield stream
        else:
            yield from _through_draft(path.resolve(), old, private)
    except OSError as error:
        if error.errno and (error.filename is None or _DRAFT in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def _as_stream(path: Path, status: os.stat_result) -> BinaryIO | None:
    for descriptor in 1, 2:  # the shell may have pointed these at an ordinary file
        with suppress(OSError):
            if os.path.samestat(status, os.fstat(descriptor)):
                return open(os.dup(descriptor), "wb")
    is_file = stat.S_ISREG(status.st_mode) and not path.is_relative_to("/dev/fd")
    return None if is_file else path.open("ab")


def _through_draft(path: Path, old: os.stat_result | None, private: bool) -> Iterator[BinaryIO]:
    if old and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = path.with_name(_DRAFT + os.urandom(6).hex())
    mode = 0o600 if private or old else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old:
            with suppress(OSError, AttributeError):  # it may not be allowed, and Windows lacks it
                os.chown(draft, old.st_uid, old.st_gid)
            with suppress(OSError):  # some file systems have no modes
                draft.chmod(0o600 if private else stat.S_IMODE(old.st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

"""A user's Python file as a source of tools."""

import hashlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from llmcalc.core.errors import UsageError
from llmcalc.tools.stray_output import stdout_to_stderr


def load_functions(path: str | os.PathLike[str]) -> list[Callable[..., Any]]:
    """Run a file and return its own public functions, or those that its `__all__` lists."""
    file = Path(path).expanduser().resolve()
    module = _imported(file)
    listed = getattr(module, "__all__", None)

    def is_tool(name: str, member: Any) -> bool:
        if not (callable(member) and inspect.isfunction(inspect.unwrap(member))):
            return False
        if listed is not None:
            return name in listed
        return not name.startswith("_") and member.__module__ == module.__name__

    members = [member for name, member in vars(module).items() if is_tool(name, member)]
    if not members:
        raise UsageError(f"{file} defines no public function, so it has no tools.")
    return list(dict.fromkeys(members))  # a second name for a function is not a second tool


def _imported(file: Path) -> ModuleType:
    try:
        source = file.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read the tools file {file}: {error.strerror}") from error
    # A name of its own, so that a file called statistics.py does not replace that module.
    module = ModuleType(f"llmcalc_tools_{hashlib.sha256(bytes(file)).hexdigest()[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look it up there
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # last: it may import its neighbours, but hide nothing
    try:
        with stdout_to_stderr():
            exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        raise UsageError(_located(error, str(file))) from error
    return module


def _located(error: BaseException, file: str) -> str:
    """The error at the last line of `file` that was running."""
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}:{error.lineno}: {kind}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == file] or [1]
    return f"{file}:{lines[-1]}: {kind}: {error}".removesuffix(": ")

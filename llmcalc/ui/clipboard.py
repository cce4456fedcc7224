"""Copying text to the user's clipboard."""

import base64
import os
import shutil
import subprocess
import sys
from contextlib import suppress

from llmcalc.core.errors import LlmcalcError
from llmcalc.ui.screen import is_terminal


def copy(text: str) -> str:
    """Copy `text`, and return a sentence that says how it went."""
    for program, encoding in _programs():
        with suppress(OSError, subprocess.SubprocessError):
            subprocess.run(
                program,
                input=text.encode(encoding),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=3,
                check=True,
            )
            return "Copied."
    if not is_terminal(sys.stderr):
        raise LlmcalcError("There is no clipboard here. Install wl-clipboard, xclip or xsel.")
    # OSC 52 also works over SSH, but the terminal doesn't say whether it obeyed.
    sys.stderr.write(f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a")
    sys.stderr.flush()
    return "Sent to the terminal's clipboard. Some terminals have a setting to allow this."


def _programs() -> list[tuple[list[str], str]]:
    candidates = [
        (sys.platform == "darwin", ["pbcopy"], "utf-8"),
        (sys.platform == "win32", ["clip"], "utf-16"),
        ("WAYLAND_DISPLAY" in os.environ, ["wl-copy"], "utf-8"),
        ("DISPLAY" in os.environ, ["xclip", "-selection", "clipboard"], "utf-8"),
        ("DISPLAY" in os.environ, ["xsel", "--clipboard", "--input"], "utf-8"),
    ]
    return [
        (argv, encoding) for fits, argv, encoding in candidates if fits and shutil.which(argv[0])
    ]

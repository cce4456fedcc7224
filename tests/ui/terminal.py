"""The real command in a pseudo-terminal, seen through a terminal emulator."""

import os
import re
import signal
import sys
import time
from contextlib import suppress

import pexpect
import pyte


class _Screen(pyte.Screen):
    """pyte's own HistoryScreen is many times slower: it intercepts every attribute."""

    def __init__(self, columns, rows):
        super().__init__(columns, rows)
        self.scrolled_off = []

    def index(self):
        if self.cursor.y == self.lines - 1:
            self.scrolled_off.append(self.buffer[0])
        super().index()

    def select_graphic_rendition(self, *attributes, **_):
        """pyte has no faint text, so it is kept as `blink`."""
        if not {38, 48} & set(attributes):
            attributes = [5 if attribute == 2 else attribute for attribute in attributes]
        super().select_graphic_rendition(*attributes)


class Terminal:
    def __init__(self, *arguments, columns=80, rows=50, env=(), patience=60):
        inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        size = {"COLUMNS": str(columns), "LINES": str(rows)}
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "llmcalc", *map(str, arguments)],
            env={**inherited, **size, "TERM": "xterm-256color", **dict(env)},
            dimensions=(rows, columns),
            encoding="utf-8",
            # A test run in the background would pass on its own deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.child.delaybeforesend = None
        self.screen = _Screen(columns, rows)
        self.screen.write_process_input = self.child.send  # answers "where is the cursor?"
        self.raw = ""
        self._stream = pyte.Stream(self.screen)
        self._patience = patience

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def lines(self):
        """The cells of each line, with those that have scrolled off."""
        columns = range(self.screen.columns)
        return [[row[x] for x in columns] if row else [] for row in self._rows]

    @property
    def text(self):
        lines = ([row[x].data for x in range(max(row, default=-1) + 1)] for row in self._rows)
        return "\n".join("".join(line).rstrip() for line in lines).rstrip()

    def press(self, keys):
        self.child.send(keys)

    def interrupt(self):
        """Press Ctrl-C once the spinner has turned, and so the program is truly waiting.

        Python sees no signal that comes in the instant before a blocking call, until that returns.
        """
        start = len(self.raw)
        self.wait_until(lambda: len(set(re.findall("[⠁-⣿]", self.raw[start:]))) >= 3)
        self.press("\x03")

    def enter(self, line):
        """Send a line, wait for the next prompt, and return what came between."""
        self.wait_for_prompt()
        start = self._cursor_line
        self.press(line + "\r")
        self.wait_until(lambda: self._cursor_line > start and self._at_empty_prompt())
        return "\n".join(self.text.split("\n")[start + 1 : self._cursor_line]).strip("\n")

    def wait_for(self, text):
        self.wait_until(lambda: text in self.text)

    def wait_for_prompt(self):
        self.wait_until(self._at_empty_prompt)

    def wait_until(self, condition):
        deadline = time.monotonic() + self._patience
        while not condition():
            may_change = not self.child.eof() and time.monotonic() < deadline
            assert may_change, f"The screen shows:\n{self.text}"
            self._read(deadline)

    def exit_code(self):
        self.wait_until(self.child.eof)
        return self.child.wait()

    @property
    def _rows(self):
        shown = (self.screen.buffer[y] for y in range(self.screen.lines))
        return [*self.screen.scrolled_off, *shown]

    @property
    def _cursor_line(self):
        return len(self.screen.scrolled_off) + self.screen.cursor.y

    def _at_empty_prompt(self):
        row = self.screen.buffer[self.screen.cursor.y]
        return row[0].data == "›" and self.screen.cursor.x == 2

    def _read(self, deadline):
        """Wait for more output, or for its end."""
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            data = self.child.read_nonblocking(65536, max(deadline - time.monotonic(), 0))
            self.raw += data
            self._stream.feed(data)

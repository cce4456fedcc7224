"""Standard error as a terminal: panels, and below them whatever is under way."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.text import Text

from llmcalc.core.text import printable
from llmcalc.core.transcript import ToolCall, ToolResult
from llmcalc.events import Progress
from llmcalc.ui.keyboard import echo_off
from llmcalc.ui.panels import READING_WIDTH, call_panel, lines_panel
from llmcalc.ui.screen import DOT, Screen, Tone
from llmcalc.ui.working import Line
from llmcalc.ui.wrap import pack, wrap

_STYLES: dict[Tone, str] = {"quiet": "dim", "warning": "magenta", "error": "red"}
_DRAFT_LINES = 12


class LiveScreen(Screen):
    def __init__(self, *, owns_keyboard: bool = False) -> None:
        super().__init__()
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._owns_keyboard = owns_keyboard
        self._under_way: ExitStack | None = None
        self._view: Callable[[], RenderableType] = Text
        self._spinner = Spinner("dots", style="cyan")
        self._label, self._since, self._draft = "", 0.0, ""

    def waiting(self, label: str) -> None:
        self._label, self._since, self._draft = printable(label), monotonic(), ""
        self._show(self._waiting_view)

    def draft(self, text: str) -> None:
        self._draft += text
        self._show(self._waiting_view)

    def call_started(self, call: ToolCall) -> None:
        self.settle()
        self._label, self._since = "running", monotonic()
        panel = call_panel(call, None, self._console.width)
        lines = self._console.render_lines(panel)
        # What scrolls off the screen can't be taken down again.
        fits = len(lines) < self._console.height - 1
        self._show(lambda: Group(*([panel] if fits else []), self._status()), prints=True)

    def call_finished(self, call: ToolCall, result: ToolResult) -> None:
        self.settle()
        self._console.print(call_panel(call, result, self._console.width))

    def progress(self, progress: Progress) -> None:
        if progress.done >= progress.total:
            self._since = monotonic()
            self._show(self._waiting_view)
            return
        label = f"{printable(progress.label)}  {100 * progress.done // progress.total}%"
        bar = ProgressBar(progress.total, progress.done, width=40, complete_style="cyan")
        self._show(lambda: Group(Text(label, "dim"), bar))

    def panel(self, title: str, lines: list[Line]) -> None:
        self.settle()
        self._console.print(lines_panel(title, lines, self._console.width))

    def note(self, text: str, tone: Tone = "quiet") -> None:
        lines = wrap(Text(printable(text), _STYLES[tone]), self._reading_width, fold=False)
        with self.paused():
            self._console.print(Text("\n").join(lines), soft_wrap=True)

    def facts(self, parts: list[str], tone: Tone = "quiet") -> None:
        self.note("\n".join(pack(parts, DOT, self._reading_width)), tone)

    @contextmanager
    def paused(self) -> Iterator[None]:
        was_under_way = self._under_way is not None
        self.settle()
        yield
        if was_under_way:
            self._show(self._view)

    def settle(self) -> None:
        under_way, self._under_way = self._under_way, None
        if under_way:
            under_way.close()

    @property
    def _reading_width(self) -> int:
        return min(self._console.width, READING_WIDTH)

    def _show(self, view: Callable[[], RenderableType], *, prints: bool = False) -> None:
        """With `prints`, what a user's tool writes meanwhile goes above the view."""
        self._view = view
        if self._under_way:
            return
        self._under_way = ExitStack()
        if self._owns_keyboard:
            self._under_way.enter_context(echo_off())
        live = Live(
            console=self._console,
            get_renderable=lambda: self._view(),
            refresh_per_second=10,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=prints,
        )
        self._under_way.callback(live.stop)
        live.start(refresh=True)

    def _waiting_view(self) -> RenderableType:
        if not (draft := printable(self._draft).strip()):
            return self._status()
        # Only the tail is laid out, from the start of a word so that no number loses its head.
        tail = draft if len(draft) < 2000 else draft[-2000:].partition(" ")[2]
        lines = wrap(Text(tail, "dim italic"), self._reading_width)
        room = max(1, min(_DRAFT_LINES, self._console.height - 3))
        return Group(*lines[-room:], self._status("draft, not yet checked"))

    def _status(self, label: str = "") -> Spinner:
        seconds = int(monotonic() - self._since)
        clock = f" · {seconds}s · Ctrl-C stops" if seconds >= 3 else ""
        self._spinner.text = Text((label or self._label) + clock, "dim")
        return self._spinner

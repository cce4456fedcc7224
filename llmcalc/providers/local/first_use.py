"""One progress bar for all that comes before the embedded model's first answer."""

from dataclasses import dataclass

from llmcalc.events import Emit, Event, Progress

_STEPS = 1000


@dataclass(frozen=True)
class Stage:
    doing: str
    start: int  # its part of the bar, by about the time that it takes
    end: int

    def at(self, done: int, total: int) -> "StageProgress":
        place = self.start + (self.end - self.start) * done // max(total, 1)
        return StageProgress(
            f"Preparing the model (first use only): {self.doing}", place, _STEPS, self
        )


@dataclass(frozen=True)
class StageProgress(Progress):
    stage: Stage


DOWNLOADING = Stage("downloading", 0, 700)
CONVERTING = Stage("converting", 700, 850)
READING = Stage("reading its examples", 850, _STEPS)


class OneBar:
    """An `Emit` that starts the bar at the first stage that is needed, and drops repeats."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._start: int | None = None
        self._last: Progress | None = None

    def __call__(self, event: Event) -> None:
        if not isinstance(event, StageProgress):
            self._emit(event)
            return
        start = event.stage.start if self._start is None else self._start
        shown = Progress(event.label, event.done - start, event.total - start)
        if shown != self._last:
            self._emit(shown)
        self._start, self._last = (start if event.done < event.total else None), shown

"""Runs the engine in a process of its own, since only killing it stops every query."""

import contextlib
import itertools
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from llmcalc.tables.model import Options, TableError
from llmcalc.tables.worker.interim import FilePasswords, PagesRead, PasswordWanted
from llmcalc.tables.worker.limits import OUT_OF_MEMORY, out_of_memory, out_of_time
from llmcalc.tables.worker.requests import OpenEngine, Outcome, WorkerRequest

# Only these variables reach the worker, so no key does.
_INHERITED = ("PATH", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")
_GRACE_SECONDS = 1.0  # for the worker to stop a query by itself, which saves loading again


class WorkerProcess:
    """Sends requests to a `TableEngine`. After a kill, the next one restores the tables first."""

    options: Options  # given by `open_worker`, as the process may start before they are read

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._folder: Path | None = None
        self._history: list[WorkerRequest[Any]] = []  # those that made the tables
        self._paths: set[Path] = set()  # the files outside its folder that it may read
        self.passwords = FilePasswords()
        self.on_pages: Callable[[PagesRead], None] = lambda pages: None
        self._restored = False
        self._numbers = itertools.count()
        self._lock = threading.RLock()
        self._cleanup = contextlib.ExitStack()
        weakref.finalize(self, self._cleanup.close)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    @property
    def folder(self) -> Path:
        """A private folder that the engine can read. It goes when we do."""
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="llmcalc-")).resolve()
            self._cleanup.callback(shutil.rmtree, self._folder, ignore_errors=True)
        return self._folder

    def new_path(self) -> Path:
        return self.folder / f"file{next(self._numbers)}"

    def start(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = self._spawn()
                self._cleanup.callback(_kill, self._process)
                # First, in case we are killed in between, with no worker left to do it.
                self._cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
                self._restored = False
            return self._process

    def allow(self, paths: Iterable[Path]) -> None:
        """Let the engine read these files too. It learns of them only when it starts."""
        with self._lock:
            if new := set(paths) - self._paths:
                self._paths |= new
                if self._process and self._restored:
                    _kill(self._process)
                    self.start()

    def send(self, request: WorkerRequest[Outcome]) -> Outcome:
        with self._lock:
            process = self.start()
            try:
                if not self._restored:
                    self._restore(process)
                reply: Outcome = self._exchange(process, request, request.timed)
            finally:
                self.start()  # a living worker is what removes the folder if we are killed
            if request.lasting:
                self._history.append(request)
            return reply

    def after_restart(self, request: WorkerRequest[Any]) -> None:
        """Send this to each new worker."""
        self._history.append(request)

    def close(self) -> None:
        self._cleanup.close()
        self._process = self._folder = None
        self._history.clear()
        self._paths.clear()

    def _restore(self, process: "subprocess.Popen[bytes]") -> None:
        self._exchange(process, OpenEngine(self.folder, self.options, self._paths), timed=False)
        for request in self._history:
            try:
                self._exchange(process, request, timed=False)
            except TableError:  # a file read in place may have changed, which loses only its table
                if process.poll() is not None:
                    raise
        self._restored = True

    def _spawn(self) -> "subprocess.Popen[bytes]":
        paths = [*filter(os.path.isabs, sys.path), str(Path(__file__).parents[3])]
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        python = [sys.executable, "-P", "-X", "utf8"]
        return subprocess.Popen(
            [*python, "-m", "llmcalc.tables.worker.main", str(self.folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"PYTHONPATH": os.pathsep.join(paths), "TZ": "UTC"},
            start_new_session=True,  # Ctrl-C is ours to handle
        )

    def _exchange(self, process: "subprocess.Popen[bytes]", request: object, timed: bool) -> Any:
        seconds = min(self.options.query_seconds + _GRACE_SECONDS, threading.TIMEOUT_MAX)
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            process.kill()

        def receive(timed: bool) -> Any:
            assert process.stdout
            timer = threading.Timer(seconds, give_up)
            timer.daemon = True
            try:
                if timed:
                    timer.start()
                return pickle.load(process.stdout)
            finally:
                timer.cancel()

        is_in_pdf = False
        try:
            _tell(process, request)
            while isinstance(reply := receive(timed or is_in_pdf), PagesRead | PasswordWanted):
                if isinstance(reply, PasswordWanted):
                    _tell(process, self.passwords.answer(reply))
                else:
                    is_in_pdf = not reply.is_over
                    self.on_pages(reply)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)  # for its own exit code
            _kill(process)
            if is_in_pdf:
                raise _failed_on_pdf(self.options, overdue.is_set()) from None
            if overdue.is_set():
                raise out_of_time(self.options) from None
            if process.returncode == OUT_OF_MEMORY:
                raise out_of_memory(self.options) from None
            raise TableError(
                f"the table engine stopped (exit code {process.returncode}), perhaps for lack of"
                " memory. The tables loaded before are still there"
            ) from None
        except BaseException:
            _kill(process)
            raise
        if isinstance(reply, TableError):
            raise reply
        return reply


_started_early: list[WorkerProcess] = []


@contextlib.contextmanager
def head_start() -> Iterator[None]:
    """Start the next worker now, so that it imports DuckDB while this process does its imports."""
    with contextlib.closing(WorkerProcess()) as worker:
        with contextlib.suppress(OSError):  # its first request will try again, and report that
            worker.start()
        _started_early.append(worker)
        try:
            yield
        finally:
            _started_early.clear()


def open_worker(options: Options) -> WorkerProcess:
    worker = _started_early.pop() if _started_early else WorkerProcess()
    worker.options = options
    return worker


def _tell(process: "subprocess.Popen[bytes]", message: object) -> None:
    assert process.stdin
    pickle.dump(message, process.stdin)
    process.stdin.flush()


def _failed_on_pdf(options: Options, is_overdue: bool) -> TableError:
    cause = "the PDF reader crashed, so the file may be damaged"
    if is_overdue:
        cause = f"a page of a PDF took more than {options.query_seconds:g} s (query_seconds)"
    return TableError(f"{cause}. The tables loaded before are still there")


def _kill(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()

"""Runs llama.cpp's server in a process of its own, and talks to it over loopback.

So a bad model file cannot crash the chat, the engine's log stays off the terminal, and Ctrl-C is
an ordinary interrupted read: closing the connection cancels the request.
"""

import http.client
import json
import math
import os
import re
import secrets
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.core.transcript import Reply, Stop, Usage

Message = dict[str, str]

SLOTS = 8  # how many prompts it keeps, and how many it can work on at once

_STOPS: dict[str, Stop] = {"limit": "length", "word": "pause"}
# Some templates add this line, which would make each day's prompts new to the cache.
_DATE_LINE = re.compile(r"^Today Date: .*\n", re.MULTILINE)


class LlamaServer:
    def __init__(self, model: Path, prompt_folder: Path, *, context: int, threads: int) -> None:
        self.model = model
        self.prompt_folder = prompt_folder
        self._key = secrets.token_urlsafe()
        prompt_folder.mkdir(parents=True, exist_ok=True)
        options = {
            "model": str(model),
            "prompt_folder": str(prompt_folder),
            "context": context,
            "threads": threads,
            "slots": SLOTS,
            "key": self._key,
        }
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("serve.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # Threads that spin for long collapse under any competing load. Those that sleep at
            # once lose a fifth of their speed to being woken.
            env={"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": "3000", **os.environ},
            start_new_session=True,  # Ctrl-C is not meant for it
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.close = weakref.finalize(self, _end, self._process, self._log)
        try:
            self._address = self._start(options)
        except BaseException:
            self.close()
            raise

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def render(self, messages: Sequence[Message]) -> str:
        """The prompt that the model's own chat template makes of `messages`."""
        request = {"messages": messages, "chat_template_kwargs": {"enable_thinking": False}}
        return _DATE_LINE.sub("", self._ask("/apply-template", request)["prompt"], count=1)

    def complete(
        self,
        prompt: str,
        slot: int,
        *,
        limit: int,
        stops: Sequence[str] = (),
        on_text: Callable[[str], None] = lambda _: None,
        on_reading: Callable[[int, int], None] = lambda done, total: None,
        is_lost: Callable[[str], bool] = lambda _: False,
    ) -> Reply:
        """A reply that reaches one of `stops` ends before it, with the stop "pause".

        One whose text so far `is_lost` ends there, as if it had reached its limit.
        """
        request = {
            "prompt": prompt,
            "n_predict": limit,
            "id_slot": slot,
            "stop": stops,
            "temperature": 0,
            "seed": 0,
            "stream": True,
            "return_progress": True,
        }
        text = ""
        with self._post("/completion", request) as response:
            for chunk in (_checked(line[5:]) for line in response if line.startswith(b"data:")):
                if progress := chunk.get("prompt_progress"):
                    on_reading(progress["processed"], progress["total"])
                if chunk["content"]:
                    text += chunk["content"]
                    on_text(chunk["content"])
                if chunk["stop"]:
                    stop = _STOPS.get(chunk["stop_type"], "end")
                    return Reply(text, stop=stop, usage=_usage(chunk["timings"]))
                if is_lost(text):  # closing the connection cancels the request
                    return Reply(text, stop="length")
        raise self._stopped()

    def choose(self, prompt: str, slot: int, options: Sequence[str]) -> tuple[Reply, float]:
        """A reply that is one of `options`, and the probability of its least likely token."""
        request = {
            "prompt": prompt,
            "n_predict": max(len(option.encode()) for option in options),
            "id_slot": slot,
            "temperature": 0,
            "grammar": "root ::= " + " | ".join(map(_terminal, options)),
            "n_probs": 1,  # they are from before the grammar applies
        }
        answer = self._ask("/completion", request)
        tokens = [token for token in answer["completion_probabilities"] if token["token"]]
        least = min((math.exp(token["logprob"]) for token in tokens), default=1)
        return Reply(answer["content"], usage=_usage(answer["timings"])), least

    def save(self, slot: int, name: str) -> None:
        """Write what a slot has read to a file in the prompt folder."""
        self._ask(f"/slots/{slot}?action=save", {"filename": name})

    def restore(self, slot: int, name: str) -> None:
        self._ask(f"/slots/{slot}?action=restore", {"filename": name})

    def _start(self, options: dict[str, Any]) -> str:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(options).encode() + b"\n")
        self._process.stdin.flush()
        for line in self._process.stdout:
            if line.startswith(b"http://"):
                return urlsplit(line.decode().strip()).netloc
        raise ProviderError(
            f"could not load {self.model} ({self._last_words()}). If the file is damaged, delete "
            "it; if memory is short, choose another model with -m"
        )

    def _ask(self, path: str, request: dict[str, Any]) -> dict[str, Any]:
        with self._post(path, request) as response:
            return _checked(response.read())

    @contextmanager
    def _post(self, path: str, request: dict[str, Any]) -> Iterator[http.client.HTTPResponse]:
        connection = http.client.HTTPConnection(self._address)
        body = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        try:
            connection.request("POST", path, body, {"Authorization": f"Bearer {self._key}"})
            with connection.getresponse() as response:
                if response.status != http.client.OK:
                    _checked(response.read())
                yield response
        except (OSError, http.client.HTTPException) as error:
            raise self._stopped() from error
        finally:
            connection.close()

    def _stopped(self) -> ProviderError:
        words = self._last_words()
        self.close()
        return ProviderError(f"the embedded model stopped ({words}); ask again to restart it")

    def _last_words(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").splitlines()
        errors = [line.partition(" E ")[2] for line in lines if " E " in line]
        return (errors[:1] or lines[-1:] or ["it gave no reason"])[0].strip()


def _end(process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    with process, log:
        process.kill()


def _terminal(text: str) -> str:
    """As a grammar spells it."""
    return '"' + "".join(c if c.isalnum() else f"\\U{ord(c):08x}" for c in text) + '"'


def _checked(body: bytes) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(body)
    if error := answer.get("error"):
        if error.get("type") == "exceed_context_size_error":
            raise ContextFullError(
                "this is too long for the embedded model; shorten it, or raise context_tokens"
            )
        raise ProviderError(f"the embedded model failed: {error.get('message')}")
    return answer


def _usage(timings: dict[str, Any]) -> Usage:
    return Usage(
        requests=1,
        input_tokens=timings["cache_n"] + timings["prompt_n"],
        output_tokens=timings["predicted_n"],
        cache_read_tokens=timings["cache_n"],
    )

"""A scripted loopback server that speaks Responses, Messages and Chat Completions.

    with Server(calculate("16*19"), Say("It is 304.")) as server:
        Chat(settings=Settings(**server.options("openai"))).ask("16 times 19?")
        server.requests[-1].body

Each request takes the next turn of the script. A turn is a `Say` (or plain text), a `Fail`, a
`Raw`, or a function from the `Request` to one of them. `then=` answers once the script is used up.
`openai` and `anthropic` need their key variable set (see `KEYS`); `compatible` needs none.

`python -m tests.support.server [PORT]` prints its URL, then answers every question with one
round trip to a tool, for benchmarks.
"""

import json
import select
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import wire

PROVIDERS = ("openai", "anthropic", "compatible")
KEYS = {"OPENAI_API_KEY": "test-key-for-openai", "ANTHROPIC_API_KEY": "test-key-for-anthropic"}


@dataclass(frozen=True)
class Say:
    """A streamed reply, in whichever API was asked."""

    text: str = ""
    calls: tuple = ()  # (name, arguments as a dict or as raw text)
    stop: str = ""  # "length", "refusal" or "pause", in place of the usual end
    reasoning: str = ""
    delay: float = 0  # seconds between events
    # In place of the closing events: "stall" until the client hangs up, a clean "eof",
    # a "drop" of the connection, or an "error" event.
    ending: str = ""
    input_tokens: int = 100
    output_tokens: int = 10


@dataclass(frozen=True)
class Raw:
    """Exactly these bytes."""

    body: bytes
    content_type: str = "text/event-stream"
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Fail:
    """An HTTP error. Retries do not wait unless `retry_after` says so."""

    status: int
    message: str = "It failed"
    code: str = "error"
    retry_after: str = "0"

    def raw(self):
        error = {"message": self.message, "type": self.code, "code": self.code}
        body = json.dumps({"type": "error", "error": error}).encode()
        return Raw(body, "application/json", self.status, {"Retry-After": self.retry_after})


@dataclass(frozen=True)
class Request:
    api: str  # "responses", "messages" or "chat"
    path: str
    headers: dict  # by lower-case name
    body: dict

    @property
    def messages(self):
        return self.body["input" if self.api == "responses" else "messages"]

    @property
    def text(self):
        """The whole body, for `in` checks."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def is_second_working(self):
        return "as a check on someone else" in self.text

    @property
    def answers_a_call(self):
        last = json.dumps(self.messages[-1])
        return any(f'"{mark}"' in last for mark in ("tool", "tool_result", "function_call_output"))


def call(name, **arguments):
    return Say(calls=((name, arguments),))


def calculate(*expressions):
    return call("calculate", expressions=list(expressions))


def round_trip(request):
    """Call `calculate`, then answer."""
    return Say("16 × 19 = 304") if request.answers_a_call else calculate("16*19")


def two_workings(first, second):
    """For `then=`: a script for each working, as their requests come in any order."""
    scripts = {False: deque(first), True: deque(second)}

    def turn(request):
        scripted = scripts[request.is_second_working].popleft()
        return scripted(request) if callable(scripted) else scripted

    return turn


class Server(ThreadingHTTPServer):
    def __init__(self, *turns, then=None, strict=True, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.turns = deque(turns)
        self.then = then or Fail(400, "The script has no more turns")
        self.strict = strict  # refuse what the real APIs refuse
        self.requests = []
        self.stalled = threading.Event()  # a reply has reached its stall
        self.hung_up = threading.Event()  # the client has closed an unfinished reply
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def script(self, *turns):
        self.turns.extend(turns)

    def options(self, provider="compatible", model="test-model"):
        """The settings that reach this server, for one working: a script is taken in order."""
        return {"model": f"{provider}:{model}", "base_url": self.url, "verify": "never"}

    def arguments(self, provider="compatible", model="test-model"):
        """The same, for a command line."""
        return ["-m", f"{provider}:{model}", "--base-url", self.url, "--no-verify"]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def turn_for(self, request):
        self.requests.append(request)
        if self.strict:
            try:
                wire.check_request(request.api, request.body)
            except (AssertionError, LookupError, ValueError) as fault:
                return Fail(400, f"Invalid request: {fault!r}").raw()
        turn = self.turns.popleft() if self.turns else self.then
        turn = turn(request) if callable(turn) else turn
        if isinstance(turn, Fail):
            return turn.raw()
        return Say(turn) if isinstance(turn, str) else turn


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = self.path.partition("?")[0].rpartition("/")[2].replace("completions", "chat")
        headers = {name.lower(): value for name, value in self.headers.items()}
        turn = self.server.turn_for(Request(api, self.path, headers, body))
        if isinstance(turn, Raw):
            length = {"Content-Length": len(turn.body)}
            self._begin(turn.status, {"Content-Type": turn.content_type, **length, **turn.headers})
            self.wfile.write(turn.body)
        else:
            try:
                self._stream(api, turn)
            except ConnectionError:  # the client left while events were still being written
                self.server.hung_up.set()
                raise

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _stream(self, api, say):
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        events, end = wire.EVENTS[api](say)
        events += {"": end, "error": [wire.ERROR_EVENT[api]]}.get(say.ending, [])
        for event in events:
            self._chunk(wire.sse(event))
            self.server.closing.wait(say.delay)
        if say.ending == "stall":
            self._stall()
        if say.ending in ("stall", "drop"):
            self.close_connection = True
        else:
            self._chunk(b"")

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _stall(self):
        self.server.stalled.set()
        while not self.server.closing.is_set():
            if select.select([self.connection], [], [], 0.05)[0]:
                self.server.hung_up.set()
                return


if __name__ == "__main__":
    server = Server(then=round_trip, strict=False, port=int(sys.argv[1]) if sys.argv[1:] else 0)
    print(server.url, flush=True)
    with suppress(KeyboardInterrupt):
        server.serve_forever()

"""The download path, against a hub of our own on loopback."""

import hashlib
import json
import shutil
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from llmcalc.core.errors import ProviderError
from llmcalc.events import Notice, Progress
from llmcalc.providers.local import machine
from llmcalc.providers.local.first_use import READING, OneBar
from llmcalc.providers.local.install.download import DEFAULT_MODEL, model_file

NAME = "maker/tiny"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if hub.status != 200:
            return self.answer(hub.status, b"")
        if "expired" in self.headers.get("Authorization", ""):
            return self.answer(401, b"")
        if hub.refused and hub.refused in self.path + "/":
            return self.answer(403, b"")
        if self.path.startswith("/api/"):
            listing = {"id": NAME, "siblings": [{"rfilename": name} for name in hub.files]}
            return self.answer(200, json.dumps(listing).encode())
        name = self.path.rpartition("/")[2]
        content = hub.files[name]
        etag = hashlib.sha256(content).hexdigest()
        start = int(self.headers.get("Range", "0").strip("bytes=-")) * hub.has_ranges
        if self.command == "GET":
            hub.sent.append((name, start))
        spoil = hub.spoil if name.endswith((".safetensors", ".gguf")) else None
        return self.answer(206 if start else 200, content[start:], etag, spoil)

    do_HEAD = do_GET

    def answer(self, status, body, etag="", spoil=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{etag}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(spoil(body) if spoil else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(checkpoint, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {path.name: path.read_bytes() for path in checkpoint.iterdir()}
        server.status, server.spoil, server.has_ranges, server.sent = 200, None, True, []
        server.refused = ""  # part of the name of a repository that it will not give
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(
            constants,
            "HUGGINGFACE_CO_URL_TEMPLATE",
            url + "/{repo_id}/resolve/{revision}/{filename}",
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setattr("llmcalc.providers.local.install.hub._WAITS", (0, 0))
        monkeypatch.setattr(machine, "check_engine", lambda: None)  # it takes a while
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def get(name=NAME, emit=lambda event: None, confirm=None):
    return model_file(name, emit, confirm)


def weights_sent(hub):
    return [start for name, start in hub.sent if name == "model.safetensors"]


def test_first_use_states_the_size_shows_progress_and_keeps_only_the_result(hub, tiny_model):
    events = []
    bar = OneBar(events.append)
    path = get(emit=bar)
    bar(READING.at(1, 1))
    assert path.read_bytes() == tiny_model.read_bytes()
    assert isinstance(events[0], Notice) and "MB download" in events[0].text
    shown = [event for event in events if isinstance(event, Progress)]
    assert [event.done for event in shown] == sorted(event.done for event in shown)
    assert [event.done == event.total for event in shown].index(True) == len(shown) - 1
    assert {event.total for event in shown} == {shown[-1].total}
    assert {file.suffix for file in path.parent.iterdir()} <= {".gguf", ".lock"}


def test_second_use_needs_no_hub(hub):
    first = get()
    hub.status = 500
    assert get() == first


def test_declining_downloads_no_weights(hub):
    questions = []
    with pytest.raises(ProviderError, match="declined"):
        get(confirm=lambda question: questions.append(question))
    assert "MB download" in questions[0]
    assert not weights_sent(hub)


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_dropped_download_is_retried(hub, tiny_model, has_ranges):
    lengths = iter([5000, 0, None])
    hub.spoil, hub.has_ranges = lambda body: body[: next(lengths)], has_ranges
    assert get().read_bytes() == tiny_model.read_bytes()
    assert weights_sent(hub) == [0, 5000 * has_ranges, 5000 * has_ranges]


def test_a_download_that_gets_nowhere_ends_and_can_be_resumed(hub, tiny_model):
    lengths = iter([5000])
    hub.spoil = lambda body: body[: next(lengths, 0)]
    with pytest.raises(ProviderError, match="ask again to resume"):
        get()
    hub.spoil = None
    assert get().read_bytes() == tiny_model.read_bytes()
    assert weights_sent(hub)[-1] == 5000


def test_an_expired_token_does_not_stop_a_public_download(hub, tiny_model, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    assert get().read_bytes() == tiny_model.read_bytes()


def test_too_little_memory_is_noticed_first(hub, monkeypatch):
    monkeypatch.setattr(machine, "memory_bytes", lambda: 5 * 10**8)
    with pytest.raises(ProviderError, match=r"needs 1\.0 GB of memory, and there is 500 MB"):
        get()
    assert not weights_sent(hub)


def test_an_interrupted_conversion_leaves_no_model_and_keeps_the_download(hub, home, tiny_model):
    def interrupt(event):
        if isinstance(event, Progress) and event.label.endswith("converting"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        get(emit=interrupt)
    assert not list(home.rglob("*.gguf"))
    assert get().read_bytes() == tiny_model.read_bytes()
    assert weights_sent(hub) == [0]


def test_damaged_weights_are_never_used(hub, tiny_model):
    hub.spoil = lambda body: body[:-1] + bytes([body[-1] ^ 1])
    with pytest.raises(ProviderError, match="damaged"):
        get()
    hub.spoil = None
    assert get().read_bytes() == tiny_model.read_bytes()


@pytest.mark.parametrize(("status", "advice"), [(403, "HF_TOKEN"), (404, "check the name")])
def test_a_refusal_is_not_blamed_on_the_connection(hub, status, advice):
    hub.status = status
    with pytest.raises(ProviderError, match=f"{NAME}.*HTTP {status}.*{advice}"):
        get()


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub):
    hub.files["config.json"] = b'{"model_type": "gpt2"}'
    with pytest.raises(ProviderError, match="repository of GGUF files"):
        get()
    assert not weights_sent(hub)


def test_a_full_disk_is_noticed_first(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))
    with pytest.raises(ProviderError, match="make room"):
        get()
    assert not weights_sent(hub)


def test_a_repository_of_gguf_files_gives_the_usual_variant_or_the_one_named(hub):
    hub.files = {f"m-{v}.gguf": f"GGUF{v}".encode() for v in ("F16", "Q4_K_M", "Q8_0")}
    assert get().read_bytes() == b"GGUFQ4_K_M"
    assert get(f"{NAME}:q8_0").read_bytes() == b"GGUFQ8_0"
    with pytest.raises(ProviderError, match=r"no Q2_K file.*m-F16\.gguf"):
        get(f"{NAME}:Q2_K")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.gguf", "cannot read"), ("notes.gguf", "not a GGUF"), ("llama3", "OWNER/REPO")],
)
def test_a_bad_name_is_explained(tmp_path, name, cause):
    (tmp_path / "notes.gguf").write_text("hello")
    with pytest.raises(ProviderError, match=cause):
        get(name)


def test_the_default_model_is_the_publishers_ready_made_file(hub):
    hub.files = {"SmolLM3-Q4_K_M.gguf": b"GGUFsmall", "SmolLM3-f16.gguf": b"GGUFlarge"}
    hub.refused, questions = DEFAULT_MODEL + "/", []
    assert get("", confirm=lambda text: not questions.append(text)).read_bytes() == b"GGUFsmall"
    assert "SmolLM3-3B-GGUF" in questions[0] and "of memory" in questions[0]


def test_if_that_file_is_refused_converting_the_weights_is_offered(hub, tiny_model):
    hub.refused, questions, events = "-GGUF", [], []
    path = get("", events.append, lambda text: not questions.append(text))
    assert path.read_bytes() == tiny_model.read_bytes()
    assert "larger download" in events[0].text
    assert questions[0].startswith(f"{DEFAULT_MODEL} is a ")

import json
import os
from pathlib import Path
from urllib.parse import quote

import pytest

from llmcalc.core.redaction import redact, redact_error, register_secret
from tests.support.server import Server, call
from tests.ui.piped import chat, run

KEY = "tok-4f9Qz81LmXv20"


def test_a_secret_is_hidden_however_it_is_escaped():
    secret = 'pä"ss\\w/rd 1'
    register_secret(secret)
    nested = json.dumps({"arguments": json.dumps({"text": secret}, ensure_ascii=False)})
    assert json.loads(json.loads(redact(nested))["arguments"]) == {"text": "[hidden]"}
    assert redact(f"{secret} {quote(secret, safe='')}") == "[hidden] [hidden]"


@pytest.mark.parametrize("weak", ["1234", "12345678.90", "postgres"])
def test_a_weak_password_never_changes_a_figure_or_a_word(weak):
    register_secret(weak)
    assert redact(f"total {weak}") == f"total {weak}"
    assert redact(f"ann:{weak}@db password={weak}") == "ann:[hidden]@db password=[hidden]"
    assert redact_error(f"bad login '{weak}'") == "bad login '[hidden]'"


def test_any_url_loses_its_password_and_nothing_else():
    assert redact("mysql://ann:p@ss@db:3306/shop") == "mysql://ann:[hidden]@db:3306/shop"
    row = "http://shop.test:8080,12.50,ann@shop.test"
    assert redact(row) == row


@pytest.mark.parametrize("variable", ["ANTHROPIC_AUTH_TOKEN", "OFFICE_LOGIN"])
def test_a_key_reaches_no_screen_file_or_request(variable, home, monkeypatch):
    Path("own.toml").write_text('[llmcalc.providers.office]\nkey_variable = "OFFICE_LOGIN"')
    Path("own.py").write_text(
        f"import os\ndef rate() -> int:\n    raise OSError('bad key ' + os.environ['{variable}'])"
    )
    with Server(call("rate"), f"It refused {KEY}.") as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv(variable, KEY)
        options = [*server.arguments(), "--tools", "own.py", "--config", "own.toml", "--debug"]
        done = chat(f"Use {KEY} to get the rate", "/export chat.md", options=options)
    saved = [Path("chat.md"), *home.rglob("*.jsonl")]
    outputs = [done.out + done.err, server.requests[1].text, *(p.read_text() for p in saved)]
    assert len(outputs) == 4
    for output in outputs:
        assert KEY not in output
        assert f"bad key [{variable}]" in output


def test_a_key_is_left_out_of_an_exported_table():
    register_secret(KEY)
    assert run("sql", f"SELECT '{KEY}' AS k, 1.50 AS n", "-o", "out.csv").code == 0
    assert Path("out.csv").read_text() == "k,n\n[hidden],1.50\n"
    assert not [name for name in os.listdir() if "draft" in name]

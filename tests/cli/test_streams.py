import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def shell(command):
    line = f'"{sys.executable}" -m llmcalc {command}'
    return subprocess.run(line, shell=True, capture_output=True, text=True)


@pytest.mark.parametrize("command", ["calc 1+1", "config", "--help", "ask --json -m ollama 1+1"])
def test_a_full_device_is_one_line(command):
    done = shell(f"{command} >/dev/full")
    assert (done.returncode, done.stderr) == (1, "llmcalc: cannot print: No space left on device\n")


def test_closed_streams():
    done = shell("calc 1+1 >&-")
    assert (done.returncode, done.stderr) == (
        1,
        "llmcalc: cannot print: standard output is closed\n",
    )
    assert shell("calc 1+1 <&- 2>&-").stdout == "2\n"
    assert shell("calc 1/0 2>&-").stdout == ""
    assert shell("calc 1/0 2>/dev/full").returncode == 1


def test_json_holds_no_key(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "tok-4f9Qz81LmXv20")
    assert '"expression": "[SHOP_API_KEY]"' in shell("calc --json tok-4f9Qz81LmXv20").stdout

import os

import pytest
from hypothesis import settings

from llmcalc.core import redaction

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
# Many tests start the program, and each start would compile it all again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep each test from the developer's keys, settings and saved chats."""
    for name in list(os.environ):
        if name.startswith(("LLMCALC_", "OPENAI_", "ANTHROPIC_")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(redaction, "_secrets", set())
    monkeypatch.setattr(redaction, "_replacements", {})
    monkeypatch.setenv("LLMCALC_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"

import re
import runpy
from pathlib import Path

import pytest

import llmcalc
from tests.support.server import KEYS, Server, call, two_workings

REPOSITORY = Path(__file__).parents[1]
PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted((REPOSITORY / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text()), 1)
]


def test_the_manual_has_an_example_that_asks_a_hosted_model():
    assert any('Chat("openai"' in example.values[0] for example in EXAMPLES)


@pytest.mark.parametrize("code", EXAMPLES)
def test_each_python_example_runs(code, monkeypatch, capfd):
    turns = call("query", sql="SELECT sum(amount) FROM sales"), "They add up to 1500.00."
    with Server(then=two_workings(turns, turns)) as server:
        monkeypatch.setenv("OPENAI_API_KEY", KEYS["OPENAI_API_KEY"])
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        Path("example.py").write_text(code)
        runpy.run_path("example.py", run_name="__main__")
    if 'Chat("openai"' in code:
        assert capfd.readouterr().out.startswith("ok They add up to 1500.00.\n1500.00 traced r1")


def test_every_public_name_is_documented():
    page = (REPOSITORY / "docs" / "python.md").read_text()
    assert [name for name in llmcalc.__all__ if not re.search(rf"\b{name}\b", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_links_point_to_existing_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []

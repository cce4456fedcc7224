import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from llmcalc.core.answer import Answer
from llmcalc.core.records import Answered
from llmcalc.core.transcript import Reply, Step, ToolCall, ToolResult, User
from llmcalc.sessions.markdown import as_markdown

PIECES = ["<img src=x>", "![a](x)", "[a](x)", "![a]", "[a]: x", "<a@b.c>", "<1@b.c>", "<", "!", "["]
PIECES += ["]", "(x)", "img>", "`", "``", "```", "~~~", "\\", "\n", "\n\n", "    ", "> ", "|", "\0"]


def viewed(text):
    step = Step(Reply(calls=(ToolCall("1", text, text),)), (ToolResult(f"<img src=x>\n{text}"),))
    records = [User(text), Answered(Answer(text, "ok")), step]
    return MarkdownIt().enable("table").render(as_markdown(records, None))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_becomes_an_image_a_link_or_html(text):
    page = viewed(text)
    assert "<img" not in page
    assert "<a " not in page


@pytest.mark.parametrize("text", ["![a](x) 2*3*4", r"\<b>5</b>", "&#49;0 for $5", "[a]: 12"])
def test_text_reads_as_it_was_written(text):
    assert f"<p>{html.escape(text)}</p>" in viewed(text)


def test_code_stays_code():
    page = viewed("Use `a < 2*3`:\n```sql\nSELECT '<b>'\n```\nDone.")
    assert "<p>Use <code>a &lt; 2*3</code>:</p>\n<pre>" in page
    assert "SELECT '&lt;b&gt;'\n</code></pre>\n<p>Done.</p>" in page

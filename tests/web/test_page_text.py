import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmcalc.core.errors import LlmcalcError
from llmcalc.web.download import Download
from llmcalc.web.page_text import page_text, split_text


def text_of(data, content_type="text/html", charset=""):
    data = data.encode() if isinstance(data, str) else data
    return page_text(Download("http://127.0.0.1/", content_type, data, charset))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>Rates</title><p>VAT is\n  <b>20</b>%<p>&euro;5", "Rates\nVAT is 20%\n€5"),
        ("<script>x = '<p>1'</script><style>a{b:2}</style><nav>3</nav>4<!-- 5 -->", "4"),
        ("<table><tr><th>a<th>b<tr><td><p>12</p><td>34</table>", "a | b\n12 | 34"),
        ("<table><tr><td></td><td>34</td></tr></table>", "| 34"),
        ("10<sup>3</sup> and 101<sub>2</sub>", "10^3 and 101_2"),
        ("1,250<sup><a>[7]</a></sup> people", "1,250 people"),
        ("<span>12</span><span>34</span> but 1,<b>234</b>", "12 | 34 but 1,234"),
        ("<span style='display: none'>700<b>1</b></span>25", "25"),
        ("<ul><li hidden>1<li>2</ul>3<br>4", "2\n3\n4"),
        ("<del>$20</del>$15", "~~$20~~ $15"),
        ("<pre>1  2\n3</pre>", "1 2\n3"),
        ("1\x1b2</b></p>", "1 2"),
    ],
)
def test_html_reads_as_in_a_browser(html, text):
    assert text_of(html) == text


def test_plain_text_is_left_alone():
    assert text_of("a <b> c\r\n2", "text/plain") == "a <b> c\n2"


@pytest.mark.parametrize(
    ("data", "charset", "text"),
    [
        ("€5".encode("cp1252"), "", "€5"),
        ("€5".encode("cp1252"), "iso-8859-1", "€5"),
        ("€5".encode("cp1252"), "no-such-charset", "€5"),
        ("€5".encode(), "iso-8859-1", "€5"),
        ("€5".encode("utf-16"), "", "€5"),
        ("£5".encode("cp1252"), "", "£5"),
        ("5 руб".encode("koi8-r"), "koi8-r", "5 руб"),
        ("<meta charset=shift_jis>5円".encode("shift_jis"), "", "5円"),
    ],
)
def test_encodings(data, charset, text):
    assert text_of(data, charset=charset) == text


@pytest.mark.parametrize(("data", "kind"), [(b"%PDF-1.7", "application/pdf"), (b"\0\1", "")])
def test_other_kinds_of_file_are_refused(data, kind):
    with pytest.raises(LlmcalcError, match="not a page or a table"):
        text_of(data, kind)


@given(st.lists(st.sampled_from(["word", "1,234.56", "is 12 000 m", "\n"]), max_size=60))
def test_parts_lose_nothing_and_split_no_figure(words):
    text = " ".join(words)
    parts = split_text(text, 40)
    assert all(len(part) <= 40 for part in parts)
    assert " ".join(parts).split() == text.split()
    assert sum(part.count("12 000") for part in parts) == text.count("12 000")


@pytest.mark.parametrize("piece", ["<a ", "<a b='", '<a b="c" ', "</", "<!--", "<![", "<?", "<b>"])
def test_tags_that_never_end_are_not_text(piece):
    assert text_of("<p>12 R&D</p>" + piece * 20_000) == "12 R&D"


def test_the_end_of_a_page_and_deep_elements_are_read_rightly():
    assert text_of("<b>" * 600 + "<script>1</script><![x]>2 R&D") == "2 R&D"


def test_a_page_that_an_open_comment_cuts_short_says_so():
    assert text_of("<p>12</p><!-- old <p>34</p>").startswith("12\n[The rest of the page")

from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from tests.reports.support import chat_of, export
from tests.support.scripted import Scripted, calculate, call, calls

HOSTILE = '<script>x</script><img src="http://example.com/a"> $a$ {{ b }}'


class Page(HTMLParser):
    def __init__(self, chat):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.remark = export(chat, "out.html")
        self.feed(Path("out.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_page_has_the_answer_working_and_doubts():
    answer = "It is **$360**, or 2*6*30. Allow 77 days."
    script = calculate("price = $30", "total = 12 * price"), answer, answer, answer
    with chat_of(model=Scripted(*script)) as chat:
        chat.ask("What do 12 boxes at $30 cost, with $45 for delivery?")
        page = Page(chat)
    for text in ("It is $360, or 2", "77 [untraced]", "12 * price", "never uses $45"):
        assert text in page.text


def test_outside_text_stays_text_and_nothing_is_loaded():
    sql = f"SELECT '{HOSTILE}' AS \"<b>\", 1 AS one, 2 AS \"_two\" UNION ALL SELECT 'b', 3, 4"
    script = calls(call("query", sql=sql), call("plot", style="bar", y="r1")), HOSTILE
    with chat_of(model=Scripted(*script)) as chat:
        chat.ask(HOSTILE)
        page = Page(chat)
    assert page.text.count(HOSTILE) == 5  # question (twice), answer, query and cell
    assert page.tags.isdisjoint({"script", "b", "a"})
    assert all(address.startswith("data:") for address in page.addresses)
    picture = ElementTree.fromstring(b64decode(page.addresses[-1].partition(",")[2]))
    words = " ".join(" ".join(picture.itertext()).split())
    assert HOSTILE in words and words.count("_two") == 2  # the title and the legend


def test_a_long_table_says_that_it_is_cut():
    with chat_of("SELECT * FROM range(2001)") as chat:
        page = Page(chat)
    assert "first 2,000 of 2,001 rows" in page.text
    assert "first 2,000 rows" in page.remark

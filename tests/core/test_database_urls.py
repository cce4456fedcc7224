from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmcalc.core.database_urls import hide_passwords, read_url
from llmcalc.core.redaction import redact

AWKWARD = [
    "p@ss",
    "a#b",
    "50%",
    "a/b",
    "x?y=z",
    "a b",
    "@@",
    "12/ab",
    "a:b",
    "\"'\\",
    "a@%41",
    "$é",
]


@pytest.mark.parametrize("password", AWKWARD)
@pytest.mark.parametrize("form", ["ana:{}@db:5433/shop", "db:5433/shop?user=ana&password={}"])
def test_a_password_is_taken_as_typed_and_left_out_of_the_address(form, password):
    url = read_url("postgresql://" + form.format(password))
    assert (url.secrets, str(url)) == ({"password": password}, "postgresql://ana@db:5433/shop")
    assert password not in repr(url)


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_password_can_be_percent_encoded(password):
    url = read_url(f"trino://ana:{quote(password, safe='')}@[::1]:8443/hive/web?ssl=true")
    assert (url.secrets["password"], url.hosts[0].name, url.path) == (password, "::1", "hive/web")


@pytest.mark.parametrize(
    "text",
    [
        "postgresql:///shop?host=/run/postgresql&schema=a,b*",
        "postgresql://ana%40corp@db/my%20shop?sslmode=require",
        "trino://db:8080",
    ],
)
def test_an_address_reads_back_as_itself(text):
    assert str(read_url(text)) == text


@pytest.mark.parametrize("text", ["postgresql://ana:secret", "trino://db:99999", "trino://a b"])
def test_a_malformed_url_is_not_guessed_at(text):
    assert read_url(text) is None


@pytest.mark.parametrize("password", AWKWARD)
@pytest.mark.parametrize("line", ["/load {}", "/load '{}'", "Is {} up? Tell me", "--db={}"])
def test_a_typed_password_is_hidden_before_anything_connects(line, password):
    typed = line.format(f"postgres://ana:{password}@db/shop")
    hide_passwords(typed)
    assert redact(typed) == line.format("postgres://ana:[hidden]@db/shop")


def test_a_question_that_names_a_url_keeps_its_words():
    question = "What is in postgresql://db:5432/shop for ana@example"
    hide_passwords(question)
    assert redact(question) == question


def test_a_url_may_name_several_hosts():
    url = read_url("postgresql://ana:a,b:1@one:5432,[::1],two:6432/shop")
    assert [(h.name, h.port) for h in url.hosts] == [("one", 5432), ("::1", None), ("two", 6432)]
    assert str(url) == "postgresql://ana@one:5432,[::1],two:6432/shop"
    assert url.secrets == {"password": "a,b:1"}

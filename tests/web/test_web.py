import gzip
import os
import socket
import threading
import time

import pytest

from llmcalc.config.settings import Settings
from llmcalc.web.download import Download, DownloadError, download, is_public
from tests.support.site import Site, without_proxies


@pytest.fixture
def site(monkeypatch):
    without_proxies(monkeypatch)
    with Site() as site:
        yield site


@pytest.fixture
def inner():
    """A second site. `site` is public and this one private, as `pretend_public` has it."""
    try:
        second = Site("127.0.0.2")
    except OSError:
        pytest.skip("this system has one loopback address")
    with second:
        yield second


def pretend_public(address):
    return address == "127.0.0.1"


@pytest.mark.parametrize(
    "address", ["8.8.8.8", "172.32.0.1", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
        *("100.64.0.1", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1%eth0", "fd00::1"),
        *("fec0::1", "ff02::1", "::ffff:127.0.0.1", "::10.0.0.1", "2002:a00:1::", "64:ff9b::a00:1"),
    ],
)
def test_private_addresses(address):
    assert not is_public(address)


def test_follows_redirects_and_reports_where_they_ended(site):
    end = site.page("/data", "a,b\n1,2\n", "Text/CSV; charset=UTF-8")
    got = download(site.redirect("/start", "/data"), Settings())
    assert got == Download(end, "text/csv", b"a,b\n1,2\n", "utf-8")


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://127.0.0.1/", "data.csv", "http://", ""]
)
def test_only_http_urls(url):
    with pytest.raises(DownloadError, match="not a valid http"):
        download(url, Settings())


def test_no_redirect_to_another_scheme(site):
    with pytest.raises(DownloadError, match="redirects to a file: URL"):
        download(site.redirect("/", "file:///notes.txt"), Settings())


def test_redirect_limit(site):
    site.page("/0", "here")
    site.redirect("/1", "/0")
    url = site.redirect("/2", "/1")
    assert download(url, Settings(fetch_redirects=2)).data == b"here"
    with pytest.raises(DownloadError, match="more than 1 times"):
        download(url, Settings(fetch_redirects=1))


def test_a_public_url_may_not_redirect_to_a_private_address(site, inner):
    url = site.redirect("/", inner.page("/secret", "42"))
    with pytest.raises(DownloadError, match="redirects to a private address"):
        download(url, Settings(), is_public=pretend_public)
    assert inner.requests == []


def test_nor_may_a_public_hop_between_private_ones(site, inner):
    url = inner.redirect("/", site.redirect("/", inner.page("/secret", "42")))
    with pytest.raises(DownloadError, match="redirects to a private address"):
        download(url, Settings(), is_public=pretend_public)
    assert inner.requests == ["/"]


def test_a_host_whose_address_turns_private_is_checked_again(site):
    site.page("/secret", "42")
    answers = iter([True, False])
    with pytest.raises(DownloadError, match="redirects to a private address"):
        download(site.redirect("/", "/secret"), Settings(), is_public=lambda _: next(answers))
    assert site.requests == ["/"]


def test_a_private_url_may_redirect_anywhere(site, inner):
    url = inner.redirect("/", inner.redirect("/next", site.page("/open", "42")))
    assert download(url, Settings(), is_public=pretend_public).data == b"42"


@pytest.fixture
def proxy(site, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", site.url)
    return site


def test_through_a_proxy_redirects_stay_on_their_host(proxy, inner):
    proxy.page("http://shop.test/data", "42")
    proxy.redirect("http://shop.test/near", "/data")
    proxy.redirect("http://bank.test/far", "http://shop.test/data")
    proxy.redirect("http://bank.test/in", inner.page("/data", "7"))
    assert download("http://shop.test/near", Settings()).data == b"42"
    with pytest.raises(DownloadError, match="cannot be checked through a proxy"):
        download("http://bank.test/far", Settings())
    with pytest.raises(DownloadError, match="private address"):
        download("http://bank.test/in", Settings())


def test_this_machine_is_not_reached_by_proxy(proxy, inner, monkeypatch):
    url = inner.page("/data", "42")
    assert (download(url, Settings()).data, proxy.requests) == (b"42", [])
    monkeypatch.setenv("http_proxy", proxy.url.replace("http", "socks"))
    assert download(url, Settings()).data == b"42"
    with pytest.raises(DownloadError, match="ALL_PROXY cannot be used"):
        download("http://shop.test/data", Settings())


def test_size_limit_counts_decompressed_bytes(site):
    def zipped(size):
        body = gzip.compress(bytes(size), 1)
        return site.page("/", body, headers={"Content-Encoding": "gzip"})

    assert len(download(zipped(2**20), Settings(fetch_mb=1)).data) == 2**20
    with pytest.raises(DownloadError, match="larger than 1 MB"):
        download(zipped(2**20 + 1), Settings(fetch_mb=1))


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_time_limit_covers_a_trickle_and_hangs_up(site, start):
    hung_up = threading.Event()
    download(site.page("/warm-up", "1"), Settings())  # so that imports do not use up the time limit

    def trickle(request):
        try:
            request.wfile.write(start)
            while True:
                request.wfile.write(b"x")
                time.sleep(0.02)
        finally:
            hung_up.set()

    with pytest.raises(DownloadError, match="took over 1 s"):
        download(site.handle("/", trickle), Settings(fetch_seconds=1))
    assert hung_up.wait(10)
    assert site.requests == ["/warm-up", "/"]


def test_a_cut_off_body_is_an_error_not_a_shorter_file(site):
    url = site.page("/", "n\n12", headers={"Content-Length": 100})
    with pytest.raises(DownloadError, match="complete message body"):
        download(url, Settings())


def test_errors_name_the_status_and_hide_the_password(site):
    with pytest.raises(DownloadError) as caught:
        download(site.url.replace("//", "//me:secret@") + "/gone", Settings())
    assert str(caught.value) == f"could not read {site.url}/gone: HTTP 404 Not Found"


def test_nobody_listening(monkeypatch):
    without_proxies(monkeypatch)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(DownloadError, match="could not read"):
            download(f"http://127.0.0.1:{reserved.getsockname()[1]}/", Settings(fetch_seconds=2))

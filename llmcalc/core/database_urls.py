"""A database's URL, read so that the password may hold any character."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlencode

from llmcalc.core.redaction import register_secret

_SCHEME = r"(?P<scheme>[A-Za-z][A-Za-z0-9]*)(?:\+\w+)?://"
_HOST = r"(?: \[[0-9A-Fa-f:.]+\] | [\w.%-]* ) (?: :[0-9]{1,5} )?"
_URL = re.compile(
    rf"""{_SCHEME}
    (?: (?P<user>[^:/?]*) (?: :(?P<password>.*?) )? @ )??
    (?P<hosts> {_HOST} (?: ,{_HOST} )* )
    (?: /(?P<path>[^?@#]*) )?
    (?: \?(?P<query> (?:\w+=[^&@]*&)* (?: (?:user|\w*password)=.* | \w+=[^&@]* ) ) )?""",
    re.VERBOSE | re.DOTALL,
)
_ENCODED = re.compile(r"(?:[^%@#/?\s]|%[0-9A-Fa-f]{2})*")
_WEB = ("http", "https", "file")


@dataclass(frozen=True)
class Host:
    name: str
    port: int | None

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else quote(self.name, safe="")
        return f"{name}:{self.port}" if self.port else name


@dataclass(frozen=True)
class DatabaseUrl:
    scheme: str
    user: str
    hosts: tuple[Host, ...]  # PostgreSQL tries each in turn
    path: str
    options: dict[str, str]
    secrets: dict[str, str] = field(repr=False)  # "password", and any option like it

    @property
    def place(self) -> str:
        address = ",".join(map(str, self.hosts))
        return f"{address}/{quote(self.path)}" if self.path else address

    def __str__(self) -> str:
        """Without its secrets."""
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        query = urlencode(self.options, safe=",*/", quote_via=quote)
        url = f"{self.scheme}://{user}{self.place}"
        return f"{url}?{query}" if query else url


def is_database_url(text: str) -> bool:
    start = re.match(_SCHEME, text.strip())
    return start is not None and start["scheme"].lower() not in _WEB


def read_url(text: str) -> DatabaseUrl | None:
    """None if it is malformed. From now on, its secrets are hidden in all output."""
    found = _URL.fullmatch(text.strip())
    hosts = tuple(map(_host, found["hosts"].split(","))) if found else ()
    if not found or any((host.port or 0) > 65535 for host in hosts):
        register_secret(text.partition("://")[2].partition(":")[2].rpartition("@")[0])
        return None
    pairs = (part.partition("=") for part in re.split(r"&(?=\w+=)", found["query"] or ""))
    typed = {key: value for key, _, value in pairs if key}
    secrets = {key: typed.pop(key) for key in list(typed) if key.endswith("password")}
    secrets |= {"password": found["password"]} if found["password"] else {}
    for secret in secrets.values():
        register_secret(secret)
        register_secret(_decoded(secret))
    return DatabaseUrl(
        found["scheme"].lower(),
        unquote(typed.pop("user", found["user"] or "")),
        hosts,
        unquote(found["path"] or "").strip("/"),
        {key: unquote(value) for key, value in typed.items()},
        {key: _decoded(value) for key, value in secrets.items()},
    )


def hide_passwords(typed: str) -> None:
    """Hide the password of each database URL in what the user typed, before that is stored."""
    if "://" not in typed:
        return
    for start in re.finditer(rf"\b{_SCHEME}", typed):
        rest = typed[start.start() :].partition("\n")[0].strip()
        if is_database_url(rest):
            read_url(rest.split()[0].rstrip("'\"`.,;?)"))
            if typed.lstrip().startswith("/") or not _URL.fullmatch(rest.split()[0]):
                read_url(rest.rstrip("'\""))  # the password may hold a space


def _host(text: str) -> Host:
    name, _, port = text.rpartition(":") if re.search(r":\d+$", text) else (text, "", "")
    return Host(unquote(name.strip("[]")), int(port or 0) or None)


def _decoded(secret: str) -> str:
    """A password is decoded only if all of it is percent-encoded, so `50%` and `a@%41` stay."""
    with suppress(UnicodeDecodeError):
        if _ENCODED.fullmatch(secret):
            return unquote(secret, errors="strict")
    return secret

"""A database server. Loading it lists its tables, and their rows stay where they are."""

import hashlib
import re
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from llmcalc.core.database_urls import DatabaseUrl, is_database_url, read_url
from llmcalc.core.errors import UsageError
from llmcalc.tables.model import Loaded, TableError
from llmcalc.tables.remote.catalog import Catalog
from llmcalc.tables.remote.driver import DRIVERS, Driver, Limits, TooLarge, TooSlow, open_driver
from llmcalc.tables.worker.process import WorkerProcess

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings

_ALIASES = {"postgres": "postgresql"}
_MOST_COLUMNS = 2_000_000
_FORMS = " or ".join(f"{scheme}://USER@HOST:PORT/DATABASE" for scheme in DRIVERS)

# The passwords that this process was given, by address. A saved chat has only the address.
_secrets: dict[str, dict[str, str]] = {}


class Server:
    def __init__(self, text: str, settings: "Settings") -> None:
        for known in settings.databases.values():
            remember_password(known)
        self._url, self._settings = _checked_url(text), settings
        self.address = str(self._url)
        self.label = self._url.place or "the database"
        names = [name for name, url in settings.databases.items() if _address(url) == self.address]
        own = self._url.path.partition("/")[0] or self._url.scheme
        self.stem = self.name = names[0] if names else own
        self.catalog = Catalog()

    def paths(self) -> list[str]:
        return []

    def load(self, worker: WorkerProcess, blank: Loaded) -> Loaded:
        worker.start()  # it gets ready while the server answers
        wanted = self._url.options.get("schema", "")
        limits = replace(self.limits, rows=_MOST_COLUMNS)
        try:
            tables = self.driver.tables(limits, [_like(part) for part in wanted.split(",")])
        except (TooSlow, TooLarge):
            raise TableError(
                "listing its tables hit a limit. Add ?schema=NAME, or raise query_seconds"
            ) from None
        if not tables:
            where = f" in the schema {wanted}" if wanted else ""
            raise TableError(f"it has no table{where} that this user may read")
        self.name, self.catalog = blank.name, Catalog(tables)
        shape = repr([(table.path, table.columns) for table in tables])
        fingerprint = hashlib.sha256(shape.encode()).hexdigest()
        infos = [listed.info for listed in self.catalog.tables]
        dialect = self.driver.dialect.title
        return replace(blank, fingerprint=fingerprint, tables=infos, reading={}, dialect=dialect)

    @cached_property
    def driver(self) -> Driver:
        options = {key: value for key, value in self._url.options.items() if key != "schema"}
        return open_driver(replace(self._url, options=options))

    @property
    def limits(self) -> Limits:
        settings = self._settings
        return Limits(settings.query_seconds, settings.server_rows, settings.query_memory_mb)


def database_source(text: str, settings: "Settings") -> str:
    """What follows `--db`, as it would follow `-f`."""
    if text in settings.databases:
        return str(_checked_url(settings.databases[text]))
    if is_database_url(re.sub(r"^\w+=", "", text)):
        return text
    names = ", ".join(settings.databases) or "none"  # the text may hold a password
    raise UsageError(f"--db takes {_FORMS}, or a name under [llmcalc.databases] (now: {names})")


def remember_password(text: str) -> None:
    """If `text` is a database's URL, let its password serve wherever its address turns up."""
    text = re.sub(r"^\w+=", "", text)
    if is_database_url(text) and (url := read_url(text)) and url.secrets:
        url = _canonical(url)
        _secrets[str(url)] = url.secrets


def _checked_url(text: str) -> DatabaseUrl:
    url = read_url(text)
    if url is None or _canonical(url).scheme not in DRIVERS:
        raise TableError(f"cannot read that URL. A database's is {_FORMS}")
    remember_password(text)
    url = _canonical(url)
    return replace(url, secrets=_secrets.get(str(url), {}))


def _address(text: str) -> str:
    url = read_url(text)
    return str(_canonical(url)) if url else ""


def _canonical(url: DatabaseUrl) -> DatabaseUrl:
    return replace(url, scheme=_ALIASES.get(url.scheme, url.scheme))


def _like(pattern: str) -> str:
    return re.sub(r"([%_\\])", r"\\\1", pattern.strip()).replace("*", "%") or "%"

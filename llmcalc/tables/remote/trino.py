"""Trino, through its own client."""

import getpass
import math
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby
from typing import Any

import requests
from trino import constants, exceptions
from trino.auth import BasicAuthentication
from trino.client import ClientSession, TrinoQuery, TrinoRequest

from llmcalc.core.database_urls import DatabaseUrl
from llmcalc.tables.model import TableError
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.remote.driver import (
    CONNECT_SECONDS,
    STRIP_ACCENTS,
    Dialect,
    Driver,
    Limits,
    Rows,
    ServerColumn,
    ServerTable,
    TooSlow,
    Unreachable,
    one_line,
    rows_as_text,
    utc_offset,
)
from llmcalc.web.proxies import is_loopback

_FUNCTIONS = """any_value arbitrary array_distinct array_join array_max array_min array_sort
    at_timezone cardinality contains count_if date_add date_diff date_format date_parse day
    day_of_month day_of_week day_of_year dow doy element_at every fail format format_datetime
    from_iso8601_date from_iso8601_timestamp from_unixtime geometric_mean hour if
    json_array_length json_extract json_extract_scalar json_parse kurtosis last_day_of_month
    listagg log2 map_keys map_values max_by min_by minute month parse_datetime quarter
    regexp_extract second sequence skewness split to_iso8601 to_unixtime truncate week
    week_of_year year year_of_week"""
_TYPES = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "bigint"), "BIGINT"),
    **dict.fromkeys(("real", "double"), "DOUBLE"),
    **dict.fromkeys(("varchar", "char"), "VARCHAR"),
    "number": "DECIMAL",
}
_READINGS = {"real": "CAST(CAST(:a AS varchar) AS double)", "char": "rtrim(CAST(:a AS varchar))"}
_SORTED = "array_sort(array_agg(:a))"  # NULLs go last, and count() skips them
_MIDDLES = (f"element_at({_SORTED}, bitwise_right_shift(count(:a) + {n}, 1))" for n in (1, 2))
_OPTIONS = ("ssl", "sslrootcert", "timezone")
_GRACE_SECONDS = 5
_TIME_LIMIT = "query_max_run_time"
_ATTEMPTS = 4  # at a request that a gateway answers with 502, 503 or 504


class TrinoDriver(Driver):
    dialect = Dialect(
        "trino",
        "Trino",
        frozenset([*_FUNCTIONS.split(), "bitwise_right_shift"]),
        # A decimal quotient or average is rounded to its operands' places: 2 / 3.0 is 0.7.
        quotient=":a * 1E0 / CASE WHEN :b = 0 THEN fail('Division by zero') ELSE :b END",
        settled="CAST(:a AS decimal(38, 12))",
        calls={
            ("avg", 1): "avg(:a * 1E0)",
            ("strip_accents", 1): STRIP_ACCENTS,
            ("approx_distinct", 1): "count(DISTINCT :a)",
            ("median", 1): f"CASE WHEN count(:a) > 0 THEN ({' + '.join(_MIDDLES)}) * 0.5 END",
        },
        bare_decimal="decimal(38, 12)",
        session_time="CAST(at_timezone(:a, current_timezone()) AS timestamp(6))",
        exact_calls=frozenset({"median"}),
    )

    def __init__(self, url: DatabaseUrl) -> None:
        if unknown := url.options.keys() - _OPTIONS:
            raise TableError(f"{min(unknown)} is not one of: schema, {', '.join(_OPTIONS)}")
        if url.hosts[1:]:
            raise TableError("a Trino URL takes one host")
        self._url, [self._host] = url, url.hosts
        self._may_limit_time = True  # until the server's access rules deny that setting
        self._catalog, _, self._schema = url.path.lower().partition("/")
        self._password = url.secrets.get("password") or os.environ.get("TRINO_PASSWORD", "")
        usual = "true" if self._password or self._host.port == 443 else "false"
        self._is_secure = url.options.get("ssl", usual).lower() not in ("false", "0", "no", "off")
        if url.secrets and not self._is_secure:
            raise TableError("a password is sent only over HTTPS; leave out ssl=false")

    def tables(self, limits: Limits, schemas: Sequence[str]) -> list[ServerTable]:
        catalogs = [name for [name] in self.run("SHOW CATALOGS", limits).cells if name != "system"]
        if self._catalog and self._catalog not in catalogs:
            raise TableError(f"it has no catalog {self._catalog}. Catalogs: {', '.join(catalogs)}")
        wanted = " OR ".join(f"table_schema LIKE {literal(s.lower())} ESCAPE '\\'" for s in schemas)
        if self._schema and schemas == ["%"]:
            wanted = f"table_schema = {literal(self._schema)}"
        tables = []
        for catalog in [self._catalog] if self._catalog else catalogs:
            found = self.run(
                # The memory connector lists each column once for each schema.
                "SELECT DISTINCT table_schema, table_name, column_name, data_type, ordinal_position"
                f" FROM {identifier(catalog)}.information_schema.columns"
                f" WHERE table_schema <> 'information_schema' AND ({wanted})"
                " ORDER BY table_schema, table_name, ordinal_position",
                limits,
            )
            for (schema, name), rows in groupby(found.cells, lambda row: row[:2]):
                columns = tuple(_column(*row[2:4]) for row in rows)
                path = (catalog, schema, name)
                tables.append(ServerTable(path, columns, is_default=schema == self._schema))
        return tables

    def estimate(self, select: str, limits: Limits) -> int | None:
        count = self.run(f"SHOW STATS FOR ({select})", limits).cells[-1][4]
        return None if count is None else round(float(count))

    @contextmanager
    def transaction(self, limits: Limits) -> Iterator[Callable[[str], Rows]]:
        with requests.Session() as http:
            try:
                request = self._begin(http, limits.seconds)
                grace = _GRACE_SECONDS if self._may_limit_time else 0
                try:
                    yield partial(_run, request, limits, time.monotonic() + limits.seconds + grace)
                finally:
                    with suppress(exceptions.Error, exceptions.HttpError):
                        TrinoQuery(request, "ROLLBACK").execute()
            except exceptions.TrinoQueryError as error:
                if error.error_name == "EXCEEDED_TIME_LIMIT":
                    raise TooSlow from None
                raise TableError(one_line(re.sub(r"^line \d+:\d+: ", "", error.message))) from None
            except exceptions.TrinoConnectionError:
                raise Unreachable("the connection was lost") from None
            except (exceptions.Error, exceptions.HttpError, OSError, ValueError, KeyError) as error:
                raise Unreachable(_cause(error)) from None

    def _begin(self, http: requests.Session, seconds: float) -> TrinoRequest:
        request = self._request(http, seconds)
        try:
            _begin_read_only(request)
        except exceptions.TrinoQueryError as error:
            if not self._may_limit_time or _TIME_LIMIT not in error.message:
                raise
            self._may_limit_time = False  # then the limit is kept from here alone
            return self._begin(http, seconds)
        return request

    def _request(self, http: requests.Session, seconds: float) -> TrinoRequest:
        url, host, user = self._url, self._host, self._url.user or getpass.getuser()
        http.trust_env = not is_loopback(host.name)
        http.verify = os.path.expanduser(url.options.get("sslrootcert", "")) or True
        limit = {_TIME_LIMIT: f"{math.ceil(seconds * 1000)}ms"} if self._may_limit_time else {}
        session = _Session(
            user, source="llmcalc", properties=limit, transaction_id="NONE", timezone="UTC"
        )
        zone = url.options.get("timezone", "UTC")
        session.zone = utc_offset(zone) or zone
        is_login = self._password and self._is_secure
        return _Request(
            f"[{host.name}]" if ":" in host.name else host.name,
            host.port or (443 if self._is_secure else 8080),
            session,
            http,
            "https" if self._is_secure else "http",
            BasicAuthentication(user, self._password) if is_login else None,
            max_attempts=_ATTEMPTS,
            request_timeout=(CONNECT_SECONDS, min(seconds, 60) + _GRACE_SECONDS),
        )


class _Session(ClientSession):
    """The client takes only a zone's name, though the server also takes an offset."""

    zone = "UTC"

    @property
    def timezone(self) -> str:
        return self.zone


class _Request(TrinoRequest):
    HTTP_EXCEPTIONS = ()  # type: ignore[assignment]  # retrying a timeout would outlast the limit


def _run(request: TrinoRequest, limits: Limits, deadline: float, select: str) -> Rows:
    def keep_time(stats: object) -> None:  # the server's limit may be overridden, or lag
        if time.monotonic() > deadline:
            raise TooSlow

    query = TrinoQuery(request, select, True, stats_callback=keep_time)
    try:
        cells = rows_as_text(query.execute(), limits)
    except BaseException:
        with suppress(exceptions.Error, exceptions.HttpError):
            query.cancel()
        raise
    named = ((re.sub(r"^_col\d+$", "", c["name"]), c["type"]) for c in query.columns)
    return Rows(tuple(_column(*pair) for pair in named), cells)


def _begin_read_only(request: TrinoRequest) -> None:
    """The client's own transactions can write, and it drops the id of one begun by a query."""
    response, started = request.post("START TRANSACTION READ ONLY"), None
    while True:
        started = response.headers.get(constants.HEADER_STARTED_TRANSACTION, started)
        if not (following := request.process(response).next_uri):
            break
        response = request.get(following)
    if not started:
        raise TableError("the server did not start a read-only transaction")
    request.transaction_id = started


def _column(name: str, stored: str) -> ServerColumn:
    base = re.split(r"[ (]", stored)[0]
    kind = _TYPES.get(base, stored.upper() if base in ("array", "map", "row") else base.upper())
    scale = re.fullmatch(r"decimal\(\d+, ?(\d+)\)", stored)
    places, is_zoned = int(scale[1]) if scale else None, stored.endswith("with time zone")
    return ServerColumn(name, kind, "", _READINGS.get(base, ""), places, is_zoned)


def _cause(error: Any) -> str:
    if isinstance(error, exceptions.HttpError) and re.match(r"error 40[13]", str(error)):
        return "the login was refused. A password goes in the URL or in TRINO_PASSWORD"
    if isinstance(error, exceptions.HttpError):
        return f"it does not answer as Trino does ({str(error).partition(':')[0]})"
    if isinstance(error, requests.Timeout):
        return "it did not answer in time"
    hint = ""
    if isinstance(error, requests.exceptions.SSLError):
        hint = ". A password needs HTTPS, and sslrootcert=FILE names a private certificate"
    while isinstance(error, requests.RequestException) or error.__context__:
        if not (inner := error.__cause__ or error.__context__):
            break
        error = inner
    return one_line(getattr(error, "strerror", None) or error) + hint

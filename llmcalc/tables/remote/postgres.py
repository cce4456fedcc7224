"""PostgreSQL, through psycopg. Each query has a connection of its own, so nothing outlasts it."""

import math
import os
import re
import socket
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import groupby
from typing import Any, cast

import psycopg
from psycopg.adapt import AdaptersMap
from psycopg.types.string import ByteaBinaryLoader, StrDumper, TextLoader

from llmcalc.core.database_urls import DatabaseUrl
from llmcalc.core.redaction import register_secret
from llmcalc.tables.model import TableError
from llmcalc.tables.names import literals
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

_FUNCTIONS = """age array_length array_position array_to_string ascii btrim cardinality chr div
    date_bin date_part every gcd generate_series initcap isfinite json_agg json_array_length
    json_extract_path_text jsonb_agg jsonb_array_elements jsonb_array_elements_text
    jsonb_array_length jsonb_build_object jsonb_each_text jsonb_extract_path_text jsonb_typeof
    justify_days justify_hours justify_interval lcm left make_date make_interval make_time
    make_timestamp md5 mode percentile_cont percentile_disc regexp_match regexp_split_to_array
    regr_r2 right scale string_agg string_to_array timezone to_char to_date to_number
    to_timestamp trim_scale trunc"""
_TYPES = {
    **dict.fromkeys(("int2", "int4", "int8"), "BIGINT"),
    **dict.fromkeys(("text", "varchar", "bpchar", "name", "citext"), "VARCHAR"),
    **dict.fromkeys(("timestamp", "timestamptz"), "TIMESTAMP"),
    "numeric": "DECIMAL",
    "float4": "DOUBLE",
    "float8": "DOUBLE",
    "date": "DATE",
    "bool": "BOOLEAN",
}
# A sum of reals keeps 7 digits, and money is divided in whole cents and arrives as '$3.33'.
# char(n) is padded with spaces that count for nothing on the server, but would in a copy.
_STORED_OTHERWISE = {
    "float4": ("DOUBLE", "CAST(CAST(:a AS text) AS double precision)"),
    "bpchar": ("VARCHAR", "CAST(:a AS text)"),
    "money": ("DECIMAL", "CAST(:a AS numeric)"),
}
_COLUMNS = """
    SELECT current_database(), n.nspname, c.relname, greatest(c.reltuples, 0)::bigint,
        pg_table_is_visible(c.oid), a.attname, coalesce(base.typname, t.typname), t.typtype,
        d.description
    FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_type base ON base.oid = t.typbasetype
    LEFT JOIN pg_description d
        ON d.classoid = 'pg_class'::regclass AND d.objoid = c.oid AND d.objsubid = a.attnum
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
        AND n.nspname !~ '^pg_|^information_schema$' AND n.nspname ILIKE ANY (ARRAY[{}])
        AND has_schema_privilege(n.oid, 'USAGE')
        AND has_column_privilege(c.oid, a.attnum, 'SELECT')
    ORDER BY n.nspname, c.relname, a.attnum"""
_GRACE_SECONDS = 5
# Options that hosting services add for other clients' connection pools.
_IGNORED = ("pgbouncer", "connection_limit", "pool_timeout")

Cursor = psycopg.Cursor[tuple[Any, ...]]


class PostgresDriver(Driver):
    dialect = Dialect(
        "postgres",
        "PostgreSQL",
        frozenset(_FUNCTIONS.split()),
        quotient=":a * 1.000000000000000000000000 / :b",
        settled="round(CAST(:a AS numeric), 18)",
        calls={
            ("median", 1): "percentile_cont(0.5) WITHIN GROUP (ORDER BY :a)",
            ("strip_accents", 1): STRIP_ACCENTS,
            ("count_if", 1): "count(CASE WHEN :a THEN 1 END)",
            **{(u, 1): f"EXTRACT({u} FROM :a)" for u in ("year", "quarter", "month", "day")},
        },
        bare_decimal="numeric",
        session_time="CAST(:a AS timestamp)",
    )

    def __init__(self, url: DatabaseUrl) -> None:
        self._url = url

    def tables(self, limits: Limits, schemas: Sequence[str]) -> list[ServerTable]:
        found = self.run(_COLUMNS.format(literals(schemas)), limits).cells
        return [
            ServerTable(
                (database, schema, name),
                tuple(_column(*row[5:]) for row in rows),
                int(count),
                visible == "t",
            )
            for (database, schema, name, count, visible), rows in groupby(found, lambda r: r[:5])
        ]

    def estimate(self, select: str, limits: Limits) -> int | None:
        found = re.search(r" rows=(\d+) ", self.run(f"EXPLAIN {select}", limits).cells[0][0])
        return int(found[1]) if found else None

    @contextmanager
    def transaction(self, limits: Limits) -> Iterator[Callable[[str], Rows]]:
        seconds = min(limits.seconds, 2_000_000)  # the server's own greatest
        settings = {
            "statement_timeout": str(math.ceil(seconds * 1000)),
            "DateStyle": "ISO",
            "extra_float_digits": "3",
            "standard_conforming_strings": "on",
        }
        if zone := self._url.options.get("timezone"):
            settings["TimeZone"] = _posix_zone(zone)
        with closing(self._connect()) as db, _cut_off(db, seconds + _GRACE_SECONDS):
            try:
                db.read_only = True
                calls = ", ".join(["set_config(%s, %s, true)"] * len(settings))
                db.execute(f"SELECT {calls}", [part for pair in settings.items() for part in pair])
                # So that a query ends if we are killed. Not every server has this.
                with suppress(psycopg.ProgrammingError, psycopg.DataError), db.transaction():
                    db.execute("SET LOCAL client_connection_check_interval = 1000")
                yield partial(_run, db.cursor(), limits)
            except psycopg.errors.QueryCanceled as error:
                if "user request" in str(error):
                    raise TableError("the query was cancelled on the server") from None
                raise TooSlow from None
            except psycopg.Error as error:
                if db.broken:
                    raise Unreachable("the connection was lost") from None
                parts = (error.diag.message_primary or str(error), error.diag.message_hint)
                raise TableError(one_line(". ".join(filter(None, parts)))) from None

    def _connect(self) -> psycopg.Connection[tuple[Any, ...]]:
        url = self._url
        as_text = AdaptersMap(types=psycopg.postgres.types)
        as_text.register_loader(0, TextLoader)  # for every type that has no loader of its own
        as_text.register_loader(0, ByteaBinaryLoader)
        as_text.register_dumper(str, StrDumper)
        given = {
            "host": ",".join(host.name for host in url.hosts),
            "port": ",".join(str(host.port or "") for host in url.hosts),
            "user": url.user,
            "dbname": url.path,
        }
        options: dict[str, Any] = {
            "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", CONNECT_SECONDS),
            "fallback_application_name": "llmcalc",
            **{key: value for key, value in given.items() if value},
            **_libpq_options(url.options),
            **url.secrets,
            "client_encoding": "utf8",
        }
        try:
            address = psycopg.conninfo.make_conninfo(**options)
            # A prepared statement would outlive the transaction, which troubles pgbouncer.
            db = psycopg.connect(address, context=as_text, prepare_threshold=None)
        except (psycopg.Error, UnicodeError) as error:
            cause = re.sub(r"^.*(failed:|FATAL:) +", "", str(error).partition("\n")[0])
            if "no password" in cause:
                cause = "it needs a password. Give one in the URL, PGPASSWORD or ~/.pgpass"
            raise Unreachable(one_line(cause)) from None
        register_secret(db.info.password)  # it may have come from a file
        return db


def _run(cursor: Cursor, limits: Limits, select: str) -> Rows:
    # A stream is one statement at most, where execute() would take "...; COMMIT; ...".
    with closing(cast(Generator[Any], cursor.stream(select.encode()))) as stream:
        cells = rows_as_text(stream, limits)
    if not cells:  # an empty stream has no description; binary is also one statement
        cursor.execute(f"SELECT * FROM ({select}) t LIMIT 0".encode(), binary=True)
    columns = tuple(
        ServerColumn(c.name.replace("?column?", ""), _TYPES.get(_type_name(c), "VARCHAR"))
        for c in cursor.description or ()
    )
    return Rows(columns, cells)


def _libpq_options(given: dict[str, str]) -> dict[str, str]:
    options = {key: value for key, value in given.items() if key not in ("timezone", *_IGNORED)}
    if ssl := options.pop("ssl", "").lower():
        options.setdefault("sslmode", "disable" if ssl in ("false", "0") else "require")
    return options


def _posix_zone(zone: str) -> str:
    """PostgreSQL would read +02:00 as POSIX does: two hours west of Greenwich."""
    if not (offset := utc_offset(zone)):
        return zone
    return f"<{offset.replace(':', '')}>{'-' if offset[0] == '+' else '+'}{offset[1:]}"


@contextmanager
def _cut_off(db: psycopg.Connection[Any], seconds: float) -> Iterator[None]:
    """End the wait for a server that has gone silent, and so cannot keep the time limit."""
    with socket.socket(fileno=socket.dup(db.fileno())) as line:
        timer = threading.Timer(seconds, line.shutdown, [socket.SHUT_RDWR])
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _column(name: str, stored: str, family: str, comment: str | None) -> ServerColumn:
    own = "ENUM" if family == "e" else re.sub(r"^_(.*)", r"\1[]", stored).upper()
    kind, reading = _STORED_OTHERWISE.get(stored, (_TYPES.get(stored, own), ""))
    return ServerColumn(name, kind, comment or "", reading, is_zoned=stored == "timestamptz")


def _type_name(column: psycopg.Column) -> str:
    known = psycopg.postgres.types.get(column.type_code)
    return known.name if known and known.oid == column.type_code else ""  # not if it is an array

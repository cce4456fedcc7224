"""What a newer Trino, its access rules or a gateway may answer, played by a loopback server."""

import json
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COLUMNS = [("rate", "decimal(38,10)"), ("price", "decimal(12,2)"), ("size", "number")]


def table(types, rows):
    signature = {"rawType": "varchar", "arguments": []}
    columns = [{"name": "", "type": kind, "typeSignature": signature} for kind in types]
    return {"columns": columns, "data": rows}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        sql = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.server.gateway_errors:
            self.send_error(self.server.gateway_errors.pop())
            return
        body = json.dumps({"id": "q", "infoUri": "", "stats": {}, **self.outcome(sql)}).encode()
        self.send_response(200)
        self.send_header("X-Trino-Started-Transaction-Id", "t1")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def outcome(self, sql):
        if self.server.denies_limit and "query_max_run_time" in self.headers["X-Trino-Session"]:
            message = "Access Denied: Cannot set system session property query_max_run_time"
            return {"error": {"message": message, "errorType": "USER_ERROR"}}
        if sql == "SHOW CATALOGS":
            return table(["varchar"], [["lake"]])
        if "information_schema" in sql:
            return table(["varchar"] * 5, [["s", "t", *column, "1"] for column in COLUMNS])
        return self.server.result if sql.startswith("SELECT") else {}


@pytest.fixture
def newer():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.gateway_errors, server.denies_limit = [], False
        server.url = f"trino://ana@127.0.0.1:{server.server_port}/lake/s"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_value_is_marked_if_its_type_has_lost_decimal_places(newer, connect):
    database = connect(newer.url)
    for sql, kind, text, expected in [
        ("SELECT rate * rate FROM t", "decimal(38,6)", "1.524158", 1.524158),
        ("SELECT max(x) FROM (SELECT rate * price x FROM t)", "decimal(38,6)", "1.500000", 1.5),
        ("SELECT rate * price FROM t", "decimal(38,12)", "1.5", Decimal("1.5")),
        ("SELECT price * price FROM t", "decimal(24,4)", "2.2500", Decimal("2.25")),
        ("SELECT size FROM t", "number", "12.75", Decimal("12.75")),
    ]:
        newer.result = table([kind], [[text]])
        [(value,)] = database.query(sql).rows
        assert (value, type(value)) == (expected, type(expected))


def test_a_gateway_error_is_retried(newer, connect):
    newer.gateway_errors = [502, 503, 504]
    assert [listed.name for listed in connect(newer.url).tables] == ["t"]


def test_a_server_that_denies_the_time_limit_can_still_be_queried(newer, connect):
    newer.denies_limit = True
    assert [listed.name for listed in connect(newer.url).tables] == ["t"]

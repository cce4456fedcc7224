"""Real database servers on loopback, each with the same small shop in it."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

PASSWORD = "p@ss#w%rd/ 1:?'\""
SHOP = """
CREATE TABLE customers (id integer, name varchar(20), region varchar(10));
INSERT INTO customers VALUES (1, 'Ana', 'North'), (2, 'Bo', 'South'), (3, 'Cy', 'North');
CREATE TABLE orders (id int, customer_id int, day date, units int, amount decimal(10,2));
INSERT INTO orders VALUES
    (1, 1, DATE '2024-01-05', 7, 100.10), (2, 1, DATE '2024-02-11', 2, 200.20),
    (3, 2, DATE '2024-02-29', 1, 50.05), (4, 3, DATE '2024-03-01', 4, NULL);
CREATE TABLE parcels (order_id integer, carrier varchar(10));
INSERT INTO parcels VALUES (1, 'Post'), (1, 'Van'), (2, 'Post'), (3, 'Post'), (4, 'Van');
CREATE TABLE cents (x decimal(4,2));
INSERT INTO cents VALUES (0.01), (0.02), (0.02);
CREATE TABLE "Price List" ("UnitPrice" decimal(38,10), "order" integer);
INSERT INTO "Price List" VALUES (1234567890123456789012345678.0123456789, 1);
CREATE TABLE hr.salaries (name varchar(20), pay_eur integer);
INSERT INTO hr.salaries VALUES ('Ana', 3000), ('Bo', 4000)
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


class Postgres:
    """`url` logs in as a superuser, so that no refusal is owed to the account."""

    title, schema = "PostgreSQL", "public"
    slow = "SELECT count(*) FROM readings a, readings b, readings c"

    def __init__(self, port):
        self.port = port
        self.url = f"postgresql://owner@127.0.0.1:{port}/shop"
        self.login_url = self.url.replace("owner", f"reader:{PASSWORD}")

    def sql(self, text, database="shop"):
        import psycopg

        with psycopg.connect(self.url, dbname=database, autocommit=True) as db:
            cursor = db.execute(text)
            return cursor.fetchall() if cursor.description else []

    def running(self):
        return self.sql(
            "SELECT pid FROM pg_stat_activity"
            " WHERE backend_type = 'client backend' AND state = 'active'"
            " AND query LIKE '%readings%' AND pid <> pg_backend_pid()"
        )

    def fill(self):
        self.sql("CREATE DATABASE shop", "postgres")
        self.sql(f"""CREATE SCHEMA hr; {SHOP};
            CREATE TABLE readings AS SELECT n, 0.1::real AS level FROM generate_series(1, 50000) n;
            CREATE ROLE reader LOGIN PASSWORD $${PASSWORD}$$;
            GRANT SELECT ON orders, customers TO reader;
            ANALYZE""")


class Trino:
    title, schema = "Trino", "shop"
    slow = "SELECT sum(a.n * b.level + c.n) FROM readings a, readings b, readings c"

    def __init__(self):
        self.root = os.environ["TEST_TRINO_URL"]
        self.port = int(self.root.rpartition(":")[2])
        self.url = f"{self.root}/memory/shop?schema=shop,hr"
        self.login_url = (
            "trino://reader:{TEST_TRINO_PASSWORD}@{TEST_TRINO_TLS}/memory/shop"
            "?sslrootcert={TEST_TRINO_CERTIFICATE}"
        ).format(**os.environ)

    def sql(self, text):
        import trino

        db = trino.dbapi.connect("127.0.0.1", self.port, "owner", catalog="memory", schema="shop")
        with closing(db):
            return [tuple(row) for row in db.cursor().execute(text).fetchall()]

    def running(self):
        return self.sql(
            "SELECT query_id FROM system.runtime.queries"
            " WHERE source = 'llmcalc' AND query LIKE '%readings%' AND state = 'RUNNING'"
        )

    def fill(self):
        if ("shop",) in self.sql("SHOW SCHEMAS"):
            return
        readings = """CREATE TABLE readings AS SELECT a * 1000 + b AS n, REAL '0.1' AS level
            FROM UNNEST(sequence(0, 49)) t(a), UNNEST(sequence(1, 1000)) u(b)"""
        for statement in ("CREATE SCHEMA shop", "CREATE SCHEMA hr", *SHOP.split(";"), readings):
            self.sql(statement)


@contextmanager
def postgres_server():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    assert found, "install PostgreSQL, as in: apt-get install postgresql"
    programs, port = Path(found).parent, free_port()
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "owner", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        Path(folder, "data/pg_hba.conf").write_text(
            "host all owner 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F -c timezone=Asia/Tokyo -c autovacuum=off"
        run("pg_ctl", "-o", options, "-l", f"{folder}/log", "-w", "start")
        try:
            yield Postgres(port)
        finally:
            run("pg_ctl", "-m", "immediate", "stop")

"""Start Trino with a coordinator and a worker on loopback, and run the database tests on it.

    micromamba create -y -p PREFIX -c conda-forge trino-server=434
    python scripts/trino_tests.py PREFIX [COMMAND ...]

A COMMAND, such as `bash`, runs in place of the tests, with the server's URL in TEST_TRINO_URL.
"""

import hashlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

PASSWORD = "p@ss#w%rd/ 1:?'\""  # of the user `reader`, over HTTPS
PLUGINS = ("tpch", "memory", "password-authenticators")
START_SECONDS = 900
CATALOGS = {
    "catalog/memory.properties": ["connector.name=memory"],
    "catalog/tpch.properties": [
        "connector.name=tpch",
        "tpch.column-naming=STANDARD",
        "tpch.double-type-mapping=DECIMAL",
    ],
}


def main(prefix: Path, command: list[str]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trino-")))
        (folder / "plugin").mkdir()
        for name in PLUGINS:
            (folder / "plugin" / name).symlink_to(prefix / "opt/trino-server/plugin" / name)
        port, worker_port, tls_port = free_ports(3)
        shared = [
            f"discovery.uri=http://127.0.0.1:{port}",
            f"plugin.dir={folder / 'plugin'}",
            f"internal-communication.shared-secret={secrets.token_hex(32)}",
        ]
        coordinator = [
            *("coordinator=true", "node-scheduler.include-coordinator=false"),
            *(f"http-server.http.port={port}", *shared, *logins(folder, tls_port)),
        ]
        worker = ["coordinator=false", f"http-server.http.port={worker_port}", *shared]
        nodes = [
            stack.enter_context(start(prefix, folder / name, config))
            for name, config in (("coordinator", coordinator), ("worker", worker))
        ]
        for node in nodes:
            stack.callback(node.kill)
        wait_for_worker(port, nodes, folder)
        environment = os.environ | {
            "TEST_TRINO_URL": f"trino://reader@127.0.0.1:{port}",
            "TEST_TRINO_TLS": f"127.0.0.1:{tls_port}",
            "TEST_TRINO_CERTIFICATE": str(folder / "certificate.pem"),
            "TEST_TRINO_PASSWORD": PASSWORD,
        }
        tests = [sys.executable, "-m", "pytest", "-q", "-m", "trino", "tests/tables/remote"]
        return subprocess.call(command or tests, env=environment, cwd=Path(__file__).parents[1])


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


def logins(folder: Path, port: int) -> list[str]:
    """Make a certificate and a password file, and return the settings that use them."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    (folder / "both.pem").write_text(key.read_text() + certificate.read_text())
    salt = secrets.token_bytes(16)
    hashed = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, 1000, 64)
    (folder / "passwords").write_text(f"reader:1000:{salt.hex()}:{hashed.hex()}\n")
    (folder / "login.properties").write_text(
        f"password-authenticator.name=file\nfile.password-file={folder / 'passwords'}\n"
    )
    return [
        "http-server.https.enabled=true",
        f"http-server.https.port={port}",
        f"http-server.https.keystore.path={folder / 'both.pem'}",
        "http-server.authentication.type=PASSWORD",
        "http-server.authentication.allow-insecure-over-http=true",
        f"password-authenticator.config-files={folder / 'login.properties'}",
    ]


def start(prefix: Path, folder: Path, config: list[str]) -> subprocess.Popen[bytes]:
    files = CATALOGS | {
        "config.properties": config,
        "jvm.config": ["-Xmx1G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"],
        "node.properties": [
            *("node.environment=test", f"node.id={folder.name}"),
            *("node.bind-ip=127.0.0.1", "node.internal-address=127.0.0.1"),
        ],
    }
    (folder / "catalog").mkdir(parents=True)
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    path = os.pathsep.join([str(prefix / "bin"), os.environ["PATH"]])
    with (folder / "log").open("wb") as log:
        return subprocess.Popen(
            ["bash", prefix / "bin/trino-server", "run", "--etc-dir", folder, "--data-dir", folder],
            env=os.environ | {"PATH": path},
            stdout=log,
            stderr=log,
        )


def wait_for_worker(port: int, nodes: list[subprocess.Popen[bytes]], folder: Path) -> None:
    print("Starting Trino, which takes a minute or more.", file=sys.stderr)
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline and all(node.poll() is None for node in nodes):
        with suppress(OSError):
            if rows_of(port, "SELECT count(*) FROM tpch.tiny.nation"):  # only a worker can do this
                return
        time.sleep(3)
    logs = (log.read_text()[-3000:] for log in folder.glob("*/log"))
    sys.exit("\n".join(["Trino did not start.", *logs]))


def rows_of(port: int, sql: str) -> list[list[object]]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.addheaders = [("X-Trino-User", "reader")]
    reply, rows = {"nextUri": f"http://127.0.0.1:{port}/v1/statement"}, []
    body: bytes | None = sql.encode()
    while "nextUri" in reply:
        with opener.open(reply["nextUri"], body, timeout=60) as response:
            reply, body = json.load(response), None
        rows += reply.get("data", [])
    return rows


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1], "bin/trino-server").exists():
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))

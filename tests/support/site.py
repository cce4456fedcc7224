"""A small web site on the loopback interface."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site:
    """Serves the pages added to it, and records the path of each request in `requests`."""

    def __init__(self, address="127.0.0.1"):
        self.requests = []
        self._pages = {}
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(self.path)
                with contextlib.suppress(ConnectionError):
                    site._pages.get(self.path, lambda request: request.send_error(404))(self)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer((address, 0), Handler)
        self.url = f"http://{address}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def handle(self, path, respond):
        self._pages[path] = respond
        return self.url + path

    def page(self, path, body, content_type="text/html", status=200, headers=None):
        data = body.encode() if isinstance(body, str) else body

        def respond(request):
            request.send_response(status)
            usual = {"Content-Type": content_type, "Content-Length": len(data)}
            for name, value in (usual | (headers or {})).items():
                request.send_header(name, value)
            request.end_headers()
            request.wfile.write(data)

        return self.handle(path, respond)

    def redirect(self, path, location):
        return self.page(path, "", status=302, headers={"Location": location})


def without_proxies(monkeypatch):
    """Keep a developer's proxy from receiving the tests' requests."""
    monkeypatch.setenv("no_proxy", "*")

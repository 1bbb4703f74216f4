"""A web server that serves what it is given, and misbehaves on request."""

import hashlib
import json
import socket
import struct
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

SCHEMA = yaml.safe_load((Path(__file__).parents[2] / "config" / "sources.schema.yaml").read_text())


def md5(content):
    return hashlib.md5(content).hexdigest()


def source_settings(name, url, **changes):
    """A source's default settings, but with every address at `url` and without pauses."""
    rules = SCHEMA[name]["properties"]
    settings = {key: rule["default"] for key, rule in rules.items() if "default" in rule}
    addresses = {key: url for key in rules if key.endswith("url")}
    return settings | addresses | {"name": name, "first_wait": 0} | changes


@contextmanager
def closed_port():
    """The address of a port that is ours, and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class Server(ThreadingHTTPServer):
    """Serves `files` (path: bytes) to GET, and `answers` (path: function of the JSON body) to POST.

    `faults[path]` lists what goes wrong with that path's next requests, one each. A fault is an HTTP
    status, "reset", "truncated", "corrupt", or "stalled" (half the file, then nothing).
    `asked` records the path and the first byte of every request.

    An open range (bytes=5-) is always refused. `range_faults` lists what happens to the next closed ones,
    apart from `faults`: one of the above, "ignored", or "misplaced" (other bytes than those asked for).
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.answers, self.faults, self.asked = {}, {}, defaultdict(list), []
        self.retry_after, self.range_faults = 0, []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._reply(self.server.files.get(self.path))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answers.get(self.path)
        self._reply(json.dumps(answer(body)).encode() if answer else None)

    def _reply(self, content):
        first, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")
        ranged, start = "Range" in self.headers, int(first)
        self.server.asked.append((self.path, start))
        faults = self.server.range_faults if ranged else self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        if ranged and not last:
            fault = 400
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            self.connection.close()
        elif isinstance(fault, int):
            self._send(fault, b"", {"Retry-After": self.server.retry_after})
        elif content is None:
            self._send(404, b"not found")
        elif not ranged or fault == "ignored":
            self._send(200, content, fault=fault)
        elif start >= len(content):
            self._send(416, b"", {"Content-Range": f"bytes */{len(content)}"})
        else:
            start, end = start - (fault == "misplaced"), min(int(last) + 1, len(content))
            span = f"bytes {start}-{end - 1}/{len(content)}"
            self._send(206, content[start:end], {"Content-Range": span}, fault)

    def _send(self, status, content, headers=None, fault=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        half = len(content) // 2
        if fault == "corrupt":
            content = content[:half] + bytes([content[half] ^ 1]) + content[half + 1 :]
        if fault in ("truncated", "stalled"):
            content, self.close_connection = content[:half], True
        self.wfile.write(content)
        if fault == "stalled":
            self.server.closing.wait()

    def log_message(self, *_):
        pass

"""A stand-in for the log site. It lists folders as Apache does, and can be told to misbehave."""

import gzip
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from tests.support.server import Server


class Request(NamedTuple):
    time: float
    path: str
    agent: str
    connection: int


class Site(Server):
    def __init__(self, root):
        super().__init__()
        self.root, self.requests = Path(root), []
        self.faults = defaultdict(list)  # by path: functions of the request, used up in order
        self.chaos = lambda: None  # returns a fault for any request, or None
        self.robots, self.links, self.latency, self.gzip, self.date = None, [], 0, False, None

    def downloads(self):
        return [request.path for request in self.requests if "#" in request.path]

    def respond(self, request):
        path = unquote(request.path)
        self.requests.append(Request(time.monotonic(), path, request.headers["User-Agent"], request.client_address[1]))
        time.sleep(self.latency)
        if self.date:
            request.date_time_string = lambda *_: self.date
        local = self.root / path.lstrip("/")
        if fault := self.faults[path].pop(0) if self.faults[path] else self.chaos():
            fault(request)
        elif path == "/robots.txt" and self.robots:
            request.send(200, self.robots.encode())
        elif local.is_dir():
            request.send(200, self.index(path, local).encode(), {"Content-Type": "text/html"})
        elif local.is_file() and self.gzip:
            request.send(200, gzip.compress(local.read_bytes()), {"Content-Encoding": "gzip"})
        elif local.is_file():
            request.send(200, local.read_bytes(), {"Content-Type": "text/plain"})
        else:
            request.send(404, b"<html>Not Found</html>")

    def index(self, path, folder):
        names = [quote(entry.name, "+") + "/" * entry.is_dir() for entry in sorted(folder.iterdir())]
        twins = [name.replace(".txt", ".html") for name in names if name.endswith(".txt")]
        links = ["?C=N;O=D", f"{Path(path).parent}/".replace("//", "/"), "latest/", *names, *twins, *self.links]
        rows = "".join(f'<tr><td><a href="{link}">{link[:20]}</a></td><td>1.2K</td></tr>\n' for link in links)
        return f"<html><head><title>Index of {path}</title></head><body><table>{rows}</table></body></html>"


def status(code, **headers):
    return lambda request: request.send(code, b"", {name.replace("_", "-"): value for name, value in headers.items()})


def cut_short(request):
    request.send(200, b"[10:00] <ann> half a", {"Content-Length": 5000})
    request.close_connection = True


def error_page(request):
    request.send(200, b"<!DOCTYPE html><html><body>Please try again later</body></html>", {"Content-Type": "text/html"})


def stall(request):
    request.server.closing.wait(20)


def endless(chunk, pause=0):
    def send(request):
        request.send(200, b"", {"Content-Length": None, "Connection": "close"})
        deadline = time.monotonic() + 20
        while not request.server.closing.wait(pause) and time.monotonic() < deadline:
            request.wfile.write(chunk)

    return send

"""An S3 server behind a proxy that fails on request. Usage: FOLDER. It runs until its input closes.

The proxy is on loopback. Tests, which are outside its network, reach the same objects through a socket in the folder.
They write `faults.json` there, and read `requests.log`.
"""

import http.client
import json
import logging
import random
import re
import socket
import socketserver
import sys
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from moto.server import ThreadedMotoServer

from tests.object_store import ACCESS_KEY, MOTO_PORT, PLAIN_PORT, PROXY_PORT

HOME = Path(sys.argv[1])
SIGNED = {"Authorization": f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/20270101/us-east-1/s3/aws4_request"}
chance, lock = random.Random(1), threading.Lock()


def ask_moto(method, path, body=b"", headers=()):
    connection = http.client.HTTPConnection("127.0.0.1", MOTO_PORT)
    connection.request(method, path, body, SIGNED | dict(headers))
    response = connection.getresponse()
    return response.status, response.getheaders(), response.read()


class Direct(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def forward(self):
        self.answer(*ask_moto(self.command, self.path, self.body(), self.passed_headers()))

    def body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def passed_headers(self):
        own = ("expect", "transfer-encoding", "content-length", "host", "authorization")
        return {name: value for name, value in self.headers.items() if name.lower() not in own}

    def answer(self, status, headers, body, cut=False):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("connection", "transfer-encoding", "content-length"):
                self.send_header(name, value)
        length = dict(headers).get("Content-Length", 0) if self.command == "HEAD" else len(body)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if cut else body)
        self.close_connection |= cut

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.forward
        raise AttributeError(name)

    def log_message(self, *arguments):
        pass


class Proxy(Direct):
    disable_nagle_algorithm = True

    def forward(self):
        body, faults = self.body(), json.loads((HOME / "faults.json").read_text())
        request = f"{self.command} {self.path} {self.headers.get('Range', '')}".strip()
        with lock:
            is_hit = re.search(faults.get("of", ""), request) and chance.random() < faults.get("share", 0)
            fault = chance.choice(faults.get("kinds", ["drop", "cut", "throttle"])) if is_hit else "none"
            with open(HOME / "requests.log", "a") as log:
                print(fault, request, file=log)
        time.sleep(faults.get("delay", 0))
        is_public = self.command in ("GET", "HEAD") and "public" in self.path
        if ACCESS_KEY not in self.headers.get("Authorization", "") and not is_public:
            self.refuse(403, "InvalidAccessKeyId")
        elif fault == "throttle":
            self.refuse(503, "SlowDown")
        elif fault == "deny":
            self.refuse(403, "AccessDenied")
        elif fault == "hold":  # until the test changes the faults
            while json.loads((HOME / "faults.json").read_text()) == faults:
                time.sleep(0.05)
            self.answer(*ask_moto(self.command, self.path, body, self.passed_headers()))
        else:
            answer = ask_moto(self.command, self.path, body, self.passed_headers())
            if fault == "drop":  # after the request has had its effect
                self.connection.shutdown(socket.SHUT_RDWR)
            else:
                self.answer(*answer, cut=fault == "cut")

    def refuse(self, status, code):
        self.answer(status, [], f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode())


class Quiet(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        pass


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    ThreadedMotoServer("127.0.0.1", MOTO_PORT, verbose=False).start()
    servers = [
        Quiet(("127.0.0.1", PROXY_PORT), Proxy),
        Quiet(("127.0.0.1", PLAIN_PORT), partial(SimpleHTTPRequestHandler, directory=HOME / "site")),
        socketserver.ThreadingUnixStreamServer(str(HOME / "socket"), Direct),
    ]
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    print("ready", flush=True)
    sys.stdin.read()

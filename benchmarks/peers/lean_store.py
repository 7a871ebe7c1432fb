"""Serves one folder as S3 does, with little processor time, until its input closes. Usage: FOLDER PORT DELAY"""

import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

FOLDER, PORT, DELAY = Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
FILES = {f"{FOLDER.name}/{path.name}": path for path in sorted(FOLDER.iterdir())}


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_HEAD(self) -> None:
        file = self.wanted()
        self.start(200 if file else 404, file.stat().st_size if file else 0)

    def do_GET(self) -> None:
        if file := self.wanted():
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            self.start(206, last + 1 - first)
            with open(file, "rb") as content:
                self.connection.sendfile(content, first, last + 1 - first)
            return
        prefix = parse_qs(urlsplit(self.path).query).get("prefix", [""])[0]
        rows = [
            f"<Contents><Key>{key}</Key><Size>{path.stat().st_size}</Size></Contents>"
            for key, path in FILES.items()
            if key.startswith(prefix)
        ]
        listing = (
            f"<ListBucketResult><KeyCount>{len(rows)}</KeyCount>{''.join(rows)}</ListBucketResult>".encode()
        )
        self.start(200, len(listing))
        self.wfile.write(listing)

    def wanted(self) -> Path | None:
        time.sleep(DELAY)
        return FILES.get(urlsplit(self.path).path[1:].partition("/")[2])

    def start(self, status: int, length: int) -> None:
        self.send_response_only(status)
        self.send_header("Content-Length", str(length))
        self.send_header("ETag", '"same"')
        self.end_headers()


ThreadingHTTPServer.request_queue_size = 128
threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever, daemon=True).start()
sys.stdin.read()

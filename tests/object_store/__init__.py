"""An S3 server for tests and benchmarks: moto, behind a proxy that can delay, drop, cut and throttle requests.

A cloud client that is set up wrongly looks for the real service, so both run in a private network namespace.
"""

import http.client
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

MOTO_PORT, PROXY_PORT, PLAIN_PORT = 5000, 5001, 5002
ENDPOINT, PLAIN_SITE = f"http://127.0.0.1:{PROXY_PORT}", f"http://127.0.0.1:{PLAIN_PORT}"
ACCESS_KEY, SECRET_KEY = "TESTACCESSKEY", "test-secret-never-shown"
KEYS = {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY, "AWS_ENDPOINT_URL": ENDPOINT}
ROOT = Path(__file__).resolve().parent.parent.parent


def missing_tools():
    lacking = [tool for tool in ("unshare", "nsenter", "ip") if not shutil.which(tool)]
    if not lacking and subprocess.run(["unshare", "-rn", "true"], check=False).returncode:
        return ["the right to make a network namespace"]
    return lacking


class Store:
    """`enter` goes before a command, to run it in the server's network. `site` is served without ranges."""

    def __init__(self, home, enter):
        self.home, self.enter, self.site = home, enter, home / "site"

    def faults(self, **faults):
        """`share` of the requests that match `of` get one of `kinds`. All wait for `delay`."""
        (self.home / "next.json").write_text(json.dumps(faults))
        os.replace(self.home / "next.json", self.home / "faults.json")

    def requests(self):
        """Those that the proxy has had, each after the name of its fault."""
        return (self.home / "requests.log").read_text().splitlines()

    def forget_requests(self):
        (self.home / "requests.log").write_text("")

    def wait_for(self, fault, process):
        while not any(line.startswith(fault) for line in self.requests()):
            assert process.poll() is None, process.communicate()
            time.sleep(0.05)

    def ask(self, method, path, body=b"", query=""):
        connection = http.client.HTTPConnection("127.0.0.1")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(self.home / "socket"))
        connection.request(
            method, f"/{quote(path)}{query}", body, {"Content-Type": "application/octet-stream"}
        )
        response = connection.getresponse()
        content = response.read()
        connection.close()
        assert response.status < 300, content
        return content

    def new_bucket(self):
        self.ask("PUT", name := f"bucket-{os.urandom(4).hex()}")
        return Bucket(self, name)


class Bucket:
    def __init__(self, store, name):
        self.store, self.name, self.uri = store, name, f"s3://{name}"

    def put(self, key, content):
        self.store.ask("PUT", f"{self.name}/{key}", content)
        return f"{self.uri}/{key}"

    def get(self, key):
        return self.store.ask("GET", f"{self.name}/{key}")

    def listing(self, prefix=""):
        """Without the empty objects that stand for folders."""
        listing = ElementTree.fromstring(self.store.ask("GET", self.name, query=f"?prefix={quote(prefix)}"))
        return [each.text for each in listing.iterfind(".//{*}Key") if not each.text.endswith("/")]

    def upload(self, path):
        """A file or a folder, under its own relative path."""
        for file in filter(Path.is_file, [Path(path), *Path(path).rglob("*")]):
            self.put(file.as_posix(), file.read_bytes())
        return f"{self.uri}/{path}"

    def download(self, prefix, folder="."):
        for key in self.listing(prefix):
            Path(folder, key).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, key).write_bytes(self.get(key))
        return Path(folder, prefix)

    def start(self, *command, **variables):
        """With the keys and no others, and with no `hadoop` command. A variable that is None is left out."""
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "HADOOP_"))
        }
        inherited = {name: value for name, value in inherited.items() if not name.lower().endswith("_proxy")}
        variables = inherited | KEYS | {"AWS_EC2_METADATA_DISABLED": "true"} | variables
        return subprocess.Popen(
            list(map(str, [*self.store.enter, *command])),
            env={name: value for name, value in variables.items() if value is not None},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run(self, *arguments, **variables):
        return finished(self.start(sys.executable, "-m", "termsift", *arguments, **variables))

    def output_of(self, *arguments, **variables):
        result = self.run(*arguments, **variables)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout


def finished(process):
    try:
        output, errors = process.communicate(timeout=600)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


@contextmanager
def running_store(enter=None):
    """In a network of its own, or in the one that the command `enter` leads to."""
    own_network = [
        "unshare",
        "-rnu",
        "sh",
        "-c",
        'ip link set lo up && hostname localhost && exec "$@"',
        "sh",
    ]
    with tempfile.TemporaryDirectory(prefix="store-") as home:
        (Path(home) / "site").mkdir()
        command = [*(enter or own_network), sys.executable, "-m", "tests.object_store.server", home]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=ROOT, **pipes) as server:
            if server.stdout.readline() != b"ready\n":
                raise RuntimeError("the S3 server did not start")
            to_server = ["nsenter", "-t", server.pid, "--user", "--net", "--uts", "--preserve-credentials"]
            store = Store(Path(home), enter or to_server)
            store.faults()
            store.forget_requests()
            yield store

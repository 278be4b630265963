"""Starts `heddle serve` on a free port of loopback, and talks to it."""

import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
import requests
from commands import HEDDLE, TIMEOUT_SECONDS, wait_until


def long_text(lines):
    return "\n".join(f"The {n} workers went home early because of the rain." for n in range(lines))


def read_response(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


class Server:
    def __init__(self, process, log_file):
        self.process, self.log_file = process, log_file

        def address():
            assert process.poll() is None, self.log()
            return re.search(r" at http://(.+):(\d+)\n", self.log())

        found = wait_until(address, TIMEOUT_SECONDS)
        self.host, self.port = found[1], int(found[2])
        self.url = f"http://127.0.0.1:{self.port}"

    def log(self):
        return self.log_file.read_text()

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=TIMEOUT_SECONDS, **options)

    def post(self, path, **options):
        return requests.post(self.url + path, timeout=TIMEOUT_SECONDS, **options)

    def ask(self, text, source="en", target="de", headers=None, **fields):
        body = {"q": text, "source": source, "target": target, **fields}
        return self.post("/translate", json=body, headers=headers)

    def translate(self, *arguments, **fields):
        response = self.ask(*arguments, **fields)
        assert response.status_code == 200, response.text
        return response.json()["translatedText"]

    def upload(self, name, contents, source="en", target="de"):
        fields = {"source": source, "target": target}
        return self.post("/translate_file", data=fields, files={"file": (name, contents)})

    def download(self, upload):
        assert upload.status_code == 200, upload.text
        url = upload.json()["translatedFileUrl"]
        assert url.startswith(self.url + "/")
        return self.get(url.removeprefix(self.url))

    def metric(self, name):
        found = re.search(f"^{re.escape(name)} (.+)$", self.get("/metrics").text, re.MULTILINE)
        return float(found[1]) if found else 0

    def wait_for_queue(self, length):
        wait_until(lambda: self.metric("heddle_requests_in_progress") == length)

    def send(self, data, source="127.0.0.1"):
        """Gives an open connection from the address `source`, on which `data` has been sent."""
        connection = socket.create_connection(("127.0.0.1", self.port), 60, (source, 0))
        connection.sendall(data)
        return connection

    def begin(self, text):
        """Sends a request, and gives its connection without waiting for the answer."""
        body = json.dumps({"q": text, "source": "en", "target": "de"})
        head = f"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        return self.send((head + body).encode())


@contextlib.contextmanager
def serve(*arguments, listen="127.0.0.1:0", **variables):
    """No client uses a proxy meanwhile. The server must stop cleanly in the end."""
    command = [str(word) for word in (HEDDLE, "serve", *arguments, "--listen", listen)]
    with pytest.MonkeyPatch.context() as patch, tempfile.NamedTemporaryFile() as log:
        for name in list(os.environ):
            if name.lower().endswith("_proxy") or name == "HEDDLE_API_KEY":
                patch.delenv(name)
        process = subprocess.Popen(command, stderr=log, env=os.environ | variables)
        try:
            server = Server(process, Path(log.name))
            yield server
            process.terminate()
            assert process.wait(60) == 0, server.log()
            assert server.log().endswith("heddle: stopped\n")
        finally:
            process.kill()
            process.wait()

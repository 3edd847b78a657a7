"""Runs `tailrace view`, and asks its HTTP API."""

import http.client
import json
import re
import signal
import subprocess
import time
from contextlib import closing, contextmanager, nullcontext

from command import TIMEOUT, command


class Response(http.client.HTTPResponse):
    content = b""

    def json(self):
        return json.loads(self.content)


class Server:
    def __init__(self, port, process_id=None, headers=None):
        """`headers` go with each request that gives none of its own."""
        self.port, self.process_id, self.headers = port, process_id, headers or {}

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        connection.response_class = Response
        return connection

    def send(self, path, body=None, headers=None, connection=None):
        """Returns the connection, without waiting for the answer."""
        connection = connection or self.connect()
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        headers = self.headers if headers is None else headers
        connection.request("GET" if body is None else "POST", path, data, headers)
        return connection

    def respond(self, path, body=None, headers=None, connection=None):
        """The whole response. A connection that is given stays open."""
        with nullcontext(connection) if connection else closing(self.connect()) as used:
            response = self.send(path, body, headers, used).getresponse()
            response.content = response.read()
            return response

    def request(self, path, body=None, headers=None):
        response = self.respond(path, body, headers)
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, response.json() if is_json else response.content

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert time.monotonic() < deadline, self.ask("/api/stats")
            time.sleep(0.02)

    def ask(self, path, body=None):
        status, answer = self.request(path, body)
        assert status == 200, answer
        return answer

    def wait_for_count(self, count):
        state = self.ask("/api/state")
        while sum(t["count"] for r in state["recordings"] for t in r["topics"]) != count:
            state = self.ask(f"/api/state?after={state['version']}")
        return state


@contextmanager
def serving(path, status=0, options=(), **popen_options):
    arguments = command("view", path, "--no-open", "--port", 0, *options)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **popen_options) as process:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
            yield Server(port, process.pid)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == status

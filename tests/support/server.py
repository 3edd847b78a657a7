"""Runs `tailrace view`, and asks its HTTP API."""

import http.client
import json
import re
import signal
import subprocess
from contextlib import contextmanager

from command import TIMEOUT, command


class Server:
    def __init__(self, port):
        self.port = port

    def request(self, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        try:
            data = body if body is None or isinstance(body, bytes) else json.dumps(body)
            connection.request("GET" if body is None else "POST", path, data, headers or {})
            response = connection.getresponse()
            content = response.read()
            is_json = response.getheader("Content-Type") == "application/json"
            return response.status, json.loads(content) if is_json else content
        finally:
            connection.close()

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
def serving(path, status=0, options=()):
    arguments = command("view", path, "--no-open", "--port", 0, *options)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1]))
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == status

"""What a gateway or a failing network does before Trino, played by a scripted server."""

import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from command import run
from databases import reserved_port
from fleet import Project

ENVIRONMENT = os.environ | {"no_proxy": "127.0.0.1", "SECRET": "hunter2"}
COLUMNS = [{"name": "total", "type": "bigint"}]
HANG_UP = None


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if body.endswith(b"LIMIT 0"):  # The check of the view.
            self.reply(200, {"id": "check", "columns": COLUMNS * 2})
            return
        self.server.requests.append(f"{self.command} {self.path}")
        step = self.server.script.pop(0) if self.server.script else (204, "")
        if step is not HANG_UP:
            self.reply(*step)

    def reply(self, status, content, headers=()):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        text = content if isinstance(content, str) else json.dumps(content)
        self.wfile.write(text.replace("HERE", self.server.url).encode())

    do_GET = do_POST = do_DELETE = answer  # noqa: N815


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def play(project):
    """Runs a query against these replies. Returns its outcome, and the requests that it made."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

        def play(*script):
            server.script, server.requests = list(script), []
            return ask(project, "trino", url=server.url), server.requests

        yield play
        server.shutdown()


def ask(project, driver, **settings):
    view = project.listing("view", project.connector("server", driver, **settings), "SELECT 1")
    return run("metrics", view, "--format", "jsonl", env=ENVIRONMENT)


def page(following=None, **members):
    return 200, {"id": "q", **({"nextUri": f"HERE/{following}"} if following else {}), **members}


def test_passing_trouble_is_tried_again_and_gives_no_row_twice(play):
    start = time.monotonic()
    outcome, requests = play(
        (503, ""),
        page(1),
        (502, "<html>"),
        (504, ""),
        page(2, columns=COLUMNS, data=[[7]]),
        HANG_UP,
        (429, "", [("Retry-After", "2")]),
        page(3, columns=COLUMNS),
        page(columns=COLUMNS, data=[[8]]),
    )
    assert outcome.objects == [{"total": 7}, {"total": 8}], outcome.err
    assert requests == ["POST /v1/statement"] * 2 + ["GET /1"] * 3 + ["GET /2"] * 3 + ["GET /3"]
    assert time.monotonic() - start > 2


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ((500, "no\nluck"), "HTTP 500 no luck"),
        ((302, "", [("Location", "/elsewhere")]), "HTTP 302"),
        ((429, "", [("Retry-After", "3600")]), "HTTP 429"),
        ((200, "<html>"), "does not answer as a Trino server does"),
        ((200, {}), "does not answer as a Trino server does"),
        (page(1, columns=COLUMNS, data=[[1, 2]]), "does not match the columns"),
    ],
)
def test_other_trouble_fails_and_cancels_the_query(play, reply, error):
    outcome, requests = play(page(1, columns=COLUMNS, data=[[7]]), reply)
    assert error in outcome.one_line(1)
    assert (outcome.out, requests[1:]) == ("", ["GET /1", "DELETE /1"])


def test_an_error_after_some_rows_gives_none_of_them(play):
    failure = {"message": "a worker is gone", "errorType": "INTERNAL_ERROR"}
    outcome, _ = play(page(1, columns=COLUMNS, data=[[7]]), page(error=failure))
    assert "Trino: a worker is gone" in outcome.one_line(1)
    assert outcome.out == ""


def test_too_many_rows_are_refused(play):
    rows = page(1, columns=COLUMNS, data=[[0]] * 600_000)
    outcome, requests = play(rows, rows)
    assert "over 1000000 rows" in outcome.one_line(1)
    assert requests[-1] == "DELETE /1"


def test_a_server_that_is_not_there(project):
    with reserved_port() as port:
        assert "connect" in ask(project, "trino", url=f"http://127.0.0.1:{port}").one_line(1)
        assert "refused" in ask(project, "postgres", host="127.0.0.1", port=port).one_line(1)


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"url": "127.0.0.1:PORT"}, "url: it must start with"),
        ({"url": "https://me:hunter2@127.0.0.1:PORT"}, "url: it may have only"),
        ({"token": "{{ .env.SECRET }}"}, "token: it is sent only to an https"),
        ({"user": "a\r\nX-Trino-Role: admin"}, "user: it has a control character"),
        ({"schema": "s"}, "schema: it needs a catalog"),
    ],
)
def test_wrong_settings_are_refused(project, settings, error):
    with reserved_port() as port:
        url = settings.get("url", "http://127.0.0.1:PORT").replace("PORT", str(port))
        told = ask(project, "trino", **settings | {"url": url}).one_line(1)
    assert error in told
    assert "hunter2" not in told

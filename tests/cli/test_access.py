"""Who gets in, what a caller can hold, and where secrets never show."""

import json
import os
import socket
import threading
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from command import TIMEOUT, run
from recordings import counting
from server import serving

TOKEN = "s3cret-t0ken"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return counting(tmp_path_factory.mktemp("served") / "run.mcap", range(3))


@pytest.fixture(scope="module")
def server(path):
    with serving(path, options=["--token", TOKEN]) as server:
        server.headers = BEARER
        yield server


def call(server):
    return socket.create_connection(("127.0.0.1", server.port), TIMEOUT)


def open_watch(server, query="", **options):
    address = f"ws://127.0.0.1:{server.port}/api/watch{query}"
    return connect(address, subprotocols=["tailrace.watch.v1"], proxy=None, **options)


def every_route(server):
    """Each path with a body that suits its method."""
    routes = server.ask("/api")["routes"]
    found = {route["path"]: {} if route["method"] == "POST" else None for route in routes}
    assert {"/api/sql", "/api/scene", "/api/watch", "/metrics"} < set(found)
    return [*found.items(), ("/", None), ("/favicon.svg", None)]


def test_every_route_needs_the_token(server):
    cookie = f"tailrace_token_{server.port}"
    for path, body in every_route(server):
        for query, headers in [
            ("", {}),
            ("?token=", {"Authorization": "Bearer "}),
            (f"?token={TOKEN[:-1]}", {}),
            ("", {"Authorization": f"Bearer {TOKEN}{TOKEN}"}),
            ("", {"Cookie": f"{cookie}={TOKEN.upper()}"}),
        ]:
            response = server.respond(path + query, body, headers)
            assert (response.status, list(response.json())) == (401, ["error"]), path
            assert TOKEN[:6] not in f"{response.content}{response.headers}".lower()
        for query, headers in [
            (f"?token={TOKEN}", {}),
            ("", BEARER),
            ("", {"Cookie": f"{cookie}={TOKEN}"}),
        ]:
            response = server.respond(path + query, body, headers)
            assert response.status in (200, 400), path
            assert TOKEN.encode() not in response.content


def test_the_websocket_needs_the_token_and_its_own_page(server):
    for query, origin, status in [
        ("", None, 401),
        ("?token=guess", None, 401),
        (f"?token={TOKEN}", "http://example.test", 403),
    ]:
        with pytest.raises(InvalidStatus) as refusal:
            open_watch(server, query, origin=origin)
        assert refusal.value.response.status_code == status
    with open_watch(server, f"?token={TOKEN}") as page:
        page.send("watch 1 /api/state")
        assert "recordings" in json.loads(page.recv(TIMEOUT)[8:])


def test_every_route_refuses_other_sites(path):
    with serving(path) as server:
        own = f"127.0.0.1:{server.port}"
        for route, body in every_route(server):
            for headers in [
                {"Host": f"example.test:{server.port}"},
                {"Host": "127.0.0.1.example.test", "Origin": "http://127.0.0.1.example.test"},
                {"Host": ""},
                {"Origin": "null"},
                {"Origin": "http://127.0.0.1:1"},
                {"Origin": f"http://{own}.example.test"},
            ]:
                assert server.request(route, body, headers)[0] == 403, (route, headers)
            assert server.request(route, body, {"Origin": f"http://{own}"})[0] in (200, 400)


def test_no_header_holds_what_a_caller_or_a_recording_chose(server):
    odd = "x%0d%0aSet-Cookie:forged=1"
    response = server.respond(f"/?token={TOKEN}&{odd}", headers={"Host": "a:1;Domain=forged"})
    assert response.getheader("Set-Cookie") == (
        f"tailrace_token_0={TOKEN}; Path=/; HttpOnly; SameSite=Strict"
    )
    for each in (
        response,
        server.respond(f"/{odd}"),
        server.respond("/api/fields", {"topic": odd}),
    ):
        assert "forged" not in str(each.headers)
        assert each.getheader("X-Content-Type-Options") == "nosniff"
        assert each.getheader("Referrer-Policy") == "no-referrer"
        assert each.getheader("Content-Security-Policy").startswith("default-src 'self'; ")


@pytest.mark.parametrize(
    "start",
    [b"", b"GET / HTTP/1.1\r\nHost:", b"POST /api/sql HTTP/1.1\r\nContent-Length: 9\r\n\r\n"],
)
def test_callers_with_no_token_hold_no_place(server, start):
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(call(server)).sendall(start)
        assert server.ask("/healthz") == b"ok\n"
        assert server.ask("/api/stats")["connections"]["open"] < 10


def test_a_refusal_names_its_limit(server):
    slow = call(server)
    slow.sendall(b"GET / HTTP/1.1\r\n")
    for body, headers, status, limit in [
        (b" " * (3 << 20), BEARER, 413, "1 MiB"),
        (b"{}", BEARER | {"X": "x" * 40_000}, 431, "32 KiB"),
    ]:
        answered, answer = server.request("/api/sql", body, headers)
        assert (answered, limit in answer["error"]) == (status, True), answer
    with slow, slow.makefile("rb") as stream:
        answer = stream.read()
    assert answer.startswith(b"HTTP/1.1 408")
    assert b"over 10 seconds" in answer


def test_the_65th_connection_is_told_why_until_one_ends(path):
    with serving(path) as server, ExitStack() as stack:
        held = [stack.enter_context(closing(server.connect())) for _ in range(64)]
        for connection in held:
            assert server.respond("/healthz", connection=connection).status == 200
        status, answer = server.request("/healthz")
        assert (status, "64 at once" in answer["error"]) == (503, True)
        held[0].close()
        server.wait_until(lambda: server.request("/healthz")[0] == 200)


def test_the_rate_is_limited_and_callers_with_no_token_do_not_use_it_up(path):
    with serving(path, options=["--token", TOKEN, "--request-rate", 1]) as server:
        assert {server.request("/healthz")[0] for _ in range(20)} == {401}
        responses = [server.respond("/healthz", headers=BEARER) for _ in range(100)]
        assert [response.status for response in responses[:5]] == [200] * 5
        refused = next(response for response in responses if response.status == 429)
        assert "1 a second" in refused.json()["error"]
        assert refused.getheader("Retry-After") == "1"
        server.wait_until(lambda: server.request("/healthz", headers=BEARER)[0] == 200)


class Echo(BaseHTTPRequestHandler):
    """Quotes the address that it was asked for, as many servers do in an error."""

    def do_GET(self):
        body = f"Cannot GET {self.path}".encode()
        self.send_response(self.server.status)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass


@contextmanager
def echoing(status):
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as mock:
        mock.status = status
        threading.Thread(target=mock.serve_forever, args=[0.02]).start()
        try:
            yield mock.server_port
        finally:
            mock.shutdown()


def test_no_error_quotes_a_token(path, tmp_path):
    with echoing(404) as port:
        address = f"ws://127.0.0.1:{port}/?a=b&token={TOKEN}"
        assert "404: Cannot GET /?a=b&token=***" in run("info", address).one_line(1)
        for arguments in [
            ["serve", address, "--port", 0],
            ["record", address, "-o", tmp_path / "run"],
            ["record", address, address, "-o", tmp_path / "run"],
            ["info", address.replace("ws://", "ws:/")],
            ["info", path, f"--token={TOKEN}"],
            [address],
            ["serve", path, "--token", f"{TOKEN} {TOKEN}"],
        ]:
            outcome = run(*arguments)
            assert outcome.status in (1, 2), arguments
            assert TOKEN not in outcome.out + outcome.err


def test_a_running_server_shows_no_token_or_password(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    with echoing(503) as port, (tmp_path / "log").open("w") as log:
        secrets = {
            "TAILRACE_TOKEN": TOKEN,
            "DSN": f"postgresql://user:hunter2%zz@127.0.0.1:{port}/db",
        }
        for name, settings in {
            "malformed": "dsn: '{{ .env.DSN }}'",
            "written": f"host: 127.0.0.1\nport: {port}\npassword: hunter2",
            "broken": f"host: 127.0.0.1\nport: {port}\npassword: [hunter2",
        }.items():
            (project / f"{name}.yaml").write_text(f"type: connector\ndriver: postgres\n{settings}")
            (project / f"of_{name}.yaml").write_text(
                f"connector: {name}\ntable: t\nmeasures: [{{name: n, expression: count(*)}}]"
            )
        source = f"ws://127.0.0.1:{port}/?token=upstream-secret"
        options = {"env": os.environ | secrets, "stderr": log}
        with serving(source, options=["--project", project], **options) as server:
            server.headers = BEARER
            views = server.ask("/api/metrics/views")["views"]
            assert all(view["error"] for view in views)
            server.wait_until(lambda: "Cannot GET" in (tmp_path / "log").read_text())
            shown = [server.request(*route) for route in every_route(server)]
            for name in ("malformed", "written", "of_malformed", "of_written", "of_broken"):
                shown.append(server.request("/api/metrics", {"view": name}))
    everything = f"{shown}{(tmp_path / 'log').read_text()}"
    assert f"ws://127.0.0.1:{port}" in everything
    for secret in (TOKEN, "upstream-secret", "hunter2"):
        assert secret not in everything

"""ws:// and wss:// as sources: of our own server, of the Foxglove SDK's, and of a ROS bridge."""

import json
import os
import re
import signal
import struct
import subprocess
import time
import urllib.request
import warnings

import foxglove
import pytest
from foxglove.websocket import ServerListener

import tailrace as tr
from command import cat, get, info, merge, row, run, sql
from server import Server, serving
from sockets import ROOMY, Bridge, Link, running, wait_until


def numbers_in(db, topic):
    topics = [name for recording in db.recordings() for name in recording.topics]
    query = f'SELECT n FROM "{topic}" ORDER BY n'
    try:
        return db.sql(query)["n"].to_pylist() if topic in topics else []
    except ValueError:  # Its columns are known from its first row.
        return []


def log_a_scene(rec):
    rec.set_time("frame", sequence=7)
    rec.log("/calibration", {"fx": 500}, static=True)
    rec.log("/world/box", {"size": 1}, static=True)
    rec.update("/battery", {"volts": 24.0}, time_ns=100, publish_time_ns=90)
    rec.set_time("frame", sequence=8)
    rec.update("/battery", {"amps": 2.0}, time_ns=100)
    rec.log("/calibration", {"fx": 525}, static=True)
    rec.clear("/world", recursive=True, static=True)
    rec.log("/world/ball", {"size": 2})


def test_a_connection_gives_what_the_file_does(rec, tmp_path):
    rec.save(tmp_path / "run.mcap")
    server = rec.serve(**ROOMY)
    with running("cat", "--follow", server.url) as follower, tr.open(server.url, follow=True) as db:
        rec.log("/hello", {"n": 0}, static=True)
        first = follower.line()
        log_a_scene(rec)
        rec.close()
        lines = [first, *follower.process.stdout]
        assert follower.end() == ""
        wait_until(lambda: numbers_in(db, "/hello") and db.latest_at("/world/ball"))
        with tr.open(tmp_path / "run.mcap") as file:
            for topic in ("/calibration", "/battery", "/world/box", "/world/ball"):
                for when in ({}, {"timeline": "frame", "at": 7}):
                    assert db.latest_at(topic, **when) == file.latest_at(topic, **when)
                query = f'FROM "{topic}" ORDER BY ALL'
                assert db.sql(query).equals(file.sql(query))
        assert db.latest_at("/battery") == {"volts": 24.0, "amps": 2.0}
        assert db.latest_at("/world/box") is None
    by_identity = lambda line: (line["topic"], line["sequence"])  # noqa: E731
    expected = sorted(cat(tmp_path / "run.mcap"), key=by_identity)
    assert sorted(map(json.loads, lines), key=by_identity) == expected


def test_a_file_and_a_connection_of_one_robot_give_each_message_once(rec, tmp_path):
    rec.save(tmp_path / "run.mcap")
    server = rec.serve(**ROOMY)
    channel = rec.channel("/n", latch=3)
    for n in range(5):
        channel.log({"n": n})
    rec.flush()
    sources = [tmp_path / "run.mcap", server.url]
    lines = run("cat", *sources, "--listen", "0s").objects
    assert [line["message"]["n"] for line in lines] == list(range(5))
    with tr.open(sources, follow=True) as db:
        for n in range(5, 50):
            channel.log({"n": n})
        rec.log("/end", {"n": 1})
        rec.close()
        wait_until(lambda: numbers_in(db, "/end"))
        assert numbers_in(db, "/n") == list(range(50))


def test_commands_that_do_not_follow_take_what_is_retained_and_listen(rec, tmp_path):
    server = rec.serve(token="secret", **ROOMY)
    url = server.url + "?token=secret"
    rec.log("/calibration", {"fx": 525}, static=True)
    rec.log("/battery", {"volts": 24})
    rec.attach("map.txt", "walls")
    assert get(url, "/calibration", "--listen", "0s") == {"fx": 525}
    assert row(url, 'SELECT fx, robot, recording FROM "/calibration"') == [525, "r7", "r1"]
    described = info(url)
    assert "secret" not in json.dumps(described)
    assert [each["name"] for each in described["sources"][0]["attachments"]] == ["map.txt"]
    assert {topic["name"] for topic in described["recordings"][0]["topics"]} == {
        "/battery",
        "/calibration",
    }
    assert cat(merge(tmp_path / "now.mcap", url))[0]["static"]
    with tr.open(url, listen=0) as db:
        assert db.latest_at("/calibration") == {"fx": 525}

    for arguments in (["info"], ["cat", "--follow"], ["view"], ["record", "-o", tmp_path / "run"]):
        error = run(*arguments, server.url + "?token=guess").one_line(1)
        assert error.endswith(
            f"cannot connect to {server.url}: it answers 401: the token is wrong\n"
        )
    server.close()
    assert "Connection refused" in run("info", url).one_line(1)


def test_after_a_cut_it_gets_what_it_missed_of_the_state_and_nothing_twice(rec):
    server = rec.serve(**ROOMY)
    mode = rec.channel("/mode", latch=2)
    mode.log({"n": 0})
    rec.log("/box", {"n": 0}, static=True)
    with Link(server.port) as link, serving(link.url) as viewer:

        def state():
            return viewer.ask("/api/state")["sources"][0]["state"]

        viewer.wait_for_count(2)
        assert state() == "following"
        link.cut()
        wait_until(lambda: state() == "reconnecting")
        mode.log({"n": 1})
        rec.clear("/box", static=True)
        link.is_up = True
        query = {"sql": 'SELECT list(n ORDER BY n) AS n FROM "/mode"'}
        wait_until(lambda: viewer.ask("/api/sql", query)["rows"] != [{"n": [0]}])
        wait_until(lambda: viewer.ask("/api/message", {"topic": "/box"})["message"] is None)
        assert viewer.ask("/api/sql", query)["rows"] == [{"n": [0, 1]}]
        assert state() == "following"
        assert "connection was lost" in viewer.ask("/api/state")["problems"][0]["message"]


def test_drops_become_rows_and_a_problem(rec):
    server = rec.serve(port=0, queue_bytes=1 << 20, linger=60)
    with Link(server.port, rate=8 << 20) as link, tr.open(link.url, follow=True) as db:
        for n in range(200):
            rec.log("/n", {"n": n, "pad": "x" * 100_000})
        server.close()
        assert server.dropped > 0
        problem = f"{link.url}: {server.dropped} messages dropped: "
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", tr.SourceWarning)
            wait_until(lambda: any(each.startswith(problem) for each in db.problems()))
            wait_until(lambda: 199 in numbers_in(db, "/n"))
            assert len(numbers_in(db, "/n")) + server.dropped == 200
            told = db.sql('SELECT topic, sum(count)::INT AS n FROM "/tailrace/drops" GROUP BY ALL')
        assert told.to_pylist() == [{"topic": "/n", "n": server.dropped}]


class Subscriptions(ServerListener):
    def __init__(self):
        self.topics = []

    def on_subscribe(self, client, channel):
        self.topics.append(channel.topic)


@pytest.fixture
def certificate(tmp_path):
    """For the name localhost, and its own authority."""
    key, cert = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    extra = ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", cert]
    subprocess.run(["openssl", *request.split(), *extra], check=True, capture_output=True)
    return cert, key


@pytest.mark.parametrize("scheme", ["ws", "wss"])
def test_the_foxglove_sdks_server(scheme, certificate):
    cert, key = certificate
    tls = {"tls_cert": cert.read_bytes(), "tls_key": key.read_bytes()} if scheme == "wss" else {}
    context, listener = foxglove.Context(), Subscriptions()
    server = foxglove.start_server(port=0, context=context, server_listener=listener, **tls)
    url = f"{scheme}://localhost:{server.port}"
    trusting = os.environ | {"SSL_CERT_FILE": str(cert)}
    try:
        if tls:
            assert "self-signed certificate" in run("info", url).one_line(1)
            by_number = url.replace("localhost", "127.0.0.1")
            assert "address mismatch" in run("info", by_number, env=trusting).one_line(1)
        counts = foxglove.Channel("/counts", context=context)
        with running("cat", "--follow", url, env=trusting) as follower:
            wait_until(lambda: listener.topics == ["/counts"])
            for n in (1, 1, 2):
                counts.log({"n": n, "pad": "x" * 300_000}, log_time=n)
                assert json.loads(follower.line())["message"]["n"] == n
            for round_ in (2, 3):
                logs = foxglove.channels.LogChannel("/log", context=context)
                wait_until(lambda: len(listener.topics) == round_)  # noqa: B023
                logs.log(foxglove.messages.Log(message=f"é{round_}"), log_time=5)
                line = json.loads(follower.line())
                assert (line["log_time"], line["message"]["message"]) == (5, f"é{round_}")
                logs.close()
            server.publish_status("Too hot", foxglove.StatusLevel.Warning)
            assert follower.process.stderr.readline().endswith("the server says: Too hot\n")
            server.stop()
            follower.end()
    finally:
        server.stop()


def test_a_bridge_that_replays_on_each_connection():
    def count(n):
        return b"\0\1\0\0" + struct.pack("<i", n)

    with Bridge() as bridge:
        for topic in ("/map", "/n"):
            bridge.advertise(topic, "test_msgs/msg/Count", "int32 n")
        bridge.publish("/map", 5, count(1), latch=True)
        with tr.open(bridge.url, follow=True) as db:
            for connection in (1, 2, 3):
                wait_until(lambda: bridge.subscribes == connection)  # noqa: B023
                bridge.publish("/n", connection, count(connection))
                bridge.close_clients()
            wait_until(lambda: numbers_in(db, "/n") == [1, 2, 3])
            assert numbers_in(db, "/map") == [1]
            assert db.recordings()[0].info.name == "foxglove_bridge"
        assert sql(bridge.url, 'SELECT n FROM "/map"') == [{"n": 1}]


def test_a_channel_that_was_advertised_too_early_is_asked_for_again():
    with Bridge() as bridge:
        bridge.advertise("/n", "test_msgs/msg/Count", "int32 n")
        with running("cat", "--follow", bridge.url) as follower:
            wait_until(lambda: bridge.subscribes == 1)
            (client,) = bridge.subscriptions
            client.send(
                json.dumps({"op": "status", "level": 2, "message": "Unknown channel ID: 1"})
            )
            wait_until(lambda: bridge.subscribes == 2)
            assert follower.end(interrupt=True) == ""
        assert wait_until(lambda: client.close_code) == 1000


def test_a_server_that_breaks_the_protocol_is_left_and_tried_again():
    with Bridge() as bridge:
        bridge.advertise("/n", "test_msgs/msg/Count", "int32 n")
        with running("cat", "--follow", bridge.url) as follower:
            for tries, garbage in enumerate(
                [b"\1\0", b"\1" + b"\xff" * 12, "[", '{"op":"advertise"}']
            ):
                wait_until(lambda: bridge.subscribes == tries + 1)  # noqa: B023
                list(bridge.subscriptions)[-1].send(garbage)
            wait_until(lambda: bridge.subscribes == 5)
            notes = follower.end(interrupt=True)
    for cause in ("shorter than its header", "no subscription", "no JSON object", "(4 times)"):
        assert cause in notes


def test_the_viewer_behind_a_token(tmp_path):
    tr.Recording("empty").save(tmp_path / "run.mcap")
    secret = os.environ | {"TAILRACE_TOKEN": "s3cret"}
    with running("view", tmp_path, "--no-open", "--port", 0, env=secret) as viewer:
        line = viewer.line()
        assert "s3cret" not in line
        server = Server(int(re.search(r":(\d+)/", line)[1]))
        assert server.request("/api/state")[0] == server.request("/?token=guess")[0] == 401
        assert server.request("/api/state", headers={"Authorization": "Bearer s3cret"})[0] == 200
        with urllib.request.urlopen(f"http://127.0.0.1:{server.port}/?token=s3cret") as page:
            cookie = page.headers["Set-Cookie"].split(";")[0]
        assert server.request("/api/state", headers={"Cookie": f"a=b; {cookie}"})[0] == 200
    for arguments in (["view", tmp_path], ["serve", tmp_path], ["demo"]):
        assert "give a token" in run(*arguments, "--host", "192.0.2.7").one_line(2)


def test_spawn_shows_all_that_a_short_program_logs(rec):
    rec.log("/calibration", {"fx": 525}, static=True)
    viewer = rec.spawn(open_browser=False, memory_limit="256MiB")
    try:
        for n in range(20_000):
            rec.log("/n", {"n": n})
        rec.close()
        server = Server(int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)/", viewer.url)[1]))
        server.wait_for_count(20_001)
        wait_until(lambda: server.ask("/api/state")["sources"][0]["state"] == "finished")
    finally:
        os.kill(viewer.process_id, signal.SIGINT)


def test_spawn_says_why_it_fails(rec):
    with pytest.raises(OSError, match=r"cannot start /no/tailrace.*TAILRACE_PROGRAM"):
        rec.spawn(program="/no/tailrace")
    with pytest.raises(OSError, match=r"the viewer ended: .*is no memory limit"):
        rec.spawn(open_browser=False, memory_limit="plenty")
    assert not rec.has_sinks("/t")


def test_a_viewer_that_nobody_uses_ends_after_its_source(rec):
    server = rec.serve(**ROOMY)
    options = ["--no-open", "--port", 0, "--no-reconnect", "--idle-exit", "0s"]
    with running("view", server.url, *options) as viewer:
        viewer.line()
        time.sleep(1.5)
        assert viewer.process.poll() is None
        server.close()
        assert viewer.end() == ""

"""Answers that the server pushes over /api/watch."""

import json
import struct
from contextlib import ExitStack, contextmanager

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import tailrace as tr
from command import TIMEOUT
from server import serving

PROTOCOL = "tailrace.watch.v1"


class Watcher:
    def __init__(self, socket):
        self.socket = socket
        self.send = socket.send

    def watch(self, number, path, **body):
        self.send(f"watch {number} {path} {json.dumps(body)}")

    def take(self):
        message = self.socket.recv(TIMEOUT)
        return *struct.unpack_from("<II", message), json.loads(message[8:])

    def take_message(self):
        number, status, answer = self.take()
        assert status == 200, answer
        return number, answer["message"]


@contextmanager
def watching(server, **options):
    options = {"subprotocols": [PROTOCOL], "proxy": None, **options}
    with connect(f"ws://127.0.0.1:{server.port}/api/watch", **options) as socket:
        yield Watcher(socket)


class Robot:
    def __init__(self, recording, server):
        self.recording, self.server, self.count = recording, server, 0

    def log(self, topic, n):
        """On return, the server has it."""
        self.recording.log(topic, {"n": n}, time_ns=n)
        self.recording.flush()
        self.count += 1
        self.server.wait_for_count(self.count)


@pytest.fixture
def robot(tmp_path):
    with tr.Recording("robot") as recording:
        recording.save(tmp_path / "run.mcap")
        with serving(tmp_path / "run.mcap") as server:
            robot = Robot(recording, server)
            robot.log("/a", 1)
            yield robot


def test_a_slow_client_skips_to_the_newest_answer(robot):
    with watching(robot.server) as client:
        client.watch(1, "/api/message", topic="/a")
        assert client.take_message() == (1, {"n": 1})
        for n in (2, 3, 4):
            robot.log("/a", n)
        client.send("next 1")
        assert client.take_message() == (1, {"n": 4})


def test_only_answers_that_changed_are_pushed(robot):
    robot.log("/a", 10)
    with watching(robot.server) as client:
        for number, at in enumerate([5, 1000, 1000]):
            client.watch(number, "/api/message", topic="/a", at=at)
            assert client.take_message()[0] == number
            client.send(f"next {number}")
        client.send("end 2")
        client.watch(3, "/api/fields", topic="/a")
        assert client.take()[0] == 3

        for n in range(11, 15):
            robot.log("/b", n)
            robot.log("/a", n)
            assert client.take_message() == (1, {"n": n})
            client.send("next 1")
        robot.log("/a", 3)
        assert client.take_message() == (0, {"n": 3})


def test_a_watch_outlasts_an_error(robot):
    with watching(robot.server) as client:
        client.watch(1, "/api/message", topic="/late")
        assert client.take()[1] == 404
        client.send("next 1")
        robot.log("/late", 2)
        while (answer := client.take())[2].get("message") is None:
            client.send("next 1")
        assert answer[2]["message"] == {"n": 2}


def test_a_model_that_is_put_in_place_is_pushed_with_no_new_data(tmp_path):
    visual = '<visual><geometry><mesh filename="package://arm/a.obj"/></geometry></visual>'
    with tr.Recording("robot") as recording:
        recording.save(tmp_path / "run.mcap")
        urdf = f'<robot><link name="a">{visual}</link></robot>'
        recording.log("/robot_description", {"data": urdf})
    (tmp_path / "arm").mkdir()
    (tmp_path / "arm/package.xml").write_text("<package><name>arm</name></package>")
    options = ("--package-path", tmp_path / "arm")
    with serving(tmp_path / "run.mcap", options=options) as server, watching(server) as client:
        server.wait_for_count(1)
        client.watch(1, "/api/scene", topic="/robot_description")
        assert b'"shapes":[]' in client.socket.recv(TIMEOUT)
        client.send("next 1")
        (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        (tmp_path / "a.obj").rename(tmp_path / "arm/a.obj")
        assert b'"kind":"mesh"' in client.socket.recv(TIMEOUT)


def test_the_state_and_the_statistics_are_pushed(robot):
    with watching(robot.server) as client:
        client.send("watch 1 /api/state")
        robot.log("/a", 2)
        while client.take()[2]["recordings"][0]["topics"][0]["count"] != 2:
            client.send("next 1")

        client.send("watch 2 /api/stats")
        misses = client.take()[2]["cache"]["misses"]
        plot = {"topic": "/a", "path": ["n"], "start": 0, "end": 9, "buckets": 9}
        robot.server.ask("/api/series", plot)
        client.send("next 2")
        while client.take()[2]["cache"]["misses"] == misses:
            client.send("next 2")


@pytest.mark.parametrize(
    ("request_", "status", "reason"),
    [
        ('/api/drop {"topic": "/a"}', 405, "cannot be watched"),
        ('/api/sql {"sql": "SELECT 1"}', 405, "cannot be watched"),
        ("/api/nothing {}", 404, "nothing is at"),
        ("/api/message [", 400, "not a JSON object"),
    ],
)
def test_a_wrong_request_fails_alone(robot, request_, status, reason):
    with watching(robot.server) as client:
        client.send(f"watch 1 {request_}")
        _, given, answer = client.take()
        assert given == status
        assert reason in answer["error"]
        client.watch(2, "/api/message", topic="/a")
        assert client.take_message() == (2, {"n": 1})


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        (["look 1"], "watch, next or end"),
        (["next -1"], "watch, next or end"),
        (["watch 1 /api/state"] * 2, "has not ended"),
        ([f"watch {number} /api/none" for number in range(1025)], "at most 1024"),
    ],
)
def test_a_malformed_message_closes_only_its_connection(robot, messages, reason):
    with watching(robot.server) as good, watching(robot.server, max_queue=None) as bad:
        for message in messages:
            bad.send(message)
        with pytest.raises(ConnectionClosed, match=reason):
            list(bad.socket)
        good.watch(1, "/api/message", topic="/a")
        assert good.take_message() == (1, {"n": 1})


@pytest.mark.parametrize(
    ("options", "status"), [({"origin": "https://example.com"}, 403), ({"subprotocols": None}, 400)]
)
def test_other_pages_and_protocols_are_refused(robot, options, status):
    with pytest.raises(InvalidStatus, match=str(status)), watching(robot.server, **options):
        pass


def test_the_requests_of_a_connection_are_bounded_in_all(robot):
    def status_of(number):
        client.watch(number, "/api/message", topic="/a", padding="." * 1_000_000)
        answered, status, answer = client.take()
        assert answered == number
        assert status == 200 or "at most 4 MiB" in answer["error"]
        return status

    with watching(robot.server) as client:
        assert [status_of(number) for number in range(5)] == [200, 200, 200, 200, 413]
        client.send("end 4")
        assert status_of(5) == 413
        client.send("end 0")
        assert status_of(6) == 200


def test_the_server_stops_while_a_client_watches(tmp_path):
    with tr.Recording("robot") as recording:
        recording.save(tmp_path / "run.mcap")
    with ExitStack() as stack:
        with serving(tmp_path / "run.mcap") as server:
            client = stack.enter_context(watching(server))
            client.send("watch 1 /api/state")
            client.take()
        with pytest.raises(ConnectionClosed):
            client.take()

"""Recording.serve(), as other people's clients find it."""

import base64
import json
import socket
import subprocess
import time
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from websockets.exceptions import ConnectionClosed, InvalidStatus

import tailrace as tr
from command import TIMEOUT
from films import encode
from python_sdk import output_of_program
from sockets import ROOMY, Client, wait_until

SUBPROTOCOLS = ["foxglove.sdk.v1", "foxglove.websocket.v1"]


@pytest.fixture
def server(rec):
    return rec.serve(**ROOMY)


@pytest.mark.parametrize("subprotocol", SUBPROTOCOLS)
def test_foxgloves_own_client(rec, server, subprotocol):
    rec.set_clock(500)
    rec.log("/calibration", {"fx": 525}, static=True, time_ns=7)
    rec.log("/volts", tr.Scalars(1))
    script = Path(__file__).with_name("watch_with_ws_protocol.mjs")
    arguments = ["node", script, server.url, subprotocol]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as node:

        def expect(event):
            while (line := json.loads(node.stdout.readline()))["event"] == "time" != event:
                pass
            assert line["event"] == event, line
            return line["details"]

        try:
            info = expect("serverInfo")
            assert (info["name"], info["capabilities"]) == ("rover", ["time"])
            assert expect("advertise")["topic"] == "/calibration"
            volts = expect("advertise")
            files = FileDescriptorSet.FromString(base64.b64decode(volts["schema"])).file
            names = [f"{file.package}.{each.name}" for file in files for each in file.message_type]
            assert volts["schemaName"] in names
            payload = base64.b64encode(b'{"fx":525}').decode()
            assert expect("message") == {"topic": "/calibration", "time": "7", "payload": payload}

            server.send_status("Low <battery>", level="warning", id="power")
            status = expect("status")
            assert (status["level"], status["message"]) == (1, "Low <battery>")
            server.remove_status("power")
            assert expect("removeStatus")["statusIds"] == ["power"]

            wait_until(lambda: rec.has_sinks("/volts"))
            rec.log("/volts", tr.Scalars(2))
            server.unadvertise("/volts")
            assert expect("message")["time"] == "500"
            assert expect("unadvertise") == [volts["id"]]
            rec.log("/volts", tr.Scalars(3))
            assert expect("advertise") == volts

            rec.set_clock(900)
            while expect("time") != "900":
                pass
            rec.close()
            assert expect("close") == 1001
            assert node.wait(TIMEOUT) == 0
        finally:
            node.kill()


def test_each_of_two_clients_gets_a_latched_message_once(rec, server):
    mode = rec.channel("/mode", latch=True, repeat_every=0.005)
    mode.log("1", time_ns=10)
    with Client(server.url) as first, Client(server.url) as second:
        for client in (first, second):
            client.subscribe("/mode")
            assert client.take(1) == [("/mode", 10, b"1")]
        time.sleep(0.05)
        mode.log("2", time_ns=20)
        assert first.take(1) == second.take(1) == [("/mode", 20, b"2")]


def test_a_client_that_joins_at_frame_45_gets_frames_30_to_45(rec, server):
    options = {"x264-params": "keyint=30:min-keyint=30:scenecut=0:bframes=0:repeat-headers=1"}
    for n, packet in enumerate(encode("libx264", 46, 30, options)):
        rec.log("/camera", tr.CompressedVideo(data=bytes(packet), format="h264"), time_ns=n)
    with Client(server.url) as client:
        client.subscribe("/camera")
        assert [message.time for message in client.take(16)] == list(range(30, 46))


def test_a_client_never_starts_on_a_frame_that_it_cannot_decode(rec, server):
    video = rec.channel("/video", encoding="raw", video=True)
    video.log(b"", keyframe=True, time_ns=0)
    rec.clear("/video", time_ns=1)
    rec.log("/ready", "1", static=True)
    with Client(server.url) as client:
        client.subscribe("/video", "/ready")
        client.take(1)
        for n in range(2, 6):
            video.log(b"", keyframe=n == 4, time_ns=n)
        assert [message.time for message in client.take(2)] == [4, 5]


def test_static_and_other_messages_of_a_topic_share_a_channel(rec, server):
    rec.log("/t", {"n": 1})
    rec.log("/t", {"n": 2}, static=True)
    schema = tr.Schema("Count", "ros2msg", "int32 n")
    rec.channel("/declared", encoding="cdr", schema=schema)
    with Client(server.url) as client:
        assert [each["topic"] for each in client.texts[1]["channels"]] in (
            ["/t", "/declared"],
            ["/declared", "/t"],
        )
        assert client.channels["/declared"]["schema"] == "int32 n"


def test_a_topic_costs_nothing_again_when_its_subscribers_have_left(rec, server):
    rec.log("/t", "1")
    assert not rec.has_sinks("/t")
    with Client(server.url) as client:
        for leave in (lambda: client.send(op="unsubscribe", subscriptionIds=[0]), client.__exit__):
            client.subscribe("/t")
            wait_until(lambda: rec.has_sinks("/t"))
            leave()
            wait_until(lambda: not rec.has_sinks("/t"))
    assert server.clients == 0


def test_only_the_chosen_topics_are_offered(rec):
    server = rec.serve(port=0, exclude="/private/*", replay_last=True)
    for topic in ("/private/key", "/public"):
        rec.log(topic, "1", static=topic != "/public")
    with Client(server.url) as client:
        assert list(client.channels) == ["/public"]
        client.subscribe("/public")
        assert client.take(1)[0].data == b"1"


def test_a_wrong_request_is_answered_and_the_connection_stays(rec, server):
    rec.log("/t", "1", static=True)
    with Client(server.url) as client:
        client.subscribe("/t")
        client.take(1)
        known = client.channels["/t"]["id"]
        for request, cause in [
            ({"op": "subscribe", "subscriptions": [{"id": 5, "channelId": 99}]}, "the id 99"),
            ({"op": "subscribe", "subscriptions": [{"id": 0, "channelId": known}]}, "in use"),
            ({"op": "subscribe", "subscriptions": [{"id": 5, "channelId": known}]}, "already"),
            ({"op": "getParameters", "parameterNames": []}, "does not offer getParameters"),
        ]:
            client.send(**request)
            assert cause in client.wait_for("status")["message"]


def test_the_limit_on_subscriptions(rec, server):
    topics = [f"/{n}" for n in range(16_385)]
    for topic in topics:
        rec.log(topic, "1")
    with Client(server.url) as client:
        client.subscribe(*topics)
        assert client.wait_for("status")["message"] == "a client may have 16384 subscriptions"
        assert [rec.has_sinks(topic) for topic in topics[-2:]] == [True, False]


@pytest.mark.parametrize(
    ("send", "code"),
    [
        (lambda peer: peer.send("{"), 1007),
        (lambda peer: peer.send('{"op": "subscribe", "subscriptions": [{}]}'), 1007),
        (lambda peer: peer.send(b"\x7f"), 1007),
        (lambda peer: peer.send(" " * (2**20 + 1)), 1009),
        (lambda peer: peer.socket.sendall(b"\x81\x01x"), 1002),
        (lambda peer: peer.socket.sendall(b"\xff" * 20), 1002),
    ],
    ids=["no JSON", "no id", "no opcode", "too large", "not masked", "no frame"],
)
def test_a_malformed_frame_closes_only_that_connection(rec, server, send, code):
    rec.log("/t", "1", static=True)
    with Client(server.url) as good, Client(server.url) as bad:
        send(bad.socket)
        with pytest.raises(ConnectionClosed) as closed:
            bad.wait_for("never")
        assert closed.value.rcvd.code == code
        good.subscribe("/t")
        assert good.take(1)[0].data == b"1"


def refusal(url, **options):
    with pytest.raises(InvalidStatus) as refused:
        Client(url, **options)
    return refused.value.response.status_code, refused.value.response.body.decode()


def test_who_gets_in(rec):
    server = rec.serve(port=0, allow_origins="http://localhost:8080", max_clients=3)
    assert refusal(server.url, origin="https://site.example")[0] == 403
    assert refusal(f"ws://site.example:{server.port}")[0] == 403
    assert "foxglove.sdk.v1" in refusal(server.url, subprotocol="chat")[1]
    with (
        Client(server.url, origin="https://app.foxglove.dev"),
        Client(server.url, origin="file://"),
        Client(server.url, origin="http://localhost:8080"),
    ):
        assert refusal(server.url) == (503, "this server takes 3 clients\n")
    wait_until(lambda: server.clients == 0)
    with socket.create_connection(("127.0.0.1", server.port)) as stranger:
        stranger.sendall(b"\0" * 50 + b"\r\n\r\n")
        assert stranger.recv(100).startswith(b"HTTP/1.1 400")


def test_a_token(rec):
    server = rec.serve(port=0, token="s3cr&t")
    assert "s3cr" not in server.url
    assert refusal(server.url)[0] == refusal(server.url + "?token=s3cr")[0] == 401
    with (
        Client(server.url + "?token=s3cr%26t"),
        Client(server.url, additional_headers={"Authorization": "Bearer s3cr&t"}),
    ):
        assert server.clients == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"host": "192.0.2.7"}, "give a token"),
        ({"port": 65536}, "port"),
        ({"queue_bytes": 1}, "queue_bytes"),
        ({"timeout": 0}, "timeout"),
        ({"allow_origins": "*"}, "an origin is"),
    ],
)
def test_wrong_options(rec, options, cause):
    with pytest.raises((ValueError, OverflowError), match=cause):
        rec.serve(**{"port": 0} | options)


def test_a_forked_child_neither_keeps_the_port_nor_closes_it(tmp_path):
    program = """
        import os, socket, sys
        server = tr.serve(port=0)

        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", server.port)) == 0

        waits, ends = os.pipe()
        for stays in (False, True):
            if os.fork() == 0:
                os.close(ends)
                if stays:
                    os.read(waits, 1)
                server.close()
                sys.exit()
        os.wait()
        print(is_listening())
        server.close()
        print(is_listening())
    """
    assert output_of_program(tmp_path, program) == "True\nFalse\n"

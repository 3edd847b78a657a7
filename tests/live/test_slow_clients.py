"""Clients that read slowly, or not at all."""

import itertools
import json
import subprocess
import sys
import threading
import time

import tailrace as tr
from command import TIMEOUT
from sockets import Client, Link, wait_until

FRAME = bytes(1 << 20)


def subscribed(rec, url, *topics):
    """A client of topics that retain nothing, which gets all that is logged from now on."""
    for topic in topics:
        rec.channel(topic, encoding="raw").log(b"")
    client = Client(url)
    client.subscribe(*topics)
    wait_until(lambda: all(map(rec.has_sinks, topics)))
    return client


def test_status_keeps_arriving_between_large_frames_on_a_slow_link(rec):
    server = rec.serve(port=0, max_delay=3600, linger=0)
    with (
        Link(server.port, rate=4 << 20) as link,
        subscribed(rec, link.url, "/image", "/status") as client,
    ):
        for _ in range(100):
            rec.log("/image", FRAME)
        rec.flush()
        time.sleep(0.3)
        messages = client.messages()
        for n in range(4):
            rec.log("/status", b"ok", time_ns=n)
            rec.flush()
            before = list(itertools.takewhile(lambda each: each.topic == "/image", messages))
            # Those that the sockets and the two programs hold, of some 25 that are queued.
            assert len(before) <= 8
        assert client.drops() == server.dropped > 50


def test_a_client_that_stops_for_five_seconds_is_current_again_at_once(rec):
    server = rec.serve(port=0, queue_bytes=1 << 30)
    with subscribed(rec, server.url, "/scan") as client:
        start = time.monotonic()
        while time.monotonic() < start + 5:
            rec.log("/scan", bytes(50_000), time_ns=int((time.monotonic() - start) * 1e9))
            rec.flush()
            time.sleep(0.005)
        rec.log("/scan", b"now")
        rec.flush()
        got = list(itertools.takewhile(lambda each: each.data != b"now", client.messages()))
        # What was on its way when it stopped, and then only the last second.
        assert len([each for each in got if each.time < 3.5e9]) <= 20
        assert client.drops() == server.dropped > 0


def test_a_stalled_client_holds_up_no_other_and_then_gets_the_state(rec):
    server = rec.serve(port=0, queue_bytes=8 << 20, max_delay=3600, linger=TIMEOUT)
    mode = rec.channel("/mode", latch=True)
    video = rec.channel("/video", encoding="raw", video=True)
    mode.log({"n": -1})
    video.log(b"", keyframe=True, time_ns=0)
    with Client(server.url) as stalled, Client(server.url) as quick:
        for client in (stalled, quick):
            client.subscribe("/mode", "/video")
            client.take(2)
        for n in range(1, 200):
            video.log(bytes(200_000), keyframe=n % 10 == 0, time_ns=n)
            mode.log({"n": n, "pad": "x" * 100_000}, time_ns=n)
            assert [message.time for message in quick.take(2)] == [n, n]
        closing = threading.Thread(target=server.close)
        closing.start()
        got = list(stalled.messages())
        assert list(quick.messages()) == []
        closing.join()
    assert len(got) + server.dropped == 2 * 199
    assert stalled.drops() == server.dropped > 100
    assert json.loads([each for each in got if each.topic == "/mode"][-1].data)["n"] == 199
    frames = [0] + [each.time for each in got if each.topic == "/video"]
    assert frames[-1] == 199
    assert all(b == a + 1 or b % 10 == 0 for a, b in itertools.pairwise(frames))
    assert rec.dropped == 0


def test_closing_on_a_slow_link_still_gives_the_newest_the_count_and_a_farewell(rec):
    server = rec.serve(port=0, max_delay=3600, linger=6)
    with Link(server.port, rate=1 << 20) as link, subscribed(rec, link.url, "/scan") as client:
        for n in range(400):
            rec.log("/scan", bytes(50_000), time_ns=n)
        closing = threading.Thread(target=server.close)
        closing.start()
        got = list(client.messages())
        closing.join()
        assert (got[-1].time, client.socket.close_code) == (399, 1001)
        assert client.drops() == server.dropped == 400 - len(got) > 0


def test_a_dead_peer_is_timed_out_and_a_quiet_one_is_not(rec):
    server = rec.serve(port=0, timeout=2)
    with Client(server.url) as quiet, Client(server.url):
        # Reading is what answers pings.
        reader = threading.Thread(target=lambda: list(quiet.messages()))
        reader.start()
        wait_until(lambda: server.clients == 1)
        time.sleep(2.5)
        assert server.clients == 1
        server.close()
        reader.join()
        assert quiet.socket.close_code == 1001


def test_a_program_exits_after_a_million_messages_to_a_client_that_never_reads():
    program = """if True:
        import time, tailrace as tr
        server = tr.serve(port=0, timeout=3600)
        channel = tr.channel("/n", encoding="raw")
        channel.log(b"")
        print(server.url, flush=True)
        while not channel.has_sinks():
            time.sleep(0.01)
        for n in range(1_000_000):
            channel.log(b"x" * 100)
        tr.flush()
        print(server.dropped, flush=True)
    """
    package = {"PYTHONPATH": tr.__path__[0].removesuffix("tailrace")}
    arguments = [sys.executable, "-c", program]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=package) as process:
        try:
            with Client(process.stdout.readline().strip()) as client:
                client.subscribe("/n")
                assert int(process.stdout.readline()) > 500_000
                assert process.wait(TIMEOUT) == 0
        finally:
            process.kill()

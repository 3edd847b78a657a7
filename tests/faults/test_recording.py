"""`record`, when calls to the system fail."""

import json
import struct
import threading
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from command import command
from faults import FAULTS, HICCUPS, numbers_in, snapshot

ALL = list(range(40))


def send_numbers(client):
    channel = {"id": 1, "topic": "/n", "encoding": "json", "schemaName": "", "schema": ""}
    with suppress(ConnectionClosed):
        client.send(json.dumps({"op": "serverInfo", "name": "mock", "capabilities": []}))
        client.send(json.dumps({"op": "advertise", "channels": [channel]}))
        (subscription,) = json.loads(client.recv())["subscriptions"]
        for n in ALL:
            head = struct.pack("<BIQ", 1, subscription["id"], n * 10**9)
            client.send(head + json.dumps({"n": n, "run": 0}).encode())


@pytest.fixture
def recorder(disk):
    """A command that records, to several files, a server that sends the numbers and closes."""
    with serve(send_numbers, "127.0.0.1", 0, subprotocols=["foxglove.websocket.v1"]) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        yield command("record", url, "-o", disk / "run", "--until", "end", "--rotate-every", "15s")


@pytest.mark.parametrize("fault", ["full", "writing", "descriptors", "threads"])
def test_nothing_is_lost_in_silence(system, disk, recorder, fault):
    for outcome in system.fail_each_call(recorder, FAULTS[fault], 8):
        stored = numbers_in(snapshot(disk))
        assert stored == sorted(set(stored))
        if outcome.status == 0:
            assert stored == ALL
        else:
            assert FAULTS[fault].cause in outcome.err


@pytest.mark.parametrize("hiccup", HICCUPS)
def test_short_and_interrupted_calls_change_no_recording(system, disk, recorder, hiccup):
    outcome = system.run(recorder, HICCUPS[hiccup])
    assert system.struck()
    assert (outcome.status, numbers_in(snapshot(disk))) == (0, ALL), outcome.err

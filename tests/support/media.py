"""Serves messages, and reads the binary answers of the views' routes."""

import json
import math
from contextlib import contextmanager

import numpy as np

import tailrace as tr
from recordings import record
from server import serving


def unpack(answer):
    """The head, with each array in place of its description."""
    start = 4 + int.from_bytes(answer[:4], "little")

    def to_array(members):
        if members.keys() != {"type", "shape", "offset"}:
            return members
        offset, shape = start + members["offset"], members["shape"]
        assert offset % 8 == 0
        return np.frombuffer(answer, members["type"], math.prod(shape), offset).reshape(shape)

    head = json.loads(answer[4:start], object_hook=to_array)
    assert head.pop("version") == 1
    return head


class Views:
    """Asks about the topic /t."""

    def __init__(self, server):
        self.server = server

    def __call__(self, route, **request):
        answer = self.server.ask(f"/api/{route}", {"topic": "/t", **request})
        (only,) = (unpack(answer) if isinstance(answer, bytes) else answer).values()
        return only

    def error(self, route, status=422, **request):
        actual, answer = self.server.request(f"/api/{route}", {"topic": "/t", **request})
        assert actual == status, answer
        return answer["error"]


@contextmanager
def viewing(path, count, status=0):
    with serving(path, status) as server:
        server.wait_for_count(count)
        yield Views(server)


def logged(folder, *messages):
    """Serves messages of Tailrace's SDK, at the times 0, 10, 20 and so on."""
    with tr.Recording("views") as recording:
        recording.save(folder / "run.mcap")
        for n, message in enumerate(messages):
            recording.log("/t", message, time_ns=10 * n)
    return viewing(folder / "run.mcap", len(messages))


def recorded(folder, encoding, schema, *payloads, status=0):
    """As logged(), for payloads that another program encoded."""
    with record(folder / "run.mcap") as recorder:
        channel = recorder.channel("/t", encoding, schema)
        for n, payload in enumerate(payloads):
            recorder.log(channel, 10 * n, payload)
    return viewing(folder / "run.mcap", len(payloads), status)


def from_foxglove(folder, *messages):
    schema = messages[0].get_schema()
    description = (schema.name, schema.encoding, schema.data)
    return recorded(folder, "protobuf", description, *(message.encode() for message in messages))

"""CBOR and MessagePack as cbor2 and msgpack write them, against the same values in JSON."""

import base64
import datetime
import json
import random
from functools import partial

import cbor2
import msgpack
import pytest

from command import get, row, sql
from recordings import record

WRITERS = {
    "cbor": cbor2.dumps,
    "cbor canonical": partial(cbor2.dumps, canonical=True),
    "cbor indefinite": partial(cbor2.dumps, indefinite_containers=True),
    "msgpack": msgpack.packb,
}


def sample(draw):
    size = draw.choice([0, 1, 15, 16, 23, 24, 31, 32, 255, 256])
    return {
        "header": {"stamp": {"sec": draw.randrange(2**31), "nanosec": 5}},
        "n": draw.choice([-1, 1]) * draw.getrandbits(draw.randrange(1, 64)),
        "x": draw.choice([0.5, 65504.0, 2.0**-24, 100000.0, draw.random(), None]),
        "text": "é" * size,
        "blob": draw.randbytes(size),
        "items": [{"ok": i % 2 == 0} for i in range(size)],
        "mixed": draw.choice([1, "a", [b"\1"], {7: None}]),
    }


def to_json(message):
    return json.dumps(message, default=lambda data: base64.b64encode(data).decode()).encode()


@pytest.mark.parametrize("writer", WRITERS)
def test_values_are_those_of_json(tmp_path, writer):
    draw = random.Random(1)
    messages = [sample(draw) for _ in range(200)]
    messages.append(messages[0] | {"text": "x" * 70_000, "blob": bytes(70_000)})
    path = tmp_path / "run.mcap"
    with record(path) as recorder:
        packed = recorder.channel("/packed", writer.split()[0])
        twin = recorder.channel("/twin")
        for time, message in enumerate(messages):
            recorder.log(packed, time, WRITERS[writer](message))
            recorder.log(twin, time, to_json(message))

    ours, theirs = (sql(path, f'FROM "/{topic}" ORDER BY log_time') for topic in ("packed", "twin"))
    assert len(ours) == len(messages)
    assert ours == theirs
    text = 'SELECT any_value(typeof(blob)), sum(octet_length(blob)) FROM "/packed"'
    assert row(path, text) == ["BLOB", sum(len(message["blob"]) for message in messages)]


def test_dates(tmp_path):
    moment = datetime.datetime(2001, 9, 9, 1, 46, 40, 500_000, datetime.timezone.utc)
    path = tmp_path / "run.mcap"
    with record(path) as recorder:
        payloads = {
            "cbor": cbor2.dumps({"at": moment}, datetime_as_timestamp=True),
            "msgpack": msgpack.packb({"at": moment}, datetime=True),
        }
        for encoding, payload in payloads.items():
            recorder.log(recorder.channel(f"/{encoding}", encoding), 0, payload)
    assert get(path, "/cbor") == {"at": 1_000_000_000.5}
    assert get(path, "/msgpack") == {"at": {"sec": 10**9, "nanosec": 500_000_000}}

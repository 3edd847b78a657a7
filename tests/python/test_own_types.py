"""Dicts, dataclasses, protobuf messages, and what is encoded already."""

from __future__ import annotations

import array
import collections
import datetime
import enum
import json
import random
import re
import struct
import types
import uuid
from dataclasses import dataclass, field, make_dataclass, replace
from pathlib import Path
from typing import Any, Literal, Optional

import numpy as np
import pytest
from google.protobuf import api_pb2, descriptor_pb2
from mcap_protobuf.decoder import DecoderFactory
from numpy.typing import NDArray

import tailrace as tr
from command import get, row, sql
from python_sdk import logged, stored


class Mode(enum.IntEnum):
    IDLE = 0
    DRIVING = 1


class Lights(enum.Flag):
    LEFT = 1
    RIGHT = 2


@dataclass
class Wheel:
    speed: float
    slipping: bool = False


@dataclass(slots=True)
class Rover:
    name: str = "r7"
    count: int = 3
    mode: Mode = Mode.DRIVING
    gear: Literal["low", "high"] = "low"
    charge: float | None = None
    front: Optional[Wheel] = None  # noqa: UP045
    wheels: list[Wheel] = field(default_factory=lambda: [Wheel(1), Wheel(2.5, True)])
    goal: tuple[float, ...] = (1, 2)
    key: bytes = b"\xff"
    ticks: NDArray[np.int32] = field(default_factory=lambda: np.arange(2, dtype=np.int32))
    rotation: np.ndarray = field(default_factory=lambda: np.eye(2))
    extra: dict[str, Any] = field(default_factory=lambda: {"a": 1})
    towed: Rover | None = None


def strict_json(data):
    return json.loads(data, parse_constant=pytest.fail)


def random_value(chance, depth):
    text = "".join(chr(chance.choice([0, 10, 34, 92, 97, 127, 233, 0x1F916])) for _ in range(3))
    number = struct.unpack("d", struct.pack("Q", chance.getrandbits(62)))[0]
    leaves = [
        None,
        True,
        False,
        text,
        number,
        -number,
        1e22,
        3.0,
        chance.randint(-(2**63), 2**64 - 1),
    ]
    if depth == 0 or chance.random() < 0.4:
        return chance.choice(leaves)
    items = [random_value(chance, depth - 1) for _ in range(chance.randrange(5))]
    return items if chance.random() < 0.5 else {f"{text}{i}": item for i, item in enumerate(items)}


def test_a_dict_reads_back_as_it_was(rec, sink):
    chance = random.Random(1)
    messages = [{"value": random_value(chance, 4)} for _ in range(500)]
    for message in messages:
        rec.log("/t", message)
    rec.flush()
    # repr() tells 3.0 from 3, and True from 1.
    assert repr([strict_json(message.data) for message in sink.messages]) == repr(messages)
    assert sink.messages[0].channel.encoding == "json"
    assert sink.messages[0].channel.schema is None


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.float32(0.1), "0.1"),
        (np.float64(2), "2.0"),
        (np.float16(0.5), "0.5"),
        (np.longdouble(0.5), "0.5"),
        (np.int8(-3), "-3"),
        (np.uint64(2**64 - 1), "18446744073709551615"),
        (np.True_, "true"),
        (np.str_("a"), '"a"'),
        (np.array(1.5), "1.5"),
        (np.arange(4, dtype=np.uint8).reshape(2, 2), "[[0,1],[2,3]]"),
        (np.arange(4).reshape(2, 2).T, "[[0,2],[1,3]]"),
        (np.array([0.1, 0, 0.2], np.float32)[::2], "[0.1,0.2]"),
        (np.array([1], ">i2"), "[1]"),
        (np.empty((2, 0)), "[[],[]]"),
        (np.array(["a", "b"]), '["a","b"]'),
        (np.ma.array([1, 2], mask=[False, True]), "[1,null]"),
        (np.datetime64("2024-05-15T08:30"), '"2024-05-15T08:30"'),
        (np.timedelta64(1500, "ms"), "1.5"),
        (array.array("h", [1, -2]), "[1,-2]"),
        (b"\0\xff", '"AP8="'),
        ((1, "a"), '[1,"a"]'),
        (collections.deque([1]), "[1]"),
        ({7}, "[7]"),
        ({1: 2, np.int8(3): 4}, '{"1":2,"3":4}'),
        (collections.Counter("aa"), '{"a":2}'),
        (Mode.DRIVING, '"DRIVING"'),
        (Lights.LEFT | Lights.RIGHT, "3"),
        (Wheel(1.5), '{"speed":1.5,"slipping":false}'),
        (datetime.date(2024, 5, 15), '"2024-05-15"'),
        (datetime.timedelta(milliseconds=1), "0.001"),
        (Path("a/b"), '"a/b"'),
        (uuid.UUID(int=0), f'"{uuid.UUID(int=0)}"'),
    ],
)
def test_values_that_json_lacks(value, text):
    assert logged({"v": value}).data.decode() == f'{{"v":{text}}}'


def test_any_mapping_is_a_dict():
    assert logged(types.MappingProxyType({"a": 1})).data == b'{"a":1}'


def test_floats_that_are_not_finite_stay_valid_json_and_floats(rec, sink, path):
    for value in (float("nan"), -np.float32("inf"), 1.0):
        rec.log("/t", {"v": value})
    rec.close()
    assert [strict_json(m.data)["v"] for m in sink.messages] == ["NaN", "-Infinity", 1]
    counts = "count(*) FILTER (isnan(v)), count(*) FILTER (isinf(v)), any_value(typeof(v))"
    assert row(path, f'SELECT {counts} FROM "/t"') == [1, 1, "DOUBLE"]


def test_a_value_that_logs_or_empties_its_message_while_it_is_encoded(rec, sink):
    class Meddler(collections.UserList):
        def __iter__(self):
            rec.log("/t", {"inner": 1})
            outer["list"].clear()
            outer.clear()
            return iter([1])

    outer = {"list": [Meddler(), "gone" * 9], "also": "gone" * 9}
    rec.log("/t", outer)
    rec.flush()
    assert sink.values() == [{"inner": 1}, {"list": [[1]]}]


def test_a_dataclass_has_the_columns_of_its_annotations(rec, path):
    rec.log("/t", Rover())
    rec.close()
    wheel = "STRUCT(speed DOUBLE, slipping BOOLEAN)"
    columns = {c["column_name"]: c["column_type"] for c in sql(path, 'DESCRIBE "/t"')}
    assert list(columns.items())[3:] == [
        ("name", "VARCHAR"),
        ("count", "BIGINT"),
        ("mode", "VARCHAR"),
        ("gear", "VARCHAR"),
        ("charge", "DOUBLE"),
        ("front", wheel),
        ("wheels", f"{wheel}[]"),
        ("goal", "DOUBLE[]"),
        ("key", "BLOB"),
        ("ticks", "BIGINT[]"),
        ("rotation", "DOUBLE[][]"),
        ("extra", "VARCHAR"),
        ("towed", "VARCHAR"),
    ]
    values = "mode, charge, wheels[2].speed, hex(key), rotation[2][2], extra->>'a'"
    assert row(path, f'SELECT {values} FROM "/t"') == ["DRIVING", None, 2.5, "FF", 1, "1"]
    ((schema, channel, _),) = stored(path, "/t")
    assert (schema.name, schema.encoding, channel.message_encoding) == (
        "Rover",
        "jsonschema",
        "json",
    )
    assert json.loads(schema.data)["properties"]["charge"] == {"type": ["number", "null"]}


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"count": 1.5}, "message.count is a float, but its dataclass's schema says an integer"),
        ({"name": 7}, "message.name is an integer"),
        ({"wheels": [Wheel(1), Wheel("fast")]}, "message.wheels[1].speed is a str"),
        ({"front": {"slipping": 1}}, "message.front.slipping is an integer"),
        ({"goal": 1.0}, "message.goal is a float"),
        ({"key": "text"}, "message.key is a str"),
        ({"rotation": np.ones((2, 2, 2))}, "message.rotation[0][0] is an array"),
    ],
)
def test_a_value_that_no_reader_could_decode_is_refused(change, error):
    logged(Rover())
    with pytest.raises(TypeError, match=re.escape(error)):
        logged(replace(Rover(), **change))


def test_values_that_fit_their_annotations_loosely(rec, path):
    rec.log("/t", Rover(name=None, count=2.0, charge=True, towed=Rover()))
    rec.close()
    values = "name, count, charge, towed->>'name'"
    assert row(path, f'SELECT {values} FROM "/t"') == [None, 2, 1, "r7"]


def test_annotations_that_name_local_classes():
    @dataclass
    class Inner:
        n: int

    @dataclass
    class Outer(Wheel):
        given: Inner = None
        absent: list[Inner] = None

    schema = json.loads(logged(Outer(1.0, given=Inner(1))).channel.schema.data)
    assert schema["properties"] == {
        "speed": {"type": "number"},
        "slipping": {"type": "boolean"},
        "given": {"type": "object", "properties": {"n": {"type": "integer"}}},
        "absent": {},
    }


def test_a_class_that_is_defined_again_keeps_its_channel_unless_it_changed(rec, sink):
    for annotation in (int, int, float):
        rec.log("/t", make_dataclass("Cell", [("n", annotation)])(1))
    rec.flush()
    first, same, changed = (message.channel.id for message in sink.messages)
    assert first == same != changed


def test_a_protobuf_message_comes_with_all_that_it_imports(rec, path):
    message = api_pb2.Api(
        name="rover", methods=[{"name": "drive"}], source_context={"file_name": "a"}
    )
    rec.log("/t", message)
    rec.update("/t", api_pb2.Api(version="2"), ["version"])
    rec.close()
    schema, channel, first = stored(path, "/t")[0]
    files = descriptor_pb2.FileDescriptorSet.FromString(schema.data).file
    assert [Path(file.name).stem for file in files] == ["source_context", "any", "type", "api"]
    decoded = DecoderFactory().decoder_for(channel.message_encoding, schema)(first.data)
    assert decoded.SerializeToString() == message.SerializeToString()
    latest = get(path, "/t")
    assert (latest["methods"][0]["name"], latest["version"]) == ("drive", "2")


def test_a_protobuf_message_without_its_required_fields():
    with pytest.raises(ValueError, match="lacks required fields: is_extension"):
        logged(descriptor_pb2.UninterpretedOption.NamePart(name_part="a"))


def test_bytes_take_the_encoding_and_schema_of_their_channel(rec, path):
    schema = tr.Schema("std_msgs/msg/Int32", "ros2msg", "int32 data")
    channel = rec.channel("/t", encoding="cdr", schema=schema, metadata={"qos": "best"})
    channel.log(b"\0\1\0\0" + struct.pack("<i", 7))
    rec.log("/t", memoryview(b"\0.\1.\0.\0.\10.\0.\0.\0.")[::2])
    rec.close()
    assert row(path, 'SELECT list(data ORDER BY data) FROM "/t"') == [[7, 8]]
    assert stored(path, "/t")[0][1].metadata["qos"] == "best"


def test_text_is_json_and_bytes_are_opaque_by_default():
    text, data = logged('{"é": 1}'), logged(bytearray(b"\1"))
    assert (text.channel.encoding, text.data) == ("json", '{"é": 1}'.encode())
    assert (data.channel.encoding, data.data) == ("application/octet-stream", b"\1")


def test_a_dict_takes_the_schema_of_its_channel(rec, path):
    document = {"type": "object", "properties": {"n": {"type": "number"}}}
    rec.channel("/t", schema=tr.Schema("N", "jsonschema", json.dumps(document))).log({"n": 1})
    rec.close()
    assert row(path, 'SELECT typeof(n) FROM "/t"') == ["DOUBLE"]

"""The imu workload's readings as protobuf and as JSON, each with a schema.

imu_encodings.py generate protobuf|json COUNT FILE    writes the file
imu_encodings.py average protobuf|json FILE           answers with the `mcap` package
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcap.reader import make_reader

TOPIC = "/imu"
START_NS = 1_700_000_000 * 10**9
PERIOD_NS = 5_000_000
COVARIANCE = [0.01, 0.0, 0.0, 0.0, 0.01, 0.0, 0.0, 0.0, 0.01]

Message = dict[str, Any]
Encoder = Callable[[Message], bytes]


def make_message(time: int, values: list[float]) -> Message:
    seconds, nanos = divmod(time, 10**9)
    return {
        "header": {"stamp": {"sec": seconds, "nanosec": nanos}, "frame_id": "imu_link"},
        "orientation": dict(zip("xyzw", values[:4], strict=True)),
        "orientation_covariance": COVARIANCE,
        "angular_velocity": dict(zip("xyz", values[4:7], strict=True)),
        "angular_velocity_covariance": COVARIANCE,
        "linear_acceleration": dict(zip("xyz", values[7:], strict=True)),
        "linear_acceleration_covariance": COVARIANCE,
    }


def json_schema(example: Any) -> Message:
    if isinstance(example, dict):
        members = {name: json_schema(value) for name, value in example.items()}
        return {"type": "object", "properties": members}
    if isinstance(example, list):
        return {"type": "array", "items": json_schema(example[0])}
    return {"type": {int: "integer", float: "number", str: "string"}[type(example)]}


def as_json(example: Message) -> tuple[str, bytes, Encoder]:
    encode = json.JSONEncoder(separators=(",", ":")).encode
    schema = encode(json_schema(example)).encode()
    return "jsonschema", schema, lambda message: encode(message).encode()


def describe_protobuf(descriptor: Any, example: Message) -> None:
    for number, (name, value) in enumerate(example.items(), start=1):
        field = descriptor.field.add(name=name, number=number)
        field.label = field.LABEL_REPEATED if isinstance(value, list) else field.LABEL_OPTIONAL
        if isinstance(value, dict):
            field.type, field.type_name = field.TYPE_MESSAGE, name.title()
            describe_protobuf(descriptor.nested_type.add(name=name.title()), value)
        else:
            types = {int: field.TYPE_INT32, str: field.TYPE_STRING}
            field.type = types.get(type(value), field.TYPE_DOUBLE)


def as_protobuf(example: Message) -> tuple[str, bytes, Encoder]:
    from google.protobuf import descriptor_pb2, message_factory

    files = descriptor_pb2.FileDescriptorSet()
    file = files.file.add(name="imu.proto", syntax="proto3")
    describe_protobuf(file.message_type.add(name="Imu"), example)
    imu = message_factory.GetMessages([file])["Imu"]
    return "protobuf", files.SerializeToString(), lambda message: imu(**message).SerializeToString()


def generate(encoding: str, count: int, path: Path) -> None:
    # Not in the contender's timed start-up.
    from mcap.writer import CompressionType, Writer

    from imu import make_readings

    describe = {"json": as_json, "protobuf": as_protobuf}[encoding]
    schema_encoding, definition, encode = describe(make_message(START_NS, [0.0] * 10))
    with path.open("wb") as file:
        writer = Writer(file, chunk_size=1 << 20, compression=CompressionType.ZSTD)
        writer.start()
        schema = writer.register_schema("Imu", schema_encoding, definition)
        channel = writer.register_channel(TOPIC, encoding, schema)
        for index, values in enumerate(make_readings(count)):
            time = START_NS + index * PERIOD_NS
            writer.add_message(channel, time, encode(make_message(time, values.tolist())), time)
        writer.finish()  # type: ignore[no-untyped-call]


def average(encoding: str, path: Path) -> float:
    """In file order, which is the reader's faster one."""
    total = 0.0
    count = 0
    with path.open("rb") as file:
        if encoding == "json":
            for _, _, message in make_reader(file).iter_messages([TOPIC], log_time_order=False):
                total += json.loads(message.data)["linear_acceleration"]["x"]
                count += 1
        else:
            from mcap_protobuf.decoder import DecoderFactory

            reader = make_reader(file, decoder_factories=[DecoderFactory()])
            for _, _, _, decoded in reader.iter_decoded_messages([TOPIC], log_time_order=False):
                total += decoded.linear_acceleration.x
                count += 1
    return total / count


if __name__ == "__main__":
    if sys.argv[1] == "generate":
        generate(sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
    else:
        print(average(sys.argv[2], Path(sys.argv[3])))

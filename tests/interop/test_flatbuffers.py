"""Foxglove's FlatBuffers schemas, with messages that flatc wrote, beside their protobuf twins."""

import json
import subprocess
from importlib.resources import files

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from foxglove import messages
from foxglove_schemas_flatbuffer import get_schema

from command import cat, succeed
from recordings import record

NAMES = sorted(
    file.name.removesuffix(".bfbs")
    for file in files("foxglove_schemas_flatbuffer").iterdir()
    if file.name.endswith(".bfbs")
)
# Time and Duration are structs, and ByteVector has no twin.
TABLES = [name for name in NAMES if name not in {"Time", "Duration", "ByteVector"}]


def twin_schema(name):
    schema = getattr(messages, name.replace("JSON", "Json")).get_schema()
    return schema.name, schema.encoding, schema.data


def flatc(folder, name, message):
    (folder / "schema.bfbs").write_bytes(get_schema(name))
    (folder / "message.json").write_text(json.dumps(message))
    subprocess.run(["flatc", "--binary", "schema.bfbs", "message.json"], cwd=folder, check=True)
    return (folder / "message.bin").read_bytes()


def log_pair(recorder, name, flat, twin):
    schema = (f"foxglove.{name}", "flatbuffer", get_schema(name))
    recorder.log(recorder.channel(f"/flat/{name}", "flatbuffer", schema), 0, flat)
    recorder.log(recorder.channel(f"/twin/{name}", "protobuf", twin_schema(name)), 0, twin)


def shape_of(kind):
    """A type with its fields in no order."""
    if pa.types.is_struct(kind):
        return {field.name: shape_of(field.type) for field in kind}
    return [shape_of(kind.value_type)] if pa.types.is_list(kind) else kind


def test_every_type_has_the_columns_of_its_twin(tmp_path):
    path = tmp_path / "run.mcap"
    empty = flatc(tmp_path, "Log", {})
    with record(path) as recorder:
        for name in TABLES:
            log_pair(recorder, name, empty, b"")
    assert len(TABLES) > 40
    selects = [
        f'(SELECT t FROM "/{kind}/{name}" t) AS {kind}_{name}'
        for kind in ("flat", "twin")
        for name in TABLES
    ]
    output = tmp_path / "all.parquet"
    succeed("query", path, "SELECT " + ", ".join(selects), "--format", "parquet", "-o", output)
    found = {field.name: shape_of(field.type) for field in pq.read_schema(output)}
    for name in TABLES:
        assert found[f"flat_{name}"] == found[f"twin_{name}"], name


STAMP = {"sec": 4_000_000_000, "nsec": 5}
POINT = {"x": 1, "y": 0, "z": 2.5}


@pytest.mark.parametrize(
    ("name", "flat", "twin"),
    [
        (
            "Log",
            {"timestamp": STAMP, "level": "WARNING", "message": "low"},
            messages.Log(
                timestamp=messages.Timestamp(**STAMP),
                level=messages.LogLevel.Warning,
                message="low",
            ),
        ),
        (
            "PointCloud",
            {
                "pose": {"position": POINT},
                "point_stride": 4,
                "fields": [{"name": "x", "type": "FLOAT32"}],
                "data": [0, 0, 128, 63],
            },
            messages.PointCloud(
                pose=messages.Pose(position=messages.Vector3(**POINT)),
                point_stride=4,
                fields=[
                    messages.PackedElementField(
                        name="x", type=messages.PackedElementFieldNumericType.Float32
                    )
                ],
                data=bytes([0, 0, 128, 63]),
            ),
        ),
        (
            "SceneUpdate",
            {
                "entities": [
                    {"id": "a", "lifetime": {"sec": 2, "nsec": 1}, "lines": [{"points": [POINT]}]}
                ]
            },
            messages.SceneUpdate(
                entities=[
                    messages.SceneEntity(
                        id="a",
                        lifetime=messages.Duration(2, 1),
                        lines=[messages.LinePrimitive(points=[messages.Point3(**POINT)])],
                    )
                ]
            ),
        ),
    ],
)
def test_values_are_those_of_the_twin(tmp_path, name, flat, twin):
    path = tmp_path / "run.mcap"
    with record(path) as recorder:
        log_pair(recorder, name, flatc(tmp_path, name, flat), twin.encode())
    ours, theirs = (line["message"] for line in cat(path))
    assert flat.keys() <= ours.keys()
    assert ours == theirs

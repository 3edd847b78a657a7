"""The SDK's message types, against Foxglove's schemas and the output of real video encoders."""

import base64
import json
import re
import struct
import subprocess
from pathlib import Path

import av
import pytest
from foxglove import messages as foxglove
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet
from google.protobuf.json_format import ParseDict

from command import BIN, TIMEOUT, row
from films import encode, write_mp4
from recordings import record


def output_of(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=TIMEOUT)
    return [json.loads(line) for line in done.stdout.splitlines()]


def type_samples(*arguments):
    return output_of(BIN / "type_samples", *arguments)


@pytest.fixture(scope="module")
def messages():
    """The schema's name, the schema and the payload of each of support/type_samples.h."""
    return {
        line["name"]: (
            line["schema_name"],
            *map(base64.b64decode, [line["schema"], line["payload"]]),
        )
        for line in type_samples()
    }


def declarations_of(message):
    """The fields and enum values of a descriptor, as a .proto file spells them."""
    for field in message.field:
        kind = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        kind = field.type_name[1:].removeprefix(f"foxglove.{message.name}.") or kind
        label = "repeated " * (field.label == field.LABEL_REPEATED)
        label += "optional " * field.proto3_optional
        yield f"{label}{kind} {field.name} = {field.number}"
    for enum in message.enum_type:
        yield f"enum {enum.name}"
        yield from (f"{value.name} = {value.number}" for value in enum.value)


def test_descriptors_declare_exactly_what_foxglove_does(messages):
    (texts,) = output_of("node", Path(__file__).with_name("print_foxglove_schemas.mjs"))
    compared = set()
    for _, schema, _ in messages.values():
        for file in FileDescriptorSet.FromString(schema).file:
            if file.package == "foxglove":
                (message,) = file.message_type
                theirs = re.findall(r"^ +(\w.* = \d+|enum \w+)", texts[message.name], re.MULTILINE)
                assert sorted(declarations_of(message)) == sorted(theirs), message.name
                compared.add(message.name)
    assert len(compared) == 26


def xyz(*values):
    return dict(zip("xyzw", values, strict=False))


def blob(data):
    return base64.b64encode(data).decode()


def pose(position, orientation=(0, 0, 0, 1)):
    return {"position": xyz(*position), "orientation": xyz(*orientation)}


def entity(name, **members):
    common = {"timestamp": LOG_TIME, "id": name, "lifetime": "0s", "frame_locked": True}
    return {"entities": [common | members]}


LOG_TIME = "1970-01-01T00:00:05.000000006Z"
CAMERA = {"timestamp": LOG_TIME, "frame_id": "camera"}
POINTS = [xyz(1, 2, 3), xyz(4, 5, 6), xyz(7, 8, 9)]
RED, GREEN, BLUE = {"r": 1, "a": 1}, {"g": 1, "a": 1}, {"b": 1, "a": 0.2}
INDICES = [0, 1, 2, 2, 1, 0]
LINE = {
    "type": "LINE_LIST",
    "pose": pose((0, 0, 0)),
    "thickness": 2,
    "scale_invariant": True,
    "points": POINTS,
    "color": RED,
    "colors": [RED, GREEN, BLUE],
    "indices": INDICES,
}
CUBES = [
    {"pose": pose(center, (0, 0, 1, 0)), "size": xyz(7, 8, 9), "color": color}
    for center, color in [((1, 2, 3), RED), ((4, 5, 6), GREEN)]
]
TRIANGLES = {"pose": pose((1, 0, 0)), "points": POINTS, "color": RED, "indices": INDICES}
MODEL = {
    "pose": pose((0, 0, 0)),
    "scale": xyz(1, 1, 1),
    "color": GREEN,
    "override_color": True,
    "media_type": "model/gltf-binary",
    "data": blob(b"glTF"),
}
CLOUD_FIELDS = [
    *({"name": name, "offset": 4 * i, "type": "FLOAT32"} for i, name in enumerate("xyz")),
    *(
        {"name": name, "offset": 12 + i, "type": "UINT8"}
        for i, name in enumerate(["red", "green", "blue", "alpha"])
    ),
]
CLOUD = [(1, 2, 3, 255, 0, 0, 255), (4, 5, 6, 0, 255, 0, 255), (7, 8, 9, 0, 0, 255, 51)]
EXPECTED = {
    "TextLog": {
        "timestamp": LOG_TIME,
        "level": "WARNING",
        "message": "low",
        "name": "battery",
        "file": "power.cc",
        "line": 12,
    },
    "Image": CAMERA
    | {"width": 2, "height": 1, "encoding": "rgb8", "step": 6, "data": blob(b"abcdef")},
    "EncodedImage": CAMERA | {"data": blob(b"\xff\xd8\xff"), "format": "jpeg"},
    "CompressedVideo": CAMERA | {"data": blob(b"\0\0\1\x65"), "format": "h264"},
    "Pinhole": {
        **CAMERA,
        "width": 640,
        "height": 480,
        "distortion_model": "plumb_bob",
        "D": [0] * 5,
        "K": [500, 0, 320, 0, 500, 240, 0, 0, 1],
        "R": [1, 0, 0, 0, 1, 0, 0, 0, 1],
        "P": [500, 0, 320, 0, 0, 500, 240, 0, 0, 0, 1, 0],
    },
    "Transform3D": {
        "timestamp": "1970-01-01T00:00:07.000000008Z",
        "parent_frame_id": "map",
        "child_frame_id": "base",
        "translation": xyz(1, 2, 3),
        "rotation": xyz(0, 0, 1, 0),
    },
    "Points3D": {
        "timestamp": LOG_TIME,
        "frame_id": "lidar",
        "pose": pose((1, 0, 0)),
        "point_stride": 16,
        "fields": CLOUD_FIELDS,
        "data": blob(b"".join(struct.pack("<3f4B", *point) for point in CLOUD)),
    },
    "GpsFix": {
        "timestamp": LOG_TIME,
        "frame_id": "antenna",
        "latitude": 48,
        "longitude": 11,
        "altitude": 520,
        "position_covariance": list(range(9)),
        "position_covariance_type": "KNOWN",
        "heading": 0,
        "velocity": xyz(1, 0, 0),
        "color": RED,
    },
    "Lines": entity("path", frame_id="map", lifetime="1.5s", lines=[LINE]),
    "Boxes": entity("cars", cubes=CUBES),
    "Mesh3D": entity("floor", triangles=[TRIANGLES]),
    "Asset3D": entity("body", models=[MODEL]),
}


def message_class(name, schema):
    pool = descriptor_pool.DescriptorPool()
    for file in FileDescriptorSet.FromString(schema).file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


@pytest.mark.parametrize("sample", EXPECTED)
def test_payloads_read_alike_with_their_descriptors_and_ours(messages, sample):
    name, ours, payload = messages[sample]
    theirs = getattr(foxglove, name.removeprefix("foxglove.")).get_schema().data
    for schema in (theirs, ours):
        message = message_class(name, schema)
        assert message.FromString(payload) == ParseDict(EXPECTED[sample], message())


@pytest.mark.parametrize(
    ("sample", "columns", "values"),
    [
        ("Scalar", "value, values", [0, []]),
        ("Scalars", "value, values[1], values[3]", [None, 0, 2]),
        ("Transform3D", "rotation.z, rotation.w", [1, 0]),
        ("VideoFrameReference", "video_time_ns, video_topic", [0, "/film"]),
        ("Tensor", "shape, dimension_names[2], element_type", [[3, 2], "column", "uint32"]),
        ("AssetVideo", "octet_length(data), media_type", [8, "video/mp4"]),
        ("TextLog", "level, message", ["WARNING", "low"]),
        ("Boxes", "entities[1].cubes[2].pose.position.x, entities[1].frame_id", [4, ""]),
    ],
)
def test_sql_reads_values_and_zeros(messages, tmp_path, sample, columns, values):
    name, schema, payload = messages[sample]
    with record(tmp_path / "run.mcap") as recorder:
        recorder.log(recorder.channel("/t", "protobuf", (name, "protobuf", schema)), 1, payload)
    assert row(tmp_path / "run.mcap", f'SELECT {columns} FROM "/t"') == values


FRAMES = 30


@pytest.mark.parametrize(
    ("video_format", "encoder", "pixel_format", "options"),
    [
        ("h264", "libx264", "yuv420p", {"bf": "0"}),
        ("h264", "libx264", "yuv420p", {"x264-params": "bframes=3:slices=2:aud=1"}),
        ("h265", "libx265", "yuv420p", {"x265-params": "log-level=none:open-gop=0"}),
        ("h265", "libx265", "yuv420p", {"x265-params": "log-level=none:open-gop=1"}),
        ("vp9", "libvpx-vp9", "yuv420p", {}),
        ("vp9", "libvpx-vp9", "yuv444p", {}),
        ("av1", "libsvtav1", "yuv420p", {}),
    ],
)
def test_keyframes_are_those_of_the_encoder(tmp_path, video_format, encoder, pixel_format, options):
    packets = encode(encoder, FRAMES, 8, options, pixel_format)
    paths = [tmp_path / str(n) for n in range(len(packets))]
    for path, packet in zip(paths, packets, strict=True):
        path.write_bytes(bytes(packet))

    expected = [packet.is_keyframe for packet in packets]
    assert 1 < sum(expected) < FRAMES / 2
    assert type_samples("keyframes", video_format, *paths) == expected


@pytest.mark.parametrize("b_frames", [0, 3])
@pytest.mark.parametrize(
    ("times", "options"),
    [
        pytest.param(range(FRAMES), {}, id="plain"),
        pytest.param([n * n for n in range(FRAMES)], {}, id="varying rate"),
        pytest.param(range(30, 30 + FRAMES), {}, id="late start"),
        pytest.param(range(-3, FRAMES), {}, id="trimmed start"),
        pytest.param(range(FRAMES), {"use_editlist": "0"}, id="no edit list"),
        pytest.param(range(FRAMES), {"movflags": "faststart+negative_cts_offsets"}, id="negative"),
        pytest.param(range(FRAMES), {"movflags": "frag_keyframe"}, id="table, then fragments"),
        pytest.param(range(FRAMES), {"movflags": "frag_keyframe+empty_moov"}, id="fragments"),
        pytest.param(
            range(FRAMES), {"movflags": "frag_keyframe+delay_moov"}, id="edited fragments"
        ),
        pytest.param(range(FRAMES), {"movflags": "frag_keyframe+dash"}, id="dash"),
    ],
)
def test_mp4_timestamps_are_those_of_a_player(tmp_path, times, b_frames, options):
    path = tmp_path / "film.mp4"
    write_mp4(path, times, b_frames, options)
    with av.open(path) as file:
        played = [round(frame.pts * frame.time_base * 10**9) for frame in file.decode(video=0)]
    assert len(played) == FRAMES
    assert type_samples("timestamps", path) == played

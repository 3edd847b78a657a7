"""The built-in types give the bytes that their C++ structs give."""

import base64
import dataclasses
import io
import json
import subprocess
import tracemalloc

import av
import numpy as np
import pytest

import tailrace as tr
from command import BIN, TIMEOUT, get
from python_sdk import logged, stored

POSITIONS = np.arange(1, 10, dtype=np.float32).reshape(3, 3)
COLORS = np.array([[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 51]], np.uint8)
INDICES = np.array([0, 1, 2, 2, 1, 0], np.uint32)
POSE = tr.Pose((1, 0, 0))
HALF_TURN = (0, 0, 1, 0)

# As in support/type_samples.h.
SAMPLES = {
    "Scalar": tr.Scalars(0),
    "Scalars": tr.Scalars(values=[0.0, 1.0, 2.0]),
    "TextLog": tr.TextLog("low", "warning", name="battery", file="power.cc", line=12),
    "Tensor": tr.Tensor(INDICES.reshape(3, 2), ["row", "column"]),
    "Image": tr.Image(b"abcdef", "rgb8", width=2, height=1, frame_id="camera"),
    "EncodedImage": tr.EncodedImage(contents=b"\xff\xd8\xff", frame_id="camera"),
    "Pinhole": tr.Pinhole(640, 480, 500, frame_id="camera"),
    "Transform3D": tr.Transform3D("map", "base", (1, 2, 3), HALF_TURN, timestamp_ns=7_000_000_008),
    "Points3D": tr.Points3D(POSITIONS, colors=COLORS, pose=POSE, frame_id="lidar"),
    "GpsFix": tr.GpsFix(
        48,
        11,
        520,
        position_covariance=np.arange(9).reshape(3, 3),
        heading=0,
        velocity=np.array([1, 0, 0]),
        color=(255, 0, 0),
        frame_id="antenna",
    ),
    "Lines": tr.Lines(
        POSITIONS,
        "list",
        indices=INDICES,
        colors=COLORS,
        thickness=2,
        thickness_in_pixels=True,
        id="path",
        frame_id="map",
        lifetime_ns=1_500_000_000,
    ),
    "Boxes": tr.Boxes(
        POSITIONS[:2], (7, 8, 9), rotations=HALF_TURN, colors=COLORS[:2, :3], id="cars"
    ),
    "Mesh3D": tr.Mesh3D(
        POSITIONS, [[0, 1, 2], [2, 1, 0]], colors=(255, 0, 0), pose=POSE, id="floor"
    ),
    "Asset3D": tr.Asset3D(bytearray(b"glTF"), color=COLORS[1], id="body"),
    "CompressedVideo": tr.CompressedVideo(memoryview(b"\0\0\1\x65"), "h264", frame_id="camera"),
    "AssetVideo": tr.AssetVideo(np.frombuffer(b"\0\0\0\10ftyp", np.uint8)),
    "VideoFrameReference": tr.VideoFrameReference(0, "/film"),
}


def test_every_type_matches_cpp(rec, path):
    output = subprocess.check_output([BIN / "type_samples"], timeout=TIMEOUT)
    expected = {line["name"]: line for line in map(json.loads, output.splitlines())}
    assert expected.keys() == SAMPLES.keys()
    for name, message in SAMPLES.items():
        rec.log(name, message, time_ns=5_000_000_006)
    rec.close()
    for name, line in expected.items():
        ((schema, channel, message),) = stored(path, name)
        assert (channel.message_encoding, schema.name) == ("protobuf", line["schema_name"])
        assert schema.data == base64.b64decode(line["schema"]), name
        assert message.data == base64.b64decode(line["payload"]), name


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_member_is_read_and_named_when_wrong(sample):
    message = SAMPLES[sample]
    for field in dataclasses.fields(message):
        with pytest.raises(TypeError, match=f"{type(message).__name__}: {field.name} must be"):
            logged(dataclasses.replace(message, **{field.name: object()}))


@pytest.mark.parametrize(
    "positions",
    [
        POSITIONS.tolist(),
        POSITIONS.astype(np.float64),
        POSITIONS.astype(np.int16),
        POSITIONS.astype(">f4"),
        np.asfortranarray(POSITIONS),
        np.hstack([POSITIONS, POSITIONS])[:, :3],
        POSITIONS.reshape(1, 3, 3),
        np.frombuffer(b"\0" + POSITIONS.tobytes(), np.float32, offset=1).reshape(3, 3),
    ],
)
def test_arrays_of_other_layouts_are_converted(positions):
    expected = logged(tr.Points3D(POSITIONS), time_ns=1).data
    assert logged(tr.Points3D(positions), time_ns=1).data == expected


def test_no_points():
    assert logged(tr.Points3D([], colors=[]), time_ns=1).data == (
        logged(tr.Points3D(np.empty((0, 3), np.float32)), time_ns=1).data
    )


def test_arrays_in_the_right_layout_are_not_copied_by_python(rec):
    count = 200_000
    cloud = tr.Points3D(np.ones((count, 3), np.float32), colors=np.ones((count, 4), np.uint8))

    def peak_while_logging():
        tracemalloc.start()
        rec.log("/cloud", cloud)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_while_logging() < count
    cloud.positions = cloud.positions.astype(np.float64)
    assert peak_while_logging() > count


def test_a_buffer_is_free_again_after_the_call(rec, sink):
    contents = bytearray(b"\xff\xd8\xff" + bytes(1 << 20))
    rec.log("/t", tr.EncodedImage(contents))
    contents.clear()
    rec.flush()
    assert b"\xff\xd8\xff" + bytes(1 << 20) in sink.messages[0].data


@pytest.mark.parametrize(
    ("shape", "dtype", "given", "encoding"),
    [
        ((2, 4), np.uint8, "", "mono8"),
        ((2, 4, 3), np.uint8, "", "rgb8"),
        ((2, 4, 3), np.uint8, "bgr8", "bgr8"),
        ((2, 4, 4), np.uint8, "", "rgba8"),
        ((2, 4, 1), np.uint16, "", "mono16"),
        ((2, 4), np.float32, "", "32FC1"),
    ],
)
def test_an_array_tells_an_images_size_and_encoding(rec, path, shape, dtype, given, encoding):
    mirrored = np.arange(np.prod(shape), dtype=dtype).reshape(shape)[:, ::-1]
    rec.log("/t", tr.Image(mirrored, given))
    rec.close()
    image = get(path, "/t")
    assert (image["width"], image["height"], image["encoding"]) == (4, 2, encoding)
    assert base64.b64decode(image["data"]) == mirrored.tobytes()


def test_a_tensor_keeps_its_element_type(rec, path):
    dtypes = [np.dtype(code) for code in "?bhilqBHILQefd"]
    for dtype in dtypes:
        rec.log(dtype.char, tr.Tensor(np.ones((2, 1), dtype)))
    rec.close()
    for dtype in dtypes:
        tensor = get(path, dtype.char)
        assert (tensor["shape"], tensor["element_type"]) == ([2, 1], dtype.name)


def test_a_subclass_is_logged_as_its_base():
    class Voltage(tr.Scalars):
        pass

    assert logged(Voltage(24.1)).data == logged(tr.Scalars(24.1)).data


def test_the_frames_of_an_mp4_file():
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", 10, width=16, height=16)
        frames = [av.VideoFrame(16, 16, "yuv420p") for _ in range(3)]
        for frame in [*frames, None]:
            container.mux(stream.encode(frame))
    assert tr.frame_timestamps_ns(tr.AssetVideo(file.getvalue())) == [0, 10**8, 2 * 10**8]
    with pytest.raises(ValueError, match="MP4"):
        tr.frame_timestamps_ns(tr.AssetVideo(b"not a film"))

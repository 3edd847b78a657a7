"""/api/image and /api/image/stats, on what Pillow, FFmpeg, Foxglove and rosbags encode."""

import base64
import io
import json
import struct
import zlib

import av
import numpy as np
import pytest
from foxglove.messages import CompressedImage, RawImage
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from rosbags.typesys import Stores, get_typestore

from media import from_foxglove, recorded

HEIGHT, WIDTH = 10, 14


def noise(channels, dtype="uint8"):
    top = min(np.iinfo(dtype).max, 60000) if np.dtype(dtype).kind != "f" else 1000
    shape = (HEIGHT, WIDTH, channels)
    return np.random.default_rng(1).integers(0, top, shape, endpoint=True).astype(dtype)


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def raw(array, encoding):
    data, step = array.tobytes(), array[0].nbytes
    return RawImage(width=WIDTH, height=HEIGHT, encoding=encoding, step=step, data=data)


def from_ros(folder, version, name, **members):
    store = get_typestore(Stores.ROS1_NOETIC if version == 1 else Stores.ROS2_JAZZY)
    kind = f"sensor_msgs/msg/{name}"
    stamp = store.types["builtin_interfaces/msg/Time"](0, 0)
    header = store.types["std_msgs/msg/Header"](*[0] * (version == 1), stamp, "eye")
    members["data"] = np.frombuffer(members["data"], np.uint8)
    message = store.types[kind](header=header, **members)
    text, _ = store.generate_msgdef(kind, ros_version=version)
    if version == 1:
        schema = (f"sensor_msgs/{name}", "ros1msg", text)
        return recorded(folder, "ros1", schema, bytes(store.serialize_ros1(message, kind)))
    schema = (kind, "ros2msg", text)
    return recorded(folder, "cdr", schema, bytes(store.serialize_cdr(message, kind)))


@pytest.mark.parametrize(
    ("kind", "mode", "shown_as", "options"),
    [
        ("JPEG", "RGB", "RGB", {}),
        ("JPEG", "RGB", "RGB", {"progressive": True}),
        ("JPEG", "L", "L", {}),
        ("PNG", "RGB", "RGB", {}),
        ("PNG", "RGBA", "RGBA", {}),
        ("PNG", "LA", "LA", {}),
        ("PNG", "1", "L", {}),
        ("PNG", "P", "RGBA", {"transparency": 3}),
        ("WEBP", "RGB", "RGB", {}),
        ("WEBP", "RGBA", "RGBA", {"lossless": True}),
    ],
)
def test_files_decode_as_pillow_reads_them(tmp_path, kind, mode, shown_as, options):
    picture = Image.fromarray(noise(4) if "A" in mode else noise(3)).convert(mode)
    file = saved(picture, kind, **options)
    message = CompressedImage(data=file, format=kind.lower(), frame_id="eye")
    with from_foxglove(tmp_path, message) as ask:
        image = ask("image")
    expected = np.atleast_3d(Image.open(io.BytesIO(file)).convert(shown_as))
    assert_array_equal(image.pop("pixels"), expected, strict=True)
    assert image == {
        "time": "0",
        "static": False,
        "frame_id": "eye",
        "encoding": kind.lower(),
        "color_model": {"L": "mono", "LA": "mono_alpha"}.get(shown_as, shown_as.lower()),
    }


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(("channels", "layout"), [(1, "gray16"), (3, "rgb48"), (4, "rgba64")])
def test_wide_pngs_keep_their_values(tmp_path, channels, layout, interlaced):
    values = noise(channels, "uint16")
    codec = av.CodecContext.create("png", "w")
    codec.width, codec.height, codec.pix_fmt = WIDTH, HEIGHT, layout + "be"
    codec.options = {"flags": "+ildct"} if interlaced else {}
    frame = av.VideoFrame.from_ndarray(values.squeeze(), layout + "be")
    file = b"".join(map(bytes, codec.encode(frame) + codec.encode(None)))
    assert file[28] == interlaced
    with from_foxglove(tmp_path, CompressedImage(data=file, format="png")) as ask:
        assert_array_equal(ask("image")["pixels"], values, strict=True)


@pytest.mark.parametrize(
    ("encoding", "dtype", "order", "color_model"),
    [
        ("rgb8", "uint8", [0, 1, 2], "rgb"),
        ("bgr8", "uint8", [2, 1, 0], "rgb"),
        ("8UC3", "uint8", [2, 1, 0], "rgb"),
        ("rgba8", "uint8", [0, 1, 2, 3], "rgba"),
        ("bgra8", "uint8", [2, 1, 0, 3], "rgba"),
        ("bgr16", "uint16", [2, 1, 0], "rgb"),
        ("mono8", "uint8", [0], "mono"),
        ("mono16", "uint16", [0], "mono"),
        ("16UC1", "uint16", [0], "mono"),
        ("8SC", "int8", [0], "mono"),
        ("32SC2", "int32", [0, 1], "other"),
        ("32FC1", "float32", [0], "mono"),
        ("64FC5", "float64", [0, 1, 2, 3, 4], "other"),
    ],
)
@pytest.mark.parametrize(("version", "byte_order"), [(1, "<"), (2, ">")])
def test_padded_ros_images(tmp_path, encoding, dtype, order, color_model, version, byte_order):
    values = noise(len(order), dtype)
    rows = [row.astype(values.dtype.newbyteorder(byte_order)).tobytes() + b"pad" for row in values]
    members = {"height": HEIGHT, "width": WIDTH, "encoding": encoding, "step": len(rows[0])}
    members |= {"is_bigendian": int(byte_order == ">"), "data": b"".join(rows)}
    with from_ros(tmp_path, version, "Image", **members) as ask:
        image = ask("image")
    assert_array_equal(image["pixels"], values[..., order], strict=True)
    assert (image["frame_id"], image["color_model"]) == ("eye", color_model)


@pytest.mark.parametrize(
    ("encoding", "layout"),
    [("uyvy", "uyvy422"), ("yuv422_yuy2", "yuyv422"), ("nv12", "nv12"), ("nv21", "nv21")],
)
def test_yuv_is_what_ffmpeg_encoded(tmp_path, encoding, layout):
    # Squares of one colour lose nothing when neighbours share it.
    colors = noise(3)[::2, ::2].repeat(2, axis=0).repeat(2, axis=1)
    frame = av.VideoFrame.from_ndarray(colors, "rgb24").reformat(format="yuv444p")
    frame = frame.reformat(format=layout, interpolation="POINT")
    step = WIDTH if layout.startswith("nv") else 2 * WIDTH
    planes = [np.frombuffer(p, np.uint8).reshape(-1, p.line_size)[:, :step] for p in frame.planes]
    with from_foxglove(tmp_path, raw(np.vstack(planes), encoding)) as ask:
        assert_allclose(ask("image")["pixels"].astype(int), colors, atol=2)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("order", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_restores_gradients(tmp_path, order, bits):
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    colors = np.dstack([5 * x + y, 200 - 3 * x - 7 * y, 90 + 9 * y - x]) << (bits - 8)
    filters = np.array(["rgb".index(color) for color in order])[y % 2 * 2 + x % 2]
    mosaic = colors[y, x, filters].astype(f"uint{bits}")
    png = saved(Image.fromarray(mosaic), "PNG")
    with from_foxglove(tmp_path, raw(mosaic, f"bayer_{order}{bits}")) as ask:
        pixels = ask("image")["pixels"]
    assert_array_equal(pixels[1:-1, 1:-1], colors[1:-1, 1:-1])
    assert_allclose(pixels.astype(int), colors, atol=10 << (bits - 8))
    transport = f"bayer_{order}{bits}; png compressed "
    with from_ros(tmp_path, 2, "CompressedImage", format=transport, data=png) as ask:
        assert_array_equal(ask("image")["pixels"], pixels)


@pytest.mark.parametrize("version", [1, 2])
def test_ros_depth(tmp_path, version):
    codes = noise(1, "uint16")
    codes[0, 0] = 0
    data = struct.pack("<iff", 0, 10100, -1009) + saved(Image.fromarray(codes[..., 0]), "PNG")
    depths = np.where(codes == 0, np.nan, 10100 / (codes + 1009.0))
    for encoding, expected in [("16UC1", codes), ("32FC1", depths)]:
        transport = f"{encoding}; compressedDepth png"
        with from_ros(tmp_path, version, "CompressedImage", format=transport, data=data) as ask:
            assert_allclose(ask("image")["pixels"], expected, rtol=1e-6)


def test_json(tmp_path):
    members = {
        "data": {"type": "string", "contentEncoding": "base64"},
        "format": {"type": "string"},
    }
    schema = json.dumps({"type": "object", "properties": members})
    file = saved(Image.fromarray(noise(3)), "PNG")
    message = {"data": base64.b64encode(file).decode(), "format": "png"}
    described = ("foxglove.CompressedImage", "jsonschema", schema)
    with recorded(tmp_path, "json", described, message, b"{", status=3) as ask:
        assert_array_equal(ask("image", at=0)["pixels"], noise(3))
        assert "the message cannot be decoded" in ask.error("image")
        assert ask("image", at=-1) is None
        assert ask("image/stats", at=-1) is None


def test_statistics_are_numpys(tmp_path):
    colors, depths = noise(3), noise(1, "float32") / 7
    depths[0, :3, 0] = [np.nan, np.inf, -np.inf]
    images = [raw(colors, "bgr8"), raw(depths, "32FC1"), raw(depths * np.nan, "32FC1")]
    with from_foxglove(tmp_path, *images) as ask:
        of_colors, (of_depths,), (of_none,) = (
            ask("image/stats", at=at)["channels"] for at in (0, 10, 20)
        )
    for found, values in zip(of_colors, colors.T[::-1], strict=True):
        assert (found["min"], found["max"], found["bin_width"]) == (values.min(), values.max(), 1)
        assert found["mean"] == pytest.approx(values.mean())
        assert found["histogram"] == np.bincount(values.ravel() - values.min()).tolist()
    finite = depths[np.isfinite(depths)].astype(float)
    assert (of_depths["count"], of_depths["max"]) == (finite.size, finite.max())
    assert of_depths["mean"] == pytest.approx(finite.mean())
    assert of_depths["histogram"] == np.histogram(finite, 256)[0].tolist()
    assert (of_none["count"], of_none["mean"], of_none["histogram"]) == (0, None, [])


def test_a_padded_jpeg_is_sound(tmp_path):
    file = saved(Image.fromarray(noise(3)), "JPEG")
    scan = file.index(b"\xff\xda")
    padded = file[:scan] + bytes(3) + file[scan:-2] + bytes(40) + file[-2:]
    with from_foxglove(tmp_path, CompressedImage(data=padded, format="jpeg")) as ask:
        assert_array_equal(ask("image")["pixels"], Image.open(io.BytesIO(file)))


def test_errors_name_their_cause(tmp_path):
    picture = Image.fromarray(noise(3))
    jpeg, png, webp = (saved(picture, kind) for kind in ("JPEG", "PNG", "WEBP"))
    header = b"IHDR" + struct.pack(">II", 900_000, 900_000) + png[24:29]
    size_at = jpeg.index(b"\xff\xc0") + 5
    cases = {
        "the JPEG is damaged: Premature end": jpeg[:-40],
        "the PNG is damaged: it is cut short": png[:-40],
        "the WebP is damaged": webp[:-40],
        "900000 by 900000 pixels would take 2430000000000 bytes": (
            png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
        ),
        "60000 by 60000 pixels would take": (
            jpeg[:size_at] + struct.pack(">HH", 60000, 60000) + jpeg[size_at + 4 :]
        ),
        "CMYK": saved(picture.convert("CMYK"), "JPEG"),
        'not JPEG, PNG or WebP; its format is "x"': saved(picture, "BMP"),
    }
    messages = [CompressedImage(data=data, format="x") for data in cases.values()]
    with from_foxglove(tmp_path, *messages) as ask:
        for n, cause in enumerate(cases):
            assert cause in ask.error("image", at=10 * n)
            assert cause in ask.error("image/stats", at=10 * n)
        assert "foxglove.CompressedImage is not a tensor" in ask.error("tensor")
        assert "not from" in ask.error("mesh")
        assert "not from" in ask.error("video/stream")
        assert "not an MP4 file" in ask.error("video/asset")
        assert "/u" in ask.error("image", 404, topic="/u")
        assert ask.server.request("/api/image")[0] == 405

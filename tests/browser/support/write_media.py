"""Logs what the browser tests of images, tensors and video look at.

python write_media.py files FOLDER   writes a recording for each scene
python write_media.py overwrite TYPE serves static values, up to each number on standard input
"""

import io
import os
import sys
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
import PIL.Image
from overwriting import overwrite_on_request
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore

import tailrace as tr

SECOND = 1_000_000_000
FRAMES = 48
KEYFRAME_INTERVAL = 24
X264 = f"keyint={KEYFRAME_INTERVAL}:scenecut=0:b-adapt=0:bframes="
STREAMS = {
    "h264": ("libx264", {"x264-params": X264 + "0"}),
    "h265": ("libx265", {"x265-params": "log-level=none:bframes=0"}),
    "vp9": ("libvpx-vp9", {"lag-in-frames": "0"}),
    "av1": ("libsvtav1", {"svtav1-params": "pred-struct=1", "preset": "10"}),
}


def numbered(number, height=64, width=128):
    """Eight stripes, white for each bit that is set, so that lossy coding keeps the number."""
    bits = np.unpackbits(np.uint8(number), bitorder="little") * np.uint8(255)
    return np.tile(bits.repeat(width // 8), (height, 1))


def noisy(number):
    """A numbered picture that does not compress, so that a leaked copy shows."""
    noise = np.random.default_rng(number).integers(0, 64, (384, 512), np.uint8)
    return numbered(number, *noise.shape) ^ noise


def image_file(pixels, file_format, **options):
    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, file_format, **options)
    return file.getvalue()


def video_frames(pictures):
    for index, pixels in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(pixels, "gray").reformat(format="yuv420p")
        frame.pts, frame.time_base = index, Fraction(1, 30)
        yield frame
    yield None


def packets(encoder, options):
    codec = av.CodecContext.create(encoder, "w")
    codec.height, codec.width = numbered(0).shape
    codec.pix_fmt, codec.time_base, codec.framerate = "yuv420p", Fraction(1, 30), 30
    codec.gop_size, codec.options = KEYFRAME_INTERVAL, options
    frames = video_frames(map(numbered, range(FRAMES)))
    return [bytes(packet) for frame in frames for packet in codec.encode(frame)]


def mp4(pictures, encoder="libx264", options=None):
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        height, width = pictures[0].shape
        stream = container.add_stream(encoder, 30, options, width=width, height=height)
        for frame in video_frames(pictures):
            container.mux(stream.encode(frame))
    return file.getvalue()


def film(open_gop=0):
    """With B-frames, so that the order of decoding is not that of showing."""
    options = {"x264-params": f"{X264}4:open-gop={open_gop}"}
    return mp4([numbered(number) for number in range(FRAMES)], options=options)


def log_each_second(rec, topic, messages):
    """`None` clears the topic. A clock keeps the timeline from 0 to FRAMES seconds."""
    for second in (0, FRAMES):
        rec.log("/clock", {"second": second}, time_ns=second * SECOND)
    for second, message in messages:
        if message is None:
            rec.clear(topic, time_ns=second * SECOND)
        else:
            rec.log(topic, message, time_ns=second * SECOND)


def camera(rec):
    rows, columns = np.mgrid[:48, :64].astype(np.uint8)
    ramps = np.dstack([columns * 4, rows * 5, np.full_like(rows, 7)])
    half_clear = np.dstack([ramps, np.where(columns < 32, 255, 0).astype(np.uint8)])
    jpeg = image_file(np.full_like(ramps, (200, 40, 90)), "JPEG")
    messages = {
        1: tr.Image(ramps[..., ::-1], "bgr8", frame_id="<b class=logged>eye</b>"),
        4: tr.EncodedImage(jpeg),
        5: tr.EncodedImage(image_file(half_clear, "PNG")),
        6: tr.EncodedImage(jpeg[:40]),
        7: None,
        8: tr.Image(ramps),
    }
    log_each_second(rec, "/camera", messages.items())


def depth(rec):
    rec.log("/a/millimetres", tr.Image(np.uint16([[0, 1000, 2000, 5000]]), "16UC1"), static=True)
    rec.log("/b/metres", tr.Image(np.float32([[np.nan, 0.5, 1.5, np.inf]])), static=True)


def tensors(rec):
    """In the first two, a value's digits are its indices."""
    digits = np.fromfunction(lambda a, b, c: 100 * a + 10 * b + c, (3, 4, 5), dtype=np.int16)
    names = ["<b class=logged>layer</b>", "y", "x"]
    values = [
        tr.Tensor(digits, names),
        tr.Tensor(digits[:2], names),
        tr.Tensor(np.array([[-0.5, np.nan], [65504, 2**-24]], np.float16)),
        tr.Tensor(np.array([0, 2**63 + 1], np.uint64)),
        tr.Tensor(np.arange(100_000, dtype=np.float32)),
        tr.Tensor(np.zeros((0, 3))),
    ]
    log_each_second(rec, "/field", enumerate(values))


def log_stream(rec, video_format, topic="/video", options=None, first=0):
    encoder, usual_options = STREAMS[video_format]
    coded = packets(encoder, options or usual_options)
    frames = [tr.CompressedVideo(data, video_format) for data in coded]
    log_each_second(rec, topic, [*enumerate(frames), (FRAMES, None)][first:])


def awkward_videos(rec):
    log_stream(rec, "h264", "/late", first=20)
    log_stream(rec, "h264", "/reordered", {"x264-params": X264 + "2"})
    clips = [(number, tr.AssetVideo(mp4([numbered(number)]))) for number in (1, 20)]
    log_each_second(rec, "/clips", clips)


def rare_codecs(rec):
    log_stream(rec, "h265", "/h265")
    rec.log("/mpeg4", tr.AssetVideo(mp4([numbered(0)], "mpeg4")), static=True)


def asset(rec):
    video = tr.AssetVideo(film())
    rec.log("/video/file", video, static=True)
    times = tr.frame_timestamps_ns(video)
    references = [tr.VideoFrameReference(int(time), "/video/file") for time in times]
    log_each_second(rec, "/video", [*enumerate(references), (FRAMES, None)])


def write_ros_images(path):
    """Encodings that only ROS has."""
    types = get_typestore(Stores.ROS1_NOETIC)
    name = "sensor_msgs/msg/Image"
    stamp = types.types["builtin_interfaces/msg/Time"](0, 0)
    header = types.types["std_msgs/msg/Header"](0, stamp, "eye")
    with Writer(path) as bag:
        for topic, encoding, row in [
            ("/flow", "32FC2", np.float32([[1, 8], [3, -8]])),
            ("/wide", "rgb16", np.uint16([[4000, 0, 1000]])),
        ]:
            data = row.view(np.uint8).ravel()
            image = types.types[name](header, 1, len(row), encoding, 0, len(data), data)
            connection = bag.add_connection(topic, name, typestore=types)
            bag.write(connection, SECOND, types.serialize_ros1(image, name))


def write_rerun_videos(folder):
    """As Rerun's own examples do it: a file or a codec is static, on the entity of its frames."""
    import rerun as rr

    def write(name, static, seconds, columns):
        def send(entity, seconds, columns):
            times = rr.TimeColumn("log_time", timestamp=np.array(seconds, float))
            rec.send_columns(entity, indexes=[times], columns=columns)

        rec = rr.RecordingStream(name)
        rec.save(folder / f"{name}.rrd")
        rec.log("video", static, static=True)
        send("video", seconds, columns)
        send("video", [FRAMES], rr.Clear.columns(is_recursive=[False]))
        send("clock", [0, FRAMES], rr.Scalars.columns(scalars=[0, FRAMES]))
        rec.disconnect()

    video = rr.AssetVideo(contents=film(open_gop=1), media_type="video/mp4")
    references = rr.VideoFrameReference.columns_nanos(video.read_frame_timestamps_nanos())
    write("film", video, range(FRAMES), references)

    samples = packets(*STREAMS["h264"])
    samples[30] = samples[30][:5] + b"\xff" * 30
    columns = rr.VideoStream.columns(sample=samples[KEYFRAME_INTERVAL:])
    write("stream", rr.VideoStream(rr.VideoCodec.H264), range(KEYFRAME_INTERVAL, FRAMES), columns)


def write_files(folder):
    scenes = {
        "camera": camera,
        "depth": depth,
        "tensors": tensors,
        **{name: partial(log_stream, video_format=name) for name in ("h264", "vp9", "av1")},
        "awkward": awkward_videos,
        "rare": rare_codecs,
        "mp4": asset,
    }
    for name, log in scenes.items():
        with tr.Recording(name) as rec:
            rec.save(Path(folder) / f"{name}.mcap")
            log(rec)
    write_ros_images(Path(folder) / "ros.bag")
    write_rerun_videos(Path(folder))


def overwrite(type_name):
    fast = {"preset": "ultrafast", "qp": "4"}
    make = {
        "EncodedImage": lambda pixels: tr.EncodedImage(image_file(pixels, "PNG", compress_level=0)),
        "Tensor": lambda pixels: tr.Tensor(pixels.astype(np.float32)),
        "AssetVideo": lambda pixels: tr.AssetVideo(mp4([pixels], options=fast)),
    }[type_name]
    overwrite_on_request(lambda number: make(noisy(number)))


if __name__ == "__main__":
    os.environ["CI"] = "1"  # Switches Rerun's analytics off.
    os.environ["SVT_LOG"] = "1"  # Only errors.
    {"files": write_files, "overwrite": overwrite}[sys.argv[1]](sys.argv[2])

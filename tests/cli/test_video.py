"""/api/video/asset and /api/video/stream, against FFmpeg."""

import re

import av
import numpy as np
import pytest

import tailrace as tr
from films import RATE, encode, pictures, write_mp4
from media import logged


def index_of(path):
    """Checks all but the codec's name."""
    with logged(path.parent, tr.AssetVideo(path.read_bytes())) as ask:
        video = ask("video/asset", file=True)
        assert "file" not in ask("video/asset")
    with av.open(path) as file:
        packets = [packet for packet in file.demux(video=0) if packet.size]
    samples = zip(video["sample_offsets"], video["sample_sizes"], strict=True)
    assert [bytes(video["file"][at : at + size]) for at, size in samples] == [*map(bytes, packets)]
    assert video["sample_keyframes"].tolist() == [packet.is_keyframe for packet in packets]
    shown = [(round(p.pts * p.time_base * 10**9), n) for n, p in enumerate(packets) if p.pts >= 0]
    assert [*zip(video["frame_times"], video["frame_samples"], strict=True)] == sorted(shown)
    assert (video["width"], video["height"]) == (64, 64)
    return video


@pytest.mark.parametrize(
    ("start", "flags"),
    [
        (0, "faststart"),
        (-3, "faststart"),
        (0, "frag_keyframe"),
        (0, "frag_keyframe+empty_moov"),
        (0, "frag_keyframe+empty_moov+default_base_moof"),
        (0, "frag_keyframe+empty_moov+omit_tfhd_offset"),
        (0, "frag_every_frame+delay_moov"),
    ],
)
def test_samples_are_those_of_a_demuxer(tmp_path, start, flags):
    path = tmp_path / "film.mp4"
    write_mp4(path, range(start, 20), 3, {"movflags": flags})
    video = index_of(path)
    with av.open(path) as file:
        assert bytes(video["configuration"]) == file.streams.video[0].codec_context.extradata


@pytest.mark.parametrize(
    ("encoder", "pixel_format", "options", "name"),
    [
        ("libx264", "yuv420p", {"profile": "high", "level": "3.1"}, r"avc1\.64001f"),
        ("libx265", "yuv420p", {"x265-params": "log-level=none"}, r"hev1\.1\.6\.L30\.90"),
        ("libvpx-vp9", "yuv444p", {}, r"vp09\.01\.10\.08"),
        ("libsvtav1", "yuv420p10le", {}, r"av01\.0\.00M\.10"),
        ("mpeg4", "yuv420p", {}, "mp4v"),
    ],
)
def test_codec_names(tmp_path, encoder, pixel_format, options, name):
    with av.open(tmp_path / "film.mp4", "w") as file:
        stream = file.add_stream(encoder, RATE, options, width=64, height=64, pix_fmt=pixel_format)
        for frame in [*pictures(range(4), pixel_format), None]:
            file.mux(stream.encode(frame))
    assert re.fullmatch(name, index_of(tmp_path / "film.mp4")["codec"])


def test_a_seek_gets_the_frames_from_the_last_keyframe(tmp_path):
    options = {"x264-params": "bframes=0:scenecut=0"}
    packets = [bytes(packet) for packet in encode("libx264", 70, 30, options)]
    # The recording starts after the first keyframe, so frame n is at the time 10 * (n - 1).
    with logged(tmp_path, *(tr.CompressedVideo(data, "h264") for data in packets[1:])) as ask:
        seek = ask("video/stream", at=445)
        played_on = ask("video/stream", at=470, after=440)
        past_a_keyframe = ask("video/stream", at=600, after=440)
        too_early = ask("video/stream", at=280)
    assert seek["times"].tolist() == list(range(290, 450, 10))
    frames = [bytes(part) for part in np.split(seek["data"], seek["sizes"].cumsum()[:-1])]
    assert frames == packets[30:46]
    decoder = av.CodecContext.create(seek["format"], "r")
    assert sum(len(decoder.decode(p)) for p in [*map(av.Packet, frames), None]) == 16
    for answer, expected, is_fresh in [
        (played_on, packets[46:49], False),
        (past_a_keyframe, packets[60:62], True),
        (too_early, [], False),
    ]:
        assert bytes(answer["data"]) == b"".join(expected)
        assert (answer["starts_with_keyframe"], answer["decodable"]) == (is_fresh, bool(expected))

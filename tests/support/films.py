"""Encodes test video with FFmpeg."""

from fractions import Fraction

import av
import numpy as np

RATE = Fraction(30000, 1001)


def pictures(times, pixel_format="yuv420p"):
    """A pattern that slides, so that encoders find B-frames worth their while."""
    pattern = np.random.default_rng(1).integers(0, 255, (8, 8, 3), np.uint8)
    pattern = pattern.repeat(8, axis=0).repeat(8, axis=1)
    for shift, time in enumerate(times):
        frame = av.VideoFrame.from_ndarray(np.roll(pattern, shift, axis=1), "rgb24")
        frame = frame.reformat(format=pixel_format)
        frame.pts, frame.time_base = time, 1 / RATE
        yield frame


def encode(encoder, count, keyframe_interval, options, pixel_format="yuv420p"):
    """The packets of a stream."""
    codec = av.CodecContext.create(encoder, "w")
    codec.width = codec.height = 64
    codec.pix_fmt, codec.time_base, codec.framerate = pixel_format, 1 / RATE, RATE
    codec.gop_size, codec.options = keyframe_interval, options
    frames = [*pictures(range(count), pixel_format), None]
    return [packet for frame in frames for packet in codec.encode(frame)]


def write_mp4(path, times, b_frames, options):
    """With a sound track before the video."""
    with av.open(path, "w", options=options) as file:
        sound = file.add_stream("aac", rate=8000, layout="mono")
        x264 = f"bframes={b_frames}:b-adapt=0:keyint=8:scenecut=0"
        video = file.add_stream("libx264", RATE, {"x264-params": x264}, width=64, height=64)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        for stream, frames in [(sound, [silence]), (video, pictures(times))]:
            for frame in [*frames, None]:
                file.mux(stream.encode(frame))

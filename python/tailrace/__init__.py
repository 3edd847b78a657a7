"""Tailrace's logging SDK.

import tailrace as tr

with tr.Recording("rover") as rec:
    rec.save("run.mcap")
    rec.log("/battery", {"volts": 24.1})
"""

from ._channel import Channel
from ._default import (
    add_metadata,
    add_sink,
    attach,
    channel,
    clear,
    close,
    flush,
    has_sinks,
    init,
    log,
    log_lazy,
    recording,
    remove_sink,
    reset_time,
    save,
    send_columns,
    set_clock,
    set_time,
    update,
)
from ._logging import LoggingHandler
from ._messages import (
    Asset3D,
    AssetVideo,
    Boxes,
    CompressedVideo,
    EncodedImage,
    GpsFix,
    Image,
    Lines,
    Mesh3D,
    Pinhole,
    Points3D,
    Pose,
    Scalars,
    Tensor,
    TextLog,
    Transform3D,
    VideoFrameReference,
)
from ._native import __version__, frame_timestamps_ns
from ._recording import Recording
from ._sink import Attachment, ChannelInfo, Message, Metadata, Schema, Sink, SinkId, TimelineValue

__all__ = [
    "Asset3D",
    "AssetVideo",
    "Attachment",
    "Boxes",
    "Channel",
    "ChannelInfo",
    "CompressedVideo",
    "EncodedImage",
    "GpsFix",
    "Image",
    "Lines",
    "LoggingHandler",
    "Mesh3D",
    "Message",
    "Metadata",
    "Pinhole",
    "Points3D",
    "Pose",
    "Recording",
    "Scalars",
    "Schema",
    "Sink",
    "SinkId",
    "Tensor",
    "TextLog",
    "TimelineValue",
    "Transform3D",
    "VideoFrameReference",
    "__version__",
    "add_metadata",
    "add_sink",
    "attach",
    "channel",
    "clear",
    "close",
    "flush",
    "frame_timestamps_ns",
    "has_sinks",
    "init",
    "log",
    "log_lazy",
    "recording",
    "remove_sink",
    "reset_time",
    "save",
    "send_columns",
    "set_clock",
    "set_time",
    "update",
]

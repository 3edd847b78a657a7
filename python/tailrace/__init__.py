"""Logs, reads and queries a robot's telemetry.

import tailrace as tr

with tr.Recording("rover") as rec:
    rec.save("run.mcap")
    rec.log("/battery", {"volts": 24.1})

with tr.open("run.mcap") as db:
    db.latest_at("/battery")
"""

import typing as _typing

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
    serve,
    set_clock,
    set_time,
    spawn,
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
from ._server import Server, Viewer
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
    "Server",
    "Sink",
    "SinkId",
    "Tensor",
    "TextLog",
    "TimelineValue",
    "Transform3D",
    "VideoFrameReference",
    "Viewer",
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
    "serve",
    "set_clock",
    "set_time",
    "spawn",
    "update",
]

# The names for reading are not in __all__, since `import *` would hide Python's own open().
if _typing.TYPE_CHECKING:
    from ._reading import *  # noqa: F403
else:

    def __getattr__(name):
        if not name.startswith("_"):
            from . import _reading

            if name in _reading.__all__:
                return globals().setdefault(name, getattr(_reading, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        from . import _reading

        return sorted({*globals(), *_reading.__all__})

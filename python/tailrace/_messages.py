"""The built-in message types, as in include/tailrace/types.

An instance only refers to its values. They are checked and read when it is logged.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike, NDArray

    Bytes: TypeAlias = bytes | bytearray | memoryview | NDArray[Any]
    Vector: TypeAlias = Sequence[float] | NDArray[Any]  # x, y, z
    Quaternion: TypeAlias = Sequence[float] | NDArray[Any]  # x, y, z, w
    Color: TypeAlias = Sequence[int] | NDArray[Any]  # r, g, b and maybe a, from 0 to 255

LogLevel: TypeAlias = Literal["unknown", "debug", "info", "warning", "error", "fatal"]


class Builtin:
    """A message that native/builtins.cc reads, by the name of the class that derives from this."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Pose:
    """Where something is in its frame."""

    position: Vector = (0.0, 0.0, 0.0)
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)


@dataclass(slots=True, eq=False)
class Scalars(Builtin):
    """One number, as in `Scalars(24.1)`, or several, as in `Scalars(values=torques)`."""

    value: float | None = None
    values: ArrayLike | None = None


@dataclass(slots=True, eq=False)
class TextLog(Builtin):
    """A line of a program's log. `name` is that of the process or logger."""

    message: str
    level: LogLevel = "info"
    _: KW_ONLY
    name: str = ""
    file: str = ""
    line: int = 0
    timestamp_ns: int | None = None


@dataclass(slots=True, eq=False)
class Tensor(Builtin):
    """An array of any shape, with no names or one for each dimension."""

    data: ArrayLike
    dimension_names: Sequence[str] = ()


@dataclass(slots=True, eq=False, kw_only=True)
class _InFrame:
    frame_id: str = ""
    timestamp_ns: int | None = None


@dataclass(slots=True, eq=False, kw_only=True)
class _Entity(_InFrame):
    """Stays until the topic has another of the same `id`, or for `lifetime_ns` if that is not 0."""

    id: str = ""
    lifetime_ns: int = 0


@dataclass(slots=True, eq=False)
class Image(_InFrame, Builtin):
    """Pixels, row by row from the top.

    An array of the shape (height, width) or (height, width, channels) tells its own size, and its
    encoding if that is mono8, rgb8, rgba8, mono16 or 32FC1. Encodings are named as in ROS. `step`
    is the bytes from one row to the next, if rows are padded.
    """

    data: ArrayLike | Bytes
    encoding: str = ""
    _: KW_ONLY
    width: int | None = None
    height: int | None = None
    step: int = 0


@dataclass(slots=True, eq=False)
class EncodedImage(_InFrame, Builtin):
    """The bytes of an image file. `format` is "jpeg", "png", "webp" or "avif", or else detected."""

    contents: Bytes
    format: str = ""


@dataclass(slots=True, eq=False)
class Pinhole(_InFrame, Builtin):
    """A camera's calibration, in pixels. By default `fy` is `fx`, and (`cx`, `cy`) the centre."""

    width: int
    height: int
    fx: float
    fy: float | None = None
    cx: float | None = None
    cy: float | None = None
    _: KW_ONLY
    distortion_model: str = "plumb_bob"
    distortion: ArrayLike | None = None


@dataclass(slots=True, eq=False)
class Transform3D(Builtin):
    """Where the child frame is in the parent frame. `rotation` is x, y, z, w."""

    parent_frame_id: str
    child_frame_id: str
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    _: KW_ONLY
    timestamp_ns: int | None = None


@dataclass(slots=True, eq=False)
class Points3D(_InFrame, Builtin):
    """(N, 3) positions, with no colours, one for all, or one for each."""

    positions: ArrayLike
    _: KW_ONLY
    colors: ArrayLike | None = None
    pose: Pose | None = None


@dataclass(slots=True, eq=False)
class GpsFix(_InFrame, Builtin):
    """A position in degrees and metres.

    The 3 by 3 covariance and the velocity are east, north, up. `heading` is in radians, clockwise
    from north.
    """

    latitude: float
    longitude: float
    altitude: float = 0.0
    _: KW_ONLY
    position_covariance: ArrayLike | None = None
    heading: float | None = None
    velocity: Vector | None = None
    color: Color | None = None


@dataclass(slots=True, eq=False)
class Lines(_Entity, Builtin):
    """Joins (N, 3) positions: each to the next, also the last to the first, or in pairs."""

    positions: ArrayLike
    type: Literal["strip", "loop", "list"] = "strip"
    _: KW_ONLY
    indices: ArrayLike | None = None
    colors: ArrayLike | None = None
    thickness: float = 0.01
    thickness_in_pixels: bool = False
    pose: Pose | None = None


@dataclass(slots=True, eq=False)
class Boxes(_Entity, Builtin):
    """(N, 3) centres. Sizes, which are whole edges, and the rest are one for all or for each."""

    centers: ArrayLike
    sizes: ArrayLike
    _: KW_ONLY
    rotations: ArrayLike | None = None
    colors: ArrayLike | None = None


@dataclass(slots=True, eq=False)
class Mesh3D(_Entity, Builtin):
    """Triangles: three `indices` each into (N, 3) positions, or by default three positions each."""

    positions: ArrayLike
    indices: ArrayLike | None = None
    _: KW_ONLY
    colors: ArrayLike | None = None
    pose: Pose | None = None


@dataclass(slots=True, eq=False)
class Asset3D(_Entity, Builtin):
    """The bytes of a glTF, GLB, OBJ or STL file. By default, `media_type` is detected."""

    contents: Bytes
    media_type: str = ""
    _: KW_ONLY
    pose: Pose | None = None
    scale: Vector = (1.0, 1.0, 1.0)
    color: Color | None = None


@dataclass(slots=True, eq=False)
class CompressedVideo(_InFrame, Builtin):
    """One frame of a video stream. H.264 and H.265 are in Annex B form."""

    data: Bytes
    format: Literal["h264", "h265", "vp9", "av1"]


@dataclass(slots=True, eq=False)
class AssetVideo(Builtin):
    """The bytes of an MP4 file. Log it as static, and a VideoFrameReference for each frame."""

    contents: Bytes


@dataclass(slots=True, eq=False)
class VideoFrameReference(Builtin):
    """Shows the frame at one of `frame_timestamps_ns(video)`, by default of this topic's video."""

    video_time_ns: int
    video_topic: str = ""

"""Has the installed rerun-sdk write VERSION.rrd. Every version logs the same history.

Usage: python write_fixtures.py FOLDER [--answers]

With --answers, which needs the newest SDK and `datafusion`, it also writes answers.json: what
Rerun's dataframe queries say about that history.
"""

import json
import os
import sys
from pathlib import Path

os.environ["CI"] = "1"  # Switches Rerun's analytics off.

import numpy as np
import pyarrow as pa
import rerun as rr

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
    "0000000a49444154789c636000000002000148afa4710000000049454e44ae426082"
)
FRAMES = range(-1, 13)
QUERIED = ["/speed", "/joints", "/world/a", "/world/a/b", "/world/c", "/fixed", "/log"]


def log_history(rec):
    """Partial rows, ties, time that runs backwards, static data and clears."""

    def at(frame, path, value):
        rec.set_time("frame", sequence=frame)
        rec.log(path, value)

    for frame in (0, 5, 2, 9, 5):
        rec.set_time("sim", duration=frame / 4)
        at(frame, "speed", rr.Scalars(frame * 1.5))
    rec.disable_timeline("sim")
    at(5, "speed", rr.Scalars(-1.0))
    rec.flush()
    at(2, "speed", rr.Scalars(-2.0))
    rec.send_columns(
        "joints",
        indexes=[rr.TimeColumn("frame", sequence=[3, 1, 7])],
        columns=rr.Scalars.columns(scalars=np.arange(6.0)).partition([2, 2, 2]),
    )
    at(1, "world/a", rr.Points3D([[1, 2, 3], [4, 5, 6]], colors=[255, 0, 0], radii=0.5))
    at(3, "world/a", rr.Points3D.from_fields(colors=[0, 255, 0]))
    at(4, "world/a", rr.Points3D.from_fields(radii=[]))
    at(2, "world/a/b", rr.Points3D([[7, 8, 9]], labels=["b"]))
    at(2, "world/c", rr.Points3D([[0, 0, 1]]))
    at(5, "world/a", rr.Clear(recursive=False))
    at(6, "world/a", rr.Points3D.from_fields(positions=[[9, 9, 9]]))
    at(8, "world/c", rr.Points3D([[0, 0, 2]]))
    at(8, "world", rr.Clear(recursive=True))
    at(8, "world/a/b", rr.Points3D([[1, 1, 1]]))
    at(1, "fixed", rr.Points3D([[1, 0, 0]], radii=1.0))
    rec.log("fixed", rr.Points3D.from_fields(radii=2.0, labels=["old"]), static=True)
    rec.log("fixed", rr.Points3D.from_fields(radii=3.0), static=True)
    at(4, "fixed", rr.Points3D([[2, 0, 0]], radii=4.0))
    at(6, "fixed", rr.Clear(recursive=False))
    at(0, "log", rr.TextLog("starting", level="INFO"))
    at(7, "log", rr.TextLog("low battery", level="WARN"))


def log_archetypes(rec):
    rec.set_time("frame", sequence=0)
    quarter_turn = rr.RotationAxisAngle([0, 0, 1], radians=np.pi / 2)
    for path, value in {
        "image": rr.Image(np.arange(18, dtype=np.uint8).reshape(2, 3, 3)),
        "depth": rr.DepthImage(np.arange(6, dtype=np.uint16).reshape(2, 3), meter=1000),
        "png": rr.EncodedImage(contents=PNG, media_type="image/png"),
        "lines": rr.LineStrips3D([[[0, 0, 0], [1, 0, 0]], [[0, 1, 0], [0, 2, 0]]], radii=0.25),
        "boxes": rr.Boxes3D(sizes=[2, 4, 6], centers=[[1, 0, 0], [2, 0, 0]], colors=[0, 0, 255]),
        "mesh": rr.Mesh3D(vertex_positions=np.eye(3), triangle_indices=[[2, 1, 0]]),
        "asset": rr.Asset3D(contents=b"v 0 0 0\n", media_type="model/obj"),
        "tensor": rr.Tensor(np.arange(6, dtype=np.int16).reshape(2, 3), dim_names=["y", "x"]),
        "halves": rr.Tensor(np.array([0.5, -2], dtype=np.float16)),
        "arm/hand": rr.Transform3D(translation=[1, 2, 3], rotation=quarter_turn),
        "arm/back": rr.Transform3D(
            translation=[1, 0, 0],
            mat3x3=[[0, -1, 0], [1, 0, 0], [0, 0, 1]],
            relation=rr.TransformRelation.ChildFromParent,
        ),
        "camera": rr.Pinhole(focal_length=[500, 510], width=640, height=480),
        "video": rr.AssetVideo(contents=b"\0\0\0\x08ftyp", media_type="video/mp4"),
        "video/frame": rr.VideoFrameReference(nanoseconds=40, video_reference="/video"),
        "own values": rr.AnyValues(volts=24.5, mode="auto"),
    }.items():
        rec.log(["shapes", *path.split("/")], value)
    if hasattr(rr, "VideoStream"):
        rec.log("shapes/stream", rr.VideoStream(rr.VideoCodec.H264), static=True)
        rec.log("shapes/stream", rr.VideoStream.from_fields(sample=b"\0\0\0\1\x65"))


def answers(path, entity, **options):
    """By frame, the batch of each component that has one."""
    store = rr.chunk.RrdReader(path).stream().collect()
    table = store.reader("frame", contents=entity, **options).to_arrow_table()
    prefix = f"{entity}:"
    names = [name for name in table.column_names if name.startswith(prefix)]
    return {
        row["frame"]: {
            name.removeprefix(prefix): row[name] for name in names if row[name] is not None
        }
        for row in table.select(["frame", *names]).to_pylist()
    }


def main():
    path = Path(sys.argv[1]) / f"{rr.__version__}.rrd"
    rec = rr.RecordingStream("rover", recording_id=f"run-{rr.__version__}")
    rec.save(path)
    log_history(rec)
    log_archetypes(rec)
    rec.disconnect()
    del rec
    if "--answers" in sys.argv:
        latest = {"using_index_values": pa.array(FRAMES, pa.int64()), "fill_latest_at": True}
        found = {
            entity: {"latest": answers(path, entity, **latest), "range": answers(path, entity)}
            for entity in QUERIED
        }
        path.with_name("answers.json").write_text(json.dumps(found) + "\n")


if __name__ == "__main__":
    main()

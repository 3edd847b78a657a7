"""Writes the inputs that each fuzz target starts from.

They are small, and most have neither compression nor CRCs, which no mutation would get past.
"""

import base64
import gzip
import json
import os
import sqlite3
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import trimesh
from mcap.writer import CompressionType
from rosbags import rosbag1, rosbag2

import tailrace as tr
import text_seeds
from command import BIN, ROOT
from films import encode, write_mp4
from recordings import counting
from scenes import encode_ros
from text_seeds import parts

Seeds = Iterator[bytes]

DECODERS = {
    "ros_msg": {b"ros1msg", b"ros2msg"},
    "idl": {b"ros2idl", b"omgidl"},
    "protobuf": {b"protobuf"},
    "flatbuffer": {b"flatbuffer"},
    "json": {b"json"},
    "cbor": {b"cbor"},
    "msgpack": {b"msgpack"},
}
LARGEST_CASE = 8192
COUNT = "test_msgs/msg/Count"
DEFINITION = "int32 n\nstring s\n"


def decoder_cases(folder: Path) -> dict[str, list[bytes]]:
    """The schemas and messages of the decoders' own tests, and a few of ROS's."""
    environment = {**os.environ, "TAILRACE_SEEDS": str(folder)}
    subprocess.run([BIN / "decode_test"], env=environment, check=True, stdout=subprocess.DEVNULL)
    cases = [path.read_bytes() for path in sorted(folder.iterdir())]
    for version in (1, 2):
        for name in ("sensor_msgs/Imu", "nav_msgs/Path", "sensor_msgs/PointCloud2"):
            encoding, schema, *payloads = encode_ros(version, name, {}, {})
            cases.append(parts(encoding, *schema, *payloads))
    found: dict[str, list[bytes]] = {target: [] for target in DECODERS}
    for case in cases:
        encoding, _, language = case.split(text_seeds.SEPARATOR)[:3]
        for target, names in DECODERS.items():
            if names & {encoding, language} and len(case) <= LARGEST_CASE:
                found[target].append(case)
    return found


def without_crcs(content: bytes) -> bytes:
    """In MCAP, a CRC of zero is not checked."""
    footer, chunk, attachment, data_end = 0x02, 0x06, 0x09, 0x0F
    result, at = bytearray(content), 8
    while at < len(content) - 8:
        opcode, length = struct.unpack_from("<BQ", content, at)
        body, at = at + 9, at + 9 + length
        if opcode in {footer, chunk, attachment, data_end}:
            struct.pack_into("<I", result, body + 24 if opcode == chunk else at - 4, 0)
    return bytes(result)


def log_history(recording: tr.Recording, with_static: bool) -> None:
    for n in range(6):
        recording.set_time("frame", sequence=9 - n)
        recording.log("/n", {"n": n}, time_ns=10 * n)
        if n % 2:
            recording.update("/motor", {"amps": n / 2}, time_ns=10 * n)
        if n == 3:
            recording.flush()
    if with_static:
        recording.log("/fixed", {"fx": 5}, static=True)
        recording.clear("/n", time_ns=25)
        recording.attach("map", b"P5", media_type="image/x-pgm")
        recording.add_metadata("vehicle", {"serial": "7"})


def mcap(folder: Path) -> Seeds:
    for with_static in (False, True):  # With no static row, a file opens by its indexes alone.
        with tr.Recording("rover", labels={"robot": "r7"}) as recording:
            recording.channel("/mode", latch=with_static).log({"name": "auto"}, key="a")
            recording.save(folder / f"ours-{with_static}.mcap", compression="none")
            log_history(recording, with_static)
    counting(folder / "chunks.mcap", range(12))
    counting(folder / "loose.mcap", range(4), use_chunking=False)
    for compression in (CompressionType.ZSTD, CompressionType.LZ4):
        counting(folder / f"{compression.name}.mcap", range(6), compression=compression)
    adopting = ["merge", "chunks.mcap", "-o", "adopted.mcap", "--compression", "none"]
    subprocess.run([BIN / "tailrace", *adopting], cwd=folder, check=True, capture_output=True)
    for path in sorted(folder.iterdir()):
        yield without_crcs(path.read_bytes())
    yield without_crcs((folder / "loose.mcap").read_bytes()) * 2
    yield (folder / "ours-True.mcap").read_bytes()


def journal(_: Path) -> Seeds:
    """The stored fixture, less the unused room of its catalog, rings and parcels."""
    (path,) = (ROOT / "tests/formats/journal-1").glob("*.journal.gz")
    content = gzip.decompress(path.read_bytes())
    end, jump, ring = 0, 1, 7
    catalog, rings, at = bytearray(content[:24]), {}, 24
    while (entry := struct.unpack_from("<IIIIQ", content, at))[0] != end:
        kind, number, size, _crc, word = entry
        if kind == ring:
            rings[len(catalog) + 16] = content[word : word + 2**number + 128]
        following = word if kind == jump else at + 24 + (size + 7) // 8 * 8
        catalog += b"" if kind == jump else content[at:following]
        at = following
    catalog += bytes(24)
    for word_at, memory in rings.items():
        struct.pack_into("<Q", catalog, word_at, len(catalog))
        catalog += memory
    yield bytes(catalog)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def protobuf_fields(message: bytes) -> dict[int, Any]:
    """Of a message that has only integers and bytes."""
    stream = iter(message)

    def take_varint(first: int) -> int:
        return first if first < 128 else first & 127 | take_varint(next(stream)) << 7

    fields: dict[int, Any] = {}
    for first in stream:
        tag, value = take_varint(first), take_varint(next(stream))
        fields[tag >> 3] = bytes(next(stream) for _ in range(value)) if tag & 7 else value
    return fields


def unpacked_rrd_chunk(body: bytes) -> bytes:
    fields = protobuf_fields(body)
    store, size = fields[1], fields[3]
    payload: bytes = pa.decompress(fields[5], size, "lz4_raw", asbytes=True)
    head = b"\x0a" + varint(len(store)) + store + b"\x10\x01\x18" + varint(size) + b"\x20\x01"
    return bytes(head + b"\x2a" + varint(size) + payload)


def rrd(_: Path) -> Seeds:
    """Each chunk of the oldest and the newest fixture, as a file of its own."""
    store_info, chunk = 1, 2
    for version in ("0.24.1", "0.47.0"):
        content = (ROOT / f"tests/formats/rerun/{version}.rrd").read_bytes()
        start, at = content[:12], 12
        while at < len(content) and content[at] != 0:
            kind, length = struct.unpack_from("<QQ", content, at)
            frame, at = content[at : at + 16 + length], at + 16 + length
            if kind == store_info:
                start = content[:12] + frame
            elif kind == chunk:
                body = unpacked_rrd_chunk(frame[16:])
                yield start + struct.pack("<QQ", chunk, len(body)) + body
        yield start + frame + content[at : at + 4096]


def bag(folder: Path) -> Seeds:
    for compression in (None, "BZ2", "LZ4"):
        writer = rosbag1.Writer(folder / f"{compression}.bag")
        writer.chunk_threshold = 300
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
        with writer:
            topics = [
                writer.add_connection(f"/{n}", COUNT, msgdef=DEFINITION, md5sum="0", latching=n)
                for n in range(2)
            ]
            for n in range(8):
                writer.write(topics[n % 2], n * 10**9, struct.pack("<iI", n, 1) + b"x")
        content = writer.path.read_bytes()
        yield content
        # As its recorder leaves it in a crash: with no index. Mutations of the padding are wasted.
        header = struct.unpack_from("<I", content, 13)[0] + 17
        padding = struct.unpack_from("<I", content, header)[0]
        index = content.index(b"index_pos=") + 10
        start = content[:index] + bytes(8) + content[index + 8 : header] + bytes(4)
        yield start + content[header + 4 + padding :]


def write_ros2_bag(folder: Path, mode: str = "NONE") -> Path:
    writer = rosbag2.Writer(folder / mode, version=8)
    writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    writer.set_custom_data("site", "pier: 7")
    with writer:
        topic = writer.add_connection("/n", COUNT, msgdef=DEFINITION, rihs01="RIHS01_" + "0" * 64)
        for n in range(4):
            writer.write(topic, n, b"\0\1\0\0" + struct.pack("<iI", n, 2) + b"x\0")
    return folder / mode


def db3(folder: Path) -> Seeds:
    # Up to Humble, a file has no definitions.
    old = "DROP TABLE message_definitions; UPDATE topics SET type = 'std_msgs/msg/Int32';"
    for mode in ("NONE", "MESSAGE"):
        (path,) = write_ros2_bag(folder, mode).glob("*.db3")
        for change in ("", old):
            database = sqlite3.connect(path)
            database.executescript(f"{change} PRAGMA page_size = 512; VACUUM")
            database.close()
            yield path.read_bytes()


def bag_metadata(folder: Path) -> Seeds:
    yield (write_ros2_bag(folder) / "metadata.yaml").read_bytes()
    yield b"- history: 1\n  depth: 2\n  reliability: 1\n  durability: 1"
    yield b"- {history: keep_last, depth: 1, durability: transient_local, liveliness: automatic}"


def mp4(folder: Path) -> Seeds:
    for flags in ("faststart", "negative_cts_offsets", "frag_keyframe+empty_moov", "dash"):
        path = folder / f"{flags}.mp4"
        write_mp4(path, range(10), 2, {"movflags": flags})
        yield path.read_bytes()
    # The other codecs' boxes are read from the same bytes.
    film = (folder / "faststart.mp4").read_bytes()
    for entry, box in ((b"hvc1", b"hvcC"), (b"vp09", b"vpcC"), (b"av01", b"av1C")):
        yield film.replace(b"avc1", entry).replace(b"avcC", box)
    for encoder in ("libx264", "libvpx-vp9"):
        yield from (bytes(packet)[:1024] for packet in encode(encoder, 2, 8, {}))


def gltf(_: Path) -> Seeds:
    box = trimesh.creation.box()
    box.visual.vertex_colors = np.full((8, 4), 200, np.uint8)
    yield box.export(file_type="glb")
    data = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0) + bytes([0, 1, 2, 0])
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    attributes = {"POSITION": 0, "NORMAL": 0, "COLOR_0": 0, "TEXCOORD_0": 2}
    colors = {"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": {"index": 0, "texCoord": 0}}
    pose = {"translation": [1, 2, 3], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
    model = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1], **pose}, {"mesh": 0, "matrix": np.eye(4).ravel().tolist()}],
        "meshes": [
            {"primitives": [{"attributes": attributes, "indices": 1, "material": 0, "mode": 4}]}
        ],
        "materials": [{"pbrMetallicRoughness": colors}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 1, "mimeType": "image/png"}, {"uri": uri}],
        "accessors": [
            {"bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"},
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 36, "byteStride": 12},
            {"buffer": 0, "byteOffset": 36, "byteLength": 3},
        ],
        "buffers": [{"byteLength": 40, "uri": uri}],
    }
    yield json.dumps(model).encode()


def all_seeds() -> dict[str, list[bytes]]:
    """By target."""
    writers: list[Callable[[Path], Seeds]] = [mcap, journal, rrd, bag, db3, bag_metadata, mp4, gltf]
    with tempfile.TemporaryDirectory() as name:
        seeds = decoder_cases(Path(tempfile.mkdtemp(dir=name)))
        for write in writers:
            seeds[write.__name__] = list(write(Path(tempfile.mkdtemp(dir=name))))
    return seeds | {write.__name__: list(write()) for write in text_seeds.WRITERS}

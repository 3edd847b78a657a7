"""Small MCAP files whose every record is known, and what reading them gives once harmed."""

import json
import struct
import subprocess
import zlib
from dataclasses import dataclass, field

import lz4.frame
import zstandard

from command import BIN, TIMEOUT

FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK, MESSAGE_INDEX, CHUNK_INDEX = range(2, 9)
ATTACHMENT, STATISTICS, METADATA_INDEX, DATA_END = 9, 11, 13, 15


@dataclass
class Record:
    opcode: int
    start: int
    end: int
    body: bytes
    rows: set = field(default_factory=set)


def frame(content, offset=0):
    while offset + 9 <= len(content):
        opcode, length = struct.unpack_from("<BQ", content, offset)
        yield Record(opcode, offset, offset + 9 + length, content[offset + 9 :][:length])
        offset += 9 + length


def unpack(chunk):
    size, _, name_size = struct.unpack_from("<QII", chunk, 16)
    name, packed = chunk[32 : 32 + name_size], chunk[40 + name_size :]
    if name == b"zstd":
        return zstandard.decompress(packed, size)
    return lz4.frame.decompress(packed) if name else packed


def records_of(content):
    """The top-level records of a sound file. A row is a topic, a time and the payload's CRC."""
    records, topics = list(frame(content, 8)), {}
    for record in records:
        for inner in frame(unpack(record.body)) if record.opcode == CHUNK else [record]:
            if inner.opcode == CHANNEL:
                channel, _, size = struct.unpack_from("<HHI", inner.body)
                topics[channel] = inner.body[8 : 8 + size].decode()
            if inner.opcode == MESSAGE:
                channel, _, time = struct.unpack_from("<HIQ", inner.body)
                if topics[channel] != "/tailrace/runs":
                    record.rows.add((topics[channel], time, zlib.crc32(inner.body[22:])))
    return records


def first(records, opcode):
    return next(record for record in records if record.opcode == opcode)


def rows_of(records):
    return set().union(*(record.rows for record in records))


def read_each(contents, follow=False):
    """What programs/read_each.cc finds in each, with the rows as a set."""
    given = b"".join(struct.pack("<I", len(content)) + content for content in contents)
    arguments = [BIN / "read_each", *(["--follow"] if follow else [])]
    done = subprocess.run(arguments, input=given, capture_output=True, check=True, timeout=TIMEOUT)
    readings = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(readings) == len(contents)
    for reading in readings:
        rows = reading.get("rows", [])
        reading["rows"] = set(map(tuple, rows))
        assert len(reading["rows"]) == len(rows)
    return readings


def replace(content, offset, new):
    return content[:offset] + new + content[offset + len(new) :]


def flip(content, offset, mask):
    return replace(content, offset, bytes([content[offset] ^ mask]))

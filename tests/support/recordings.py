"""Writes test recordings with the `mcap` package."""

import json
from contextlib import contextmanager

from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer


class Recorder:
    def __init__(self, writer):
        self.writer = writer

    def channel(self, topic, encoding="json", schema=None, metadata=None):
        """`schema` is a name, an encoding and the text or bytes."""
        schema_id = 0
        if schema:
            name, kind, data = schema
            data = data.encode() if isinstance(data, str) else data
            schema_id = self.writer.register_schema(name, kind, data)
        return self.writer.register_channel(topic, encoding, schema_id, metadata or {})

    def log(self, channel, time, message, sequence=0, publish_time=None):
        data = message if isinstance(message, bytes) else json.dumps(message).encode()
        published = time if publish_time is None else publish_time
        self.writer.add_message(channel, time, data, published, sequence)


@contextmanager
def record(path, **options):
    with path.open("wb") as file:
        writer = Writer(file, **{"enable_data_crcs": True, **options})
        writer.start()
        yield Recorder(writer)
        writer.finish()


def counting(path, numbers, **options):
    """A file of small plain chunks in which /n has the message {"n": n} at each time n."""
    defaults = {"chunk_size": 200, "compression": CompressionType.NONE}
    with record(path, **{**defaults, **options}) as recorder:
        channel = recorder.channel("/n")
        for n in numbers:
            recorder.log(channel, n, {"n": n})
    return path


def chunk_indexes(path):
    with path.open("rb") as file:
        return make_reader(file).get_summary().chunk_indexes


def damage_chunk(path, index):
    """Changes the last byte of a chunk."""
    content = bytearray(path.read_bytes())
    content[index.chunk_start_offset + index.chunk_length - 1] ^= 0x55
    path.write_bytes(content)


def numbers(lines):
    return [line["message"]["n"] for line in lines]

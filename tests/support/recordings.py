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


def rewrite(sources, target, in_time_order=False, keep=None, **options):
    """Merges as a stock tool does: with new ids and new chunks. `keep` filters messages."""
    with record(target, **options) as recorder:
        for source in sources:
            with source.open("rb") as file:
                reader = make_reader(file)
                for metadata in reader.iter_metadata():
                    recorder.writer.add_metadata(metadata.name, metadata.metadata)
                for a in reader.iter_attachments():
                    recorder.writer.add_attachment(0, a.log_time, a.name, a.media_type, a.data)
                ids = {}
                for schema, channel, m in reader.iter_messages(log_time_order=in_time_order):
                    if keep and not keep(channel, m):
                        continue
                    if channel.id not in ids:
                        described = schema and (schema.name, schema.encoding, schema.data)
                        ids[channel.id] = recorder.channel(
                            channel.topic, channel.message_encoding, described, channel.metadata
                        )
                    recorder.log(ids[channel.id], m.log_time, m.data, m.sequence, m.publish_time)
    return target


def stock_messages(path):
    """The topic and the message of all but the side channel's, in file order."""
    with path.open("rb") as file:
        found = make_reader(file, validate_crcs=True).iter_messages(log_time_order=False)
        return [(c.topic, message) for _, c, message in found if c.topic != "/tailrace/runs"]


def summary_of(path):
    with path.open("rb") as file:
        return make_reader(file).get_summary()


def chunk_indexes(path):
    return summary_of(path).chunk_indexes


def damage_chunk(path, index):
    """Changes the last byte of a chunk."""
    content = bytearray(path.read_bytes())
    content[index.chunk_start_offset + index.chunk_length - 1] ^= 0x55
    path.write_bytes(content)


def numbers(lines):
    return [line["message"]["n"] for line in lines]

"""Other people's readers on the files that we write."""

import json
import subprocess
from pathlib import Path

import pytest
from mcap.reader import NonSeekingReader, SeekingReader
from mcap_protobuf.decoder import DecoderFactory

from command import cat, info

PLAIN = ["zstd.mcap", "lz4.mcap", "none.mcap", "unchunked.mcap"]


def read(path, reader=SeekingReader, **options):
    with path.open("rb") as file:
        return list(reader(file, validate_crcs=True).iter_messages(**options))


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("reader", [SeekingReader, NonSeekingReader])
def test_python_reads_the_messages(samples, name, reader):
    found = [
        (channel.topic, schema and schema.name, m.sequence, m.log_time, m.publish_time, m.data)
        for schema, channel, m in read(samples / name, reader, log_time_order=True)
    ]
    assert found == [
        (*(("/odd", None) if n % 2 else ("/even", "Count")), n, 5000 - n, n, b'{"n":%d}' % n)
        for n in reversed(range(1000))
    ]


@pytest.mark.parametrize("name", PLAIN)
def test_python_reads_the_summary(samples, name):
    with (samples / name).open("rb") as file:
        reader = SeekingReader(file, validate_crcs=True)
        statistics = reader.get_summary().statistics
        assert statistics.channel_message_counts == {1: 500, 2: 500}
        assert (statistics.message_start_time, statistics.message_end_time) == (4001, 5000)
        assert [(a.name, a.data) for a in reader.iter_attachments()] == [("map.pgm", b"P5 data")]
        assert [(m.name, m.metadata) for m in reader.iter_metadata()] == [
            ("vehicle", {"serial": "7"})
        ]


@pytest.mark.parametrize("name", PLAIN)
def test_we_read_them_too(samples, name):
    assert [line["sequence"] for line in cat(samples / name)] == list(reversed(range(1000)))
    (source,) = info(samples / name)["sources"]
    assert source["attachments"] == [{"name": "map.pgm", "media_type": "image/x-pgm", "bytes": 7}]
    assert source["metadata"] == [{"name": "vehicle", "values": {"serial": "7"}}]


@pytest.mark.parametrize("name", [*PLAIN, "sdk-a.mcap"])
def test_typescript_reads_what_python_does(samples, name):
    script = Path(__file__).with_name("read_with_mcap_core.mjs")
    found = json.loads(subprocess.check_output(["node", script, samples / name]))
    messages = read(samples / name, NonSeekingReader, log_time_order=False)
    expected = [[message.log_time, message.data.hex()] for _, _, message in messages]
    assert found["done"]
    assert found["streamed"] == expected
    # That library's indexed reader finds only the messages that are in chunks.
    assert sorted(found["indexed"]) == ([] if name == "unchunked.mcap" else sorted(expected))
    assert found["attachments"] == ["map.pgm" if name in PLAIN else "tailrace.index"]
    assert len(found["metadata"]) == 1


def test_the_side_channel_is_ordinary_protobuf(samples):
    with (samples / "sdk-a.mcap").open("rb") as file:
        reader = SeekingReader(file, decoder_factories=[DecoderFactory()])
        assert reader.get_header().profile == "tailrace"
        first = next(reader.iter_decoded_messages(topics=["/tailrace/runs"])).decoded_message
        (depth,) = [c for c in reader.get_summary().channels.values() if c.topic == "/depth"]
    (run,) = [run for run in first.runs if str(run.channel) == depth.metadata["tailrace.channel"]]
    assert (first.version, run.first_sequence) == (1, 0)
    assert run.timelines[0].name == "countdown"
    assert run.timelines[0].times[:2] == [999, 1]

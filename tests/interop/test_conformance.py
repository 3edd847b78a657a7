"""The MCAP project's conformance cases, through the record reader and through the command."""

import base64
import json
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from command import BIN, SHARED, needs_shared, run

pytestmark = needs_shared

FIELDS = {
    "Header": "profile library",
    "Footer": "summary_start summary_offset_start summary_crc",
    "Schema": "id name encoding data",
    "Channel": "id schema_id topic message_encoding metadata",
    "Message": "channel_id sequence log_time publish_time data",
    "ChunkIndex": "message_start_time message_end_time chunk_start_offset chunk_length "
    "message_index_offsets message_index_length compression compressed_size uncompressed_size",
    "Attachment": "log_time create_time name media_type data crc",
    "AttachmentIndex": "offset length log_time create_time data_size name media_type",
    "Statistics": "message_count schema_count channel_count attachment_count metadata_count "
    "chunk_count message_start_time message_end_time channel_message_counts",
    "Metadata": "name metadata",
    "MetadataIndex": "offset length name",
    "SummaryOffset": "group_opcode group_start group_length",
    "DataEnd": "data_section_crc",
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conformance")
    with tarfile.open(SHARED / "mcap-conformance.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    found = {
        path: [
            (record["type"], dict(record["fields"]))
            for record in json.loads(path.with_suffix(".json").read_text())["records"]
        ]
        for path in sorted(folder.rglob("*.mcap"))
    }
    assert len(found) == 416
    return found


def as_expected(kind, values):
    fields = dict(zip(FIELDS[kind].split(), values, strict=True))
    fields.pop("crc", None)
    if "data" in fields:
        data = fields["data"].encode() if kind == "Schema" else base64.b64decode(fields["data"])
        fields["data"] = [str(byte) for byte in data]
    return kind, {name: str(v) if isinstance(v, int) else v for name, v in fields.items()}


def test_the_reader_gives_every_record(cases):
    for path, expected in cases.items():
        lines = subprocess.check_output([BIN / "dump_records", path]).splitlines()
        records = [
            as_expected(name.title().replace(" ", ""), values)
            for name, *values in map(json.loads, lines)
            if name != "message index"
        ]
        assert records == expected, path.name


def test_cat_gives_every_message_in_time_order(cases):
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda path: run("cat", path), cases))
    for (path, records), outcome in zip(cases.items(), outcomes, strict=True):
        expected = [
            (int(fields["log_time"]), int(fields["sequence"]), bytes(map(int, fields["data"])))
            for kind, fields in records
            if kind == "Message"
        ]
        printed = [
            (line["log_time"], line["sequence"], base64.b64decode(line["raw"]))
            for line in outcome.objects
        ]
        assert outcome.status == 0, (path.name, outcome.err)
        assert printed == sorted(expected, key=lambda message: message[0]), path.name

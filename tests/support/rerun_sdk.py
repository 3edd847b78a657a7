"""Rerun's own SDK as a writer, and as the judge of what a file holds."""

import base64
import os
import struct
import warnings
from collections import defaultdict
from contextlib import contextmanager

os.environ["CI"] = "1"  # Switches Rerun's analytics off.

import pyarrow as pa
import rerun as rr

from command import ROOT, sql

FIXTURES = ROOT / "tests/formats/rerun"


@contextmanager
def writing(path, application="rover", recording_id="run", **options):
    rec = rr.RecordingStream(application, recording_id=recording_id)
    rec.save(path, **options)
    try:
        yield rec
    finally:
        rec.disconnect()


def is_like(ours, theirs):
    """Whether a value in our JSON is one of Rerun's, in the type that we give it."""
    if isinstance(ours, str) and isinstance(theirs, list):
        return list(base64.b64decode(ours)) == theirs
    if isinstance(ours, dict) and isinstance(theirs, list):
        (variant,) = [value for value in ours.values() if value is not None]
        return is_like(variant, theirs)
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(is_like(ours[k], theirs[k]) for k in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(is_like, ours, theirs))
    if isinstance(ours, int | float) and isinstance(theirs, float) and ours != theirs:
        return struct.unpack("f", struct.pack("f", ours)) == (theirs,)
    return ours == theirs


def is_like_batch(ours, batch):
    """As is_like(), where we may have taken the batch's only instance."""
    if len(batch) == 1 and is_like(ours, batch[0]):
        return True
    return is_like(ours, batch) or (ours is None and batch == [])


def sdk_rows(path):
    """By entity, each row's times and components in order of row id, less the clears."""
    entities = defaultdict(list)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # An old file has no footer.
        chunks = rr.chunk.RrdReader(path).stream().to_chunks()
    for chunk in chunks:
        batch = chunk.to_record_batch()
        rows = [{"times": {}, "components": {}} for _ in range(batch.num_rows)]
        for field, column in zip(batch.schema, batch.columns, strict=True):
            kind = field.metadata[b"rerun:kind"]
            name = field.metadata.get(b"rerun:component", field.name.encode()).decode()
            values = column.view(pa.int64()) if kind == b"index" else column
            for row, value in zip(rows, values.to_pylist(), strict=True):
                if kind == b"control":
                    row["id"] = value
                elif kind == b"index":
                    row["times"][name] = value
                elif value is not None and name != "Clear:is_recursive":
                    row["components"][name] = value
        entities[chunk.entity_path] += [row for row in rows if row["components"]]
    return {
        entity: sorted(rows, key=lambda row: row["id"]) for entity, rows in entities.items() if rows
    }


def log_time_of(row):
    return row["times"].get("log_time", int.from_bytes(row["id"][:8], "big"))


def times_in_sql(path, entity, timeline):
    """The times of the rows that are on a timeline, as integers in ascending order."""
    text = f'SELECT typeof("{timeline}") AS type FROM "{entity}" LIMIT 1'
    is_timestamp = sql(path, text)[0]["type"].startswith("TIMESTAMP")
    value = f'epoch_ns("{timeline}")' if is_timestamp else f'"{timeline}"'
    text = f'SELECT {value} AS time FROM "{entity}" WHERE "{timeline}" IS NOT NULL ORDER BY 1'
    return [row["time"] for row in sql(path, text)]

"""Answers the imu workload's question with a peer: average_imu.py PEER FILE."""

import os
import sys
from pathlib import Path

TOPIC = "/imu"
# Rerun's fastest decoder for this type gives six scalars: angular velocity, then acceleration.
RERUN_DECODERS = ["ros2msg"]
RERUN_COLUMN = "Scalars:scalars"
RERUN_PLACE = 3


def rerun_chunks(path: str) -> float:
    """With no store and no query, which is Rerun's shortest way."""
    from rerun.chunk import McapReader

    total = 0.0
    count = 0
    for chunk in McapReader(path, decoders=RERUN_DECODERS).stream():
        if chunk.entity_path == TOPIC and not chunk.is_static:
            batch = chunk.to_record_batch()
            if RERUN_COLUMN in batch.schema.names:
                scalars = batch[RERUN_COLUMN].flatten().to_numpy()
                total += scalars[RERUN_PLACE::6].sum()
                count += chunk.num_rows
    return total / count


def rerun_dataframe(path: str) -> float:
    from datafusion import col, functions  # type: ignore[import-not-found]
    from rerun.chunk import McapReader

    store = McapReader(path, decoders=RERUN_DECODERS).stream().collect()
    frame = store.reader("message_log_time", contents=TOPIC)
    average = functions.avg(col(f'"{TOPIC}:{RERUN_COLUMN}"')[RERUN_PLACE])
    return float(frame.aggregate([], [average]).collect()[0][0][0].as_py())


def roboto(path: str) -> float:
    """A reader in Rust that gives Arrow batches of the one field, and DuckDB over those."""
    import duckdb  # type: ignore[import-not-found]
    import mcap_codec  # type: ignore[import-not-found]

    with (
        Path(path).open("rb") as file,
        mcap_codec.open_mcap_file(
            lambda offset, length: os.pread(file.fileno(), length, offset),
            Path(path).stat().st_size,
            channel=mcap_codec.TopicName(TOPIC),
            projection=mcap_codec.Projection(include=[["linear_acceleration", "x"]]),
            timestamp=mcap_codec.TimestampSource("message_log_time"),
        ) as cursor,
    ):
        rows = duckdb.from_arrow(cursor.to_record_batch_reader())
        return float(rows.aggregate("avg(linear_acceleration.x)").fetchone()[0])


if __name__ == "__main__":
    peers = {"rerun-chunks": rerun_chunks, "rerun-dataframe": rerun_dataframe, "roboto": roboto}
    print(peers[sys.argv[1]](sys.argv[2]))

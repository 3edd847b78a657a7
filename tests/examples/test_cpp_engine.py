"""Runs the C++ examples that use the engine, which the main build makes."""

import subprocess

from command import BIN, TIMEOUT
from recordings import record


def run(name, *arguments):
    done = subprocess.run([BIN / name, *arguments], capture_output=True, text=True, timeout=TIMEOUT)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_the_index_spans_recordings_and_shrinks(tmp_path):
    for name, counts in {"a": {"/imu": 3, "/gps": 1}, "b": {"/imu": 2}}.items():
        with record(tmp_path / f"{name}.mcap") as recorder:
            for topic, count in counts.items():
                channel = recorder.channel(topic, "json")
                for time in range(count):
                    recorder.log(channel, time, b"{}")
    assert run("recording_index", tmp_path / "a.mcap", tmp_path / "b.mcap") == [
        "/gps in a.mcap: 1",
        "/imu in a.mcap: 3",
        "/imu in b.mcap: 2",
        "after closing the first:",
        "/imu in b.mcap: 2",
    ]


def test_the_trigger_fires_at_each_crossing():
    assert run("threshold_trigger") == ["low at frame 50", "recovered at frame 71", "2 crossings"]

"""Recordings that other people's software wrote, against what independent decoders read."""

import json

import pytest

from command import SHARED, cat, needs_shared, run

pytestmark = needs_shared

CORPUS = SHARED / "corpus"
EXPECTED = json.loads((CORPUS / "expected.json").read_text()) if CORPUS.is_dir() else {}

# What keeps a file's other topics from being decoded. Their rows still count.
UNDECODED = {
    "eProsima-DDS-Record-Replay/configuration_type.mcap": "omgidl",
    "ros-event-camera-event_camera_py/test_events_2/test_events_2_0.mcap": "ros2idl",
    "ros2-rosbag2/topics_and_services.mcap": ".srv",
}


@pytest.mark.parametrize("name", [name for name in EXPECTED if ".mcap" in name])
def test_counts_and_sums(name):
    selects = ["SELECT 'nothing' AS key, 0::DOUBLE AS value"]
    expected = {"nothing": 0}
    for topic, facts in EXPECTED[name].items():
        sums = [] if UNDECODED.get(name) == "ros2idl" else facts.get("sums", [])
        terms = {"count(*)": facts["count"]} | {f"sum({s['sql']})": s["sum"] for s in sums}
        for term, value in terms.items():
            selects.append(f"SELECT '{topic} {term}', {term} FROM \"{topic}\"")
            expected[f"{topic} {term}"] = value

    found = {}
    for start in range(0, len(selects), 200):
        text = " UNION ALL ".join(selects[:1] + selects[start : start + 200])
        outcome = run("query", CORPUS / name, text, "--format", "jsonl")
        assert outcome.status == 0, outcome.err
        assert UNDECODED[name] in outcome.err if name in UNDECODED else outcome.err == ""
        found |= {row["key"]: row["value"] for row in outcome.objects}
    assert found == pytest.approx(expected, rel=1e-6)


def test_the_damaged_file_names_the_cause():
    outcome = run("query", CORPUS / "RISE-Maritime-keelson/2024-05-15.mcap", "SELECT 1")
    assert "line-ending conversion" in outcome.one_line(1)


def test_a_split_bag_is_one_recording_in_time_order():
    times = [line["log_time"] for line in cat(CORPUS / "ros2-rosbag2/wbag")]
    files = [topics for name, topics in EXPECTED.items() if "/wbag/" in name]
    assert len(times) == sum(topic["count"] for topics in files for topic in topics.values())
    assert times == sorted(times)

"""Recordings that other people's software wrote, against what independent decoders read."""

import json

import pytest

from command import SHARED, cat, needs_shared, row, run

pytestmark = needs_shared

CORPUS = SHARED / "corpus"
EXPECTED = json.loads((CORPUS / "expected.json").read_text()) if CORPUS.is_dir() else {}


@pytest.mark.parametrize("name", EXPECTED)
def test_counts_and_sums(name):
    selects = ["SELECT 'nothing' AS key, 0::DOUBLE AS value"]
    expected = {"nothing": 0}
    for topic, facts in EXPECTED[name].items():
        sums = facts.get("sums", [])
        terms = {"count(*)": facts["count"]} | {f"sum({s['sql']})": s["sum"] for s in sums}
        for term, value in terms.items():
            selects.append(f"SELECT '{topic} {term}', {term} FROM \"{topic}\"")
            expected[f"{topic} {term}"] = value

    found = {}
    for start in range(0, len(selects), 200):
        text = " UNION ALL ".join(selects[:1] + selects[start : start + 200])
        outcome = run("query", CORPUS / name, text, "--format", "jsonl")
        assert outcome.status == 0, outcome.err
        assert outcome.err == ""
        found |= {row["key"]: row["value"] for row in outcome.objects}
    assert found == pytest.approx(expected, rel=1e-6)


def test_a_ros_1_bag_that_was_never_closed():
    outcome = run("cat", CORPUS / "foxglove-foxglove-cli/gps.bag.active")
    assert "unfinished: it has no index" in outcome.one_line(0)
    assert sum(line["message"] is not None for line in outcome.objects) == 30445


def test_service_events_pair_each_request_with_its_sum():
    text = """SELECT list(request[1].a + request[1].b ORDER BY info.sequence_number)
                       FILTER (len(request) = 1),
                     list(response[1].sum ORDER BY info.sequence_number) FILTER (len(response) = 1)
              FROM "/add_two_ints/_service_event" """
    asked, answered = row(CORPUS / "ros2-rosbag2/topics_and_services.mcap", text)
    assert (len(asked), asked[0]) == (3, 4)
    assert answered == asked


def test_the_dds_recorders_idl():
    lines = cat(CORPUS / "eProsima-DDS-Record-Replay/configuration_type.mcap")
    assert lines[0]["message"] == {"previous": "CLOSED", "current": "RUNNING", "info": ""}
    samples = [line["message"] for line in lines if line["topic"] == "configuration_topic"]
    assert [sample["index"] for sample in samples] == list(range(1, 11))


def test_the_damaged_file_names_the_cause():
    outcome = run("query", CORPUS / "RISE-Maritime-keelson/2024-05-15.mcap", "SELECT 1")
    assert "line-ending conversion" in outcome.one_line(1)


def test_a_split_bag_is_one_recording_in_time_order():
    times = [line["log_time"] for line in cat(CORPUS / "ros2-rosbag2/wbag")]
    files = [topics for name, topics in EXPECTED.items() if "/wbag/" in name]
    assert len(times) == sum(topic["count"] for topics in files for topic in topics.values())
    assert times == sorted(times)

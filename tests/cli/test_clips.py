"""What a clip carries in from before its start."""

import json
import random
from itertools import pairwise

import pytest

from command import cat, get, merge, sql, topic_counts
from recordings import record, stock_messages
from script import scripted


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mcap"


def carried(path, start=100):
    """The original times of what a clip carries."""
    clip = merge(path.with_name("clip.mcap"), path, "--start", start)
    assert all(message.log_time >= start for _, message in stock_messages(clip))
    return [line["log_time"] for line in cat(clip) if line["log_time"] < start]


def test_the_last_of_each_key_and_nothing_unlatched(path):
    with scripted(path) as script:
        script.channel("/mode", latch=2)
        for time, key in enumerate("abaaa"):
            script.log("/mode", time, {}, key=key)
        script.log("/other", 50, {})
        script.log("/mode", 100, {}, key="a")
    assert carried(path) == [1, 3, 4]


def test_an_old_event_is_not_news(path):
    with scripted(path) as script:
        script.channel("/alarm", latch=5, max_age=10)
        for time in (89, 90, 99):
            script.log("/alarm", time, {})
    assert carried(path) == [90, 99]


@pytest.mark.parametrize(
    ("max_age", "start", "frames"),
    [(None, 45, range(30, 45)), (None, 4, []), (5, 55, range(30, 51)), (5, 56, [])],
)
def test_video_from_its_keyframe(path, max_age, start, frames):
    with scripted(path) as script:
        script.channel("/video", video=True, max_age=max_age)
        for frame in range(51):
            script.log("/video", frame, {}, keyframe=frame in (10, 30))
    assert carried(path, start) == list(frames)


def test_static_rows_go_by_call_order_and_keep_each_field(path):
    with scripted(path) as script:
        script.log("/config", 9, {"a": 0, "b": 0, "c": 0}, static=True)
        script.log("/config", 8, {"a": 1, "b": 1, "c": 1}, static=True)
        script.log("/config", 7, {"a": 2}, static=True, only="a")
        script.log("/config", 6, {"b": 3}, static=True, only="b")
        script.log("/config", 5, {"a": 4}, static=True, only="a")
    assert carried(path) == [5, 6, 8]
    assert get(path.with_name("clip.mcap"), "/config") == {"a": 4, "b": 3, "c": 1}


def test_a_clear_goes_in_place_of_what_it_hides(path):
    with scripted(path) as script:
        script.channel("/world/door", latch=1)
        script.log("/world/door", 1, {})
        script.log("/world/map", 2, {}, static=True)
        script.log("/old", 3, {}, static=True)
        script.clear("/world", 4, recursive=True)
        script.clear("/old", 5, static=True)
        script.clear("/unrelated", 6)
    assert carried(path) == [2, 4, 5]


def write_json(path, schema_name, messages, **options):
    with record(path, chunk_size=100) as recorder:
        channel = recorder.channel("/topic", schema=(schema_name, "jsonschema", "{}"), **options)
        for time, message in enumerate(messages):
            recorder.log(channel, time, message)


@pytest.mark.parametrize(("value", "times"), [("1", [2]), ("true", [2]), ("0", []), ("false", [])])
def test_ros_1_latching(path, value, times):
    write_json(path, "Map", [{}] * 3, metadata={"latching": value})
    assert carried(path) == times


def test_scene_entities_honour_deletions_and_lifetimes(path):
    def entity(name, seconds=0, nanos=0):
        return {"id": name, "lifetime": {"sec": seconds, "nsec": nanos}}

    messages = [
        {"entities": [entity("wiped")]},
        {"deletions": [{"type": 1}]},
        {"entities": [entity("stays"), entity("deleted")]},
        {"entities": [entity("expired", nanos=10)]},
        {"entities": [entity("replaced")]},
        {"deletions": [{"type": 0, "id": "deleted"}]},
        {"entities": [entity("replaced", seconds=1)]},
        {"deletions": [{"type": 0, "id": "unknown"}]},
    ]
    write_json(path, "foxglove.SceneUpdate", messages)
    assert carried(path) == [2, 5, 6]


def test_a_schema_that_only_has_a_known_name_falls_back_on_latching(path):
    write_json(path, "tf2_msgs/TFMessage", [{"transforms": 5}] * 3, metadata={"latching": "1"})
    assert carried(path) == [2]


TOPICS = ["/plain", "/world/latched", "/world/keyed", "/static"]


def log_at_random(chance, script):
    """Returns how many rows it logged. Time mostly advances, and often stands still."""
    script.channel("/world/latched", latch=1)
    script.channel("/world/keyed", latch=2)
    time = 10
    for n in range(200):
        time = max(0, time + chance.choice([0, 0, 1, 2, 3, -2]))
        script.call("set_time", "step", n // 3)
        topic = chance.choice(TOPICS)
        only = chance.choice([None, "a", "b"])
        if chance.random() < 0.05:
            script.clear(chance.choice(["/world", topic]), time, recursive=chance.random() < 0.5)
        else:
            key = chance.choice("xyz") if topic == "/world/keyed" else ""
            message = dict.fromkeys(only or "ab", n % 5)
            script.log(topic, time, message, key, only, static=topic == "/static")
        if chance.random() < 0.2:
            script.call("flush")
    return 200


def write_at_random(chance, folder):
    """As another program would: no sequence numbers, and equal messages at equal times."""
    time = 10
    for n in range(3):
        with record(folder / f"{n}.mcap", chunk_size=300, use_chunking=n != 1) as recorder:
            latched = recorder.channel("/latched", metadata={"latching": "1"})
            channels = [latched, recorder.channel("/a"), recorder.channel("/b")]
            for _ in range(60):
                time = max(0, time + chance.choice([0, 0, 0, 1, 4, -2]))
                recorder.log(chance.choice(channels), time, {"n": chance.randrange(2)})
    return 180


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_clips_merge_back_to_what_was_logged(tmp_path, seed):
    chance = random.Random(seed)
    folder = tmp_path / "run"
    if seed % 2:
        folder.mkdir()
        count, latched = write_at_random(chance, folder), ["/latched"]
    else:
        with scripted(folder, rotate_size=8000) as script:
            count, latched = log_at_random(chance, script), TOPICS[1:]
    whole = cat(folder)
    assert len(whole) == count

    cuts = [0, *sorted(chance.sample(range(1, whole[-1]["log_time"]), 3)), 10_000]
    clips = []
    for start, end in pairwise(cuts):
        end += chance.choice([-1, 0, 20])
        source = folder
        if chance.random() < 0.5:
            source = merge(tmp_path / "wider.mcap", folder, "--start", start // 2)
        clip = merge(tmp_path / f"{chance.random()}.mcap", source, "--start", start, "--end", end)
        clips.append(clip)
        lines = cat(clip)
        inside = [line for line in whole if start <= line["log_time"] <= end]
        assert [line for line in lines if line["log_time"] >= start] == inside
        assert all(line in whole for line in lines)
        # A static row shows at all times, so the folder's later ones must be cut off.
        truth = merge(tmp_path / "truth.mcap", folder, "--end", end)
        for topic in latched:
            assert get(clip, topic, "--at", start) == get(truth, topic, "--at", start)

    merged = merge(tmp_path / "merged.mcap", *clips)
    assert cat(merged) == cat(*clips) == whole
    assert topic_counts(merged) == topic_counts(*clips) == topic_counts(folder)
    assert [(topic, m.log_time, json.loads(m.data)) for topic, m in stock_messages(merged)] == [
        (line["topic"], line["log_time"], line["message"]) for line in whole
    ]
    text = f'FROM "{latched[0]}" ORDER BY ALL'
    assert sql(merged, text) == sql(folder, text)

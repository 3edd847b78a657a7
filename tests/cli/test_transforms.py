"""/api/transforms, on what rosbags, the Foxglove SDK, Rerun's and ours write."""

import bisect

import foxglove.messages as fox
import numpy as np
import pytest

import tailrace as tr
from command import SHARED, cat, needs_shared, succeed, topic_counts
from frames import (
    MILLI,
    SECOND,
    assert_close,
    between,
    matrix_of,
    quaternion,
    rigid,
    viewing_frames,
    writing_bag,
)
from media import from_foxglove, unpack
from rerun_sdk import rr, writing

TODAY = 1_700_000_000 * SECOND


def viewing_all(path):
    return viewing_frames(path, sum(topic_counts(path).values()))


def at_stamp(samples, stamp):
    """Of (stamp, matrix) pairs in order."""
    after = bisect.bisect_right(samples, stamp, key=lambda sample: sample[0])
    if after in (0, len(samples)):
        return samples[max(after - 1, 0)][1]
    (start, first), (end, second) = samples[after - 1 : after + 1]
    return between(first, second, (stamp - start) / (end - start))


@pytest.mark.parametrize("ros", [1, 2])
def test_each_edge_is_interpolated_by_its_own_stamps(tmp_path, ros):
    """A simulation at a third of real time, whose edges have their own rates and delays."""
    random = np.random.default_rng(ros)
    edges = {"odom": ("map", 900, -400), "base": ("odom", 20, 5), "arm": ("base", 70, 250)}
    samples = {child: [] for child in edges}
    rows = []
    with writing_bag(tmp_path, ros) as bag:
        for child, (parent, period, delay) in edges.items():
            for millis in range(1000, 31_000, period):
                stamp = millis * MILLI + int(random.integers(MILLI))
                shift, axis = random.normal(size=(2, 3))
                angle = random.uniform(-6, 6)
                samples[child].append((stamp, rigid(shift, axis, angle)))
                slash = "/" if ros == 1 else ""
                edge = (slash + parent, slash + child, stamp, shift, quaternion(axis, angle))
                rows.append((TODAY + 3 * (stamp + delay * MILLI), bag.transform(*edge)))
        for time, transform in sorted(rows, key=lambda row: row[0]):
            bag.tf(time, transform)
        bag.tf(TODAY + 99 * SECOND, bag.transform("arm", "tool", 0, (0, 0, 1)), topic="/tf_static")

    stamps = [*random.integers(0, 33 * SECOND, 200).tolist(), samples["base"][7][0]]
    lookups = [{"frame": "/tool", "stamp": str(stamp)} for stamp in stamps]
    with viewing_frames(bag.path, bag.count) as frames:
        for cursor in ({}, {"at": TODAY + 5 * SECOND}, {"at": TODAY + 50 * SECOND}):
            answer = frames.ask(lookups=lookups, **cursor)
            assert answer["fixed_frame"] == "map"
            assert [(f["name"], f["parent"], f["static"]) for f in answer["frames"]] == [
                ("arm", "base", False),
                ("base", "odom", False),
                ("map", None, False),
                ("odom", "map", False),
                ("tool", "arm", True),
            ]
            for stamp, lookup in zip(stamps, answer["lookups"], strict=True):
                chain = [at_stamp(samples[child], stamp) for child in edges]
                assert_close(matrix_of(lookup), np.linalg.multi_dot([*chain, rigid((0, 0, 1))]))

        stamp = 12_345 * MILLI
        base_from_map = np.linalg.inv(
            at_stamp(samples["odom"], stamp) @ at_stamp(samples["base"], stamp)
        )
        assert_close(frames.matrix("map", stamp, fixed_frame="base"), base_from_map)
        by_stamp = frames.matrix("map", fixed_frame="base", timeline="header_stamp", at=stamp)
        assert_close(by_stamp, base_from_map)


def test_a_restarted_clock_is_read_in_the_cursors_run(tmp_path):
    with writing_bag(tmp_path) as bag:
        for n in range(3000):
            run, step = divmod(n, 1000)
            moved = bag.transform("map", "base", step * 10 * MILLI, (1000 * run + step, 0, 0))
            bag.tf(TODAY + n * 10 * MILLI, moved)
    with viewing_frames(bag.path, bag.count) as frames:
        for run in range(3):
            for offset in (50, 5000, 9900):
                at = TODAY + run * 10 * SECOND + offset * MILLI
                found = [frames.x("base", stamp * MILLI, at=at) for stamp in (15, 7005, 9995)]
                assert found == [1000 * run + step for step in (1.5, 700.5, 999)]


def test_samples_that_were_logged_out_of_order(tmp_path):
    with writing_bag(tmp_path) as bag:
        for n, step in enumerate([1, 2, 4, 3, 5, 7, 6, 8, 9]):
            bag.tf(n, bag.transform("map", "base", step * MILLI, (step**2, 0, 0)))
    with viewing_frames(bag.path, bag.count) as frames:
        for at in (0, 8):
            found = [frames.x("base", step * MILLI + MILLI // 2, at=at) for step in range(1, 9)]
            assert found == [(step**2 + (step + 1) ** 2) / 2 for step in range(1, 9)]


def test_the_cursor_stands_in_for_a_missing_stamp(tmp_path):
    with writing_bag(tmp_path) as bag:
        for n in range(1, 4):
            bag.tf(
                n * SECOND,
                bag.transform("map", "base", (100 + n) * SECOND, (n, 0, 0)),
                bag.transform("map", "unstamped", 0, (n, 0, 0)),
            )
    at = 1250 * MILLI
    with viewing_frames(bag.path, bag.count) as frames:
        assert frames.x("base", at=at) == matrix_of(frames.tree(at=at)["base"])[0, 3] == 1.25
        assert frames.x("base", TODAY, at=at) == 1.25, "that stamp is of another clock"
        assert frames.x("unstamped", 102 * SECOND, at=at) == 1.25
        assert frames.x("base", at=9 * SECOND) == frames.x("base") == 3
        assert frames.ask(at=0)["frames"] == []


def test_a_child_changes_its_parent(tmp_path):
    with writing_bag(tmp_path) as bag:
        mounts = [
            bag.transform("room", name, 0, (x, 0, 0)) for name, x in [("table", 10), ("hand", 20)]
        ]
        bag.tf(0, *mounts, topic="/robot1/tf_static")
        for n, parent in enumerate(["table", "table", "hand", "hand"], 1):
            cup = bag.transform(parent, "cup", n * SECOND, (n, 0, 0))
            bag.write("/cup", n * SECOND, cup)
    with viewing_frames(bag.path, bag.count) as frames:
        assert [frames.x("cup", n * 500 * MILLI) for n in (3, 5, 6, 7)] == [11.5, 12, 23, 23.5]
        assert [frames.tree(at=n * SECOND)["cup"]["parent"] for n in (2, 3)] == ["table", "hand"]


def test_a_fault_is_that_frames_alone(tmp_path):
    with writing_bag(tmp_path) as bag:
        bag.tf(
            SECOND,
            bag.transform("map", "good", SECOND, (1, 0, 0), (0, 0, 0, 2)),
            bag.transform("map", "zero", SECOND, rotation=(0, 0, 0, 0)),
            bag.transform("zero", "below", SECOND, (2, 0, 0)),
            bag.transform("map", "nan", SECOND, rotation=(0, np.nan, 0, 1)),
            bag.transform("map", "far", SECOND, (np.inf, 0, 0)),
            *(bag.transform(*pair, SECOND) for pair in ["ab", "ba", "bc", "ss", "xy"]),
        )
        bag.tf(2 * SECOND, bag.transform("map", "good", 2 * SECOND, rotation=(0, 0, 0, 0)))
    at = 1500 * MILLI
    with viewing_frames(bag.path, bag.count) as frames:
        tree = frames.tree(at=at)
        assert_close(matrix_of(tree["good"]), rigid((1, 0, 0)))
        errors = {name: frame["error"] for name, frame in tree.items() if not frame["matrix"]}
        rotation = 'the transform of "{}" has a rotation that is zero or not finite'
        assert errors == {
            "zero": rotation.format("zero"),
            "below": rotation.format("zero"),
            "nan": rotation.format("nan"),
            "far": 'the transform of "far" has a number that is not finite',
            **dict.fromkeys("abc", 'the parents of these frames form a cycle: "a", "b"'),
            "s": 'the parents of these frames form a cycle: "s"',
            **{name: f'no transform links "{name}" to "map"' for name in "xy"},
        }
        assert [tree[name]["parent"] for name in "abcs"] == [None, None, "b", None]
        assert frames.x("below", fixed_frame="zero") == 2
        assert frames.look_up("nowhere")["error"] == 'no transform links "nowhere" to "map"'
        assert_close(frames.matrix(""), np.eye(4))
        assert_close(frames.matrix("nowhere", fixed_frame="nowhere"), np.eye(4))


def test_robots_with_the_same_frames_do_not_take_turns(tmp_path):
    with writing_bag(tmp_path) as bag:
        for n in range(6):
            bag.tf(n, bag.transform("map", "base", 1, (n % 2, 0, 0)), topic=f"/robot{n % 2}/tf")
    with viewing_frames(bag.path, bag.count) as frames:
        assert {frames.x("base", at=n) for n in range(6)} == {0}


def test_foxgloves_lists(tmp_path):
    def sample(second):
        return fox.FrameTransform(
            timestamp=fox.Timestamp(second, 0),
            parent_frame_id="map",
            child_frame_id="base",
            translation=fox.Vector3(x=second**2),
        )

    batches = [fox.FrameTransforms(transforms=[*map(sample, range(n, n + 50))]) for n in (1, 51)]
    with from_foxglove(tmp_path, *batches) as views:
        lookups = [{"frame": "base", "stamp": n * SECOND // 2} for n in (0, 5, 101, 199, 300)]
        answer = views.server.ask("/api/transforms", {"lookups": lookups})
    assert [matrix_of(each)[0, 3] for each in answer["lookups"]] == [1, 6.5, 2550.5, 9900.5, 10_000]


def test_our_own_types_on_a_timeline_of_steps(tmp_path):
    with tr.Recording("rover") as rec:
        rec.save(tmp_path / "run.mcap")
        for name, x in [("lidar", 100), ("camera", 200)]:
            rec.log("/mounts", tr.Transform3D("base", name, (x, 0, 0)), static=True)
        rec.channel("/antenna", latch=True).log(tr.Transform3D("base", "antenna", (300, 0, 0)))
        for step in (0, 10, 20):
            rec.set_time("step", sequence=step)
            rec.log("/tf", tr.Transform3D("map", "base", (step, 0, 0)))
            rec.log("/objects/ball", tr.Transform3D("map", f"ball{step}"))
            if step == 10:
                rec.clear("/objects", recursive=True)
    with viewing_all(tmp_path / "run.mcap") as frames:
        tree = frames.tree(timeline="step", at=4)
        assert {name: (matrix_of(f)[0, 3], f["static"]) for name, f in tree.items()} == {
            "map": (0, False),
            "base": (4, False),
            "ball0": (0, False),
            "lidar": (104, True),
            "camera": (204, True),
            "antenna": (304, True),
        }
        for at, balls in [(10, []), (15, []), (20, ["ball20"])]:
            assert [n for n in frames.tree(timeline="step", at=at) if "ball" in n] == balls


def test_reruns_entities(tmp_path):
    shear = np.array([[1, 2, 0], [0, 1, 0], [0, 0, 3]])
    with writing(tmp_path / "run.rrd") as rec:
        rec.set_time("frame", sequence=0)
        turn = rr.RotationAxisAngle([0, 0, 1], radians=0.5)
        rec.log("world/arm", rr.Transform3D(translation=[1, 2, 3], rotation=turn, scale=[2, 3, 4]))
        rec.log("world/arm/bare/hand", rr.Transform3D(mat3x3=shear))
        inverse = rr.TransformRelation.ChildFromParent
        rec.log("world/eye", rr.Transform3D(translation=[4, 0, 0], scale=2, relation=inverse))
        rec.set_time("frame", sequence=10)
        rec.log("world/arm", rr.Transform3D(quaternion=quaternion((1, 0, 0), 1)))
        rec.set_time("frame", sequence=20)
        rec.log("world/arm", rr.Clear(recursive=False))
    arm = rigid((1, 2, 3), angle=0.5) @ np.diag([2, 3, 4, 1])
    hand = np.eye(4)
    hand[:3, :3] = shear
    with viewing_all(tmp_path / "run.rrd") as frames:
        for at, expected in [(5, arm), (10, rigid(axis=(1, 0, 0), angle=1)), (20, np.eye(4))]:
            found = frames.matrix("/world/arm/bare/hand/points", timeline="frame", at=at)
            assert_close(found, expected @ hand, 1e-6)
        eye = np.linalg.inv(rigid((4, 0, 0)) @ np.diag([2, 2, 2, 1]))
        assert_close(frames.matrix("tf#/world/eye"), eye)
        assert_close(frames.matrix("/elsewhere"), np.eye(4))
        assert frames.ask()["fixed_frame"] == "/"
        assert frames.tree()["/world/arm/bare"]["parent"] == "/world/arm"


def test_reruns_named_frames(tmp_path):
    def edge(parent, child, x):
        return rr.Transform3D(translation=[x, 0, 0], parent_frame=parent, child_frame=child)

    with writing(tmp_path / "run.rrd") as rec:
        rec.log("mounts", edge("tf#/", "map", 1000), static=True)
        rec.log("mounts", edge("base", "lidar", 7), static=True)
        rec.log("mounts", edge("base", "lidar", 100), static=True)
        rec.log("mounts", edge("base", "camera", 200), static=True)
        for n in range(3):
            rec.set_time("frame", sequence=n)
            rec.log("moving", edge("map", "base", n))
            if n == 0:
                rec.log("moving", edge("map", "dock", 50))
    with viewing_all(tmp_path / "run.rrd") as frames:
        tree = frames.tree(timeline="frame", at=1)
    assert {name: matrix_of(frame)[0, 3] for name, frame in tree.items()} == {
        "/": 0,
        "map": 1000,
        "base": 1001,
        "dock": 1050,
        "lidar": 1101,
        "camera": 1201,
    }


def test_with_no_transforms_all_is_in_one_place(tmp_path):
    with writing_bag(tmp_path) as bag:
        bag.joints(0, elbow=1)
    with viewing_frames(bag.path, 1) as frames:
        assert frames.ask() == {"fixed_frame": None, "frames": [], "lookups": []}
        assert_close(frames.matrix("lidar", 5, fixed_frame="map"), np.eye(4))


def test_wrong_requests(tmp_path):
    with writing_bag(tmp_path) as bag:
        bag.tf(0, bag.transform("map", "base"))
    with viewing_frames(bag.path, 1) as frames:
        for request, status, cause in [
            ({"lookups": [{"frame": "a"}] * 4097}, 400, "at most 4096"),
            ({"lookups": ["base"]}, 400, '"lookups" must be an array'),
            ({"lookups": [{"frame": "a", "stamp": "soon"}]}, 400, '"stamp" must be'),
            ({"timeline": "steps"}, 404, "no timeline"),
            ({"recording": "other"}, 404, "no recording"),
        ]:
            actual, answer = frames.server.request("/api/transforms", request)
            assert (actual, cause in answer["error"]) == (status, True), answer
        extremes = [{"frame": "base", "stamp": str(stamp)} for stamp in (-(2**63), 2**63 - 1)]
        assert all(each["matrix"] for each in frames.ask(lookups=extremes)["lookups"])


def test_the_demos_lidar_sees_its_room(tmp_path):
    path = tmp_path / "rover.mcap"
    succeed("demo", "--no-open", "--port", 0, "--seconds", 1, "-o", path)
    with viewing_all(path) as frames:

        def items(topic):
            return unpack(frames.server.ask("/api/scene", {"topic": topic}))["items"]

        (scan,), (room,) = items("/lidar"), items("/room")
        room_from_lidar = frames.matrix(scan["frame_id"], scan["stamp"], fixed_frame="room")
        drawn = ["/robot_description", "/route", "/trail", "/map", "/camera/calibration"]
        for topic in drawn:
            assert items(topic), topic
            for item in items(topic):
                assert item["shapes"], item
                assert frames.look_up(item["frame_id"], item["stamp"])["error"] is None
        assert_close(frames.matrix("camera", fixed_frame="rover")[:3, 2], [1, 0, 0])
    assert room_from_lidar[0, 3] > 1, "the rover has moved"
    points = scan["shapes"][0]["positions"] @ room_from_lidar[:3, :3].T + room_from_lidar[:3, 3]
    # Each triangle is half of a rectangle that is square to the axes.
    faces = room["shapes"][0]["positions"][room["shapes"][0]["indices"]]
    nearest = np.clip(points[:, None], faces.min(axis=1), faces.max(axis=1))
    assert np.linalg.norm(nearest - points[:, None], axis=2).min(axis=1).max() < 1e-3


@needs_shared
@pytest.mark.parametrize(
    "name", ["converted/turtlesim.mcap", "lichtblick-suite-lichtblick/example.bag"]
)
def test_the_corpuss_turtles(name):
    path = SHARED / "corpus" / name
    samples = []
    for line in cat(path, "--topic", "/tf"):
        (each,) = line["message"]["transforms"]
        if each["child_frame_id"] == "turtle2":
            seconds, nanos = each["header"]["stamp"].values()
            shift, turn = each["transform"].values()
            angle = 2 * np.arctan2(turn["z"], turn["w"])
            samples.append((seconds * SECOND + nanos, rigid([*shift.values()], angle=angle)))
    with viewing_all(path) as frames:
        assert frames.tree()["carrot"]["static"]
        for stamp in range(samples[0][0], samples[-1][0], 777 * MILLI):
            assert_close(frames.matrix("turtle2", stamp), at_stamp(samples, stamp))

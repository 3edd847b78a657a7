"""`tailrace record` and `tailrace serve`, which pass on what was logged elsewhere."""

import itertools
import json
import struct
import time

import pytest
from mcap.reader import make_reader
from mcap.writer import Writer
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability
from rosbags.typesys import Stores, get_typestore

import tailrace as tr
from command import ROOT, SHARED, cat, get, info, merge, needs_shared, row, run, topic_counts
from films import encode
from recordings import counting, stock_messages
from sockets import ROOMY, Bridge, Client, Link, running, wait_until

SECOND = 10**9
ROS = get_typestore(Stores.ROS2_JAZZY)


def files_of(folder):
    return sorted(folder.glob("*.mcap"))


def test_each_file_of_a_late_recording_shows_what_the_live_view_did(rec, tmp_path):
    rec.save(tmp_path / "robot.mcap")
    server = rec.serve(**ROOMY)
    rec.set_clock(1 * SECOND)
    rec.log("/calibration", {"fx": 525}, static=True)
    rec.log("/gone", {"n": 1}, static=True)
    rec.channel("/mode", latch=True).log({"name": "auto"})
    for child in ("lidar", "camera"):
        rec.log("/tf", tr.Transform3D(parent_frame_id="base", child_frame_id=child))
    rec.attach("map.txt", "walls")
    rec.set_clock(3600 * SECOND)
    folder = tmp_path / "run"
    options = ["--rotate-every", "10s", "--keep", 3, "--until", "end", "--label", "site=pier"]
    with running("record", server.url, "-o", folder, *options) as recorder:
        recorder.line()
        rec.clear("/gone", static=True)
        for n in range(60):
            rec.set_clock((3600 + n) * SECOND)
            rec.set_time("frame", sequence=n)
            rec.log("/n", {"n": n})
        rec.close()
        assert recorder.end() == ""

    files = files_of(folder)
    assert [path.name for path in files] == [f"rover-{n:06}.mcap" for n in (4, 5, 6)]
    for path in files:
        assert get(path, "/calibration") == {"fx": 525}
        assert row(path, 'SELECT name, epoch(log_time), robot, site FROM "/mode"') == [
            "auto",
            1,
            "r7",
            "pier",
        ]
        assert row(path, 'SELECT list(child_frame_id) FROM "/tf"') == [["lidar", "camera"]]
        described = info(path)
        assert "/gone" not in topic_counts(path)
        assert [each["id"] for each in described["recordings"]] == ["r1"]
        assert [each["name"] for each in described["sources"][0]["attachments"]] == ["map.txt"]
        times = [message.log_time for _, message in stock_messages(path)]
        assert max(times) - min(times) < 10 * SECOND
    assert row(folder, 'SELECT count(*), sum(frame - n) FROM "/n"') == [30, 0]
    assert cat(merge(tmp_path / "all.mcap", folder, tmp_path / "robot.mcap")) == cat(
        tmp_path / "robot.mcap"
    )


def test_a_robot_that_restarts_leaves_its_old_static_data_behind(tmp_path):
    with tr.Recording("probe") as probe:
        port = probe.serve(port=0).port
    with running(
        "record", f"ws://127.0.0.1:{port}", "-o", tmp_path, "--rotate-every", "10s"
    ) as run:
        assert "waiting for the server" in run.process.stderr.readline()
        for boot in (1, 2):
            with tr.Recording("rover", id=f"boot{boot}") as rec:
                rec.set_clock(100 * boot * SECOND)
                rec.log("/boot", {"n": boot}, static=True)
                rec.serve(**ROOMY | {"port": port})
                rec.log("/probe", {})
                wait_until(lambda: rec.has_sinks("/probe"))
                rec.log("/n", {"n": 1})
                rec.log("/n", {"n": 2}, time_ns=(100 * boot + 20) * SECOND)
        run.end(interrupt=True)
    assert row(tmp_path, 'SELECT list(n ORDER BY n) FROM "/boot"') == [[1, 2]]
    assert row(tmp_path, 'SELECT count(*) FROM "/n"') == [4]
    assert [each["id"] for each in info(files_of(tmp_path)[-1])["recordings"]] == ["boot2"]


def test_a_robot_that_comes_back_through_a_restarted_relay_is_whole_again(rec, tmp_path):
    rec.set_clock(0)
    rec.log("/calibration", {"fx": 525}, static=True)
    rec.log("/n", {"n": 0})
    with Link(rec.serve(**ROOMY).port) as link, running("serve", link.url, "--port", 0) as relay:
        url = relay.url()
        with running("record", url, "-o", tmp_path, "--rotate-every", "10s") as recorder:
            wait_until(lambda: "fx" in run("cat", tmp_path).out)
            relay.end(interrupt=True)
            link.cut()
            with running("serve", link.url, "--port", url.rpartition(":")[2]) as again:
                while not recorder.process.stderr.readline().endswith("connected\n"):
                    pass
                time.sleep(0.2)
                link.is_up = True
                seconds = itertools.count(20, 20)

                def has_rotated():
                    rec.log("/n", {"n": 1}, time_ns=next(seconds) * SECOND)
                    return len(files_of(tmp_path)) > 2

                wait_until(has_rotated)
                again.end(interrupt=True)
            recorder.end(interrupt=True)
    assert row(files_of(tmp_path)[-1], 'SELECT fx, robot FROM "/calibration"') == [525, "r7"]


def test_the_latched_message_that_came_last_counts_when_a_clock_steps_back(tmp_path):
    with Bridge() as bridge:
        for topic in ("/map", "/chatter"):
            bridge.advertise(topic, "std_msgs/msg/String", "string data")
        options = ["--rotate-every", "10s", "--until", "end"]
        with running("record", bridge.url, "-o", tmp_path, *options) as recorder:
            wait_until(lambda: bridge.subscribes)
            bridge.publish("/map", 1000 * SECOND, text("old"))
            bridge.publish("/map", 1 * SECOND, text("new"))
            bridge.publish("/chatter", 2000 * SECOND, text(""))
            bridge.close_clients()
            recorder.end()
    assert get(files_of(tmp_path)[1], "/map") == {"data": "new"}


def ros(name, **fields):
    return ROS.types[name.replace("/", "/msg/")](**fields)


def transforms(*children):
    header = ros(
        "std_msgs/Header", stamp=ros("builtin_interfaces/Time", sec=0, nanosec=0), frame_id=""
    )
    transform = ros(
        "geometry_msgs/Transform",
        translation=ros("geometry_msgs/Vector3", x=0, y=0, z=0),
        rotation=ros("geometry_msgs/Quaternion", x=0, y=0, z=0, w=1),
    )
    stamped = [
        ros("geometry_msgs/TransformStamped", header=header, child_frame_id=c, transform=transform)
        for c in children
    ]
    message = ros("tf2_msgs/TFMessage", transforms=stamped)
    return bytes(ROS.serialize_cdr(message, "tf2_msgs/msg/TFMessage"))


def text(data):
    return bytes(ROS.serialize_cdr(ros("std_msgs/String", data=data), "std_msgs/msg/String"))


def test_a_bag_lists_another_program_s_file_whose_channel_has_no_count(tmp_path):
    with (tmp_path / "earlier.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start(profile="ros2")
        schema = writer.register_schema("std_msgs/msg/String", "ros2msg", b"string data")
        said, _ = (writer.register_channel(topic, "cdr", schema) for topic in ("/said", "/silent"))
        writer.add_message(said, SECOND, text("early"), SECOND)
        writer.finish()
    with Bridge() as bridge:
        bridge.advertise("/chatter", "std_msgs/msg/String", "string data")
        with running("record", bridge.url, "-o", tmp_path, "--until", "end") as recorder:
            wait_until(lambda: bridge.subscribes)
            bridge.publish("/chatter", 2 * SECOND, text("late"))
            bridge.close_clients()
            assert recorder.end() == ""
    with AnyReader([tmp_path]) as bag:
        counts = {connection.topic: connection.msgcount for connection in bag.connections}
    assert counts == {"/said": 1, "/silent": 0, "/chatter": 1}


@pytest.mark.parametrize("latch", [[], ["--latch", "/mo*"]], ids=["default", "chosen"])
def test_a_bridge_becomes_a_bag_whose_files_stand_alone(tmp_path, latch):
    with Bridge() as bridge:
        for topic in ("/tf_static", "/tf", "/robot_description", "/mode", "/chatter"):
            name = "tf2_msgs/msg/TFMessage" if "tf" in topic else "std_msgs/msg/String"
            bridge.advertise(topic, name, ROS.generate_msgdef(name, ros_version=2)[0])
        for children in (["lidar", "imu"], ["camera"]):
            bridge.publish("/tf_static", SECOND, transforms(*children), latch=True)
        for topic in ("/robot_description", "/mode"):
            bridge.publish(topic, SECOND, text(topic), latch=True)
        options = ["--rotate-every", "10s", "--until", "end", *latch]
        with running("record", bridge.url, "-o", tmp_path, *options) as recorder:
            wait_until(lambda: bridge.subscribes)
            bridge.publish("/tf", SECOND, transforms("arm"))
            for n in range(1, 31):
                bridge.publish("/chatter", n * SECOND, text(str(n)))
                bridge.publish("/tf", n * SECOND, transforms("base"))
            bridge.close_clients()
            assert recorder.end() == ""

    latched = "/mode" if latch else "/robot_description"
    last = files_of(tmp_path)[2]
    expected = {"/tf_static": 2, "/tf": 12, latched: 1, "/chatter": 10}
    assert topic_counts(last) == expected
    assert info(last)["sources"][0]["profile"] == "ros2"
    once = {"/tf_static": 2, "/tf": 31, "/robot_description": 1, "/mode": 1, "/chatter": 30}
    assert topic_counts(tmp_path) == once
    with AnyReader([tmp_path]) as bag:
        said = [
            bag.deserialize(data, connection.msgtype).data
            for connection, _, data in bag.messages()
            if connection.topic == "/chatter"
        ]
        assert said == [str(n) for n in range(1, 31)]
        (qos,) = next(c for c in bag.connections if c.topic == latched).ext.offered_qos_profiles
        assert qos.durability == QosDurability.TRANSIENT_LOCAL


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["run.mcap", "-o", "run"], 1, "starts with ws://"),
        (["ws://127.0.0.1:1", "-o", "/dev/null/run"], 1, "cannot create"),
        (["ws://127.0.0.1:1", "-o", "run", "--rotate-size", "big"], 2, "not a size"),
        (["ws://127.0.0.1:1", "-o", "run", "--rotate-every", "10"], 2, "not a duration"),
    ],
)
def test_record_refuses_before_it_connects(tmp_path, arguments, status, cause):
    assert cause in run("record", *arguments, cwd=tmp_path).one_line(status)


def test_a_replay_starts_at_an_offset(tmp_path):
    path = counting(tmp_path / "run.mcap", range(100, 110))
    options = ["--port", 0, "--start", "+7ns", "--until", "end"]
    with running("serve", path, *options) as serve, Client(serve.url()) as client:
        client.subscribe("/n")
        assert [each.time for each in client.messages()] == [107, 108, 109]


def test_a_replay_waits_for_its_client_and_keeps_the_pace(tmp_path):
    with tr.Recording("rover") as rec:
        rec.save(tmp_path / "run.mcap")
        rec.log("/calibration", {"fx": 525}, static=True)
        rec.channel("/mode", latch=True).log({"name": "auto"}, time_ns=0)
        for n in range(100):
            rec.log("/n", {"n": n}, time_ns=n * SECOND)
    options = ["--port", 0, "--speed", 50, "--start", "50s", "--until", "end"]
    with running("serve", tmp_path / "run.mcap", *options) as serve, Client(serve.url()) as client:
        time.sleep(0.5)
        start = time.monotonic()
        client.subscribe("/n", "/mode", "/calibration")
        got = list(client.messages())
        assert time.monotonic() - start > 49 / 50
        assert serve.end() == ""
    assert {each.topic for each in got[:2]} == {"/calibration", "/mode"}
    assert [each.time for each in got[2:]] == [n * SECOND for n in range(50, 100)]
    assert client.times == sorted(client.times)
    assert 50 * SECOND <= client.times[0] < client.times[-1] <= 99 * SECOND


def test_a_loop_is_new_to_foxglove_and_a_repeat_to_tailrace(tmp_path):
    path = counting(tmp_path / "run.mcap", range(3))
    with running("serve", path, "--port", 0, "--loop") as serve:
        url = serve.url()
        with Client(url) as client:
            client.subscribe("/n")
            assert [each.time for each in client.take(7)] == [0, 1, 2, 0, 1, 2, 0]
            with running("cat", "--follow", url) as follower:
                assert sorted(json.loads(follower.line())["log_time"] for _ in range(3)) == [
                    0,
                    1,
                    2,
                ]
                client.take(20)
                serve.end(interrupt=True)
                assert follower.process.stdout.read() == ""


def test_a_growing_folder_is_served_live(rec, tmp_path):
    rec.save(tmp_path / "run", rotate_every=10)
    rec.log("/calibration", {"fx": 525}, static=True)
    for n in range(25):
        rec.log("/n", {"n": n}, time_ns=n * SECOND)
    rec.flush()
    with running("serve", tmp_path / "run", "--port", 0, "--until", "end") as serve:
        with Client(serve.url()) as client:
            client.subscribe("/n", "/calibration")
            assert client.take(1)[0].data == b'{"fx":525}'
            for n in range(25, 45):
                rec.log("/n", {"n": n}, time_ns=n * SECOND)
            rec.close()
            assert [each.time // SECOND for each in client.messages()] == list(range(25, 45))
        assert serve.end() == ""


def test_another_programs_video_is_served_from_its_last_keyframe(rec, tmp_path):
    rec.save(tmp_path / "ours.mcap")
    options = {"x264-params": "keyint=30:min-keyint=30:scenecut=0:bframes=0:repeat-headers=1"}
    for n, packet in enumerate(encode("libx264", 46, 30, options)):
        rec.log("/camera", tr.CompressedVideo(data=bytes(packet), format="h264"), time_ns=n)
    rec.close()
    path = tmp_path / "theirs.mcap"
    with (tmp_path / "ours.mcap").open("rb") as ours, path.open("wb") as theirs:
        frames = list(make_reader(ours).iter_messages(topics=["/camera"]))
        schema, writer = frames[0][0], Writer(theirs)
        writer.start()
        schema_id = writer.register_schema(schema.name, schema.encoding, schema.data)
        channel_id = writer.register_channel("/camera", "protobuf", schema_id)
        for _, _, frame in frames:
            writer.add_message(channel_id, frame.log_time, frame.data, frame.log_time)
        writer.finish()
    with running("serve", path, "--port", 0, "--follow") as serve, Client(serve.url()) as client:
        client.subscribe("/camera")
        assert [message.time for message in client.take(16)] == list(range(30, 46))


def test_serving_a_bridge_gives_its_latched_topics_to_late_clients():
    with Bridge() as bridge:
        bridge.advertise("/map", "test_msgs/msg/Count", "int32 n")
        with running("serve", bridge.url, "--port", 0) as serve:
            url = serve.url()
            wait_until(lambda: bridge.subscribes)
            bridge.publish("/map", 5, b"\0\1\0\0" + struct.pack("<i", 7))
            for _ in range(2):
                assert get(url, "/map") == {"n": 7}


def replayed(source, *options):
    with running("serve", source, "--port", 0, "--speed", 1e6, "--until", "end") as serve:
        lines = cat(serve.url(), "--listen", "1m", *options)
        assert serve.end() == ""
    return lines


def essence(lines):
    return sorted(json.dumps([each["topic"], each["log_time"], each["message"]]) for each in lines)


def test_our_own_files_come_through_whole():
    for name in ("run", "clip.mcap"):
        source = ROOT / "tests/formats/profile-1" / name
        assert replayed(source) == cat(source)


def test_rerun_and_csv_come_through_as_json(tmp_path):
    (tmp_path / "log.csv").write_text("time,volts\n2024-05-15T08:30:00Z,24.5\n")
    for source in (tmp_path / "log.csv", sorted(ROOT.glob("tests/formats/rerun/*.rrd"))[-1]):
        assert essence(replayed(source)) == essence(cat(source))


@needs_shared
@pytest.mark.parametrize(
    "name", ["converted/husky.mcap", "lichtblick-suite-lichtblick/example.bag"]
)
def test_a_real_robots_recording_comes_through(name):
    assert essence(replayed(SHARED / "corpus" / name)) == essence(cat(SHARED / "corpus" / name))

"""A URDF in /api/scene and /api/transforms, with meshes that trimesh writes."""

import os
from contextlib import contextmanager

import numpy as np
import pytest
import trimesh

import tailrace as tr
from command import run
from frames import SECOND, assert_close, matrix_of, rigid, viewing_frames, writing_bag
from media import unpack

ARM = """<?xml version="1.0"?>
<!-- Written for this test. -->
<robot name="arm">
  <material name="red"><color rgba="1 0 0 1"/></material>
  <link name="footprint"/>
  <link name="base">
    <visual>
      <origin xyz="1 2 3" rpy="0.1 0.2 0.3"/>
      <geometry><box size="0.1 0.2 0.4"/></geometry>
      <material name="red"/>
    </visual>
    <visual>
      <geometry><cylinder radius="0.5" length="2"/></geometry>
      <material name="glass"/>
    </visual>
    <collision><geometry><sphere radius="9"/></geometry></collision>
  </link>
  <link name="upper">
    <visual>
      <geometry><sphere radius="0.25"/></geometry>
      <material name="glass"><color rgba="0 0 1 0.2"/></material>
    </visual>
  </link>
  <link name="left"/>
  <link name="right"/>
  <joint name="mount" type="fixed">
    <parent link="footprint"/><child link="base"/><origin xyz="0 0 0.5"/>
  </joint>
  <joint name="shoulder" type="continuous">
    <parent link="base"/><child link="upper"/>
    <origin xyz="1 0 0" rpy="0.1 0.2 0.3"/><axis xyz="0 2 0"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="upper"/><child link="left"/>
  </joint>
  <joint name="other grip" type="prismatic">
    <parent link="upper"/><child link="right"/>
    <mimic joint="grip" multiplier="-2" offset="0.25"/>
  </joint>
</robot>
"""
ROLL_PITCH_YAW = (
    rigid(angle=0.3) @ rigid(axis=(0, 1, 0), angle=0.2) @ rigid(axis=(1, 0, 0), angle=0.1)
)
SHOULDER = rigid((1, 0, 0.5)) @ ROLL_PITCH_YAW

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 3]])
TRIANGLE = trimesh.Trimesh(CORNERS, [[0, 1, 2]])
COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="centimetre" meter="0.01"/><up_axis>{up}</up_axis></asset>
{libraries}
<library_geometries><geometry id="g"><mesh>
  <source id="p"><float_array id="a" count="9">0 0 0 100 0 0 0 200 300</float_array>
    <technique_common><accessor source="#a" count="3" stride="3">
      <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
    </accessor></technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p>
  </triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g">
  {binding}
</instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene>
</COLLADA>"""
GREEN = {
    "libraries": """<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong>
      <diffuse><color>0 1 0 1</color></diffuse></phong></technique></profile_COMMON></effect>
      </library_effects><library_materials><material id="green"><instance_effect url="#e"/>
      </material></library_materials>""",
    "binding": """<bind_material><technique_common><instance_material symbol="m" target="#green"/>
      </technique_common></bind_material>""",
}


def put(path, content=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content or TRIANGLE.export(file_type=path.suffix[1:].lower())
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def make_package(folder, name="bot"):
    put(folder / "package.xml", f'<package format="3"><name>{name}</name></package>')
    put(folder / "meshes/part.stl")
    return folder


def with_meshes(*addresses):
    """The links are named 0, 1 and so on."""
    link = """<link name="{}"><visual><origin xyz="0 0 10"/>
      <geometry><mesh filename="{}" scale="2 3 4"/></geometry>
      <material name=""><color rgba="1 0 0 1"/></material></visual></link>"""
    return f"<robot>{''.join(link.format(*each) for each in enumerate(addresses))}</robot>"


@contextmanager
def showing(folder, urdf, *package_paths):
    with writing_bag(folder) as bag:
        bag.urdf(urdf)
    options = [word for path in package_paths for word in ("--package-path", path)]
    with viewing_frames(bag.path, 1, *options) as frames:
        yield frames


def links(frames, topic="/robot_description", **request):
    answer = frames.server.ask("/api/scene", {"topic": topic, **request})
    return {item["id"]: item for item in unpack(answer)["items"]}


def rotation_of(xyzw):
    return trimesh.transformations.quaternion_matrix(np.roll(xyzw, 1))[:3, :3]


def corners_of(item):
    assert item["error"] is None
    (mesh,) = item["shapes"]
    scaled = mesh["positions"][mesh["indices"][0]] * mesh["scale"]
    return scaled @ rotation_of(mesh["orientation"]).T + mesh["position"]


def test_each_link_with_visuals_is_an_item(tmp_path):
    with writing_bag(tmp_path, ros=1) as bag:
        bag.urdf(ARM, time=5 * SECOND, topic="/left/robot_description")
    with viewing_frames(bag.path, 1) as frames:
        items = links(frames, "/left/robot_description", at=0)
    assert [(i["frame_id"], i["stamp"]) for i in items.values()] == [
        ("base", None),
        ("upper", None),
    ]
    shapes = [*items["base"]["shapes"], *items["upper"]["shapes"]]
    assert [(shape["solid"], *shape["colors"].tolist()) for shape in shapes] == [
        ("box", [255, 0, 0, 255]),
        ("cylinder", [0, 0, 255, 51]),
        ("sphere", [0, 0, 255, 51]),
    ]
    sizes = [shape["sizes"][0] for shape in shapes]
    assert_close(sizes, [[0.1, 0.2, 0.4], [1, 1, 2], [0.5, 0.5, 0.5]], 1e-6)
    assert_close(shapes[0]["positions"], [[1, 2, 3]])
    assert_close(rotation_of(shapes[0]["orientations"][0]), ROLL_PITCH_YAW[:3, :3], 1e-6)


def test_joints_stand_at_zero_with_no_states(tmp_path):
    with showing(tmp_path, ARM) as frames:
        tree = frames.tree()
        assert frames.ask()["fixed_frame"] == "footprint"
    assert (tree["base"]["static"], tree["upper"]["static"]) == (True, False)
    assert_close(matrix_of(tree["left"]), SHOULDER)
    assert_close(matrix_of(tree["right"]), SHOULDER @ rigid((0.25, 0, 0)))


def test_joint_states_move_the_joints(tmp_path):
    with writing_bag(tmp_path) as bag:
        bag.urdf(ARM)
        # Two drivers share the topic, and the shoulder's angle wraps around.
        bag.joints(1 * SECOND, shoulder=3)
        bag.joints(1 * SECOND, grip=0.1, unknown=5)
        bag.joints(2 * SECOND, shoulder=-3)
        bag.joints(3 * SECOND, grip=0.5)
        bag.joints(4 * SECOND, grip=np.nan)
    with viewing_frames(bag.path, bag.count) as frames:
        upper = SHOULDER @ rigid(axis=(0, 1, 0), angle=np.pi)
        assert_close(frames.matrix("left", 3 * SECOND // 2), upper @ rigid((0.2, 0, 0)))
        assert_close(frames.matrix("right", at=3 * SECOND // 2), upper @ rigid((-0.15, 0, 0)))
        errors = {name: frame["error"] for name, frame in frames.tree().items() if frame["error"]}
    cause = 'the joint "grip" has a number that is not finite'
    assert errors == {"left": cause, "right": cause}


def test_transforms_outrank_joints(tmp_path):
    with writing_bag(tmp_path) as bag:
        bag.urdf(ARM)
        bag.tf(0, bag.transform("odom", "base", 1, (5, 0, 0)), bag.transform("upper", "right", 1))
    with viewing_frames(bag.path, bag.count) as frames:
        tree = frames.tree()
    assert tree["footprint"]["parent"] == "base", "or it would be cut off"
    assert_close(matrix_of(tree["footprint"]), rigid((5, 0, -0.5)))
    assert_close(matrix_of(tree["right"]), rigid((5, 0, -0.5)) @ SHOULDER)


def test_each_format_of_mesh(tmp_path):
    package = make_package(tmp_path / "bot")
    names = ["a b.STL", "a.obj", "a.glb", "plain.dae", "green.dae"]
    for name in names[:3]:
        put(package / name)
    put(package / "plain.dae", COLLADA.format(up="Y_UP", libraries="", binding=""))
    put(package / "green.dae", COLLADA.format(up="Z_UP", **GREEN))
    addresses = [f"package://bot/{name.replace(' ', '%20')}" for name in names]
    with showing(tmp_path, with_meshes(*addresses), package) as frames:
        items = dict(zip(names, links(frames).values(), strict=True))
    for name, item in items.items():
        upright = CORNERS[:, [0, 2, 1]] * [1, -1, 1] if name == "a.glb" else CORNERS
        assert_close(corners_of(item), upright * [2, 3, 4] + [0, 0, 10], 1e-5)
        color = [0, 255, 0, 255] if name == "green.dae" else [255, 0, 0, 255]
        assert item["shapes"][0]["colors"].tolist() == [color], name


@pytest.mark.parametrize(
    ("folder", "given"),
    [
        ("checkout", "checkout"),
        ("ws/src/repo/description", "ws/"),
        ("ws/install/bot/share/bot", "ws/install"),
        ("jazzy/share/bot", "jazzy"),
    ],
)
def test_where_a_package_is_found(tmp_path, folder, given):
    make_package(tmp_path / folder)
    for ignored in ("ws/build", "ws/install"):
        put(tmp_path / ignored / "COLCON_IGNORE", "\n")
    put(make_package(tmp_path / "ws/build/bot") / "meshes/part.stl", "stale")
    (tmp_path / "ws/again").symlink_to(tmp_path / "ws")
    other = make_package(tmp_path / "other", "other")
    addresses = [
        "package://bot/meshes/part.stl",
        "package://bot/urdf/../meshes/part.stl",
        "package://other/meshes/part.stl",
        f"file://{tmp_path / folder}/meshes/part.stl",
        "file:///opt/on_the_robot/share/bot/meshes/part.stl",
    ]
    with showing(tmp_path, with_meshes(*addresses), other, f"{tmp_path}/{given}") as frames:
        assert [item["error"] for item in links(frames).values()] == [None] * len(addresses)


def test_only_models_inside_the_folders_are_read(tmp_path):
    package = make_package(tmp_path / "ws/bot")
    private = put(tmp_path / "private/part.stl")
    put(tmp_path / "ws-private/part.stl")
    put(package / "notes.txt", private.read_bytes())
    os.mkfifo(package / "pipe.stl")
    (package / "linked").symlink_to(put(tmp_path / "private/source/own.stl").parent)
    causes = {
        "package://bot/linked/own.stl": None,
        "package://bot/linked/../part.stl": "no such file",
        "package://bot/../../private/part.stl": "names no file inside a package",
        "package://bot/%2e%2e/%2e%2e/private/part.stl": "names no file inside a package",
        "package://../private/part.stl": "names no file inside a package",
        f"package://{private}": "names no file inside a package",
        f"package://bot/{private}": "no such file",
        f"file://{private}": "outside every folder",
        f"file://{tmp_path}/ws/../private/part.stl": "outside every folder",
        f"{tmp_path}/ws-private/part.stl": "outside every folder",
        "private/part.stl": "only package://",
        "package://bot/notes.txt": "only .stl",
        "package://bot/notes.txt%00.stl": "zero byte",
        "package://bot/pipe.stl": "no such file",
    }
    for n, (address, cause) in enumerate(causes.items()):
        (tmp_path / str(n)).mkdir()
        with showing(tmp_path / str(n), with_meshes(address), tmp_path / "ws") as frames:
            (item,) = links(frames).values()
        assert cause in item["error"] if cause else item["shapes"], address


def test_a_mesh_that_is_missing_comes_and_changes(tmp_path):
    package = make_package(tmp_path / "bot")
    urdf = with_meshes(
        "package://bot/late.stl", "package://bot/meshes/part.stl", "package://x/a.obj"
    )
    with showing(tmp_path, urdf, package) as frames:
        late, sound, unknown = links(frames).values()
        assert (late["shapes"], sound["error"]) == ([], None)
        assert "--package-path" in late["error"]
        assert unknown["error"] == (
            'the mesh "package://x/a.obj": the package "x" is not found; '
            "give its folder with --package-path"
        )
        put(package / "late.stl")
        first = links(frames)["0"]
        put(package / "late.stl", trimesh.creation.box().export(file_type="stl"))
        second = links(frames)["0"]
    assert [len(item["shapes"][0]["indices"]) for item in (first, second)] == [1, 12]
    assert first["revision"] != second["revision"]


def test_a_marker_finds_its_mesh_the_same_way(tmp_path):
    package = make_package(tmp_path / "bot")
    marker = {"ns": "", "id": 1, "type": 10, "action": 0, "scale": dict.fromkeys("xyz", 2)}
    schema = tr.Schema("visualization_msgs/Marker", "jsonschema", '{"type": "object"}')
    with tr.Recording("rover") as rec:
        rec.save(tmp_path / "run.mcap")
        channel = rec.channel("/marker", encoding="json", schema=schema)
        channel.log({**marker, "mesh_resource": "package://bot/meshes/part.stl"})
    with viewing_frames(tmp_path / "run.mcap", 1, "--package-path", package) as frames:
        (item,) = links(frames, "/marker").values()
    assert_close(corners_of(item), 2 * CORNERS)


def test_a_description_that_is_no_urdf(tmp_path):
    with writing_bag(tmp_path) as bag:
        bag.urdf("<robot>\n<link name=base/></robot>")
        bag.urdf(ARM, time=SECOND)
        bag.tf(0, bag.transform("map", "base"))
    with viewing_frames(bag.path, bag.count) as frames:
        request = {"topic": "/robot_description", "at": 0}
        assert frames.server.request("/api/scene", request) == (
            422,
            {"error": "the URDF cannot be read: it is not XML: expected ' or \" on line 2"},
        )
        assert [*frames.tree(at=0)] == ["base", "map"]
        assert [*links(frames, at=SECOND)] == ["base", "upper"]


def test_a_package_path_must_be_a_folder(tmp_path):
    outcome = run("view", tmp_path, "--package-path", tmp_path / "missing")
    assert (outcome.status, "--package-path" in outcome.err) == (2, True)

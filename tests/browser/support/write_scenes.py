"""Logs what the browser tests of the 3D panel look at, all within 4 m of the origin.

python write_scenes.py files FOLDER   writes ros.bag, own.mcap and the package `cart`
python write_scenes.py overwrite TYPE serves static values, up to each number on standard input
"""

import math
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import trimesh
from overwriting import overwrite_on_request
from rosbags.interfaces import Nodetype
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

import tailrace as tr

SECOND = 1_000_000_000
RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
SQUARE = np.float32([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
SQUARE_INDICES = np.uint32([[0, 1, 2], [0, 2, 3]])
UTM = (500_000.0, 5_400_000.0, 0.0)

TYPES = get_typestore(Stores.ROS1_NOETIC)
TYPES.register(
    get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
)

URDF = """<robot name="cart">
  <link name="base"><visual>
    <geometry><mesh filename="package://cart/body.stl"/></geometry>
    <material name="paint"><color rgba="0 0 1 1"/></material>
  </visual></link>
  <link name="mast"><visual>
    <geometry><mesh filename="package://cart/lost.stl"/></geometry>
  </visual></link>
  <joint name="foot" type="fixed"><parent link="base"/><child link="mast"/></joint>
</robot>"""


def build(field, given=None):
    """A value of a ROS type, from nested dicts or tuples. What is left out is zero or empty."""
    kind, detail = field
    if kind == Nodetype.NAME:
        fields = TYPES.fielddefs[detail][1]
        if isinstance(given, tuple):
            given = {name: value for (name, _), value in zip(fields, given, strict=False)}
        if given is None and detail.endswith("Quaternion"):
            given = {"w": 1}
        return TYPES.types[detail](*(build(one, (given or {}).get(name)) for name, one in fields))
    if kind == Nodetype.BASE:
        return given if given is not None else "" if detail[0] == "string" else 0
    element, length = detail
    if element[0] == Nodetype.NAME:
        return [build(element, item) for item in given or []]
    return np.array([0] * length if given is None else given, element[1][0])


def header(frame, second=0):
    return {"frame_id": frame, "stamp": divmod(round(second * SECOND), SECOND)}


def transforms(parent, child, second, translation):
    moved = {"child_frame_id": child, "transform": {"translation": translation}}
    return {"transforms": [{"header": header(parent, second), **moved}]}


def cloud():
    points = np.float32([[-2, 0, 0, 10, 2], [0, 0, 0, 20, 1], [2, 0, 0, 30, 0]])
    names = ["x", "y", "z", "intensity", "ring"]
    return {
        "header": header("map"),
        "height": 1,
        "width": len(points),
        "fields": [(name, 4 * index, 7, 1) for index, name in enumerate(names)],
        "point_step": points.strides[0],
        "row_step": points.nbytes,
        "data": points.view(np.uint8).ravel(),
    }


def scan(frame, second):
    """One return, 2 m to the left."""
    return {
        "header": header(frame, second),
        "angle_min": math.pi / 2,
        "ranges": [2],
        "range_max": 9,
    }


def markers():
    def marker(number, kind, position, color, scale=(1, 1, 1), **more):
        return {
            "header": header("map"),
            "id": number,
            "type": kind,
            "pose": {"position": position},
            "scale": scale,
            "color": (*(part / 255 for part in color), 1),
            **more,
        }

    return [
        marker(1, 1, (-3, 2, 0), RED),
        marker(2, 2, (-1, 2, 0), GREEN),
        marker(3, 3, (1, 2, 0), BLUE),
        marker(4, 0, (-3, 0, 0), YELLOW, (2, 0.3, 0.3)),
        marker(5, 4, (0, -2, 0), RED, (0.2, 0, 0), points=[(-3, 0, 0), (0, 0, 0), (0, 1, 0)]),
        marker(6, 9, (2, -2, 0), GREEN, (0, 0, 0.3), text="<b class=logged>dock</b>"),
    ]


def write_ros(path):
    occupancy = {
        "header": header("map"),
        "info": {"resolution": 2, "width": 2, "height": 2, "origin": {"position": (-2, -2, 0)}},
        "data": [0, 100, -1, 0],
    }
    lens = [100, 0, 50, 0, 100, 25, 0, 0, 1]
    camera = {"header": header("map"), "width": 100, "height": 50, "K": lens}
    tf, marker_array = "tf2_msgs/msg/TFMessage", "visualization_msgs/msg/MarkerArray"
    messages = [
        (1, "/tf_static", tf, transforms("base", "mast", 1, (0, 0, 1))),
        (1, "/tf", tf, transforms("map", "base", 1, (-3, 0, 0))),
        (1, "/cloud", "sensor_msgs/msg/PointCloud2", cloud()),
        (1, "/map", "nav_msgs/msg/OccupancyGrid", occupancy),
        (1, "/camera_info", "sensor_msgs/msg/CameraInfo", camera),
        (1, "/robot_description", "std_msgs/msg/String", {"data": URDF}),
        (1, "/adrift", "sensor_msgs/msg/LaserScan", scan("buoy", 1)),
        (2, "/markers", marker_array, {"markers": markers()}),
        (3, "/tf", tf, transforms("map", "base", 3, (1, 0, 0))),
        (3, "/scan", "sensor_msgs/msg/LaserScan", scan("base", 2)),
        (4, "/markers", marker_array, {"markers": [{"id": n, "action": 2} for n in (2, 6)]}),
        (5, "/tf", tf, transforms("map", "base", 5, (3, 0, 0))),
    ]
    with Writer(path) as bag:
        connections = {}
        for second, topic, name, members in messages:
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, name, typestore=TYPES)
            data = TYPES.serialize_ros1(build((Nodetype.NAME, name), members), name)
            bag.write(connections[topic], second * SECOND, data)


def glb(corner, size, pixels):
    """A textured rectangle on the ground. In glTF y is up, and the ground's y is -z."""
    x, y, _ = (SQUARE * (*size, 0) + (*corner, 0)).T
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=PIL.Image.fromarray(pixels))
    visual = trimesh.visual.TextureVisuals(uv=SQUARE[:, :2], material=material)
    mesh = trimesh.Trimesh(np.c_[x, 0 * x, -y], SQUARE_INDICES, visual=visual, process=False)
    return mesh.export(file_type="glb")


def write_own(path):
    quarters = np.uint8([[RED, GREEN], [BLUE, YELLOW]]).repeat(8, 0).repeat(8, 1)
    triangle = [(-4, -2, 0), (-1, -2, 0), (-4, 2, 0)]
    with tr.Recording("own") as rec:
        rec.save(path)
        rec.log("/mesh", tr.Mesh3D(triangle, colors=[RED, GREEN, BLUE]), static=True)
        rec.log("/asset", tr.Asset3D(glb((0, -2), (4, 4), quarters)), static=True)
        # Floats are half a metre apart there, and this square is 10 cm wide.
        far = np.add(UTM, (1.2, 1.2, 0))
        rec.log("/tf", tr.Transform3D("utm", "site", translation=far), static=True)
        tile = tr.Mesh3D(SQUARE / 10, SQUARE_INDICES, colors=RED, frame_id="site")
        rec.log("/far", tile, static=True)


def write_files(folder):
    package = Path(folder) / "cart"
    package.mkdir()
    (package / "package.xml").write_text("<package><name>cart</name></package>")
    trimesh.creation.box((2, 1, 0.2)).export(package / "body.stl")
    write_ros(Path(folder) / "ros.bag")
    write_own(Path(folder) / "own.mcap")


def stripe_colors(number):
    return np.uint8([GREEN if number >> bit & 1 else RED for bit in range(8)])


def numbered_mesh(number):
    """Each stripe is many tiles, at heights that do not compress, so that a leaked copy shows."""
    x, y = np.mgrid[-4:4:0.125, -2:2:0.125].reshape(2, -1)
    heights = np.random.default_rng(number).random(len(x)) / 1000
    positions = np.c_[x, y, heights][:, None] + SQUARE * (0.13, 0.13, 0)
    indices = SQUARE_INDICES + 4 * np.arange(len(x))[:, None, None]
    colors = stripe_colors(number).repeat(4 * len(x) // 8, 0)
    return tr.Mesh3D(positions.reshape(-1, 3), indices, colors=colors)


def numbered_asset(number):
    noise = np.random.default_rng(number).integers(0, 64, (256, 512, 3), np.uint8)
    return tr.Asset3D(glb((-4, -2), (8, 4), stripe_colors(number).repeat(64, 0) ^ noise))


def overwrite(type_name):
    make = {"Mesh3D": numbered_mesh, "Asset3D": numbered_asset}[type_name]
    overwrite_on_request(make)


if __name__ == "__main__":
    {"files": write_files, "overwrite": overwrite}[sys.argv[1]](sys.argv[2])

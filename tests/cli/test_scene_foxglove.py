"""/api/scene, on Foxglove's types in each of their encodings, and on our own."""

import base64
import io
import json
from importlib import resources

import flatbuffers
import numpy as np
import pytest
import trimesh
from foxglove import messages as fox
from foxglove_schemas_flatbuffer import PackedElementField, PointCloud, Time
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

import tailrace as tr
from media import from_foxglove, logged, recorded
from scenes import axis_ends, build, item_error, placed, shape, shapes

Type = fox.PackedElementFieldNumericType
RED = fox.Color(r=1, a=1)
CORNERS = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
POINTS = [fox.Point3(x=x, y=y, z=z) for x, y, z in CORNERS]


def vector(x, y, z):
    return fox.Vector3(x=x, y=y, z=z)


def at(x, y, z):
    return fox.Pose(position=vector(x, y, z))


def field(name, offset, kind):
    return fox.PackedElementField(name=name, offset=offset, type=kind)


def update(**members):
    return fox.SceneUpdate(entities=[fox.SceneEntity(**members)])


# One cloud in four encodings. Foxglove's type 1 is unsigned, where ROS's is signed.
DATA = np.array([(1, 2, 200), (3, 4, 100)], "f4,f4,u1").tobytes()
FIELDS = [("x", 0, 7), ("y", 4, 7), ("intensity", 8, 1)]


def cloud_in_protobuf():
    fields = [field(n, offset, Type.Uint8 if t == 1 else Type.Float32) for n, offset, t in FIELDS]
    cloud = fox.PointCloud(
        timestamp=fox.Timestamp(7, 5), frame_id="eye", point_stride=9, fields=fields, data=DATA
    )
    schema = cloud.get_schema()
    return "protobuf", (schema.name, schema.encoding, schema.data), cloud.encode()


def cloud_in_json():
    def record(**properties):
        return {"type": "object", "properties": properties}

    whole, text = {"type": "integer"}, {"type": "string"}
    schema = record(
        timestamp=record(sec=whole, nsec=whole),
        frame_id=text,
        point_stride=whole,
        fields={"type": "array", "items": record(name=text, offset=whole, type=whole)},
        data=text | {"contentEncoding": "base64"},
    )
    cloud = {
        "timestamp": {"sec": 7, "nsec": 5},
        "frame_id": "eye",
        "point_stride": 9,
        "fields": [dict(zip(("name", "offset", "type"), each, strict=True)) for each in FIELDS],
        "data": base64.b64encode(DATA).decode(),
    }
    return "json", ("foxglove.PointCloud", "jsonschema", json.dumps(schema)), cloud


def cloud_in_flatbuffer():
    builder = flatbuffers.Builder()
    tables = []
    for name, offset, kind in FIELDS:
        text = builder.CreateString(name)
        PackedElementField.Start(builder)
        PackedElementField.AddName(builder, text)
        PackedElementField.AddOffset(builder, offset)
        PackedElementField.AddType(builder, kind)
        tables.append(PackedElementField.End(builder))
    PointCloud.StartFieldsVector(builder, len(tables))
    for table in reversed(tables):
        builder.PrependUOffsetTRelative(table)
    fields = builder.EndVector()
    frame, data = builder.CreateString("eye"), builder.CreateByteVector(DATA)
    PointCloud.Start(builder)
    PointCloud.AddTimestamp(builder, Time.CreateTime(builder, 7, 5))
    PointCloud.AddFrameId(builder, frame)
    PointCloud.AddPointStride(builder, 9)
    PointCloud.AddFields(builder, fields)
    PointCloud.AddData(builder, data)
    builder.Finish(PointCloud.End(builder))
    schema = (resources.files("foxglove_schemas_flatbuffer") / "PointCloud.bfbs").read_bytes()
    return "flatbuffer", ("foxglove.PointCloud", "flatbuffer", schema), bytes(builder.Output())


def cloud_in_cdr():
    store, name = get_typestore(Stores.ROS2_JAZZY), "foxglove_msgs/msg/PointCloud"
    element = "string name\nuint32 offset\nuint8 type"
    members = """builtin_interfaces/Time timestamp
        string frame_id
        geometry_msgs/Pose pose
        uint32 point_stride
        foxglove_msgs/PackedElementField[] fields
        uint8[] data"""
    store.register(get_types_from_msg(element, "foxglove_msgs/msg/PackedElementField"))
    store.register(get_types_from_msg(members, name))
    cloud = build(store, (Nodetype.NAME, name), ((7, 5), "eye", None, 9, FIELDS, DATA))
    text, _ = store.generate_msgdef(name, ros_version=2)
    return "cdr", (name, "ros2msg", text), bytes(store.serialize_cdr(cloud, name))


@pytest.mark.parametrize(
    "encode", [cloud_in_protobuf, cloud_in_json, cloud_in_flatbuffer, cloud_in_cdr]
)
def test_a_cloud(tmp_path, encode):
    with recorded(tmp_path, *encode()) as ask:
        (item,) = ask("scene")
    assert (item["frame_id"], item["stamp"], item["error"]) == ("eye", "7000000005", None)
    assert placed(item["shapes"][0]).tolist() == [[1, 2, 0], [3, 4, 0]]
    assert item["shapes"][0]["values"].tolist() == [200, 100]


def test_a_cloud_whose_data_does_not_fit_its_stride(tmp_path):
    clouds = [fox.PointCloud(point_stride=stride, data=DATA) for stride in (0, 4)]
    with from_foxglove(tmp_path, *clouds) as ask:
        assert "18 bytes, which is not a multiple of its point_stride of 0" in item_error(ask, at=0)
        assert "point_stride of 4" in item_error(ask)


def test_a_scan(tmp_path):
    ranges = [1, np.nan, 3]
    scan = fox.LaserScan(pose=at(0, 0, 1), start_angle=0, end_angle=np.pi, ranges=ranges)
    with from_foxglove(tmp_path, scan, fox.LaserScan(end_angle=1, ranges=[2])) as ask:
        assert_allclose(placed(shape(ask, at=0)), [[1, 0, 1], [-3, 0, 1]], atol=1e-6)
        assert shape(ask)["positions"].tolist() == [[2, 0, 0]]


def test_poses(tmp_path):
    with from_foxglove(tmp_path, fox.PoseInFrame(pose=at(1, 2, 3))) as ask:
        assert shape(ask)["orientations"].tolist() == [[0, 0, 0, 1]]
    with from_foxglove(tmp_path, fox.PosesInFrame(poses=[at(1, 2, 3), at(4, 5, 6)])) as ask:
        assert placed(shape(ask)).tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_camera(tmp_path):
    with logged(tmp_path, tr.Pinhole(width=64, height=48, fx=50, fy=51, cx=32, cy=24)) as ask:
        assert {"width": 64, "fy": 51, "cy": 24}.items() <= shape(ask).items()


def test_a_grid_of_values_or_colours(tmp_path):
    cells = np.zeros((2, 4), "u1,u1,u1,u1,f4")
    cells["f0"], cells["f3"], cells["f4"] = 9, 255, np.arange(8).reshape(2, 4)
    channels = [field(n, i, Type.Uint8) for i, n in enumerate(("red", "green", "blue", "alpha"))]
    height = field("height", 4, Type.Float32)

    def grid(fields, row_stride=32):
        layout = {"column_count": 3, "row_stride": row_stride, "cell_stride": 8, "fields": fields}
        return fox.Grid(cell_size=fox.Vector2(x=1, y=2), data=cells.tobytes(), **layout)

    with from_foxglove(
        tmp_path, grid([height]), grid([*channels, height]), grid([height], 0)
    ) as ask:
        heights = shape(ask, at=0)
        assert shape(ask, at=10)["colors"].tolist() == [[[9, 0, 0, 255]] * 3] * 2
        assert_array_equal(shape(ask, at=10, color_by="height")["values"], heights["values"])
        assert "row_stride of 0" in item_error(ask)
    assert heights["values"].tolist() == [[0, 1, 2], [4, 5, 6]]
    assert (heights["cell_size"], heights["fields"], heights["max"]) == ([1, 2], ["height"], 6)


def test_solids_arrows_and_text(tmp_path):
    solid = {"pose": at(1, 2, 3), "size": vector(4, 5, 6), "color": RED}
    sizes = {"shaft_length": 3, "shaft_diameter": 0.25, "head_length": 1, "head_diameter": 0.5}
    entity = update(
        cubes=[fox.CubePrimitive(**solid)] * 2,
        spheres=[fox.SpherePrimitive(**solid)],
        cylinders=[fox.CylinderPrimitive(bottom_scale=1, top_scale=s, **solid) for s in (1, 0)],
        texts=[fox.TextPrimitive(text="dock", font_size=12, scale_invariant=True)],
    )
    arrow = update(arrows=[fox.ArrowPrimitive(pose=at(0, 1, 0), **sizes)])
    with from_foxglove(tmp_path, entity, arrow) as ask:
        text, *solids = shapes(ask, at=0)
        shaft, head = shapes(ask)
    assert (text["text"], text["size"], text["size_in_pixels"]) == ("dock", 12, True)
    counts = {each["solid"]: len(each["positions"]) for each in solids}
    assert counts == {"box": 2, "sphere": 1, "cylinder": 1, "cone": 1}
    for each in solids:
        assert (placed(each)[0].tolist(), each["sizes"][0].tolist()) == ([1, 2, 3], [4, 5, 6])
        assert each["colors"][0].tolist() == [255, 0, 0, 255]
    ends = [axis_ends(shaft), axis_ends(head)]
    assert_allclose(ends, [[(0, 1, 0), (3, 1, 0)], [(3, 1, 0), (4, 1, 0)]], atol=1e-6)


def test_a_tapered_cylinder_is_a_closed_mesh(tmp_path):
    tapered = fox.CylinderPrimitive(size=vector(4, 4, 3), bottom_scale=1, top_scale=0.5)
    with from_foxglove(tmp_path, update(cylinders=[tapered])) as ask:
        drawn = shape(ask)
    volume = trimesh.Trimesh(placed(drawn), drawn["indices"], process=False).volume
    assert volume == pytest.approx(np.pi * (4 + 2 + 1), rel=0.01)


def test_lines(tmp_path):
    kinds = fox.LinePrimitiveLineType
    lines = [
        fox.LinePrimitive(type=kinds.LineStrip, points=POINTS, thickness=3, scale_invariant=True),
        fox.LinePrimitive(type=kinds.LineLoop, points=POINTS),
        fox.LinePrimitive(type=kinds.LineList, points=POINTS, indices=[2, 0, 2, 1]),
    ]
    damaged = fox.LinePrimitive(points=POINTS, indices=[0, 3])
    with from_foxglove(tmp_path, update(lines=lines), update(lines=[lines[0], damaged])) as ask:
        drawn = shapes(ask, at=0)
        assert item_error(ask) == "lines[1]: indices[1] is out of range for 3 points"
    for each, order in zip(drawn, ([0, 1, 1, 2], [0, 1, 1, 2, 2, 0], [2, 0, 2, 1]), strict=True):
        assert_array_equal(each["positions"], CORNERS[order])
    assert (drawn[0]["width"], drawn[0]["width_in_pixels"]) == (3, True)


def test_entities_are_deleted_and_keep_their_stamps(tmp_path):
    stamped = {"timestamp": fox.Timestamp(7, 0), "frame_id": "map"}
    matching = fox.SceneEntityDeletion(type=fox.SceneEntityDeletionType.MatchingId, id="a")
    every = fox.SceneEntityDeletion(type=fox.SceneEntityDeletionType.All)
    messages = [
        update(id="a", **stamped),
        update(id="b", frame_locked=True, **stamped),
        *(fox.SceneUpdate(deletions=[each]) for each in (matching, every)),
    ]
    with from_foxglove(tmp_path, *messages) as ask:
        states = [{i["id"]: i["stamp"] for i in ask("scene", at=at)} for at in (10, 20, 30)]
    assert states == [{"a": "7000000000", "b": None}, {"b": None}, {}]


def test_a_gltf_model_stands_up_before_it_is_scaled(tmp_path):
    triangle = trimesh.Trimesh([[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 1, 2]])
    members = {"pose": at(10, 0, 0), "scale": vector(2, 3, 4), "color": RED, "override_color": True}
    models = [
        fox.ModelPrimitive(data=triangle.export(file_type=kind), **members)
        for kind in ("glb", "stl")
    ]
    elsewhere = fox.ModelPrimitive(url="package://rover/body.glb")
    with from_foxglove(tmp_path, update(models=models), update(models=[elsewhere])) as ask:
        glb, stl = shapes(ask, at=0)
        assert "models[0]: it has no data" in item_error(ask)
    assert_allclose(placed(glb), [[12, 0, 0], [10, 0, 4], [10, -3, 0]], atol=1e-6)
    assert_allclose(placed(stl), [[12, 0, 0], [10, 3, 0], [10, 0, 4]], atol=1e-6)
    assert glb["colors"].tolist() == [[255, 0, 0, 255]]


def textured(height, pixels):
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(pixels))
    visual = trimesh.visual.TextureVisuals(uv=CORNERS[:, :2] * 0.75, material=material)
    return trimesh.Trimesh(np.add(CORNERS, [0, 0, height]), [[0, 1, 2]], visual=visual)


def test_a_model_has_a_mesh_for_each_texture(tmp_path):
    pictures = np.random.default_rng(1).integers(0, 256, (2, 4, 6, 3), np.uint8)
    parts = [textured(1, pictures[0]), textured(2, pictures[1])]
    scene = trimesh.Scene([*parts, trimesh.Trimesh(CORNERS, [[0, 1, 2]])])
    glb = scene.export(file_type="glb")
    gltf = trimesh.exchange.gltf.export_gltf(scene, embed_buffers=True)["model.gltf"]
    with logged(tmp_path, tr.Asset3D(glb), tr.Asset3D(gltf)) as ask:
        for time in (0, 10):
            plain, *painted = sorted(shapes(ask, at=time), key=lambda s: s["positions"][0][2])
            assert "texture" not in plain
            for drawn, picture in zip(painted, pictures, strict=True):
                assert_array_equal(drawn["texture"], np.dstack([picture, np.full((4, 6), 255)]))
                # trimesh counts v from the bottom.
                assert_allclose(drawn["uvs"], [[0, 1], [0.75, 1], [0, 0.25]])
        assert len(ask("mesh")[0]["meshes"]) == 1


def test_a_texture_that_cannot_be_had_is_left_out(tmp_path):
    part = textured(0, np.zeros((2, 2, 3), np.uint8))
    model = json.loads(trimesh.exchange.gltf.export_gltf(part, embed_buffers=True)["model.gltf"])
    Image.new("RGB", (2, 2)).save(tmp_path / "near.png")
    Image.new("RGB", (5, 1)).save(own := io.BytesIO(), "JPEG")
    beyond = [*model["bufferViews"], {"buffer": 0, "byteOffset": 10**9, "byteLength": 10**9}]
    changes = [
        {"images": [{"uri": str(tmp_path / "near.png")}]},
        {"images": [{"uri": "data:image/png;base64,AAAA"}]},
        {"images": [{"bufferView": len(beyond) - 1}], "bufferViews": beyond},
        {"textures": [{"source": 9}]},
        {
            "images": [
                {"uri": "data:image/jpeg;base64," + base64.b64encode(own.getvalue()).decode()}
            ]
        },
    ]
    with logged(tmp_path, *(tr.Asset3D(json.dumps(model | c).encode()) for c in changes)) as ask:
        for n in range(len(changes) - 1):
            assert not {"texture", "uvs"} & shape(ask, at=10 * n).keys()
        assert shape(ask)["texture"].shape == (1, 5, 4)


def test_our_own_types_on_one_topic(tmp_path):
    colors = np.uint8([[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]])
    messages = [
        tr.Mesh3D(CORNERS, colors=colors, id="a"),
        tr.Boxes(centers=CORNERS, sizes=[[1, 2, 3]], id="b"),
        tr.Points3D(CORNERS, colors=colors, frame_id="lidar"),
    ]
    with logged(tmp_path, *messages) as ask:
        assert len(ask("scene", at=10)) == 2
        items = ask("scene")
    assert [item["id"] for item in items] == ["a", "b", ""]
    mesh, boxes, points = (item["shapes"][0] for item in items)
    for drawn in (mesh, boxes, points):
        assert_array_equal(drawn["positions"], CORNERS)
    assert_array_equal([mesh["colors"], points["colors"]], [colors, colors])

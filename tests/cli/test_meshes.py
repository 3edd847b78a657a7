"""/api/mesh, on triangle lists and on the models that trimesh writes."""

import base64
import json
import os

import numpy as np
import pytest
import trimesh
from foxglove import messages as foxglove
from numpy.testing import assert_allclose, assert_array_equal

import tailrace as tr
from media import from_foxglove, logged

CORNERS = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])


def only_mesh(ask, **request):
    (entity,) = ask("mesh", **request)
    assert entity["error"] is None
    (mesh,) = entity["meshes"]
    return mesh


def to_trimesh(mesh):
    return trimesh.Trimesh(mesh["positions"], mesh["indices"], process=False)


def gltf(**changes):
    """Of one triangle."""
    uri = "data:application/octet-stream;base64," + base64.b64encode(CORNERS).decode()
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": uri}],
    }
    return json.dumps(model | changes).encode()


def test_a_triangle_list(tmp_path):
    ball = trimesh.creation.icosphere(3)
    colors = np.random.default_rng(1).integers(0, 256, (len(ball.vertices), 4), np.uint8)
    pose = tr.Pose((1, 2, 3), (0, 0, 1, 0))
    indexed = tr.Mesh3D(ball.vertices, indices=ball.faces, colors=colors, pose=pose, frame_id="map")
    with logged(tmp_path, indexed, tr.Mesh3D(CORNERS, colors=(1, 2, 3))) as ask:
        assert ask("mesh", at=0)[0]["frame_id"] == "map"
        mesh, plain = only_mesh(ask, at=0), only_mesh(ask)
    assert_array_equal(mesh["positions"], np.float32(ball.vertices))
    assert_array_equal(mesh["indices"], ball.faces)
    assert_array_equal(mesh["colors"], colors)
    assert_allclose(mesh["normals"], ball.vertex_normals, atol=0.02)
    assert_allclose([mesh["bounds"]["min"], mesh["bounds"]["max"]], ball.bounds)
    assert (mesh["position"], mesh["orientation"]) == ([1, 2, 3], [0, 0, 1, 0])
    assert plain["indices"].tolist() == [[0, 1, 2]]
    assert plain["colors"].tolist() == [[1, 2, 3, 255]] * 3
    assert plain["normals"].tolist() == [[0, 0, 1]] * 3


def test_entities_live_until_replaced_or_expired(tmp_path):
    messages = [
        tr.Mesh3D(CORNERS, id="a"),
        tr.Asset3D(gltf(), id="b", lifetime_ns=15),
        tr.Lines(CORNERS, id="c"),
        tr.Lines(CORNERS, id="a"),
    ]
    with logged(tmp_path, *messages) as ask:
        for at, alive in [(-1, ""), (9, "a"), (25, "ab"), (26, "a"), (20, "ab"), (30, "")]:
            assert "".join(entity["id"] for entity in ask("mesh", at=at)) == alive
        assert [entity["time"] for entity in ask("mesh", at=20, entity="b")] == ["10"]


def test_the_newest_includes_an_entity_with_a_lifetime(tmp_path):
    with logged(tmp_path, tr.Mesh3D(CORNERS, id="a", lifetime_ns=15)) as ask:
        assert [entity["id"] for entity in ask("mesh")] == ["a"]


def test_a_damaged_entity_spares_the_others(tmp_path):
    points = [foxglove.Point3(x=x, y=y, z=z) for x, y, z in CORNERS]
    shapes = {
        "triangles[0]: indices[2] is out of range for 3 points": {"indices": [0, 1, 3]},
        "triangles[0]: it has 2 corners, which is not a multiple of 3": {"indices": [0, 1]},
        "triangles[0]: it has 1 colour for 3 points": {"colors": [foxglove.Color()]},
        None: {},
    }
    lists = [foxglove.TriangleListPrimitive(points=points, **rest) for rest in shapes.values()]
    entities = [foxglove.SceneEntity(id=str(n), triangles=[each]) for n, each in enumerate(lists)]
    linked = foxglove.SceneEntity(id="z", models=[foxglove.ModelPrimitive(url="package://a.glb")])
    with from_foxglove(tmp_path, foxglove.SceneUpdate(entities=[*entities, linked])) as ask:
        *found, of_link = ask("mesh")
    assert [entity["error"] for entity in found] == list(shapes)
    assert_array_equal(found[-1]["meshes"][0]["positions"], CORNERS)
    assert "url is never fetched" in of_link["error"]


@pytest.mark.parametrize(
    ("kind", "media_type"),
    [
        ("glb", "model/gltf-binary"),
        ("gltf", "model/gltf+json"),
        ("obj", "model/obj"),
        ("stl", "model/stl"),
        ("stl_ascii", "model/stl"),
    ],
)
def test_models_are_those_that_trimesh_wrote(tmp_path, kind, media_type):
    ring = trimesh.creation.torus(2, 0.5)
    if kind == "gltf":
        file = ring.export(file_type=kind, embed_buffers=True)["model.gltf"]
    else:
        file = ring.export(file_type=kind)
    file = file.encode() if isinstance(file, str) else file
    with logged(tmp_path, tr.Asset3D(file, scale=(1, 2, 3), color=(9, 8, 7))) as ask:
        mesh = only_mesh(ask)
    assert_allclose(to_trimesh(mesh).triangles, ring.triangles, atol=1e-6)
    facing = (mesh["normals"][mesh["indices"]] * ring.face_normals[:, None]).sum(axis=2)
    assert facing.min() > 0.98
    assert (mesh["media_type"], mesh["scale"]) == (media_type, [1, 2, 3])
    assert (mesh["colors"] == [9, 8, 7, 255]).all()


def test_nodes_and_materials_are_applied(tmp_path):
    box = trimesh.creation.box((1, 2, 3))
    material = trimesh.visual.material.PBRMaterial(baseColorFactor=[255, 55, 0, 128])
    box.visual = trimesh.visual.TextureVisuals(material=material)
    turned = trimesh.transformations.rotation_matrix(1, (1, 1, 0), (5, 0, 0))
    scene = trimesh.Scene()
    scene.add_geometry(box, node_name="arm", transform=turned)
    scene.add_geometry(box, parent_node_name="arm", transform=np.diag([-2.0, 1, 1, 1]))
    with logged(tmp_path, tr.Asset3D(scene.export(file_type="glb", include_normals=True))) as ask:
        mesh = only_mesh(ask)
    assert_allclose([mesh["bounds"]["min"], mesh["bounds"]["max"]], scene.bounds, atol=1e-5)
    solid = to_trimesh(mesh)
    assert solid.volume == pytest.approx(6 + 12)
    assert ((mesh["normals"][mesh["indices"]] * solid.face_normals[:, None]).sum(axis=2) > 0).all()
    assert (mesh["colors"] == [255, 128, 0, 128]).all()  # A linear 55 is 128 in sRGB.


def test_a_model_reads_no_file(tmp_path):
    (tmp_path / "corners.bin").write_bytes(CORNERS.tobytes())
    (tmp_path / "paint.mtl").write_text("newmtl red\nKd 1 0 0\n")
    linked = gltf(buffers=[{"byteLength": 36, "uri": str(tmp_path / "corners.bin")}])
    painted = f"mtllib {tmp_path}/paint.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    # Reading a file moves its access time on from one before its last change.
    for name in ("corners.bin", "paint.mtl"):
        os.utime(tmp_path / name, (1, 2))
    with logged(tmp_path, tr.Asset3D(linked), tr.Asset3D(painted.encode())) as ask:
        assert "no other file is ever read" in ask("mesh", at=0)[0]["error"]
        assert_array_equal(only_mesh(ask)["positions"], CORNERS)
    assert [(tmp_path / name).stat().st_atime for name in ("corners.bin", "paint.mtl")] == [1, 1]
    if (tmp_path / "paint.mtl").read_text() and (tmp_path / "paint.mtl").stat().st_atime == 1:
        pytest.skip("this file system does not record reads")


def test_damaged_and_huge_models_name_the_cause(tmp_path):
    accessor = {"componentType": 5126, "count": 2_000_000_000, "type": "VEC3"}
    doubling = [{"children": [n + 1, n + 1]} for n in range(60)]
    chain = [{"children": [n + 1]} for n in range(5000)]
    glb = trimesh.creation.box().export(file_type="glb")
    cases = [
        ("the memory limit leaves room", gltf(accessors=[accessor])),
        ("lacks its indices", gltf(accessors=[accessor | {"count": 3, "sparse": {"count": 1}}])),
        ("do not form a tree", gltf(nodes=[*doubling, {"mesh": 0}])),
        ("nest too deeply", gltf(nodes=[*chain, {"mesh": 0}])),
        ("a loop", gltf(nodes=[{"children": [0]}])),
        ("not a valid size", gltf(bufferViews=[{"buffer": 0, "byteOffset": 2**64 - 8}])),
        ("out of range", gltf(bufferViews=[{"buffer": 0, "byteLength": 12}])),
        ("KHR_draco", gltf(extensionsRequired=["KHR_draco_mesh_compression"])),
        ("not glTF 2", gltf(asset={"version": "1.0"})),
        ("JSON is damaged", gltf()[:-9]),
        ("cut short", glb[:50]),
        ("it is damaged", glb[:-50]),
        ("out of range", b"v 0 0 0\nf 1 2 3\n"),
        ("no triangles", b"v 0 0 0\nv 1 1 1\nl 1 2\n"),
    ]
    with logged(tmp_path, *(tr.Asset3D(file) for _, file in cases)) as ask:
        for n, (cause, _) in enumerate(cases):
            assert cause in ask("mesh", at=10 * n)[0]["error"]

"""/api/scene, on what Rerun's SDK wrote."""

from functools import partial

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from command import topic_counts
from media import Views
from rerun_sdk import FIXTURES, rr
from rerun_views import viewing_archetypes
from scenes import QUARTER_TURN, item_error, placed, rotate, shape, shapes
from server import serving

CORNERS = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]


@pytest.fixture
def logged(tmp_path):
    return partial(viewing_archetypes, tmp_path)


def on(frame):
    return {"timeline": "frame", "at": frame}


def test_points(logged):
    dressed = rr.Points3D(CORNERS, colors=[RED, BLUE], radii=0.25, labels=["a"])
    with logged(rr.Points3D(CORNERS), dressed, rr.Points3D([])) as ask:
        (item,) = ask("scene", **on(0))
        points, label = shapes(ask, **on(1))
        assert shapes(ask, **on(1), color_by="x")[0]["values"].tolist() == [0, 1, 0]
        assert ask("scene") == []
    assert (item["id"], item["frame_id"], item["stamp"]) == ("Points3D", "/t", None)
    assert (item["shapes"][0]["field"], item["shapes"][0]["size_in_pixels"]) == ("z", True)
    assert_array_equal(points["positions"], CORNERS)
    assert points["colors"].tolist() == [RED, BLUE, BLUE]
    assert (points["size"], points["size_in_pixels"]) == (0.5, False)
    assert (label["text"], label["color"]) == ("a", RED)


def test_strips_keep_their_own_widths_and_colours(logged):
    strips = [CORNERS, CORNERS[:1], CORNERS[:2] + 5]
    with logged(rr.LineStrips3D(strips, radii=[0.5, 0.5, -2], colors=[RED, RED, BLUE])) as ask:
        wide, thin = shapes(ask)
    assert_array_equal(wide["positions"], CORNERS[[0, 1, 1, 2]])
    assert (wide["width"], wide["width_in_pixels"], wide["colors"].tolist()) == (
        1,
        False,
        [RED] * 4,
    )
    assert (thin["width"], thin["width_in_pixels"], thin["colors"].tolist()) == (
        4,
        True,
        [BLUE] * 2,
    )


def test_an_entity_with_several_archetypes(logged):
    turn = rr.Quaternion(xyzw=QUARTER_TURN)
    archetypes = [
        rr.Boxes3D(sizes=[[2, 4, 6]], centers=CORNERS, quaternions=[turn]),
        rr.Ellipsoids3D(radii=[1], fill_mode="solid", colors=[RED]),
        rr.Arrows3D(vectors=[[0, 0, 2]], origins=[[1, 1, 1]]),
        rr.CoordinateFrame("base"),
        rr.Clear(recursive=False),
    ]
    with logged(*archetypes) as ask:
        items = ask("scene", **on(3))
        assert ask("scene", **on(4)) == []
    assert [(item["id"], item["frame_id"]) for item in items] == [
        (name, "base") for name in ("Arrows3D", "Boxes3D", "Ellipsoids3D")
    ]
    arrows, boxes, balls = (item["shapes"][0] for item in items)
    along = rotate(arrows["orientations"][0], [arrows["sizes"][0][0], 0, 0])
    assert_allclose(placed(arrows) + along, [[1, 1, 3]], atol=1e-6)
    assert (boxes["wireframe"], boxes["sizes"].tolist()) == (True, [[2, 4, 6]] * 3)
    assert_allclose(boxes["orientations"], [QUARTER_TURN] * 3, atol=1e-6)
    assert_array_equal(boxes["positions"], CORNERS)
    assert (balls["solid"], balls["wireframe"]) == ("sphere", False)
    assert balls["sizes"].tolist() == [[2, 2, 2]]


def test_a_mesh_is_not_read_again_when_its_entity_moves(logged):
    moves = [rr.Transform3D(translation=[x, 0, 0]) for x in range(5)]
    with logged(rr.Mesh3D(vertex_positions=CORNERS), *moves) as ask:
        assert len({ask("scene", **on(frame))[0]["revision"] for frame in range(6)}) == 1
        assert ask.server.ask("/api/stats")["resolvers"]["scene_archetype"]["misses"] == 1


def test_a_mesh_with_normals_a_texture_and_instances(logged):
    picture = np.random.default_rng(1).integers(0, 256, (2, 3, 3), np.uint8)
    mesh = rr.Mesh3D(
        vertex_positions=CORNERS,
        triangle_indices=[[2, 1, 0]],
        vertex_normals=[[2, 0, 0]] * 3,
        vertex_colors=[[255, 255, 0], [255, 0, 0], [0, 255, 0]],
        albedo_factor=[128, 0, 255],
        vertex_texcoords=CORNERS[:, :2],
        albedo_texture=picture,
    )
    poses = rr.InstancePoses3D(translations=[[0, 0, 1], [0, 0, 2]], scales=[[3, 3, 3]])
    with logged(mesh, poses, rr.Mesh3D.from_fields(triangle_indices=[[0, 1, 3]])) as ask:
        drawn = shape(ask, **on(0))
        copies = shapes(ask, **on(1))
        assert item_error(ask) == "indices[2] is out of range for 3 points"
    assert (drawn["indices"].tolist(), drawn["normals"].tolist()) == ([[2, 1, 0]], [[1, 0, 0]] * 3)
    assert drawn["colors"].tolist() == [[128, 0, 0, 255], [128, 0, 0, 255], [0, 0, 0, 255]]
    assert_array_equal(drawn["texture"][..., :3], picture)
    assert_array_equal(drawn["uvs"], CORNERS[:, :2])
    assert_allclose([placed(c) for c in copies], [np.add(CORNERS * 3, [0, 0, z]) for z in (1, 2)])


def test_a_model_stays_in_its_files_axes(logged):
    glb = trimesh.creation.box([2, 4, 6]).export(file_type="glb")
    model = rr.Asset3D(contents=glb, media_type="model/gltf-binary", albedo_factor=RED)
    with logged(model, rr.Asset3D.from_fields(blob=glb[:40])) as ask:
        drawn = shape(ask, **on(0))
        assert "cut short" in item_error(ask)
    assert (placed(drawn).max(axis=0).tolist(), drawn["colors"].tolist()) == ([1, 2, 3], [RED])


@pytest.mark.parametrize(
    ("axes", "right_down_forward"),
    [
        ("RDF", np.eye(3)),
        ("RUB", np.diag([1, -1, -1])),
        ("FLU", [[0, -1, 0], [0, 0, -1], [1, 0, 0]]),
        ("LUF", np.diag([-1, -1, 1])),
    ],
)
def test_a_pinhole_looks_along_its_own_axes(logged, axes, right_down_forward):
    xyz = getattr(rr.ViewCoordinates, axes)
    with logged(rr.Pinhole(focal_length=50, width=64, height=48, camera_xyz=xyz)) as ask:
        drawn = shape(ask)
    assert {"kind": "frustum", "width": 64, "fx": 50, "cy": 24}.items() <= drawn.items()
    assert_allclose(placed(drawn, np.eye(3)), right_down_forward, atol=1e-9)


def test_an_entity_with_nothing_spatial_is_refused(logged):
    with logged(rr.Scalars(1)) as ask:
        assert "no archetype that is drawn in 3D" in ask.error("scene")


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.rrd")), ids=lambda path: path.stem)
def test_the_files_of_older_versions(path):
    kinds = {"lines": "lines", "boxes": "solids", "mesh": "mesh", "camera": "frustum"}
    with serving(path) as server:
        server.wait_for_count(sum(topic_counts(path).values()))
        for name, kind in kinds.items():
            assert shape(Views(server), topic=f"/shapes/{name}")["kind"] == kind

"""/api/scene, on the markers that rosbags encodes."""

import io

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from scenes import QUARTER_TURN, axis_ends, from_ros, item_error, placed, shape, shapes

ARROW, CUBE, SPHERE, CYLINDER, LINE_STRIP, LINE_LIST, CUBE_LIST = range(7)
SPHERE_LIST, POINTS, TEXT, MESH_RESOURCE, TRIANGLE_LIST, ARROW_STRIP = range(7, 13)
DELETE, DELETE_ALL = 2, 3
RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)
CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def marker(kind, **members):
    return {"type": kind, "scale": (1, 1, 1), "color": RED} | members


@pytest.fixture
def serve(tmp_path):
    return lambda *each, **options: from_ros(
        tmp_path, "visualization_msgs/Marker", *each, **options
    )


@pytest.mark.parametrize("version", [1, 2])
def test_single_solids(serve, version):
    pose = ((1, 2, 3), (0, 0, 2, 2))
    kinds = {CUBE: "box", SPHERE: "sphere", CYLINDER: "cylinder", ARROW: "arrow"}
    with serve(*(marker(k, pose=pose, scale=(4, 5, 6)) for k in kinds), version=version) as ask:
        for n, name in enumerate(kinds.values()):
            drawn = shape(ask, at=10 * n)
            assert (drawn["solid"], drawn["colors"].tolist()) == (name, [[255, 0, 0, 255]])
            assert drawn["sizes"].tolist() == [[4, 10, 12] if name == "arrow" else [4, 5, 6]]
            assert placed(drawn).tolist() == [[1, 2, 3]]
            assert_allclose(drawn["orientation"], QUARTER_TURN)


@pytest.mark.parametrize("tip", [(1, 5, 1), (-3, 1, 1), (1, 1, -3)])
def test_an_arrow_between_points(serve, tip):
    with serve(marker(ARROW, points=[(1, 1, 1), tip], scale=(0.25, 0.5, 1))) as ask:
        shaft, head = shapes(ask)
    neck = np.add(np.multiply(tip, 0.75), 0.25)
    assert (shaft["solid"], head["solid"]) == ("cylinder", "cone")
    assert_allclose(
        [axis_ends(shaft), axis_ends(head)], [[(1, 1, 1), neck], [neck, tip]], atol=1e-5
    )
    assert (shaft["sizes"][0][0], head["sizes"][0][0]) == (0.25, 0.5)


def test_a_strip_of_arrows(serve):
    with serve(marker(ARROW_STRIP, points=CORNERS, scale=(0.1, 0.2, 0))) as ask:
        _, heads = shapes(ask)
    assert_allclose([axis_ends(heads, i)[1] for i in (0, 1)], CORNERS[1:], atol=1e-6)


def test_lines(serve):
    strip = marker(LINE_STRIP, points=CORNERS, colors=[RED, GREEN, BLUE], scale=(0.5, 0, 0))
    pairs = marker(LINE_LIST, points=[*CORNERS, (np.nan, 0, 0)])
    with serve(strip, pairs) as ask:
        joined, paired = shape(ask, at=0), shape(ask)
    assert_array_equal(joined["positions"], np.take(CORNERS, [0, 1, 1, 2], axis=0))
    assert_array_equal(joined["colors"] / 255, [RED, GREEN, GREEN, BLUE])
    assert (joined["width"], joined["width_in_pixels"]) == (0.5, False)
    assert_array_equal(paired["positions"], CORNERS[:2])
    assert_array_equal(paired["colors"] / 255, [RED])


def test_lists_with_a_colour_for_each_point(serve):
    unset_alpha = [color[:3] for color in (RED, GREEN, BLUE)]
    members = {"points": CORNERS, "colors": unset_alpha, "scale": (0.5, 2, 3)}
    with serve(*(marker(kind, **members) for kind in (CUBE_LIST, SPHERE_LIST, POINTS))) as ask:
        cubes, spheres, points = (shape(ask, at=at) for at in (0, 10, 20))
    for drawn in (cubes, spheres, points):
        assert_array_equal(drawn["positions"], CORNERS)
        assert_array_equal(drawn["colors"] / 255, [RED, GREEN, BLUE])
    assert (cubes["solid"], spheres["solid"]) == ("box", "sphere")
    assert cubes["sizes"].tolist() == [[0.5, 2, 3]] * 3
    assert (points["size"], points["size_in_pixels"]) == (0.5, False)


def test_text(serve):
    with serve(marker(TEXT, text="<b>dock</b>", scale=(0, 0, 0.5), pose=[(1, 2, 3)])) as ask:
        drawn = shape(ask)
    assert (drawn["text"], drawn["size"], drawn["color"]) == ("<b>dock</b>", 0.5, [255, 0, 0, 255])
    assert (drawn["position"], drawn["orientation"]) == ([1, 2, 3], [0, 0, 0, 1])


def test_triangles_take_colours_by_point_or_by_face_or_a_texture(serve):
    picture = io.BytesIO()
    Image.new("L", (3, 2), 77).save(picture, "PNG")
    texture = {
        "texture_resource": "embedded://grey",
        "texture": {"data": picture.getvalue()},
        "uv_coordinates": [corner[:2] for corner in CORNERS],
    }
    by_point = marker(TRIANGLE_LIST, points=CORNERS, colors=[RED, GREEN, BLUE], scale=(2, 3, 1))
    by_face = marker(TRIANGLE_LIST, points=CORNERS * 2, colors=[GREEN, BLUE])
    with serve(by_point, by_face, marker(TRIANGLE_LIST, points=CORNERS, **texture)) as ask:
        first, second, third = (shape(ask, at=at) for at in (0, 10, 20))
    assert placed(first).tolist() == [[0, 0, 0], [2, 0, 0], [0, 3, 0]]
    assert_array_equal(first["colors"] / 255, [RED, GREEN, BLUE])
    assert_array_equal(second["colors"] / 255, [GREEN] * 3 + [BLUE] * 3)
    assert second["indices"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert third["texture"].tolist() == [[[77, 77, 77, 255]] * 3] * 2
    assert third["uvs"].tolist() == [[0, 0], [1, 0], [0, 1]]


def test_a_mesh_in_the_marker_itself(serve):
    file = {"filename": "box.stl", "data": trimesh.creation.box().export(file_type="stl")}
    box = marker(MESH_RESOURCE, mesh_resource="embedded://box", mesh_file=file, scale=(2, 4, 6))
    with serve(box, box | {"mesh_use_embedded_materials": True}) as ask:
        painted, plain = shape(ask, at=0), shape(ask)
    assert placed(painted).max(axis=0).tolist() == [1, 2, 3]
    assert (painted["colors"].tolist(), plain["colors"].tolist()) == (
        [[255, 0, 0, 255]],
        [[255] * 4],
    )


def test_a_damaged_marker_says_what_is_wrong(serve):
    cases = {
        "no type of marker has the number 99": marker(99),
        "it has 1 point, but an arrow needs 2": marker(ARROW, points=CORNERS[:1]),
        "3 ends of lines": marker(LINE_LIST, points=CORNERS),
        "it has 2 colours for 3 points": marker(POINTS, points=CORNERS, colors=[RED, RED]),
        "2 corners": marker(TRIANGLE_LIST, points=CORNERS[:2]),
        "its position is not finite": marker(CUBE, pose=[(np.nan, 0, 0)]),
        "its scale is not finite": marker(SPHERE, scale=(np.inf, 1, 1)),
        "its mesh_file has no data": marker(MESH_RESOURCE, mesh_resource="embedded://a"),
        "absent": marker(MESH_RESOURCE, mesh_resource="package://absent/a.stl"),
    }
    with serve(*cases.values()) as ask:
        for n, cause in enumerate(cases):
            assert cause in item_error(ask, at=10 * n)


@pytest.mark.parametrize("version", [1, 2])
def test_markers_are_added_deleted_and_expire(tmp_path, version):
    header = {"frame_id": "/map", "stamp": (7, 0)}
    arrays = [
        [marker(CUBE, ns="a", id=1, header=header), marker(99, ns="a", id=2)],
        [marker(CUBE, ns="b", id=1, header=header, frame_locked=True, lifetime=(0, 15))],
        [{"ns": "a", "id": 2, "action": DELETE}],
        [],
        [{"action": DELETE_ALL}, marker(SPHERE, ns="c", lifetime=(0, 5))],
    ]
    messages = ({"markers": markers} for markers in arrays)
    with from_ros(tmp_path, "visualization_msgs/MarkerArray", *messages, version=version) as ask:

        def ids(**request):
            return [item["id"] for item in ask("scene", **request)]

        sound, damaged, locked = ask("scene", at=10)
        assert ids(at=25) == ["a/1", "b/1"]
        assert ids(at=26) == ["a/1"]
        assert ids(at=40) == ids() == ["c/0"]
        assert ids(at=46) == []
    assert (sound["frame_id"], sound["stamp"], sound["time"]) == ("map", "7000000000", "0")
    assert (locked["frame_id"], locked["stamp"], locked["time"]) == ("map", None, "10")
    assert sound["error"] is None
    assert "99" in damaged["error"]

"""The views, of what Rerun's SDK wrote."""

from functools import partial

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from films import encode, write_mp4
from rerun_sdk import rr
from rerun_views import viewing_archetypes


@pytest.fixture
def logged(tmp_path):
    return partial(viewing_archetypes, tmp_path)


def test_an_image_and_its_statistics(logged):
    pixels = np.random.default_rng(1).integers(0, 256, (4, 5, 3), np.uint8)
    with logged(rr.Image(pixels), rr.Image(pixels // 2)) as ask:
        assert_array_equal(ask("image", timeline="frame", at=0)["pixels"], pixels)
        assert ask("image/stats")["channels"][0]["max"] == pixels[..., 0].max() // 2


def test_a_tensor(logged):
    values = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    with logged(rr.Tensor(values)) as ask:
        assert_array_equal(ask("tensor", indices=[1, 0, 0])["slice"], values[1])


def test_a_mesh_keeps_the_parts_that_an_update_leaves_out(logged):
    box = trimesh.creation.box()
    whole = rr.Mesh3D(vertex_positions=box.vertices, triangle_indices=box.faces)
    with logged(whole, rr.Mesh3D.from_fields(vertex_positions=box.vertices * 2)) as ask:
        for frame, scale in enumerate((1, 2)):
            (entity,) = ask("mesh", timeline="frame", at=frame)
            assert_allclose(entity["meshes"][0]["positions"], box.vertices * scale)
            assert_array_equal(entity["meshes"][0]["indices"], box.faces)


def test_a_model(logged):
    glb = trimesh.creation.box().export(file_type="glb")
    with logged(rr.Asset3D(contents=glb, media_type="model/gltf-binary")) as ask:
        assert len(ask("mesh")[0]["meshes"][0]["indices"]) == 12


def test_a_video_file(logged, tmp_path):
    write_mp4(film := tmp_path / "film.mp4", range(10), 0, {})
    with logged(rr.AssetVideo(path=film)) as ask:
        video = ask("video/asset", file=True)
    assert (len(video["frame_times"]), bytes(video["file"])) == (10, film.read_bytes())


def test_a_video_stream_is_given_from_its_last_keyframe(logged):
    options = {"x264-params": "bframes=0:scenecut=0"}
    packets = [bytes(packet) for packet in encode("libx264", 50, 30, options)]
    samples = [rr.VideoStream.from_fields(sample=packet) for packet in packets[1:]]
    with logged(rr.VideoStream(rr.VideoCodec.H264, sample=packets[0]), *samples) as ask:
        run = ask("video/stream", timeline="frame", at=45)
    assert (run["format"], bytes(run["data"])) == ("h264", b"".join(packets[30:46]))


def test_an_entity_with_no_picture_so_far_shows_nothing(logged):
    camera = rr.Pinhole(focal_length=5, width=2, height=2)
    picture = rr.Image(np.zeros((2, 2), np.uint8))
    with logged(rr.VideoStream(rr.VideoCodec.H264), camera, picture) as ask:
        for frame in (0, 1):
            for route in ("image", "image/stats", "video/stream"):
                assert ask(route, timeline="frame", at=frame) is None
        assert ask("image")["pixels"].shape == (2, 2, 1)

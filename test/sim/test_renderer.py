import math
import subprocess
import sys

import numpy as np
import pytest
import shapely

from cow_nav.geometry import Frame, Intrinsics, Pose, camera_mount
from cow_nav.sim.culling import Culler
from cow_nav.sim.home import CEILING_HEIGHT, DOORWAY_HEIGHT
from cow_nav.sim.renderer import Renderer
from cow_nav.sim.scene import SKIRTING_HEIGHT

CAMERA = Intrinsics.from_fov(320, 240, math.pi / 2)
MOUNT = camera_mount(0.87)


@pytest.fixture(scope="module")
def renderer(home):
    with Renderer(home, CAMERA) as renderer:
        yield renderer


@pytest.mark.parametrize("camera", [CAMERA, Intrinsics(200, 260, 170.0, 150.0, 80.0, 150.0)])
def test_depth_back_projects_onto_floor_walls_and_ceiling(home, camera):
    walls = shapely.union_all(
        [shapely.box(*wall.rectangle) for wall in home.walls if not wall.bottom]
    )
    with Renderer(home.model_copy(update={"items": ()}), camera) as renderer:
        for pitch in (-0.4, 0.0, 0.5):
            pose = home.start.matrix @ camera_mount(0.87, pitch)
            frame = Frame(0.0, *renderer.render(pose), camera, pose)
            x, y, z = frame.points[::3, ::3].reshape(-1, 3).T
            to_wall = walls.boundary.distance(shapely.points(x, y))
            error = np.min([np.abs(z), np.abs(z - CEILING_HEIGHT), to_wall], axis=0)
            skirting = (to_wall < 0.02) & (z < SKIRTING_HEIGHT + 0.002)
            lintel = (z > DOORWAY_HEIGHT - 0.002) & (z < CEILING_HEIGHT - 0.002)
            assert (frame.depth > 0).all()
            assert error[~skirting & ~lintel].max() < 0.002


def test_frames_are_bright_and_have_the_promised_types(home, renderer):
    color, depth = renderer.render(home.start.matrix @ MOUNT)
    assert (color.shape, color.dtype) == ((240, 320, 3), np.uint8)
    assert (depth.shape, depth.dtype) == ((240, 320), np.float32)
    assert 90 < color.mean() < 220


def test_depth_is_zero_where_nothing_is_hit(renderer):
    assert not renderer.render(Pose(-1.0, -1.0, math.pi).matrix @ MOUNT)[1].any()


def test_the_mug_under_the_bed_shows_from_afar_only(home, renderer):
    (mug,) = [item for item in home.items if item.relation == "under"]

    def shows(distance, pitch):
        pose = mug.offset(distance, 0.0, math.pi).matrix @ camera_mount(0.87, pitch)
        column, row, _ = Frame(0.0, *renderer.render(pose), CAMERA, pose).project(mug.position)
        return renderer.item_ids(pose)[round(row), round(column)] == mug.id

    assert shows(1.8, pitch=0.0)
    assert not shows(0.4, pitch=1.0)


def test_the_thing_in_the_drawer_cannot_be_seen(home, renderer):
    (thing,) = [item for item in home.items if item.relation == "in"]
    ids = renderer.item_ids(home.item(thing.support).offset(0.9, 0.0, math.pi).matrix @ MOUNT)
    assert thing.support in ids and thing.id not in ids


def test_culling_changes_no_picture(home, renderer, monkeypatch):
    spots = [home.start.xy]
    for doorway in home.doorways:
        spots += [doorway.line.centroid.coords[0], np.add(doorway.line.centroid.coords[0], 0.25)]
    poses = [Pose(*xy, 2.4 * index).matrix @ MOUNT for index, xy in enumerate(spots * 2)]
    culled = [renderer.render(pose)[1] for pose in poses]
    monkeypatch.setattr(Culler, "visible", lambda *_: True)
    for pose, depth in zip(poses, culled, strict=True):
        np.testing.assert_allclose(depth, renderer.render(pose)[1], atol=0.001)


def test_closing_one_renderer_leaves_another_working(home, renderer):
    pose = home.start.matrix @ MOUNT
    before, _ = renderer.render(pose)
    Renderer(home.model_copy(update={"items": ()}), CAMERA).close()
    np.testing.assert_array_equal(renderer.render(pose)[0], before)


def test_without_a_gl_driver_the_error_names_the_mesa_packages(home, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent.json")
    script = (
        "import sys; from cow_nav.sim.renderer import Home, Intrinsics, Renderer;"
        "Renderer(Home.model_validate_json(sys.argv[1]), Intrinsics.from_fov(8, 8, 1.0))"
    )
    empty = home.model_copy(update={"items": ()}).model_dump_json()
    result = subprocess.run([sys.executable, "-c", script, empty], capture_output=True, text=True)
    assert "CowNavError" in result.stderr and "libegl-mesa0" in result.stderr

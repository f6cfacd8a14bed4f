import numpy as np

from cow_nav.control.planner import FreeSpace, Routes
from cow_nav.exploration.survey import Scene, Survey
from cow_nav.geometry import Pose
from cow_nav.mapping.coverage import FLOOR_SEEN
from cow_nav.mapping.grid import FREE, TALL, UNKNOWN, Grid
from cow_nav.messages import Candidates


def hall(width):
    """6 m long, and the last metre is unknown."""
    cells = np.full((round(width / 0.05), 120), UNKNOWN, np.int8)
    cells[:, :100] = FREE
    cells[[0, -1]] = cells[:, [0, -1]] = TALL
    return Grid(cells, (0.0, 0.0), 0.05)


def scene_in(occupancy, pose, blind_radius, seen=0):
    camera = Candidates(
        viewpoint=pose, field_of_view=1.3, blind_radius=blind_radius, camera_height=1.2
    )
    scene = Scene(
        0.0, pose, occupancy, occupancy.holding(np.full_like(occupancy.cells, seen)), camera
    )
    return scene, Routes(FreeSpace(occupancy, 0.18), pose.xy)


def test_a_camera_that_must_back_up_for_a_view_keeps_off_unseen_floor_by_a_wall():
    def view(seen):
        return Survey().next_view(*scene_in(hall(2.4), Pose(4.5, 0.5), 2.3, seen), False, None, [])

    assert view(FLOOR_SEEN).y < 1.0 < view(0).y < 1.4


def test_the_way_to_a_thing_that_is_cut_off_is_looked_for_on_its_side():
    def view(spot):
        return Survey().view_towards(*scene_in(hall(5), Pose(1.0, 2.5), 0.87), np.array(spot), [])

    left, right = view([5.5, 4.5]), view([5.5, 0.5])
    assert left.y > 2.5 > right.y
    assert max(abs(left.yaw), abs(right.yaw)) < 1

import numpy as np

from cow_nav.sim.mesh import Mesh
from cow_nav.sim.scene import line_of_sight


def test_walls_block_sight_and_doorways_do_not(home):
    empty = home.model_copy(update={"items": ()})
    a, b = np.array(home.doorways[0].ends)
    along = (b - a) / np.linalg.norm(b - a)
    across = np.array([-along[1], along[0]]) * 0.3

    def sees_across(xy):
        return line_of_sight(empty, np.append(xy - across, 1.0), np.append(xy + across, 1.0))

    assert sees_across((a + b) / 2)
    assert not sees_across(b + 0.1 * along)


def test_back_faces_are_wound_and_lit_the_other_way():
    corners = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    mesh = Mesh.quad(corners, (1.0, 1.0, 1.0)).with_back_faces()
    a, b, c = mesh.triangles.transpose(1, 0, 2)
    np.testing.assert_allclose(np.cross(b - a, c - a), mesh.normals[:, 0])
    assert mesh.normals[:, 0, 2].tolist() == [1, 1, -1, -1]

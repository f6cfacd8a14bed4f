import numpy as np
import pytest

from cow_nav.control.planner import FreeSpace, plan_path
from cow_nav.mapping.grid import FREE, TALL, Grid


@pytest.mark.parametrize("side", [100, 300], ids=["small map", "large map"])
@pytest.mark.parametrize("narrow", [6, 8, 9])
def test_the_path_passes_a_gap_that_is_too_narrow_for_a_door_further_on(side, narrow):
    cells = np.pad(np.full((side, side), FREE, np.int8), 1, constant_values=TALL)
    cells[:, 50] = TALL
    cells[21 : 21 + narrow, 50] = cells[70:88, 50] = FREE
    space = FreeSpace(Grid(cells, (0.0, 0.0), 0.05), radius=0.18)
    path = plan_path(space, np.array([1.0, 1.2]), np.array([4.0, 1.2]))
    assert path[:, 1].max() > 3.5
    assert space.allows(path)
    assert plan_path(space, np.array([1.0, 1.2]), np.array([2.52, 0.5])) is None

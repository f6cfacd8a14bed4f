import numpy as np
import pytest

from cow_nav.localization.colours import colour_fit, in_white_light

PAINTS = {"red": (190, 30, 35), "blue": (40, 80, 190), "white": (225, 225, 220), "grey": (120,) * 3}


@pytest.mark.parametrize("light", [(1, 1, 1), (0.45, 0.45, 0.45), (1, 0.8, 0.55), (0.6, 0.7, 1)])
def test_colours_keep_their_names_in_dim_or_tinted_light(light):
    chart = np.tile(np.repeat([*PAINTS.values()], 16, axis=0), (16, 1, 1))
    seen = in_white_light((chart * light).astype(np.uint8))
    for name, pixels in zip(PAINTS, np.split(seen[0], len(PAINTS)), strict=True):
        assert [other for other in PAINTS if colour_fit(pixels, other) > 0.5] == [name]

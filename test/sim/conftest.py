from functools import cache

import pytest

from cow_nav.sim.generator import generate_home
from cow_nav.sim.obstacles import ObstacleMap

generated = cache(generate_home)


@pytest.fixture(scope="session")
def home():
    return generated(0)


@pytest.fixture(scope="session", params=[(0,), (1,), (2,), (3, True)], ids=str)
def any_home(request):
    return generated(*request.param)


@pytest.fixture(scope="session")
def obstacles(any_home):
    return ObstacleMap(any_home, height=0.95)

from importlib.util import find_spec

import pytest

from cow_nav.localization.localizer import make_localizer

collect_ignore_glob = [] if find_spec("rclpy") else ["*.py"]


@pytest.fixture(scope="session", autouse=True)
def models():
    """Prepared here, so that no test's deadline has to cover a download."""
    make_localizer("owl")

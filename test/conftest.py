import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# Before ROS starts: nothing leaves this host, and nothing meets a robot or another test run.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
for way_out in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
    os.environ.pop(way_out, None)
os.environ["ROS_DOMAIN_ID"] = str(50 + os.getpid() % 50)
os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

RECORDINGS = Path(__file__).parents[2] / "shared" / "recordings"


@pytest.fixture(scope="session")
def lounge():
    if not (RECORDINGS / "lounge").exists():
        pytest.skip("the lounge recording is not beside the checkout")
    return RECORDINGS / "lounge"


@pytest.fixture(scope="session")
def lounge_queries(lounge):
    return {q["target"]: q for q in json.loads((RECORDINGS / "lounge_queries.json").read_text())}

"""Half an hour of one search after another, to see that memory stays flat."""

from dataclasses import replace

from benchmarks.graph import measure
from cow_nav.sim.stand_in import StandIn


def run():
    measure(replace(StandIn(), rate=5.0), 30 * 60)

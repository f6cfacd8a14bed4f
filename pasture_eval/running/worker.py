"""What a worker does, whether it is a local process or a thread of a Dask worker."""

import os
import threading
from dataclasses import dataclass
from typing import Any

from cow_nav.errors import CowNavError
from cow_nav.sim.home import Home
from pasture_eval.child import Child, ChildError, ChildKilledError
from pasture_eval.episode import Episode, ObjectNavEpisode, ObjectNavGoals
from pasture_eval.protocol import INFORMED_AGENTS
from pasture_eval.provenance import CORE, HARNESS, source_digest
from pasture_eval.running import host
from pasture_eval.running.play import Play
from pasture_eval.running.records import EpisodeResult, Identity
from pasture_eval.worlds.backend import Backend, Simulator

_this_thread = threading.local()  # a GL context belongs to its thread


@dataclass(frozen=True)
class Orders:
    """What all episodes of a run have in common."""

    token: str  # tells runs apart on a worker that outlives them
    agent: str
    arguments: dict[str, Any]
    backend: Backend
    step_timeout: float
    cache_bytes: int


class _Bench:
    """A simulator in this process, and an agent in another."""

    def __init__(self, orders: Orders) -> None:
        self.orders = orders
        self.simulator = Simulator(orders.backend)
        self.start_agent()

    def start_agent(self) -> None:
        orders = self.orders
        self.agent = Child.python({})
        try:
            parts = self.agent.ask(host.load, orders.agent, orders.arguments, orders.cache_bytes)
        except ChildKilledError:
            raise
        except ChildError as error:
            raise CowNavError(f"The agent {orders.agent!r} cannot be made. {error}") from None
        self.identity = Identity(
            code=source_digest(CORE, HARNESS),
            backend=orders.backend.name,
            backend_version=self.simulator.version,
            **parts,
        )


def identify(orders: Orders) -> Identity:
    return _bench(orders).identity


def play(
    orders: Orders,
    identity: Identity,
    episode: Episode | ObjectNavEpisode,
    setting: Home | ObjectNavGoals,
) -> EpisodeResult:
    bench = _bench(orders)
    if differences := bench.identity.differences(identity):
        raise CowNavError(
            f"A worker on {os.uname().nodename} is not as the run began: {differences}."
        )
    try:
        game = Play(episode, bench.simulator.open(episode, setting))
        game.run(bench.agent, orders.agent in INFORMED_AGENTS, orders.step_timeout)
        return game.result(orders.backend.name)
    except ChildError:
        dismiss()
        raise


def dismiss() -> None:
    if bench := vars(_this_thread).pop("bench", None):
        bench.agent.close()
        bench.simulator.close()


def _bench(orders: Orders) -> _Bench:
    bench: _Bench | None = getattr(_this_thread, "bench", None)
    if bench is None or bench.orders.token != orders.token:
        dismiss()
        bench = _this_thread.bench = _Bench(orders)
    if not bench.agent.alive:
        bench.agent.close()
        bench.start_agent()
    return bench

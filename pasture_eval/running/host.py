"""Runs in the agent's own process, which holds no simulator and may be killed at any step."""

import hashlib
import inspect
import random
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from cow_nav.cache import cache_path
from cow_nav.localization.models import catalog, runtime
from cow_nav.messages import Outcome
from pasture_eval.agents.registry import make_agent
from pasture_eval.interface import Action, Agent, Observation, Stop, Task
from pasture_eval.provenance import source_digest
from pasture_eval.running.features import FeatureCache


@dataclass(frozen=True)
class Answer:
    action: Action | Stop
    cpu_seconds: float  # with each cache hit counted at what it first cost
    cache_hits: int


class _Host:
    agent: Agent
    cache: FeatureCache | None = None


def load(name: str, arguments: dict[str, Any], cache_bytes: int) -> dict[str, Any]:
    """Makes the agent, and says what it is made of."""
    weights: dict[str, str] = {}
    if cache_bytes:
        _Host.cache = FeatureCache(cache_path("features-1"), cache_bytes)

    def wrap(network_name: str, network: runtime.Network) -> runtime.Network:
        weights[network_name] = _weights(network_name)
        if _Host.cache is None or not network_name.endswith("image"):
            return network
        return _Host.cache.wrap(f"{weights[network_name]} {runtime.precision()}", network)

    runtime.WRAPPERS.append(wrap)
    _Host.agent = make_agent(name, arguments)
    return {
        "agent_code": source_digest(Path(inspect.getfile(type(_Host.agent)))),
        "weights": dict(sorted(weights.items())),
        "precision": runtime.precision() if weights else "",
    }


def reset(task: Task, seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    _Host.agent.reset(task)


def act(observation: Observation, truth: object) -> Answer:
    if truth is not None:
        _Host.agent.truth = truth  # type: ignore[attr-defined]
    seconds, hits = _meter()
    action = _checked(_Host.agent.act(observation))
    return Answer(action, _meter()[0] - seconds, _meter()[1] - hits)


def _meter() -> tuple[float, int]:
    saved, hits = (_Host.cache.seconds_saved, _Host.cache.hits) if _Host.cache else (0.0, 0)
    return time.process_time() + saved, hits


def _checked(action: Any) -> Action | Stop:
    if isinstance(action, Action):
        return action
    if not isinstance(action, Stop) or action.outcome not in get_args(Outcome):
        raise TypeError(f"act() must return an Action or a Stop with an outcome, not {action!r}.")
    if action.position is None:
        return Stop(action.outcome)
    x, y, z = np.asarray_chkfinite(action.position, float).tolist()
    return Stop(action.outcome, (x, y, z))


def _weights(network: str) -> str:
    source = catalog.WEIGHTS[catalog.model_of(network)]
    if runtime.has_cuda():
        return f"{source} {catalog.EXPORT_FOLDER}"
    export = runtime.exported(f"{network}.onnx")
    return f"{source} {hashlib.sha256(export.read_bytes()).hexdigest()[:16]}"

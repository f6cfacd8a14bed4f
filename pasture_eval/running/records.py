"""What a run keeps on disk."""

from typing import Any, Literal

from pasture_eval.episode import Stored

Failure = Literal["never seen", "seen but missed", "wrong object", "not reached", "error"]


class Identity(Stored):
    """All that a worker brings to a result."""

    code: str
    agent_code: str
    weights: dict[str, str]
    precision: str
    backend: str
    backend_version: str


class Setup(Stored):
    """All that decides the results. A run resumes only with the same."""

    agent: str
    arguments: dict[str, Any]
    suite: str
    seed: int
    generator: int | None  # None for a user's ObjectNav file
    episodes: str  # their digest
    identity: Identity


class RunRecord(Stored):
    version: Literal[1] = 1
    setup: Setup
    splits: dict[str, list[str]]  # the ids of the episodes
    commit: str
    processor: str


class EpisodeResult(Stored):
    version: Literal[1] = 1
    id: str
    split: str
    episode_digest: str  # results pair up where it is the same
    building: str
    target: str
    backend: str
    outcome: str  # the Stop's, or "timeout" or "error"
    success: bool = False
    spl: float = 0.0
    failure: Failure | None = None
    error: str = ""
    steps: int = 0
    collisions: int = 0
    shortest: float = 0.0
    travelled: float = 0.0
    cpu_seconds: float = 0.0
    cache_hits: int = 0
    actions: tuple[str, ...] = ()
    path: tuple[tuple[float, float, float], ...] = ()  # x, y and yaw
    map_png: str = ""  # base64, like the next
    view_jpeg: str = ""

"""Chooses the simulator, and opens episodes in it."""

import importlib.util
from dataclasses import dataclass
from importlib import metadata

from cow_nav.errors import CowNavError
from cow_nav.sim.home import Home
from cow_nav.sim.renderer import Renderer
from cow_nav.sim.robot import SimulatedRobot
from pasture_eval.episode import Episode, ObjectNavEpisode, ObjectNavGoals, Rig
from pasture_eval.habitat.homes import HabitatCamera
from pasture_eval.habitat.link import HabitatLink
from pasture_eval.habitat.objectnav_world import ObjectNavWorld
from pasture_eval.protocol import BACKENDS
from pasture_eval.worlds.home_world import HomeWorld
from pasture_eval.worlds.world import Camera, World


@dataclass(frozen=True)
class Backend:
    name: str
    python: str | None = None  # Habitat's interpreter, if it is not the worker's own

    @classmethod
    def choose(cls, name: str | None, python: str | None) -> "Backend":
        """Habitat wherever it is named or installed, unless told otherwise."""
        if name is None:
            name = "habitat" if python or importlib.util.find_spec("habitat_sim") else "mujoco"
        if name not in BACKENDS:
            raise CowNavError(f"There is no backend {name!r}. Choose from {', '.join(BACKENDS)}.")
        return cls(name, python if name == "habitat" else None)


class Simulator:
    """Keeps the last home loaded, since the next episode is often in it."""

    def __init__(self, backend: Backend) -> None:
        self._habitat = HabitatLink(backend.python) if backend.name == "habitat" else None
        self._loaded: tuple[tuple[str, Rig], SimulatedRobot, Camera] | None = None
        self.version = self._habitat.version if self._habitat else metadata.version("mujoco")

    def open(self, episode: Episode | ObjectNavEpisode, setting: Home | ObjectNavGoals) -> World:
        if isinstance(episode, ObjectNavEpisode):
            assert self._habitat and isinstance(setting, ObjectNavGoals)
            return ObjectNavWorld(self._habitat, episode, setting)
        assert isinstance(setting, Home)
        rig = episode.rig
        if self._loaded is None or self._loaded[0] != (episode.scene, rig):
            self._unload()
            robot = SimulatedRobot(setting, rig.radius, rig.height, episode.start)
            self._loaded = (episode.scene, rig), robot, self._camera(episode, setting)
        return HomeWorld(episode, setting, *self._loaded[1:])

    def close(self) -> None:
        self._unload()
        if self._habitat:
            self._habitat.close()

    def _camera(self, episode: Episode, home: Home) -> Camera:
        if self._habitat:
            return HabitatCamera(self._habitat, home, episode.scene, episode.rig)
        return Renderer(home, episode.rig.intrinsics)

    def _unload(self) -> None:
        if self._loaded:
            self._loaded[2].close()
        self._loaded = None

"""Mapping, localization and exploration in one process, for a caller that does the driving."""

import numpy as np

from cow_nav.exploration.policy import Policy
from cow_nav.exploration.search import Search
from cow_nav.exploration.survey import Scene
from cow_nav.geometry import Frame, Pose
from cow_nav.localization.localizer import Localizer
from cow_nav.localization.perception import Perception
from cow_nav.localization.verifier import Verifier
from cow_nav.mapping.occupancy import OccupancyMap
from cow_nav.messages import Progress
from cow_nav.settings import Settings


class Searcher:
    """Give it each frame, and drive to `search.goal` until there is a `search.result`."""

    def __init__(
        self,
        target: str,
        settings: Settings,
        localizer: Localizer,
        verifier: Verifier,
        policy: Policy | None = None,
    ) -> None:
        self._settings = settings
        self._map: OccupancyMap | None = None
        self.search = Search(target, settings, policy)
        self.perception = Perception(localizer, verifier, [self.search.description])
        self.frames = self.examined = 0

    def observe(self, frame: Frame, base: Pose) -> None:
        self._map = self._map or OccupancyMap(self._settings, frame)
        self._map.update(frame, base)
        self._frame, self._base, self.occupancy = frame, base, self._map.grid
        self.frames += 1
        self.examined += self.perception.observe(frame) is not None

    def decide(self, progress: Progress | None) -> None:
        """Advance the search, given the driver's latest word. Closer looks are taken at once."""
        if progress and progress.bump and self._map:
            self._map.mark_bump(np.array(progress.bump))
            self.occupancy = self._map.grid
        self.search.step(self.scene, progress)
        if self.search.look:
            self.examined += self.perception.observe(self._frame, self.search.look) is not None
            self.search.step(self.scene, progress)

    @property
    def scene(self) -> Scene:
        candidates = self.perception.candidates(self._frame, self._base)
        coverage = self.perception.coverage.grid
        return Scene(self._frame.stamp, self._base, self.occupancy, coverage, candidates)

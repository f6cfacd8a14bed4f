"""Where things are in a recording."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import Progress

from cow_nav.display import answers, pictures
from cow_nav.display.best_views import BestViews
from cow_nav.display.folders import free_prefix, prepare_folder
from cow_nav.errors import CowNavError
from cow_nav.exploration import hiding
from cow_nav.geometry import Frame, Pose
from cow_nav.language.parser import parse
from cow_nav.localization.grounding import ground
from cow_nav.localization.localizer import make_localizer
from cow_nav.localization.perception import Perception
from cow_nav.localization.photo import read_photo
from cow_nav.localization.verifier import SiglipVerifier
from cow_nav.mapping.occupancy import OccupancyMap
from cow_nav.messages import Result
from cow_nav.sensors.bags import Bag, open_bag
from cow_nav.settings import Settings

MOST_TARGETS = 100
MAP_SIDE = 840


class Locator:
    """Give it the frames of a recording; it then answers for every target."""

    def __init__(self, targets: Sequence[str], settings: Settings) -> None:
        if len(targets) > MOST_TARGETS:
            raise CowNavError(f"{len(targets)} targets were given; the limit is {MOST_TARGETS}.")
        self._settings = settings
        self.descriptions = {target: parse(target) for target in targets}
        self._best_views = BestViews()
        self._trail: list[np.ndarray] = []

    def watch(self, frames: Iterable[Frame]) -> None:
        localizer = make_localizer(self._settings.localizer, hurried=False)
        verifier = SiglipVerifier()
        descriptions = list(self.descriptions.values())
        if photo := self._settings.target_image:
            verifier.show({descriptions[0].noun: read_photo(photo)})
        perception = Perception(localizer, verifier, descriptions, steerable=False)
        self._perception = perception
        for frame in frames:
            base = Pose(float(frame.position[0]), float(frame.position[1]), frame.heading)
            if not self._trail:
                self._map = OccupancyMap(self._settings, frame)
            self._map.update(frame, base)
            self._trail.append(base.xy)
            if examined := perception.observe(frame):
                self._best_views.update(examined, perception.memory.things)
        self._candidates, self._occupancy = perception.candidates(frame, base), self._map.grid

    def answer(self, target: str) -> Result:
        description, things = self.descriptions[target], self._candidates.things
        area = self._occupancy.free_area
        seen = [match for match in ground(description, things) if match.plausible]
        hidden = hiding.unseen_places(
            description, things, self._occupancy, self._perception.coverage.grid
        )
        if not seen and not hidden:
            reason = "not_visible" if self._candidates.too_dark else "covered"
            return Result(target=target, outcome="not_found", reason=reason, area_searched=area)
        best = (seen or hidden)[0]
        return Result(
            target=target,
            outcome="found" if seen else "inferred",
            position=best.thing.position,
            confidence=best.confidence,
            thing_id=best.thing.id,
            area_searched=area,
        )

    def save(self, results: Sequence[Result], folder: Path) -> None:
        """The map with every answer on it, and the best view of each."""
        prefix, answered = free_prefix(folder), {result.thing_id for result in results}
        picture = pictures.map_picture(
            self._occupancy,
            MAP_SIDE,
            things=[thing for thing in self._candidates.things if thing.id in answered],
            lines=[(np.array(self._trail), pictures.TRAIL)],
        )
        (folder / f"{prefix}map.png").write_bytes(pictures.encode(picture, ".png"))
        for number, result in enumerate(results, 1):
            if result.thing_id is not None:
                words = "-".join(re.findall(r"\w+", result.target.lower()))[:50]
                view = self._best_views.jpeg(result.thing_id)
                (folder / f"{prefix}view-{number}-{words}.jpg").write_bytes(view)


def run_locate(
    path: Path, targets: Sequence[str], settings: Settings, out: Path | None, as_json: bool
) -> None:
    locator = Locator(targets, settings)
    if out:
        prepare_folder(out)
    terminal = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    with open_bag(path, settings) as bag:
        for description in locator.descriptions.values():
            terminal.print(f"Looking for: {description}")
        locator.watch(_with_progress(bag, terminal))
    world = {"frame": bag.poses.world}
    results = [locator.answer(target).model_copy(update=world) for target in targets]
    for result in results:
        answers.tell(result, None, as_json)
    if out:
        locator.save(results, out)


def _with_progress(bag: Bag, terminal: Console) -> Iterator[Frame]:
    with Progress(console=terminal, transient=True) as progress:
        task = progress.add_task("Reading the bag", total=bag.depth_images)
        for frame in bag.frames():
            yield frame
            progress.update(task, completed=bag.read_so_far)

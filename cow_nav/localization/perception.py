"""Localization as a whole: frames in, remembered things out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cow_nav.geometry import Array, Frame, Pose
from cow_nav.language import words
from cow_nav.language.description import Attribute, Description
from cow_nav.localization.album import Album
from cow_nav.localization.grounding import DISMISSED, FAINTEST
from cow_nav.localization.lifting import Sighting, lift
from cow_nav.localization.localizer import Localizer, Proposal, is_whole, whole
from cow_nav.localization.memory import ObjectMemory, same_view
from cow_nav.localization.verifier import Verifier
from cow_nav.mapping.coverage import Coverage
from cow_nav.messages import Candidates, Look

NOVEL_SHARE = 0.2  # frames with less that is new are skipped
DARK = 20  # mean grey level
UNMOVED = 0.1  # metres or radians
CROPS_PER_FRAME, CROPS_PER_DESCRIPTION = 3, 1
SETTLED_CONFIDENCE, SETTLED_VIEWS = 0.6, 3
ANCHOR_PRIORITY = 0.4
FAINT, SMALLEST_FAINT = 0.025, 20  # a faint proposal needs this many pixels to be worth a crop
MARKEDLY = 1.4
SMALLEST_WINDOW = 96  # pixels
RECALLED_PER_NOUN = 8


@dataclass(frozen=True, eq=False)
class Examined:
    """A frame that went through the models, with what they proposed."""

    frame: Frame
    proposals: list[Proposal]
    best_views: dict[int, Array]  # the box of each thing that was never seen better


class Perception:
    """Looks for all that some descriptions name, in one continuous world frame."""

    def __init__(
        self,
        localizer: Localizer,
        verifier: Verifier,
        descriptions: Sequence[Description],
        steerable: bool = True,
    ) -> None:
        """A recording is not `steerable`: with no going back for a look, less is skipped."""
        self._novel_share = NOVEL_SHARE if steerable else NOVEL_SHARE / 2
        self._localizer, self._verifier = localizer, verifier
        self._targets = {description.noun for description in descriptions}
        self._crop_budget = CROPS_PER_FRAME + CROPS_PER_DESCRIPTION * len(descriptions)
        self._asked: dict[str, set[Attribute]] = defaultdict(set)
        for part in (part for description in descriptions for part in description.walk()):
            if part.noun not in words.FLOORS or part.noun in self._targets:
                self._asked[part.noun].update(part.attributes)
        self._last_look = 0
        self._dark_views = 0  # less those that were lit
        self._last_pose: Array = np.full((4, 4), np.inf)
        self._coverage: Coverage | None = None
        self.memory, self.album = ObjectMemory(), Album()

    @property
    def coverage(self) -> Coverage:
        assert self._coverage is not None, "no frame has been observed"
        return self._coverage

    def recall(self, album: Album) -> list[Examined]:
        """Start from the frames of earlier searches. What they show has yet to be seen again."""
        self.album, recalled = album, []
        for frame, proposals in album.most_relevant(list(self._asked), RECALLED_PER_NOUN):
            lifted = (lift(frame, proposal) for proposal in proposals)
            sightings = [replace(sighting, recalled=True) for sighting in lifted if sighting]
            recalled.append(Examined(frame, proposals, self._remember(frame, sightings)))
        return recalled

    def observe(self, frame: Frame, look: Look | None = None) -> Examined | None:
        """Examine the frame if it shows something new, or if `look` has yet to be answered."""
        is_first = self._coverage is None
        self._coverage = self._coverage or Coverage(frame.position)
        window = whole(frame)
        if look is not None and look.id != self._last_look and frame.stamp >= look.stamp:
            self._last_look = look.id
            window = _window_for(look, frame)
        elif not is_first and self.coverage.novelty(frame) < self._novel_share:
            return None
        if is_whole(window, frame) and np.abs(frame.camera_pose - self._last_pose).max() < UNMOVED:
            return None
        self._last_pose = frame.camera_pose
        self._dark_views += 1 if frame.color[::8, ::8].mean() < DARK else -1
        self.coverage.add(frame)

        impression = self._localizer.examine(frame, window)
        self.album.add(frame, impression)
        proposals = impression(list(self._asked))
        lifted = (lift(frame, p, _lies_in(p.box, window, frame)) for p in proposals)
        sightings = [sighting for sighting in lifted if sighting]
        self.memory.count_misses(frame, sightings)
        return Examined(frame, proposals, self._remember(frame, sightings))

    def candidates(self, frame: Frame, base: Pose) -> Candidates:
        """What is believed now that `frame` has been dealt with."""
        return Candidates(
            stamp=frame.stamp,
            things=tuple(thing for thing in self.memory.things if thing.confidence > FAINTEST),
            viewpoint=base,
            field_of_view=frame.field_of_view,
            blind_radius=frame.blind_radius,
            camera_height=frame.position[2],
            too_dark=self._dark_views > 0,
            last_look=self._last_look,
        )

    def _remember(self, frame: Frame, sightings: list[Sighting]) -> dict[int, Array]:
        ranked = sorted(((self._priority(s), s) for s in sightings), key=lambda pair: -pair[0])
        worthwhile = [sighting for priority, sighting in ranked if priority > 0]
        chosen, passed_over = worthwhile[: self._crop_budget], worthwhile[self._crop_budget :]
        # Faint hopes for the target must not starve the anchors, on whose extent relations rest.
        if all(sighting.proposal.noun in self._targets for sighting in chosen):
            chosen += [s for s in passed_over if s.proposal.noun not in self._targets][:1]
        if not chosen:
            return {}
        verdicts = self._verifier.verify(frame, [s.proposal for s in chosen], self._asked)
        tracks = [self.memory.add(s, verdict) for s, verdict in zip(chosen, verdicts, strict=True)]
        return {
            track.id: sighting.proposal.box
            for track, sighting in zip(tracks, chosen, strict=True)
            if track.views[0].sighting.viewpoint is sighting.viewpoint
        }

    def _priority(self, sighting: Sighting) -> float:
        """How much a crop's time is worth spending on this; 0 if it would tell nothing new."""
        relevancy, is_target = sighting.proposal.relevancy, sighting.proposal.noun in self._targets
        if relevancy < FAINT and (not is_target or sighting.pixels < SMALLEST_FAINT):
            return 0.0
        for track in self.memory.matching(sighting):
            thing, earlier = track.thing, [view.sighting for view in track.views]
            stronger = relevancy > MARKEDLY * max(s.proposal.relevancy for s in earlier)
            clearer = sighting.pixels > MARKEDLY * max(s.pixels for s in earlier)
            repeated = any(same_view(sighting, s) for s in earlier)
            if (repeated or thing.confidence < DISMISSED) and not (stronger or clearer):
                return 0.0
            if thing.confidence > SETTLED_CONFIDENCE and thing.views >= SETTLED_VIEWS:
                relevancy /= thing.views**2
            elif is_target:
                relevancy += thing.confidence
        return relevancy + sighting.focused if is_target else relevancy * ANCHOR_PRIORITY


def _window_for(look: Look, frame: Frame) -> Array:
    if look.focus is None:
        return whole(frame)
    (column,), (row,), (depth,) = frame.project(np.array([look.focus]))
    half = (
        np.maximum(np.array(look.extent) * frame.intrinsics.fx / max(depth, 0.1), SMALLEST_WINDOW)
        / 2
    )
    centre = np.array([column, row])
    return np.clip(np.r_[centre - half, centre + half], 0, np.tile(whole(frame)[2:], 2))


def _lies_in(box: Array, window: Array, frame: Frame) -> bool:
    centre = (box[:2] + box[2:]) / 2
    return not is_whole(window, frame) and bool(
        ((window[:2] < centre) & (centre < window[2:])).all()
    )

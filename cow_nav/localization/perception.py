"""Localization as a whole: frames in, remembered things out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cow_nav.geometry import Array, Frame, Pose
from cow_nav.language import words
from cow_nav.language.description import Attribute, Description
from cow_nav.localization.album import Album
from cow_nav.localization.colours import colour_fit, in_white_light
from cow_nav.localization.grounding import DISMISSED, FAINTEST
from cow_nav.localization.lifting import Sighting, lift
from cow_nav.localization.localizer import Localizer, Proposal, is_whole, whole
from cow_nav.localization.memory import ObjectMemory, same_view
from cow_nav.localization.verifier import Verifier
from cow_nav.mapping.coverage import Coverage
from cow_nav.messages import Candidates, Look

LEAST_NOVELTY = 0.72  # frames that are worth less are skipped
DARK = 20  # mean grey level
UNMOVED, NEW_VIEW = 0.1, 0.4  # metres or radians from the last examined frame
CROPS_PER_TARGET, CROPS_IN_A_LOOK, CROPS_FOR_ANCHORS = 2, 4, 2  # in one frame
SETTLED_CONFIDENCE, SETTLED_VIEWS = 0.6, 3
# The least relevancy that is worth a crop. A faint one must also be large enough to judge.
FAINTEST_ANCHOR, FAINT_TARGET, FAINTEST_TARGET, SMALLEST_FAINT = 0.05, 0.025, 0.008, 28
WRONG_COLOUR, WRONG_COLOUR_PRIORITY = 0.1, 0.3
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
        """Unless `steerable`, as in a recording, no look can be counted on, so less is skipped."""
        self._least_novelty = LEAST_NOVELTY if steerable else LEAST_NOVELTY / 3
        self._localizer, self._verifier = localizer, verifier
        self._targets = {description.noun for description in descriptions}
        self._anchor_crops = CROPS_FOR_ANCHORS * len(descriptions)
        self._asked: dict[str, set[Attribute]] = defaultdict(set)
        self._colours: dict[str, list[list[str]]] = defaultdict(list)  # of each mention
        for part in (part for description in descriptions for part in description.walk()):
            if part.noun not in words.FLOORS or part.noun in self._targets:
                self._asked[part.noun].update(part.attributes)
                self._colours[part.noun].append(part.colours)
        self._last_look = 0
        self._dark_views = 0  # less those that were lit
        self._last_pose: Array = np.full((4, 4), np.inf)
        self._coverage: Coverage | None = None
        self._album: Album | None = None
        self.memory = ObjectMemory()

    @property
    def coverage(self) -> Coverage:
        assert self._coverage is not None, "no frame has been observed"
        return self._coverage

    def recall(self, album: Album) -> Iterator[Examined]:
        """Start from the frames of earlier searches, and add this one's to them."""
        self._album = album
        for frame, proposals in album.most_relevant(list(self._asked), RECALLED_PER_NOUN):
            lifted = (lift(frame, proposal) for proposal in proposals)
            sightings = [replace(sighting, recalled=True) for sighting in lifted if sighting]
            yield Examined(frame, proposals, self._remember(frame, sightings))

    def observe(self, frame: Frame, look: Look | None = None) -> Examined | None:
        """Examine the frame if it shows something new, or if `look` has yet to be answered."""
        is_first = self._coverage is None
        self._coverage = self._coverage or Coverage(frame.position)
        window, moved = whole(frame), np.abs(frame.camera_pose - self._last_pose).max()
        if look is not None and look.id != self._last_look and frame.stamp >= look.stamp:
            self._last_look = look.id
            window = _window_for(look, frame)
        elif not is_first and (
            self.coverage.novelty(frame) * min(1, moved / NEW_VIEW) < self._least_novelty
        ):
            return None
        if is_whole(window, frame) and moved < UNMOVED:
            return None
        self._last_pose = frame.camera_pose
        self._dark_views += 1 if frame.color[::8, ::8].mean() < DARK else -1
        self.coverage.add(frame)

        frame = replace(frame, color=in_white_light(frame.color))
        impression = self._localizer.examine(frame, window)
        if self._album:
            self._album.add(frame, impression)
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
        chosen = self._worth_a_crop(sightings)
        verdicts = self._verifier.verify(frame, [s.proposal for s in chosen], self._asked)
        tracks = [self.memory.add(s, verdict) for s, verdict in zip(chosen, verdicts, strict=True)]
        return {
            track.id: sighting.proposal.box
            for track, sighting in zip(tracks, chosen, strict=True)
            if track.views[0].sighting.viewpoint is sighting.viewpoint
        }

    def _worth_a_crop(self, sightings: list[Sighting]) -> list[Sighting]:
        ranked = sorted(((self._priority(s), s) for s in sightings), key=lambda pair: -pair[0])
        worthwhile = [sighting for priority, sighting in ranked if priority > 0]
        chosen = [s for s in worthwhile if s.proposal.noun not in self._targets]
        chosen = chosen[: self._anchor_crops]
        for noun in sorted(self._targets):
            own = [s for s in worthwhile if s.proposal.noun == noun]
            chosen += own[: CROPS_IN_A_LOOK if own and own[0].focused else CROPS_PER_TARGET]
        return chosen

    def _priority(self, sighting: Sighting) -> float:
        """How much a crop's time is worth spending on this; 0 if it would tell nothing new."""
        noun, relevancy = sighting.proposal.noun, sighting.proposal.relevancy
        is_target = noun in self._targets
        priority = relevancy * (WRONG_COLOUR_PRIORITY if self._is_off_colour(sighting) else 1)
        least = FAINTEST_TARGET if sighting.pixels > SMALLEST_FAINT else FAINT_TARGET
        if priority < (least if is_target else FAINTEST_ANCHOR) and not (
            is_target and sighting.focused
        ):
            return 0.0
        for track in self.memory.matching(sighting):
            thing, earlier = track.thing, [view.sighting for view in track.views]
            stronger = relevancy > MARKEDLY * max(s.proposal.relevancy for s in earlier)
            clearer = sighting.pixels > MARKEDLY * max(s.pixels for s in earlier)
            repeated = any(same_view(sighting, s) for s in earlier)
            if (repeated or thing.confidence < DISMISSED) and not (stronger or clearer):
                return 0.0
            if thing.confidence > SETTLED_CONFIDENCE and thing.views >= SETTLED_VIEWS:
                if not (is_target or clearer):
                    return 0.0
                priority /= thing.views**2
            elif is_target:
                priority += thing.confidence
        return priority + sighting.focused

    def _is_off_colour(self, sighting: Sighting) -> bool:
        wanted = self._colours[sighting.proposal.noun]
        return all(
            any(colour_fit(sighting.colors, name) < WRONG_COLOUR for name in names)
            for names in wanted
        )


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

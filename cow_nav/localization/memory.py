"""Things in 3D, with the evidence for and against each."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cow_nav.geometry import Array, Frame
from cow_nav.localization.lifting import Sighting
from cow_nav.localization.verifier import Verdict
from cow_nav.messages import Thing

SAME_VIEWPOINT = 0.35
CLEAR_PIXELS, CLEAR_RANGE = 60, 1.3  # a thing this large in the image, or this near, shows well
CLOSE_RANGE = 1.6
DOUBT = 0.25  # weight of the prior that nothing is there
CUT_OFF_WEIGHT = 0.5
TELLING_ODDS, SUREST = 12, 0.99  # a view with such odds counts twice
MISS_WEIGHT = 0.4
LARGE = 0.8
STRAY = 0.7  # of its size: points further from a small thing's middle are its surroundings
MOST_VIEWS = 12
MOST_TRACKS = 300

_TURNS = np.radians(np.arange(0, 90, 5))
_AXES = np.array([[np.cos(_TURNS), np.sin(_TURNS)], [-np.sin(_TURNS), np.cos(_TURNS)]]).transpose(
    2, 0, 1
)


@dataclass(frozen=True, eq=False)
class View:
    sighting: Sighting
    verdict: Verdict

    @property
    def telling(self) -> float:
        """From most sides a thing is hard to name, so one sure view outweighs a few poor ones."""
        probability = min(self.verdict.probability, SUREST)
        return 1.0 if self.sighting.recalled else 1 + probability / (1 - probability) / TELLING_ODDS

    @property
    def weight(self) -> float:
        clarity = _clarity(self.sighting.pixels, self.sighting.range)
        return clarity * self.telling * (CUT_OFF_WEIGHT if self.sighting.cut_off else 1)

    @property
    def worth(self) -> float:
        return self.weight * self.verdict.probability


@dataclass(frozen=True, eq=False)
class Track:
    """The evidence on one thing. New evidence makes a new track with the same id."""

    id: int
    views: tuple[View, ...]  # best first
    misses: tuple[tuple[Array, float], ...] = field(default=())  # viewpoint and weight

    @cached_property
    def points(self) -> Array:
        trusted = [view for view in self.views[:5] if view.worth >= self.views[0].worth / 2]
        points = np.vstack([view.sighting.points for view in trusted])
        size = np.median([view.sighting.size for view in trusted])
        if size > LARGE:
            return points
        strays = np.linalg.norm(points - np.median(points, axis=0), axis=1)
        return points[strays <= max(STRAY * size, np.median(strays))]

    @cached_property
    def thing(self) -> Thing:
        views = self.views
        weights = [view.weight * _same_extent(view.sighting, views[0].sighting) for view in views]
        # What once showed so plainly should show again, unless it has gone.
        missed = math.sqrt(views[0].telling) * sum(weight for _, weight in self.misses)
        against = DOUBT + sum(weights) + missed
        worths = [w * v.verdict.probability + 1e-9 for w, v in zip(weights, views, strict=True)]
        bottom, top = np.percentile(self.points[:, 2], [3, 97])
        return Thing(
            id=self.id,
            noun=views[0].sighting.proposal.noun,
            confidence=sum(worths) / against,
            views=len(views),
            seen_closely=any(_is_close(view.sighting) for view in views),
            seen_from=np.average([v.sighting.viewpoint[:2] for v in views], 0, worths).tolist(),
            position=np.median(self.points, axis=0).tolist(),
            corners=_rectangle(self.points[:, :2]).tolist(),
            bottom=bottom,
            top=top,
            attributes={
                word: np.average([view.verdict.attributes[word] for view in views], 0, worths)
                for word in views[0].verdict.attributes
            },
        )

    def holds(self, sighting: Sighting) -> bool:
        if sighting.proposal.noun != self.thing.noun:
            return False
        size = self.views[0].sighting.size
        if math.dist(self.thing.position, sighting.centre) > 0.5 + size + sighting.size:
            return False
        if not 0.3 < sighting.size / size < 1 / 0.3:
            return False
        if min(size, sighting.size) > LARGE and self._overlaps(sighting):
            return True
        gap = np.linalg.norm(self.points - sighting.centre, axis=1).min()
        return bool(gap < 0.06 + 0.25 * min(size, sighting.size) + 0.04 * sighting.range)

    def _overlaps(self, sighting: Sighting) -> bool:
        """Two views of a large thing may each hold a different end of it."""
        gaps = np.linalg.norm(sighting.points[::8, None] - self.points[::4], axis=2).min(1)
        return bool(np.mean(gaps < 0.15) > 0.15)


class ObjectMemory:
    def __init__(self) -> None:
        self.tracks: dict[int, Track] = {}
        self._next_id = 1

    @property
    def things(self) -> tuple[Thing, ...]:
        return tuple(track.thing for track in self.tracks.values())

    def matching(self, sighting: Sighting) -> list[Track]:
        return [track for track in self.tracks.values() if track.holds(sighting)]

    def add(self, sighting: Sighting, verdict: Verdict) -> Track:
        """Join the sighting to what it overlaps. Each viewpoint counts once, at its best."""
        joined = self.matching(sighting)
        seen = [View(sighting, verdict), *(view for track in joined for view in track.views)]
        views: list[View] = []
        for view in sorted(seen, key=lambda view: -view.worth):
            if not any(same_view(view.sighting, kept.sighting) for kept in views):
                views.append(view)
        misses = [miss for track in joined for miss in track.misses]
        misses = [miss for miss in misses if not _near(miss[0], sighting.viewpoint)]
        for track in joined:
            del self.tracks[track.id]
        identity = min((track.id for track in joined), default=self._next_id)
        self._next_id += 1
        self.tracks[identity] = track = Track(identity, tuple(views[:MOST_VIEWS]), tuple(misses))
        if len(self.tracks) > MOST_TRACKS:
            del self.tracks[min(self.things, key=lambda thing: thing.confidence).id]
        return track

    def count_misses(self, frame: Frame, sightings: list[Sighting]) -> None:
        """Count against each thing that should have shown, and did not."""
        for track in list(self.tracks.values()):
            places = [view.sighting.viewpoint for view in track.views if not view.sighting.recalled]
            places += [place for place, _ in track.misses]
            if any(_near(place, frame.position) for place in places):
                continue
            weight = _chance_to_see(track, frame)
            if weight and not any(track.holds(sighting) for sighting in sightings):
                misses = (*track.misses, (frame.position, MISS_WEIGHT * weight))[-MOST_VIEWS:]
                self.tracks[track.id] = Track(track.id, track.views, misses)


def same_view(one: Sighting, other: Sighting) -> bool:
    """All that is recalled counts as one view, so that it confirms nothing by itself."""
    if one.recalled or other.recalled:
        return one.recalled and other.recalled
    return _near(one.viewpoint, other.viewpoint)


def _same_extent(one: Sighting, other: Sighting) -> float:
    """A box around part of a thing, or around much else too, says little of the thing."""
    return float(np.interp(abs(math.log(one.size / other.size)), (0.3, 0.7), (1, 0.25)))


def _near(one: Array, other: Array) -> bool:
    return bool(np.linalg.norm(one - other) < SAME_VIEWPOINT)


def _clarity(pixels: float, distance: float) -> float:
    return min(1.0, max(pixels / CLEAR_PIXELS, CLEAR_RANGE / max(distance, CLEAR_RANGE))) ** 2


def _is_close(sighting: Sighting) -> bool:
    close = sighting.focused or sighting.range < CLOSE_RANGE or sighting.pixels > 1.5 * CLEAR_PIXELS
    return close and not sighting.recalled


def _chance_to_see(track: Track, frame: Frame) -> float:
    points = track.points[:: max(1, len(track.points) // 40)]
    depth, measured = frame.look_at(points)
    if np.mean((measured > 0) & (measured > depth - 0.1)) < 0.7:
        return 0.0
    distance = float(np.median(depth))
    return _clarity(track.views[0].sighting.size * frame.intrinsics.fx / distance, distance)


def _rectangle(xy: Array) -> Array:
    """The corners of the rectangle whose sides the points hug best, less their outliers.

    The smallest rectangle would not do: around the two sides of a bed that show, it lies askew.
    """
    along = _AXES @ xy[:: 1 + len(xy) // 300].T
    lows, highs = np.percentile(along, [2, 98], axis=2, keepdims=True)
    gaps = np.minimum(abs(along - lows), abs(along - highs)).min(1)
    best = np.sqrt(gaps).mean(1).argmin()
    low, high = lows[best, :, 0], highs[best, :, 0]
    return np.array([low, (high[0], low[1]), high, (low[0], high[1])]) @ _AXES[best]

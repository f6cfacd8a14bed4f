"""One round: an episode of every split, from one start, each proved sound.

The splits without distractors share one home and those with them share a second, which differs
only by the distractors. So the effect of a distractor is measured on otherwise equal episodes.
"""

import contextlib
import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from cow_nav.errors import CowNavError
from cow_nav.geometry import Pose
from cow_nav.sim.catalogue import categories
from cow_nav.sim.furnisher import DoesNotFitError
from cow_nav.sim.generator import generate_home
from cow_nav.sim.home import Home
from cow_nav.sim.obstacles import ObstacleMap
from pasture_eval.episode import Episode, EpisodeSet, Rig
from pasture_eval.protocol import PASTURE_SPLITS
from pasture_eval.rules import SUCCESS_DISTANCE, Goal, Paths
from pasture_eval.splits import plots
from pasture_eval.splits.meaning import SIMILAR_CATEGORIES, might_mean, similar
from pasture_eval.splits.plots import Plot
from pasture_eval.splits.stage import Stage
from pasture_eval.splits.wording import put_into_words

TEST_HOMES = 30
ATTEMPTS, SPARE_HOMES = 60, 10
# A finish is proved with this much to spare, so that whole steps and turns can get there.
SPARE_ROOM, SPARE_REACH = 0.13, 0.15

SHIFTED_CAMERA_HEIGHTS = (0.6, 1.2)
SHIFTED_FIELDS_OF_VIEW = (69, 79)
SHIFTED_LIGHTS = ((0.45, 0.45, 0.5), (1.0, 0.75, 0.5), (0.6, 0.72, 1.0), (0.6, 0.48, 0.35))

DECKS = {
    "appearance": plots.ORDINARY,
    "spatial": plots.PLACED,
    "hidden": plots.HIDEABLE,
    "absent": plots.PLACED,
}
IN_SIGHT = {"uncommon": plots.uncommon, "appearance": plots.appearance, "spatial": plots.spatial}


@dataclass(frozen=True)
class Round:
    development: bool
    seed: int
    index: int

    def home_seed(self, held_out: bool, spare: int = 0) -> int:
        """Even for development and odd otherwise, so that no seed lets the two share a home."""
        number = self.index if self.development else self.index % TEST_HOMES
        drawn = Random(f"home {self.seed} {number} {held_out}").randrange(1, 10**8)
        return 2 * (drawn + spare) + (not self.development)

    def rng(self, purpose: str) -> Random:
        return Random(f"{purpose} {self.development} {self.seed} {self.index}")

    def cast(self) -> dict[str, str]:
        """A category for each kind of plot, no two alike. Rounds deal them out in turn."""
        rare = sorted(categories("uncommon"))
        halves = (rare[::2], rare[::2] if self.development else rare[1::2])
        turn = self.index if self.development else self.index // 2
        cast = {"uncommon": self._deck("uncommon", halves[self.index % 2], turn)[0]}
        for kind, deck in DECKS.items():
            cast[kind] = next(
                category
                for category in self._deck(kind, deck, self.index)
                if not any(similar(category, other, SIMILAR_CATEGORIES) for other in cast.values())
            )
        return cast

    def _deck(self, kind: str, cards: Sequence[str], turn: int) -> list[str]:
        """This turn's card, then substitutes from the bottom of the deck."""
        deck = Random(f"{kind} {self.development} {self.seed}").sample(cards, len(cards))
        return [deck[turn % len(deck)], *reversed(deck)]


def make_round(round_: Round) -> EpisodeSet:
    usual = _staged(round_, Rig(), False, (*PASTURE_SPLITS, "absent"))
    rng = round_.rng("shift")
    height = rng.choice(SHIFTED_CAMERA_HEIGHTS)
    rig = Rig(
        image_width=640,
        image_height=480,
        field_of_view=math.radians(rng.choice(SHIFTED_FIELDS_OF_VIEW)),
        camera_height=height,
        height=round(height + 0.08, 2),
        flawed=True,
    )
    shifted = _staged(round_, rig, True, (PASTURE_SPLITS[round_.index % len(PASTURE_SPLITS)],))
    return EpisodeSet(
        episodes=tuple(episode for episode, _ in shifted + usual),
        homes={episode.scene: home for episode, home in shifted + usual},
    )


def _staged(
    round_: Round, rig: Rig, shifted: bool, splits: Sequence[str]
) -> list[tuple[Episode, Home]]:
    rng = round_.rng(f"stage {shifted}")
    for spare in range(SPARE_HOMES):  # now and then nothing can be hidden in a home
        home = generate_home(round_.home_seed(shifted, spare), held_out=shifted)
        if shifted:
            light = replace(home.light, color=rng.choice(SHIFTED_LIGHTS))
            home = home.model_copy(update={"light": light})
        for _ in range(ATTEMPTS):
            with contextlib.suppress(DoesNotFitError):
                return list(_episodes(round_, Stage(home, rig, rng, shifted), shifted, splits))
    raise CowNavError(f"No episodes fit home {home.seed}. Try another --seed.")


def _episodes(
    round_: Round, stage: Stage, shifted: bool, splits: Sequence[str]
) -> Iterator[tuple[Episode, Home]]:
    written, homes = _dress(round_, stage, splits)
    words = {kind: put_into_words(plot.phrase, stage.rng) for kind, plot in written.items()}
    noise_seed = stage.rng.getrandbits(32)
    for distract, home in enumerate(homes):
        chosen = [split for split in splits if split.endswith("_distract") == distract]
        if not chosen:
            continue
        proof = _Proof(home, stage.start, stage.rig)
        for split in chosen:
            kind, name = split.removesuffix("_distract"), "domain_shift" if shifted else split
            episode = Episode(
                id=f"{name}-{round_.index:03d}",
                split=name,
                round=round_.index,
                target=words[kind],
                rig=stage.rig,
                scene=hashlib.sha256(home.model_dump_json().encode()).hexdigest()[:16],
                building=str(home.seed),
                start=stage.start,
                noise_seed=noise_seed,
            )
            yield proof.completed(episode, written[kind]), home


def _dress(
    round_: Round, stage: Stage, splits: Sequence[str]
) -> tuple[dict[str, Plot], tuple[Home, Home]]:
    """The plots by kind, and the home without distractors and with them."""
    cast, kinds = round_.cast(), {split.removesuffix("_distract") for split in splits}
    stage.clear(item for item in stage.home.items if item.relation in ("under", "in"))
    for category in cast.values():
        stage.clear_kind(category)
    written = {}
    if "hidden" in kinds:
        written["hidden"] = plots.hidden(stage, cast["hidden"], round_.index)
    stage.choose_start(away_from=written["hidden"].goal if written else None)
    written |= {kind: plot(stage, cast[kind]) for kind, plot in IN_SIGHT.items() if kind in kinds}
    plain = stage.home
    if "absent" in kinds:
        written["absent"] = plots.absent(plain, cast["absent"], round_.index, stage.rng)
    for kind, plot in written.items():
        if f"{kind}_distract" in splits:
            plots.add_distractor(stage, plot)
    return written, (plain, stage.home)


class _Proof:
    """That the words fit the thing alone, and that a robot can get to where a Stop succeeds."""

    def __init__(self, home: Home, start: Pose, rig: Rig) -> None:
        self._home = home
        obstacles = ObstacleMap(home, rig.height)
        if obstacles.clearance(start.xy) < rig.radius + 2 * SPARE_ROOM:
            raise DoesNotFitError
        self._tight = Paths(obstacles, start, rig.radius)
        self._roomy = Paths(obstacles, start, rig.radius + SPARE_ROOM)

    def completed(self, episode: Episode, plot: Plot) -> Episode:
        if might_mean(self._home, plot.phrase) != ([plot.thing] if plot.thing else []):
            raise DoesNotFitError
        if plot.thing is None or plot.goal is None:
            return episode
        goal = Goal(self._home, plot.goal, episode.rig)
        finish = self._roomy.nearest_finish(goal, within=SUCCESS_DISTANCE - SPARE_REACH)
        nearest = finish and self._tight.nearest_finish(goal)
        if finish is None or nearest is None:
            raise DoesNotFitError
        facts = {
            "thing": plot.thing.id,
            "goal": plot.goal.id,
            "finish": Pose(round(finish.x, 3), round(finish.y, 3), round(finish.yaw, 3)),
            "shortest": round(self._tight.length_to(nearest), 3),
        }
        return episode.model_copy(update=facts)

"""A suite is the first so many rounds of a seed. Each is generated once and then kept."""

from collections.abc import Iterable, Sequence

from cow_nav.cache import derived_file
from cow_nav.errors import CowNavError
from pasture_eval.episode import EpisodeSet
from pasture_eval.protocol import DEVELOPMENT_SUITES, SUITES
from pasture_eval.provenance import CORE, HARNESS, source_digest
from pasture_eval.splits.rounds import Round, make_round


def rounds_of(suite: str, seed: int, limit: int | None = None) -> list[Round]:
    if suite not in SUITES:
        raise CowNavError(f"There is no suite {suite!r}. Choose from {', '.join(SUITES)}.")
    rounds = [Round(suite in DEVELOPMENT_SUITES, seed, index) for index in range(SUITES[suite])]
    return rounds[:limit]


def stored_round(round_: Round) -> EpisodeSet:
    homes = (path for path in sorted((CORE / "sim").glob("*.*")) if path.stem != "stand_in")
    code = source_digest(*homes, HARNESS / "splits", HARNESS / "rules.py", HARNESS / "episode.py")
    group = "dev" if round_.development else "test"
    path = derived_file(
        f"episodes/{code}/{group}-{round_.seed}-{round_.index}.json",
        lambda path: path.write_text(make_round(round_).model_dump_json(), encoding="utf-8"),
    )
    return EpisodeSet.model_validate_json(path.read_bytes())


def joined(rounds: Iterable[EpisodeSet]) -> EpisodeSet:
    parts = sorted(rounds, key=lambda part: part.episodes[0].round)
    return EpisodeSet(
        episodes=tuple(episode for part in parts for episode in part.episodes),
        homes={key: home for part in parts for key, home in part.homes.items()},
    )


def only(episodes: EpisodeSet, splits: Sequence[str]) -> EpisodeSet:
    """Those of some splits, or of all if none is named."""
    kept = tuple(episode for episode in episodes.episodes if not splits or episode.split in splits)
    return episodes.model_copy(update={"episodes": kept})

import os
from dataclasses import replace
from random import Random

import pytest
import shapely

from cow_nav.sim.catalogue import assets
from pasture_eval.protocol import GENERATOR, SPLITS
from pasture_eval.rules import Goal
from pasture_eval.splits.meaning import Phrase, might_mean, of_the_kind
from pasture_eval.splits.suites import rounds_of, stored_round
from pasture_eval.splits.wording import put_into_words

# A digest of each round of `dev`. If one changes, so must GENERATOR, and every published figure.
FROZEN = {
    1: (
        *("fc5659aa56a560af", "56a867c03779e5bf", "2fdb14d08da1dc44", "2ccd512d0295ef7d"),
        *("377bd01d313e3a05", "6bfeb423d72984d2", "6e0a50cf587795b6", "2184766d01c00aa4"),
        *("6d8e612114b6a5e5", "275f86dcab93be5e", "a1057d9ee900960c", "95925287fe9600a5"),
    )
}
QUICK_ROUNDS = 12 if os.environ.get("COW_NAV_ALL_ROUNDS") else 2  # a round takes 10 s to generate


@pytest.fixture(scope="module", params=range(QUICK_ROUNDS))
def round_(request):
    return stored_round(rounds_of("dev", 0)[request.param])


def _by_split(round_):
    return {episode.split: (episode, round_.setting(episode)) for episode in round_.episodes}


def test_the_generator_is_frozen(round_):
    assert round_.digest() == FROZEN[GENERATOR][round_.episodes[0].round]


def test_a_round_has_every_split(round_):
    assert sorted(episode.split for episode in round_.episodes) == sorted(SPLITS)


def test_each_goal_is_far_from_the_start_and_has_a_pose_that_succeeds(round_):
    for episode, home in _by_split(round_).values():
        assert (episode.goal is None) == (episode.split == "absent")
        if episode.goal is not None:
            goal = home.item(episode.goal)
            assert goal.footprint.distance(shapely.Point(episode.start.xy)) >= 2
            assert Goal(home, goal, episode.rig).reached_from(episode.finish)
            assert episode.shortest >= 0.95


@pytest.mark.parametrize("kind", ["appearance", "spatial", "hidden"])
def test_a_distractor_is_the_only_other_of_its_kind(round_, kind):
    (plain, home), (distract, fuller) = (_by_split(round_)[s] for s in (kind, f"{kind}_distract"))
    thing = home.item(plain.thing)
    assert (plain.target, plain.start) == (distract.target, distract.start)
    assert of_the_kind(home, thing.category) == [thing]
    (other,) = set(of_the_kind(fuller, thing.category)) - {thing}
    assert other.relation in ("on", "floor")
    assert (other.color != thing.color) == (kind == "appearance")


def test_a_hidden_thing_is_really_in_or_under_the_goal(round_):
    episode, home = _by_split(round_)["hidden"]
    thing = home.item(episode.thing)
    assert thing.relation in ("under", "in")
    assert thing.support == episode.goal
    assert home.item(episode.goal).footprint.contains(thing.footprint)


def test_domain_shift_has_other_furniture_light_and_senses(round_):
    (shifted, there), (usual, here) = (_by_split(round_)[s] for s in ("domain_shift", "spatial"))
    assert all(assets()[sofa.asset].held_out for sofa in there.find("sofa"))
    assert not any(assets()[item.asset].held_out for item in here.items)
    assert there.light.color != here.light.color
    assert shifted.rig.flawed
    assert shifted.rig.camera_height != usual.rig.camera_height
    assert shifted.rig.field_of_view != usual.rig.field_of_view


def _over_seeds(suite, read):
    return {read(round_) for seed in range(5) for round_ in rounds_of(suite, seed)}


def test_no_seed_lets_the_test_suites_share_a_home_with_dev():
    for shifted in (False, True):
        assert _over_seeds("dev", lambda r, s=shifted: r.home_seed(s) % 2) == {0}
        assert _over_seeds("full", lambda r, s=shifted: r.home_seed(s) % 2) == {1}
    assert len(_over_seeds("test", lambda r: r.home_seed(False))) == 5 * 30


@pytest.mark.parametrize("suite", ["test", "full"])
def test_half_of_the_uncommon_objects_never_appear_in_dev(suite):
    known = _over_seeds("dev", lambda round_: round_.cast()["uncommon"])
    objects = {round_.cast()["uncommon"] for round_ in rounds_of(suite, 3)}
    assert len(objects) >= 24
    assert len(objects - known) >= len(objects) / 2


@pytest.mark.parametrize("kind", ["appearance", "spatial"])
def test_ordinary_splits_span_twelve_categories(kind):
    assert len({round_.cast()[kind] for round_ in rounds_of("test", 0)}) >= 12


def test_a_description_fits_whatever_a_person_might_mean_by_it(flat):
    ball, bin_ = flat.items
    mug = replace(ball, category="cup", color="white", relation="on", support=bin_.id)
    home = flat.model_copy(update={"items": (mug, bin_)})
    assert might_mean(home, Phrase("mug", "beige")) == [mug]
    assert might_mean(home, Phrase("mug", "blue")) == []
    assert might_mean(home, Phrase("mug", relation="on", support=Phrase("trash can"))) == [mug]
    assert might_mean(home, Phrase("mug", relation="in", support=Phrase("trash can"))) == []
    assert might_mean(home, Phrase("mug", near=(Phrase("trash can"),))) == []  # in another room


def test_wording_varies_and_keeps_the_facts():
    phrase = Phrase("apple", relation="under", support=Phrase("sofa", "orange"))
    said = {put_into_words(phrase, Random(seed)) for seed in range(200)}
    assert len(said) > 40
    assert {"apple under the orange sofa", "apple under an orange sofa"} <= said
    assert all("apple" in words and "orange" in words and "a apple" not in words for words in said)

import numpy as np
import pytest

from cow_nav.errors import CowNavError
from cow_nav.geometry import Pose
from pasture_eval.agents import relevancy
from pasture_eval.agents.cow import Cow
from pasture_eval.agents.diagnostic import ShortestPath
from pasture_eval.agents.oracle import Oracle
from pasture_eval.agents.product import CowNav
from pasture_eval.episode import Rig
from pasture_eval.interface import Action, Stop
from pasture_eval.worlds.truth import box_in

NOTHING = np.empty((0, 2))


def _play(agent, world, episode, steps):
    agent.reset(episode.rig.task(episode.target))
    actions = []
    for step in range(steps):
        observation = world.observe(step)
        agent.truth = world.truth
        actions.append(agent.act(observation))
        if isinstance(actions[-1], Stop):
            break
        world.move(actions[-1])
    return actions


@pytest.fixture
def next_room(episode):
    facts = {"thing": 1, "goal": 1, "target": "bin", "finish": Pose(4.8, 1.1, -2.2)}
    return episode.model_copy(update=facts)


def test_cow_spins_then_explores_until_one_detection_commits_it(mujoco, next_room, flat):
    world = mujoco.open(next_room, flat)

    def sees_the_bin(image, text):
        box = box_in(world.truth.frame, flat.item(1))
        return NOTHING if box is None else (box[None, :2] + box[None, 2:]) / 2 / len(image)

    actions = _play(Cow(sees_the_bin), world, next_room, 150)
    assert actions[:9] == [Action.LEFT] * 9
    assert world.score(actions[-1]).success


def test_cow_ignores_relevant_floor_and_drops_the_article(mujoco, episode, flat):
    asked = []
    cow = Cow(lambda image, text: asked.append(text) or np.array([[0.5, 0.99]]))
    away_from_walls = episode.model_copy(update={"start": Pose(1.6, 1.5)})
    assert _play(cow, mujoco.open(away_from_walls, flat), episode, 9) == [Action.LEFT] * 9
    assert asked == ["basketball"] * 9


@pytest.mark.parametrize("agent", [ShortestPath, Oracle])
def test_the_diagnostic_agents_reach_the_next_room(mujoco, next_room, flat, agent):
    world = mujoco.open(next_room, flat)
    assert world.score(_play(agent(), world, next_room, 250)[-1]).success


@pytest.fixture(scope="module")
def ball_at_bottom_left(mujoco, episode, flat):
    posed = episode.model_copy(update={"rig": Rig(), "start": Pose(2.0, 0.4)})
    return mujoco.open(posed, flat).observe(0).frame.color


@pytest.mark.parametrize("name", ["owl", "grad", "patch"])
def test_the_papers_localizers_point_at_the_ball(ball_at_bottom_left, name):
    x, y = relevancy.RELEVANCIES[name]()(ball_at_bottom_left, "basketball").mean(0)
    assert x < 1 / 3
    assert y > 2 / 3


def test_clip_ref_points_at_the_region_of_the_best_caption(ball_at_bottom_left):
    ref = relevancy.RefRelevancy()
    (seen,) = ref._model.embed([ball_at_bottom_left])
    ref._text = lambda captions: np.array([seen * (c == "ball in the top right") for c in captions])
    assert ref(ball_at_bottom_left, "ball")[0] == pytest.approx([5 / 6, 1 / 6])


def test_each_part_of_the_product_can_be_left_out(mujoco, episode, flat):
    red = episode.model_copy(update={"target": "find my red ball, near the bin"})
    unparsed, unverified = CowNav(without="parsing"), CowNav(without="verification")
    _play(unparsed, mujoco.open(red, flat), red, 1)
    assert unparsed.searcher.search.status.understood == "red ball, near the bin"
    near = episode.model_copy(update={"rig": Rig(), "start": Pose(1.6, 1.0)})
    _play(unverified, mujoco.open(near, flat), near, 4)
    views = [
        v for track in unverified.searcher.perception.memory.tracks.values() for v in track.views
    ]
    views.sort(key=lambda view: view.sighting.proposal.relevancy)
    assert views
    assert views == sorted(views, key=lambda view: view.verdict.probability)
    with pytest.raises(CowNavError, match="parsing, verification, inspection"):
        CowNav(without="wheels")

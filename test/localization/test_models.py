"""The real models, against the libraries that they come from."""

import subprocess
import sys

import numpy as np
import pytest
import skimage.data

from cow_nav.geometry import Frame, Intrinsics
from cow_nav.language.description import Attribute
from cow_nav.localization.localizer import Proposal, make_localizer, whole
from cow_nav.localization.verifier import SiglipVerifier

CUP = np.array([170, 15, 415, 310])


@pytest.fixture(scope="module")
def coffee():
    color = skimage.data.coffee()
    depth = np.full(color.shape[:2], 1.0, np.float32)
    pose = np.eye(4)
    pose[2, 3] = 0.2
    return Frame(0.0, color, depth, Intrinsics.from_fov(600, 400, 1.0), pose)


@pytest.mark.parametrize("name", ["owl", "clip-grad", "multiscale"])
def test_each_localizer_finds_the_cup_and_not_a_bicycle(name, coffee):
    proposals = make_localizer(name).examine(coffee, whole(coffee))(["coffee cup", "bicycle"])
    best = max(proposals, key=lambda proposal: proposal.relevancy)
    centre = (best.box[:2] + best.box[2:]) / 2
    assert best.noun == "coffee cup"
    assert (centre > CUP[:2]).all()
    assert (centre < CUP[2:]).all()


def test_the_verifier_tells_the_noun_and_its_colour(coffee):
    asked = {"coffee cup": {Attribute("colour", "blue")}, "shoe": set()}
    cup, shoe = SiglipVerifier().verify(coffee, [Proposal(n, CUP, 0.2) for n in asked], asked)
    assert cup.probability > 0.6 > 0.2 > shoe.probability
    assert cup.attributes["blue"] < 0.2


def test_a_photo_names_the_thing_and_rules_out_what_does_not_look_like_it(coffee):
    verifier, asked = SiglipVerifier(), {"coffee cup": set()}
    assert verifier.name(skimage.data.chelsea()).endswith("cat")
    chances = []
    for photo in (coffee.color[:, ::-1][:340, 150:470], skimage.data.chelsea()):
        verifier.show({"coffee cup": photo})
        chances += verifier.verify(coffee, [Proposal("coffee cup", CUP, 0.2)], asked)
    assert chances[0].probability > 0.6 > 0.3 > chances[1].probability


def test_the_networks_match_their_libraries():
    # In a process of its own: torch must not meet the renderer's Mesa in this one.
    script = __file__.replace("test_models", "against_libraries")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-2000:]

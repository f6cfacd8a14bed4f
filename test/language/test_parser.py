import pytest
from hypothesis import given
from hypothesis import strategies as st

from cow_nav.errors import CowNavError
from cow_nav.language import words
from cow_nav.language.description import Attribute, Description, Relation
from cow_nav.language.parser import parse

UNDERSTOOD = {
    "mug under the bed": "mug under [bed]",
    "Where are my keys?": "keys",
    "Can you find my glasses? I think I left them on the desk.": "glasses on [desk]",
    "I left my phone on the couch, can you get it?": "phone on [couch]",
    "my keys, they're probably on the table": "keys on [table]",
    "a mug, but not the one on the table": "mug not on [table]",
    "the mug which is far from the sink": "mug not near [sink]",
    "the chair far away from the door": "chair not near [door]",
    "a mug not far from the sink": "mug near [sink]",
    "the book farthest from the door": "book not near [door]",
    "the bin about a metre from the desk": "bin near [desk]",
    "the shoes half hidden behind the door": "shoes behind [door]",
    "the vase a bit to the right of the TV": "vase right of [tv]",
    "the pillow that's no longer on the bed": "pillow not on [bed]",
    "the jacket draped over the sofa": "jacket on [sofa]",
    "shoes under the foot of the bed": "shoes under [bed]",
    "the leg of the table": "leg of the table",
    "where did I leave my sunglasses?": "sunglasses",
    "the mug I was using, near the sink": "mug near [sink]",
    "the ball that is red and round": "ball (red)",
    "Ann's red laptop on my little brother's desk": "laptop (red) on [desk]",
    "the lamp within a metre of the sofa": "lamp near [sofa]",
    "a foot of rope": "foot of rope",
    "the all in one printer on the desk": "all in one printer on [desk]",
    "the door way near the sofa": "door way near [sofa]",
    "the dog's bed": "dog's bed",
    "Rubik's cube": "rubik's cube",
    "a mug not too far from the sink": "mug near [sink]",
    "the mug that isn't very far away from the sink": "mug near [sink]",
    "the mug well away from the sink": "mug not near [sink]",
    "the mug really close to the sink": "mug near [sink]",
    "the mug not too close to the sink": "mug not near [sink]",
    "a mug with no handle": "mug not with [handle]",
    "the bin on the left-hand side of the desk": "bin left of [desk]",
    "the bigger of the two boxes": "boxes (large)",
    "the charger plugged in next to the bed": "charger near [bed]",
    "folded sleeping bag": "folded sleeping bag",
    "Could you please find me THE RED Mug, thanks": "mug (red)",
    "I'm looking for a tie dye surfboard": "tie dye surfboard",
    "do you know where my wallet is": "wallet",
    "small, red apple": "apple (small, red)",
    "the mug that is not blue": "mug (not blue)",
    "a non-blue mug": "mug (not blue)",
    "the mug, but not the blue one": "mug (not blue)",
    "the vase that isn\u2019t on the table": "vase not on [table]",
    "a bowl made of wood": "bowl (wooden)",
    "dark blue, black and white vase": "vase (blue, black, white)",
    "an orange": "orange",
    "orange juice": "orange juice",
    "wine glass beside the light switch": "wine glass near [light switch]",
    "the small glass": "glass (small)",
    "remote left on the sofa": "remote on [sofa]",
    "apple on a desk near a laptop, lamp, chair": "apple on [desk near [laptop; lamp; chair]]",
    "apple on the table and next to the lamp": "apple on [table] near [lamp]",
    "TV under the bed with one pillow": "tv under [bed with [pillow]]",
    "bowl in the white dresser drawers": "bowl in [dresser drawers (white)]",
    "book in the top drawer of the black dresser": "book in [dresser (black)]",
    "keys shut inside the chest of drawers": "keys in [chest of drawers]",
    "book in the bookcase": "book on [bookcase]",
    "the kettle in the kitchen": "kettle (in the kitchen)",
    "mug on the kitchen table": "mug on [kitchen table]",
    "shoe on the floor by the bed": "shoe on [floor] near [bed]",
    "clock on the wall above the sofa": "clock above [sofa]",
    "lamp between the sofa and the grey armchair": "lamp between [sofa; armchair (grey)]",
    "plant to the left of the TV": "plant left of [tv]",
    "ball right in front of the sofa": "ball in front of [sofa]",
    "jack in the box underneath the table": "jack in the box under [table]",
    "under the bed": "under the bed",
    "mug #2": "mug #2",
    "42": "42",
    "go to the fridge in the kitchen": "fridge (in the kitchen)",
    "go to the kitchen and find a mug": "mug (in the kitchen)",
    "I think I left my phone on the kitchen table": "phone on [kitchen table]",
    "Where did the remote go?": "remote",
    "Is there a plant near the window?": "plant near [window]",
    "The mug is on the table. Find it.": "mug on [table]",
    "Under the bed, there's a mug": "mug under [bed]",
    "look under the bed for my shoes": "shoes under [bed]",
    "search the house for a guitar": "guitar",
    "find can opener": "can opener",
    "robot vacuum": "robot vacuum",
    "can you see the trash can": "trash can",
    "find me the nearest chair": "chair",
    "any mug except the red one": "mug (not red)",
    "the mug on the table, the red one": "mug (red) on [table]",
    "a red or blue mug": "mug",
    "a mug that is neither red nor blue": "mug (not red, not blue)",
    "a red-and-white ball": "ball (red, white)",
    "medium-sized, blue-coloured box": "box (blue)",
    "the plant in the corner of the living room": "plant (in the living room)",
    "the bin on the kitchen floor": "bin on [floor]",
    "grab my charger from the nightstand": "charger near [nightstand]",
    "tasse à café": "tasse à café",
}


@pytest.mark.parametrize(("typed", "understood"), UNDERSTOOD.items())
def test_everyday_wording_is_understood(typed, understood):
    assert str(parse(typed)) == understood


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("", "empty"), (" ?! ", "empty"), ("x" * 501, "501 characters"), ("a" + " on b" * 20, "")],
)
def test_what_cannot_be_a_target_is_refused(typed, cause):
    with pytest.raises(CowNavError, match=cause or "more than 16 things"):
        parse(typed.replace("a on", "mug on"))


nouns = st.sampled_from(["mug", "toy biplane", "chest of drawers", "xylophone"])


@given(
    st.sampled_from(["", "find the ", "Where is my ", "please look for a "]),
    st.sampled_from(sorted(words.ATTRIBUTES["colour"])),
    nouns,
    st.sampled_from(sorted(set(words.RELATIONS) - {"between", "in between", "amid", "among"})),
    nouns,
    st.sampled_from([str.lower, str.upper, str.title]),
)
def test_any_synonym_in_any_case_gives_the_same_meaning(
    request, colour, noun, relation, anchor, case
):
    assert parse(case(f"{request}{colour} {noun} {relation} the {anchor}")) == Description(
        noun,
        (Attribute("colour", words.ATTRIBUTES["colour"][colour]),),
        (Relation(words.RELATIONS[relation], (Description(anchor),)),),
    )


vocabulary = [
    *words.RELATIONS,
    *words.LINKS,
    *words.ARTICLES,
    *words.NEGATIONS,
    "red",
    "glass",
    ",",
    "mug",
]


@given(
    st.text(max_size=60) | st.lists(st.sampled_from(sorted(vocabulary)), max_size=12).map(" ".join)
)
def test_any_text_gives_nouns_or_is_called_empty(text):
    try:
        assert all(part.noun.strip() for part in parse(text).walk())
    except CowNavError as error:
        assert "empty" in str(error)

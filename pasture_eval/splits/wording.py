"""Puts a phrase into words, in one of the many ways that people would."""

from random import Random

from pasture_eval.splits.meaning import Phrase

SYNONYM_SHARE = 0.35
SYNONYMS = {
    "sofa": ("couch",),
    "trash can": ("garbage can", "bin", "waste bin"),
    "chest of drawers": ("dresser",),
    "nightstand": ("bedside table",),
    "bookcase": ("bookshelf",),
    "kitchen counter": ("counter", "countertop"),
    "fridge": ("refrigerator",),
    "TV": ("television",),
    "wardrobe": ("closet",),
    "mug": ("coffee mug",),
    "potted plant": ("plant", "house plant"),
    "houseplant": ("plant",),
    "remote control": ("remote", "TV remote"),
    "backpack": ("rucksack",),
    "handbag": ("purse",),
    "teddy bear": ("teddy", "stuffed bear"),
    "cooking pot": ("pot",),
    "lamp": ("table lamp",),
    "painting": ("picture",),
    "toy airplane": ("toy plane",),
    "doll house": ("dollhouse",),
    "grey": ("gray",),
    "large": ("big",),
    "small": ("little",),
    "on": ("on top of", "sitting on"),
    "under": ("underneath", "beneath", "hidden under"),
    "in": ("inside", "kept in"),
    "near": ("next to", "beside", "by", "close to"),
}
PLURALS = ("shoes", "headphones")
# Most descriptions are bare, as PASTURE's are.
OPENINGS = ("", "", "", "", "", "the ", "the ", "a ", "my ", "find the ")


def put_into_words(phrase: Phrase, rng: Random) -> str:
    words = _introduced(rng.choice(OPENINGS), _thing(phrase, rng), phrase)
    if phrase.support:
        link = rng.choice(("", "", "", "", f" that {_verb(phrase)}", ","))
        words += f"{link} {_word(phrase.relation, rng)} {_anchor(phrase.support, rng)}"
    if phrase.near:
        anchors = " and ".join(_anchor(anchor, rng) for anchor in phrase.near)
        words += f"{rng.choice(('', '', ','))} {_word('near', rng)} {anchors}"
    return words


def _thing(phrase: Phrase, rng: Random) -> str:
    if phrase.color and not phrase.support and rng.random() < 0.15:
        rest = _noun(Phrase(phrase.category, material=phrase.material, size=phrase.size), rng)
        return f"{rest} that {_verb(phrase)} {_word(phrase.color, rng)}"
    return _noun(phrase, rng)


def _noun(phrase: Phrase, rng: Random) -> str:
    qualities = [_word(word, rng) for word in (phrase.size, phrase.color, phrase.material) if word]
    return f"{rng.choice((' ', ', ')).join(qualities)} {_word(phrase.category, rng)}".strip()


def _anchor(phrase: Phrase, rng: Random) -> str:
    return _introduced(rng.choice(("the ", "the ", "a ")), _noun(phrase, rng), phrase)


def _introduced(opening: str, words: str, phrase: Phrase) -> str:
    if opening == "a " and phrase.category in PLURALS:
        return f"some {words}"
    return f"an {words}" if opening == "a " and words[0] in "aeiou" else opening + words


def _verb(phrase: Phrase) -> str:
    return "are" if phrase.category in PLURALS else "is"


def _word(word: str, rng: Random) -> str:
    return rng.choice(SYNONYMS[word]) if word in SYNONYMS and rng.random() < SYNONYM_SHARE else word

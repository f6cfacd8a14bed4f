"""Turn what a person types into a `Description`."""

import unicodedata
from dataclasses import dataclass, field
from itertools import takewhile

from cow_nav.errors import CowNavError
from cow_nav.language import words
from cow_nav.language.description import Attribute, Description, Relation
from cow_nav.language.requests import described, tokenize

LONGEST_TARGET = 500
MOST_THINGS = 16

_JOINERS = {",", "and", "or"}
_QUALITIES = {
    word: (kind, value) for kind, table in words.ATTRIBUTES.items() for word, value in table.items()
}
_BEFORE_A_NOUN = words.ARTICLES | words.SHADES | words.MODIFIERS | _JOINERS | _QUALITIES.keys()
# After "mug on the table", these say where the mug is, and the rest where the table is.
_ABOUT_THE_TARGET = {"left of", "right of", "in front of", "behind", "between"}


@dataclass
class _Draft:
    noun: str
    attributes: list[Attribute]
    relations: list[tuple[str, list["_Draft"], bool]] = field(default_factory=list)

    def finish(self) -> Description:
        relations = (
            Relation(kind, tuple(anchor.finish() for anchor in anchors), negated)
            for kind, anchors, negated in self.relations
        )
        return Description(self.noun, tuple(dict.fromkeys(self.attributes)), tuple(relations))


def parse(text: str) -> Description:
    """Never fails on wording: what has no known shape is searched for as one phrase."""
    if len(text) > LONGEST_TARGET:
        raise CowNavError(f"The target has {len(text)} characters; the limit is {LONGEST_TARGET}.")
    if any(unicodedata.category(character) == "Cs" for character in text):
        raise CowNavError("The target holds bytes that are not UTF-8 text.")
    tokens = tokenize(text)
    if not any(character.isalnum() for token in tokens for character in token):
        raise CowNavError('The target is empty. Describe a thing, such as "mug under the bed".')
    target = _read(described(tokens))
    plain = " ".join(token for token in tokens if token != ",")
    description = target.finish() if target else Description(plain)
    if len(list(description.walk())) > MOST_THINGS:
        raise CowNavError(f"The target names more than {MOST_THINGS} things. Leave some out.")
    return description


def _read(tokens: list[str]) -> _Draft | None:
    (_, head), *clauses = _split(tokens)
    target = latest = _noun_phrase(head)
    if target is None or latest is None or not target.noun:
        return None
    before = head
    for kind, body in clauses:
        lead_in = _trailing(before, words.LINKS | words.NEGATIONS | _JOINERS)
        negated, before = bool(words.NEGATIONS & set(lead_in)), body
        fresh = bool(set(lead_in) & {*_JOINERS, "but"}) or kind in _ABOUT_THE_TARGET
        anchors = []
        for anchor in _noun_list(body):
            last = anchor.noun.rpartition(" ")[2]
            room = words.ROOMS.get(anchor.noun) or words.ROOMS.get(last)
            if room and kind in ("in", "near"):
                target.attributes.append(Attribute("room", room, negated))
            elif not anchor.noun:
                target.attributes += anchor.attributes
            elif last in words.FLOORS:
                anchors.append(_Draft(last, []))
            elif anchor.noun not in words.EVERYWHERE and not room:
                anchors.append(anchor)
        if anchors:
            subject = target if fresh and kind != "with" else latest
            subject.relations.append((_refine(kind, anchors), anchors, negated))
            if kind != "with":
                latest = target if anchors[-1].noun in words.FLOORS else anchors[-1]
    return target


def _split(tokens: list[str]) -> list[tuple[str, list[str]]]:
    """Each relation with the words that follow it; the target's own words come first."""
    clauses: list[tuple[str, list[str]]] = [("", [])]
    for token in tokens:
        if token in words.RELATIONS:
            clauses.append((words.RELATIONS[token], []))
        else:
            clauses[-1][1].append(token)
    return clauses


def _refine(kind: str, anchors: list[_Draft]) -> str:
    if kind == "in" and anchors[0].noun.split()[-1] in words.OPEN_FURNITURE:
        return "on"
    return "near" if kind == "between" and len(anchors) < 2 else kind


def _trailing(tokens: list[str], allowed: set[str]) -> list[str]:
    end = len(tokens)
    while end and tokens[end - 1] in allowed:
        end -= 1
    return tokens[end:]


def _noun_list(tokens: list[str]) -> list[_Draft]:
    """Splits "a laptop, painting and chair", and leaves "small, black and white vase" whole."""
    parts: list[list[str]] = [[]]
    for token in tokens:
        is_noun_too = parts[-1][-2:] in (["an", "orange"], ["a", "glass"])
        named = is_noun_too or not set(parts[-1]) <= _BEFORE_A_NOUN or "one" in parts[-1][-1:]
        if token in _JOINERS and named:
            parts.append([])
        else:
            parts[-1].append(token)
    return [draft for part in parts if (draft := _noun_phrase(_whole_of(part)))]


def _noun_phrase(tokens: list[str]) -> _Draft | None:
    """A noun with the attributes before it ("red mug") and after it ("that is not blue")."""
    leading = _BEFORE_A_NOUN | words.NEGATIONS
    tokens = _without_remark(_without_owner(tokens), leading)
    start = next((i for i, token in enumerate(tokens) if token not in leading), len(tokens))
    end = len(tokens) - len(_trailing(tokens, leading | words.LINKS | words.REQUESTS))
    # An attribute word straight after the noun is its head: "wine glass", "night light".
    while start < end < len(tokens) and tokens[end] in ("glass", "light", "orange"):
        end += 1
    if start >= end and "one" in tokens:  # "the red one"
        return _Draft("", _attributes(tokens))
    if start >= end:
        # Only attribute words: the last is the noun, as in "an orange" or "the small glass".
        nouns = [i for i, token in enumerate(tokens[:start]) if token in (*_QUALITIES, "light")]
        if not nouns or words.NEGATIONS & set(tokens[:start]):
            return None
        start, end = nouns[-1], nouns[-1] + 1
    while start and tokens[start - 1] in words.SHADES and tokens[start] not in _QUALITIES:
        start -= 1  # "light switch"
    noun = " ".join(token for token in tokens[start:end] if token != ",")
    attributes = _attributes(tokens[:start]) + _attributes(tokens[end:])
    # "Red or blue" rules out too little to be worth a test.
    return _Draft(noun, [a for a in attributes if a.negated or "or" not in tokens])


def _whole_of(tokens: list[str]) -> list[str]:
    """Of "the foot of the bed", the bed: a part of a thing is not detected by itself."""
    for i in reversed(range(len(tokens) - 2)):
        if tokens[i] in words.PARTS and tokens[i + 1] == "of" and tokens[i + 2] in words.ARTICLES:
            return tokens[i + 2 :]
    return tokens


def _without_owner(tokens: list[str]) -> list[str]:
    """Whose a thing is does not show. "The dog's bed" is a kind of bed, and stays."""
    for i, token in enumerate(tokens[:-1]):
        owner = token.removesuffix("'s")
        if owner != token and (i == 0 or owner in words.PEOPLE):
            return tokens[i + 1 :]
    return tokens


def _without_remark(tokens: list[str], leading: set[str]) -> list[str]:
    """Of "the mug I was using" keeps the mug, and of "that is red and round" the red."""
    for i, token in enumerate(tokens):
        if token in words.REMARKS and set(tokens[:i]) - leading - words.VAGUE:
            said = takewhile((leading | words.LINKS | words.REMARKS).__contains__, tokens[i:])
            return tokens[:i] + [word for word in said if word not in words.REMARKS - words.LINKS]
    return tokens


def _attributes(tokens: list[str]) -> list[Attribute]:
    found, negated = [], False
    for token in tokens:
        negated = token in words.NEGATIONS or (negated and token not in ("but", ","))
        if token in _QUALITIES:
            found.append(Attribute(*_QUALITIES[token], negated))
    return found

"""What a description says, and which items a person could take it to mean."""

from dataclasses import dataclass

from cow_nav.sim.home import Home, Item

SURELY_NEAR, PERHAPS_NEAR = 0.6, 1.5  # metres between footprints

# A word of one group might be used for another of it, so none may tell them apart.
SIMILAR_CATEGORIES = (
    {"mug", "cup"},
    {"bowl", "fruit bowl"},
    {"apple", "fruit bowl"},
    {"bottle", "spray bottle", "soap dispenser"},
    {"lamp", "floor lamp", "camping lantern"},
    {"potted plant", "houseplant", "bonsai tree"},
    {"chair", "office chair", "armchair"},
    {"handbag", "backpack", "briefcase"},
    {"espresso machine", "coffee maker", "moka pot"},
    {"gift box", "cardboard box"},
    {"wicker basket", "laundry basket"},
    {"sink", "kitchen sink"},
    {"dining table", "desk"},
    {"painting", "photo frame"},
)
SIMILAR_COLORS = (
    {"grey", "silver", "white"},
    {"grey", "black"},
    {"white", "beige"},
    {"beige", "brown"},
    {"beige", "yellow"},
    {"orange", "brown"},
    {"orange", "red"},
    {"orange", "yellow"},
    {"red", "pink"},
    {"blue", "turquoise", "purple"},
    {"green", "turquoise"},
)


@dataclass(frozen=True)
class Phrase:
    """A kind of thing. Whatever is left empty is left unsaid."""

    category: str
    color: str = ""
    material: str = ""
    size: str = ""
    relation: str = ""  # on, under or in `support`
    support: "Phrase | None" = None
    near: tuple["Phrase", ...] = ()


def similar(first: str, second: str, groups: tuple[set[str], ...]) -> bool:
    return first == second or any({first, second} <= group for group in groups)


def of_the_kind(home: Home, category: str) -> list[Item]:
    return [item for item in home.items if similar(item.category, category, SIMILAR_CATEGORIES)]


def neighbours(home: Home, item: Item, within: float) -> list[Item]:
    others = (other for other in home.items if other.room == item.room and other != item)
    return [other for other in others if other.footprint.distance(item.footprint) <= within]


def might_mean(home: Home, phrase: Phrase) -> list[Item]:
    """Every item that fits on a generous reading. A description is sound if there is just one."""
    return [item for item in of_the_kind(home, phrase.category) if _fits(home, item, phrase)]


def _fits(home: Home, item: Item, phrase: Phrase) -> bool:
    if phrase.color and item.color and not similar(item.color, phrase.color, SIMILAR_COLORS):
        return False
    # Material and size are too easily misjudged to rule anything out.
    if phrase.support:
        supports = {support.id for support in might_mean(home, phrase.support)}
        if item.relation != phrase.relation or item.support not in supports:
            return False
    around = set(neighbours(home, item, PERHAPS_NEAR)) if phrase.near else set()
    return all(around.intersection(might_mean(home, anchor)) for anchor in phrase.near)

"""What each type of room holds."""

from collections.abc import Callable

from cow_nav.sim.furnisher import Furnisher, required
from cow_nav.sim.home import RoomType

SILL_HEIGHT = 0.98
PAINTING_HEIGHT = 1.25
WALL_CABINET_HEIGHT = 1.45
CHAIR_GAP = 0.02

# The small things that belong in each type of room.
CLUTTER: dict[RoomType, list[str]] = {
    "living room": [
        *("vase", "remote control", "book", "laptop", "potted plant", "bowl", "photo frame"),
        *("radio", "mug", "bottle", "telephone", "shoes", "basketball", "soccer ball", "handbag"),
    ],
    "kitchen": [
        *("mug", "bowl", "apple", "toaster", "teapot", "coffee maker", "cooking pot", "bottle"),
        *("fruit bowl", "cup", "toaster oven", "spray bottle", "trash can"),
    ],
    "bedroom": [
        *("lamp", "alarm clock", "book", "teddy bear", "photo frame", "vase", "laptop"),
        *("potted plant", "shoes", "backpack", "handbag"),
    ],
    "bathroom": ["spray bottle", "soap dispenser", "towel", "trash can", "potted plant"],
    "study": [
        *("laptop", "lamp", "book", "mug", "telephone", "potted plant", "radio", "vase"),
        *("trash can", "briefcase", "cardboard box", "backpack"),
    ],
}
SURFACES = (
    *("dining table", "coffee table", "desk", "nightstand", "chest of drawers", "TV stand"),
    *("kitchen counter", "bookcase", "washing machine"),
)
SOFT_SURFACES = ("bed", "sofa")
LEFT_ON_SOFT_SURFACES = ("book", "laptop", "teddy bear", "remote control", "handbag")


def _living_room(room: Furnisher) -> None:
    sofa = required(room.against_wall("sofa"))
    room.facing(sofa, room.pick("coffee table"), gap=0.35)
    room.facing(sofa, room.pick("rug"), gap=0.05)
    required(room.on_top(required(room.against_wall("TV stand", facing=sofa)), "TV"))
    required(room.hang("door", 0.0, outer_wall=True))
    room.against_wall("sofa" if room.rng.random() < 0.4 else "armchair")
    _window(room)
    if room.room.outline.area > 21:
        _dining_set(room)
    for category in ("bookcase", "houseplant", "floor lamp"):
        room.against_wall(category)
    _paintings(room, 2)


def _kitchen(room: Furnisher) -> None:
    run = [required(room.against_wall("kitchen sink"))]
    for category in ("kitchen counter", "stove", "kitchen counter", "kitchen counter"):
        asset = room.pick(category)
        if unit := room.beside(run[-1], asset, 1):
            run.append(unit)
        elif unit := room.beside(run[0], asset, -1):
            run.insert(0, unit)
    required(run[2] if len(run) > 2 else None)
    required(room.against_wall("fridge"))
    for unit in run:
        room.hang_above(unit, room.pick("wall cabinet"), WALL_CABINET_HEIGHT)
    _dining_set(room)
    _window(room)
    _paintings(room, 1)


def _bedroom(room: Furnisher) -> None:
    bed = required(room.against_wall("bed"))
    nightstand = room.pick("nightstand")
    for side in (1, -1):
        room.beside(bed, nightstand, side)
    room.against_wall("chest of drawers")
    _window(room)
    room.against_wall("wardrobe")
    _paintings(room, 2)


def _bathroom(room: Furnisher) -> None:
    room.against_wall("bathtub")
    required(room.against_wall("toilet"))
    required(room.against_wall("sink"))
    room.against_wall("washing machine")
    room.against_wall("laundry basket")
    _window(room)


def _study(room: Furnisher) -> None:
    desk = required(room.against_wall("desk"))
    room.facing(desk, room.pick("office chair"), CHAIR_GAP)
    _window(room)
    for category in ("bookcase", room.rng.choice(("armchair", "chest of drawers")), "houseplant"):
        room.against_wall(category)
    _paintings(room, 1)


def _dining_set(room: Furnisher) -> None:
    table = room.free_standing("dining table", margin=0.6) or room.against_wall("dining table")
    if table:
        chair = room.pick("chair")
        for side in (1, -1):
            room.facing(table, chair, CHAIR_GAP, side)


def _window(room: Furnisher) -> None:
    room.hang("window", SILL_HEIGHT, outer_wall=True)


def _paintings(room: Furnisher, count: int) -> None:
    for _ in range(count):
        room.hang("painting", PAINTING_HEIGHT)


FURNISH: dict[RoomType, Callable[[Furnisher], None]] = {
    "living room": _living_room,
    "kitchen": _kitchen,
    "bedroom": _bedroom,
    "bathroom": _bathroom,
    "study": _study,
}

"""The picture in which each remembered thing was seen best."""

from collections.abc import Sequence

from cow_nav.display.pictures import encode, find_picture
from cow_nav.localization.perception import Examined
from cow_nav.messages import Thing


class BestViews:
    def __init__(self) -> None:
        self._jpegs: dict[int, bytes] = {}

    def update(self, examined: Examined, things: Sequence[Thing]) -> None:
        for thing in things:
            if (box := examined.best_views.get(thing.id)) is not None:
                picture = find_picture(examined.frame.color, box, thing.noun)
                self._jpegs[thing.id] = encode(picture, ".jpg")
        self._jpegs = {thing.id: self._jpegs[thing.id] for thing in things}

    def jpeg(self, thing_id: int) -> bytes:
        return self._jpegs[thing_id]

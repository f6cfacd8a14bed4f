"""What a description means."""

from collections.abc import Iterator
from dataclasses import dataclass

HIDING_RELATIONS = ("under", "in", "behind")


@dataclass(frozen=True)
class Attribute:
    kind: str  # colour, material, size or room
    value: str
    negated: bool = False

    def __str__(self) -> str:
        return "not " * self.negated + "in the " * (self.kind == "room") + self.value


@dataclass(frozen=True)
class Relation:
    kind: str  # a key of `words.RELATIONS`
    anchors: tuple["Description", ...]
    negated: bool = False

    def __str__(self) -> str:
        return f"{'not ' * self.negated}{self.kind} [{'; '.join(map(str, self.anchors))}]"


@dataclass(frozen=True)
class Description:
    noun: str
    attributes: tuple[Attribute, ...] = ()
    relations: tuple[Relation, ...] = ()

    def __str__(self) -> str:
        qualities = [f"({', '.join(map(str, self.attributes))})"] if self.attributes else []
        return " ".join([self.noun, *qualities, *map(str, self.relations)])

    def walk(self) -> Iterator["Description"]:
        """This description, then those of its anchors and of theirs."""
        yield self
        for relation in self.relations:
            for anchor in relation.anchors:
                yield from anchor.walk()

    @property
    def colours(self) -> list[str]:
        return [a.value for a in self.attributes if a.kind == "colour" and not a.negated]

    @property
    def hiding_place(self) -> Relation | None:
        """The relation that may keep the thing out of sight."""
        hiding = (r for r in self.relations if r.kind in HIDING_RELATIONS and not r.negated)
        return next(hiding, None)

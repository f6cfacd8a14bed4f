"""Decides which parts of a home a camera might see, so that the rest is never drawn."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from cow_nav.geometry import Array, Intrinsics
from cow_nav.sim.home import CEILING_HEIGHT, Doorway, Home, Room
from cow_nav.sim.mesh import bounds
from cow_nav.sim.scene import Part

DOORSTEP = 0.1  # from this close to a doorway, it does not narrow the view


class Culler:
    """Tests bounding boxes against the view's sides, narrowed by each doorway on the way."""

    def __init__(self, home: Home, parts: list[Part], camera: Intrinsics) -> None:
        self._home = home
        self._rooms = np.array([part.room for part in parts])
        self._corners = np.array([list(product(*bounds(p.mesh.triangles).T)) for p in parts])
        self._sides = np.array(
            [
                (camera.fx, 0, camera.cx + 0.5),
                (-camera.fx, 0, camera.width - camera.cx - 0.5),
                (0, camera.fy, camera.cy + 0.5),
                (0, -camera.fy, camera.height - camera.cy - 0.5),
            ]
        )

    def visible(self, camera_pose: Array) -> Array:
        """A flag for each part. From above the home, the ceilings are left out."""
        eye = camera_pose[:3, 3]
        corners = self._corners - eye
        in_view = _within(corners, self._sides @ camera_pose[:3, :3].T)
        if eye[2] > CEILING_HEIGHT:
            return in_view & (self._corners[:, 0, 2] < CEILING_HEIGHT)
        room = self._home.room_at(eye)
        if room is None:
            return in_view
        through_doorways = np.zeros_like(in_view)
        for seen, sides in self._rooms_in_sight(eye, room, [], {room.id}):
            members = in_view & (self._rooms == seen.id)
            through_doorways[members] |= _within(corners[members], np.reshape(sides, (-1, 3)))
        return through_doorways

    def _rooms_in_sight(
        self, eye: Array, room: Room, sides: list[Array], passed: set[int]
    ) -> Iterator[tuple[Room, list[Array]]]:
        yield room, sides
        for doorway in self._home.doorways_of(room):
            for beyond in set(doorway.rooms) - passed:
                narrowed = sides + _wedge(eye, doorway)
                yield from self._rooms_in_sight(
                    eye, self._home.rooms[beyond], narrowed, passed | {beyond}
                )


def _wedge(eye: Array, doorway: Doorway) -> list[Array]:
    """The inward normals of the two upright planes from the eye through a doorway's ends."""
    (ax, ay), (bx, by) = np.array(doorway.ends) - eye[:2]
    turn = ax * by - ay * bx
    if abs(turn) < DOORSTEP * doorway.line.length:
        return []
    return [np.array([-ay, ax, 0.0]) * turn, np.array([by, -bx, 0.0]) * turn]


def _within(corners: Array, normals: Array) -> Array:
    """Which boxes reach the inner side of every plane through the origin."""
    return np.all(np.max(corners @ normals.T, axis=1) >= 0, axis=1)

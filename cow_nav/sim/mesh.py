"""Triangle meshes in a form that any renderer can take."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import trimesh
from numpy.typing import ArrayLike
from scipy import sparse

from cow_nav.geometry import Array

Color = tuple[float, float, float]  # RGB, 0 to 1
WHITE: Color = (1.0, 1.0, 1.0)

CREASE_ANGLE = math.radians(40)  # faces that meet more sharply keep a visible edge
WELD_DECIMALS = 5


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material. Either side of a triangle may be the visible one."""

    triangles: Array  # (n, 3 corners, xyz)
    normals: Array  # (n, 3 corners, xyz)
    color: Color = WHITE  # multiplies the texture
    texture: Array | None = None  # (height, width, 3) uint8, repeating
    uv: Array | None = None  # (n, 3 corners, 2); (0, 0) is the texture's top left

    @classmethod
    def shaded(
        cls,
        triangles: Array,
        color: Color = WHITE,
        texture: Array | None = None,
        uv: Array | None = None,
    ) -> "Mesh":
        return cls(triangles, _corner_normals(triangles), color, texture, uv)

    @classmethod
    def box(cls, low: ArrayLike, high: ArrayLike, color: Color) -> "Mesh":
        box = trimesh.creation.box(bounds=np.array([low, high]))
        return cls.shaded(np.array(box.triangles), color)

    @classmethod
    def quad(
        cls, corners: ArrayLike, color: Color, texture: Array | None = None, uv: ArrayLike = ()
    ) -> "Mesh":
        """A flat face from four corners, anticlockwise as seen from its front."""
        faces = np.array([[0, 1, 2], [0, 2, 3]])
        face_uv = None if texture is None else np.array(uv, float)[faces]
        return cls.shaded(np.array(corners, float)[faces], color, texture, face_uv)

    def transformed(self, matrix: Array) -> "Mesh":
        """Moved by a 4x4 matrix, which may stretch but not mirror."""
        normals = self.normals.reshape(-1, 3) @ np.linalg.inv(matrix[:3, :3])
        return replace(
            self,
            triangles=moved(self.triangles, matrix),
            normals=trimesh.unitize(normals).reshape(-1, 3, 3),
        )

    def with_back_faces(self) -> "Mesh":
        """Every triangle twice, for renderers that draw only the front."""
        return replace(
            self,
            triangles=np.concatenate([self.triangles, self.triangles[:, ::-1]]),
            normals=np.concatenate([self.normals, -self.normals[:, ::-1]]),
            uv=None if self.uv is None else np.concatenate([self.uv, self.uv[:, ::-1]]),
        )


def moved(triangles: Array, matrix: Array) -> Array:
    return (triangles.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).reshape(-1, 3, 3)


def all_triangles(meshes: Iterable[Mesh]) -> Array:
    return np.concatenate([mesh.triangles for mesh in meshes])


def bounds(triangles: Array) -> Array:
    """The lowest and the highest corner of the bounding box."""
    return np.array([triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))])


def welded(triangles: Array) -> Array:
    """A vertex number for each corner, shared by corners in the same place."""
    return trimesh.grouping.unique_rows(triangles.reshape(-1, 3), digits=WELD_DECIMALS)[1]


def _corner_normals(triangles: Array) -> Array:
    """At each corner, the area-weighted normal of the faces that meet there without a crease."""
    weighted = np.repeat(trimesh.triangles.cross(triangles), 3, axis=0)
    unit = weighted / np.linalg.norm(weighted, axis=1, keepdims=True).clip(1e-20)
    vertex = welded(triangles)
    incidence = sparse.csr_matrix((np.ones(len(vertex)), (np.arange(len(vertex)), vertex)))
    meeting = (incidence @ incidence.T).tocoo()
    agreement = (unit[meeting.row] * unit[meeting.col]).sum(axis=1)
    # Many models wind neighbouring faces opposite ways.
    meeting.data = np.sign(agreement) * (np.abs(agreement) > math.cos(CREASE_ANGLE))
    normals = meeting @ weighted
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-20)
    return normals.reshape(-1, 3, 3)

"""Turns a model of the pack into light, upright meshes of its true size, cached on disk."""

import contextlib
import hashlib
import zipfile
from pathlib import Path

import numpy as np
import trimesh

from cow_nav.cache import cache_path, derived_file
from cow_nav.geometry import Array
from cow_nav.sim.mesh import WHITE, Mesh, bounds, welded
from cow_nav.sim.pack import PackModel

CACHE_VERSION = 3  # raise it when the processing changes
TRIANGLE_BUDGET = 7000  # software rendering pays for every triangle in view
# Grid cells tried for decimation, as shares of the model's diagonal. The last still keeps shape.
DECIMATION_CELLS = (5e-5, 0.003, 0.006, 0.009, 0.012)
TEXTURE_PIXELS = 256
GLASS_OPACITY = 0.5  # clearer parts are left out: drawn solid, they would hide what is behind
FIELDS = ("triangles", "normals", "color", "texture", "uv")


def load_model(model: PackModel) -> list[Mesh]:
    """The model with z up and its front to +x, standing on the origin."""
    identity = (CACHE_VERSION, model.member, model.checksum, model.size)
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
    file = f"meshes/{name}.npz"
    with contextlib.suppress(OSError, EOFError, ValueError, zipfile.BadZipFile):
        return _read(cache_path(file))
    meshes = _process(model)
    with contextlib.suppress(OSError):  # a read-only cache only costs time
        cache_path(file).unlink(missing_ok=True)  # if it is there, it is damaged
        derived_file(file, lambda path: _write(path, meshes))
    return meshes


def _process(model: PackModel) -> list[Mesh]:
    parts = model.read()
    parts = [part for part in parts if _opacity(part) > GLASS_OPACITY] or parts
    rotation = np.reshape(model.rotation, (3, 3))
    triangles = np.concatenate([part.triangles for part in parts]) @ rotation.T
    splits = np.cumsum([len(part.faces) for part in parts])[:-1]
    triangles = _fitted(triangles, model.size)
    layers = [_facing(piece) + 6 * index for index, piece in enumerate(np.split(triangles, splits))]
    triangles, kept = _decimated(triangles, np.concatenate(layers))
    triangles[kept] = _fitted(triangles[kept], model.size)
    pieces = zip(parts, np.split(triangles, splits), np.split(kept, splits), strict=True)
    return [_with_material(part, piece, keep) for part, piece, keep in pieces if keep.sum() > 1]


def _opacity(part: trimesh.Trimesh) -> float:
    material = getattr(part.visual, "material", None)
    return float(np.ravel(getattr(material, "kwargs", {}).get("d", 1.0))[0])


def _fitted(triangles: Array, size: tuple[float, float, float]) -> Array:
    low, high = bounds(triangles)
    return ((triangles - low) / (high - low).clip(1e-9) - (0.5, 0.5, 0.0)) * size


def _facing(triangles: Array) -> Array:
    """For each corner, which of the six axis directions the surface there faces most."""
    vertex = welded(triangles)
    normals = _group_means(np.repeat(trimesh.triangles.cross(triangles), 3, axis=0), vertex)
    return np.hstack([normals, -normals]).argmax(axis=1)


def _group_means(vectors: Array, groups: Array) -> Array:
    """Each vector replaced by the mean of its group."""
    sums = np.stack([np.bincount(groups, axis) for axis in vectors.T], axis=1)
    return (sums / np.bincount(groups)[:, None])[groups]


def _decimated(triangles: Array, layers: Array) -> tuple[Array, Array]:
    """Merges the corners in each cell of a grid, and says which triangles survive.

    Unlike edge collapse, this keeps texture coordinates and copes with broken meshes. Corners of
    different `layers` never merge, so a label stays on its bottle and a blanket keeps two sides.
    """
    corners = triangles.reshape(-1, 3)
    low, high = bounds(triangles)
    for share in DECIMATION_CELLS:
        cells = ((corners - low) / (share * np.linalg.norm(high - low))).astype(int)
        _, cluster = trimesh.grouping.unique_rows(np.column_stack([cells, layers]))
        faces = cluster.reshape(-1, 3)
        kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        if kept.sum() <= TRIANGLE_BUDGET:
            break
    return _group_means(corners, cluster).reshape(-1, 3, 3), kept


def _with_material(part: trimesh.Trimesh, triangles: Array, kept: Array) -> Mesh:
    material = getattr(part.visual, "material", None)
    image, uv = getattr(material, "image", None), getattr(part.visual, "uv", None)
    if image is None or uv is None or max(image.size) <= 2:  # trimesh's placeholder is 2x2
        color = WHITE if material is None else tuple(material.main_color[:3] / 255)
        return Mesh.shaded(triangles[kept], color)
    texture = np.array(image.convert("RGB").resize((TEXTURE_PIXELS, TEXTURE_PIXELS)))
    top_down_uv = uv[part.faces[kept]] * (1, -1) + (0, 1)
    return Mesh.shaded(triangles[kept], WHITE, texture, top_down_uv)


def _read(path: Path) -> list[Mesh]:
    with path.open("rb") as file, np.load(file) as stored:
        rows = [
            [stored.get(f"{field}{index}") for field in FIELDS]
            for index in range(sum(name.startswith("triangles") for name in stored))
        ]
    return [Mesh(row[0], row[1], tuple(row[2]), row[3], row[4]) for row in rows]


def _write(path: Path, meshes: list[Mesh]) -> None:
    arrays = {
        f"{field}{index}": value
        for index, mesh in enumerate(meshes)
        for field in FIELDS
        if (value := getattr(mesh, field)) is not None
    }
    np.savez(path, **arrays)

"""Turns a model of the pack into light, upright meshes of its true size, cached on disk."""

import contextlib
import hashlib
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import platformdirs
import trimesh

from cow_nav.geometry import Array
from cow_nav.sim.mesh import WHITE, Mesh, bounds
from cow_nav.sim.pack import PackModel

CACHE_VERSION = 1  # raise it when the processing changes
TRIANGLE_BUDGET = 4000  # software rendering pays for every triangle in view
# Grid cells tried for decimation, as shares of the model's diagonal. The last still keeps shape.
DECIMATION_CELLS = (1e-5, 0.002, 0.003, 0.0045, 0.006, 0.008, 0.01, 0.013)
TEXTURE_PIXELS = 256
FIELDS = ("triangles", "normals", "color", "texture", "uv")


def load_model(model: PackModel) -> list[Mesh]:
    """The model with z up and its front to +x, standing on the origin."""
    identity = (CACHE_VERSION, model.member, model.checksum, model.size)
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
    path = platformdirs.user_cache_path("cow_nav") / "meshes" / f"{name}.npz"
    with contextlib.suppress(OSError, EOFError, ValueError, zipfile.BadZipFile):
        return _read(path)
    meshes = _process(model)
    with contextlib.suppress(OSError):  # a read-only cache only costs time
        _write(path, meshes)
    return meshes


def _process(model: PackModel) -> list[Mesh]:
    parts = model.read()
    rotation = np.reshape(model.rotation, (3, 3))
    triangles = np.concatenate([part.triangles for part in parts]) @ rotation.T
    triangles, kept = _decimated(_fitted(triangles, model.size))
    triangles[kept] = _fitted(triangles[kept], model.size)
    splits = np.cumsum([len(part.faces) for part in parts])[:-1]
    pieces = zip(parts, np.split(triangles, splits), np.split(kept, splits), strict=True)
    return [_with_material(part, piece, keep) for part, piece, keep in pieces if keep.sum() > 1]


def _fitted(triangles: Array, size: tuple[float, float, float]) -> Array:
    low, high = bounds(triangles)
    return ((triangles - low) / (high - low).clip(1e-9) - (0.5, 0.5, 0.0)) * size


def _decimated(triangles: Array) -> tuple[Array, Array]:
    """Merges the corners in each cell of a grid, and says which triangles survive.

    Unlike edge collapse, this keeps texture coordinates and copes with broken meshes.
    """
    corners = triangles.reshape(-1, 3)
    low, high = bounds(triangles)
    for share in DECIMATION_CELLS:
        cells = ((corners - low) / (share * np.linalg.norm(high - low))).astype(np.int64)
        _, cluster = np.unique(cells @ [1 << 40, 1 << 20, 1], return_inverse=True)
        faces = np.sort(cluster.reshape(-1, 3), axis=1)
        kept = np.zeros(len(faces), bool)
        kept[np.unique(faces @ [1 << 40, 1 << 20, 1], return_index=True)[1]] = True
        kept &= (np.diff(faces, axis=1) > 0).all(axis=1)
        if kept.sum() <= TRIANGLE_BUDGET:
            break
    centres = np.stack([np.bincount(cluster, axis) for axis in corners.T], axis=1)
    return (centres / np.bincount(cluster)[:, None])[cluster].reshape(-1, 3, 3), kept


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
    """Readers see a whole file or none, and racing writers write the same content."""
    arrays = {
        f"{field}{index}": value
        for index, mesh in enumerate(meshes)
        for field in FIELDS
        if (value := getattr(mesh, field)) is not None
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        np.savez(draft, **arrays)
        draft.replace(path)

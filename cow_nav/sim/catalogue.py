"""The things that homes are furnished with. `assets.csv` holds their model-labelled words."""

import csv
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, cast

import numpy as np
import trimesh

from cow_nav.geometry import Array, Pose
from cow_nav.sim.mesh import Color, Mesh, all_triangles, bounds
from cow_nav.sim.models import load_model
from cow_nav.sim.pack import pack_model
from cow_nav.sim.shapes import SHAPES

Role = Literal["furniture", "fixture", "small", "uncommon"]

TINTS: dict[str, Color] = {
    "black": (0.11, 0.11, 0.12),
    "blue": (0.14, 0.32, 0.78),
    "brown": (0.42, 0.26, 0.14),
    "green": (0.24, 0.6, 0.2),
    "grey": (0.5, 0.5, 0.52),
    "orange": (0.95, 0.5, 0.1),
    "pink": (0.96, 0.58, 0.7),
    "red": (0.8, 0.1, 0.1),
    "white": (0.96, 0.96, 0.94),
    "yellow": (0.96, 0.82, 0.15),
}


@dataclass(frozen=True)
class Asset:
    """One model in one colour and size. A word is empty where none clearly applies."""

    key: str
    model: str
    category: str
    role: Role
    rests: tuple[str, ...]  # where a small thing belongs: "surface", "floor" or both
    color: str
    tinted: bool
    material: str
    size_word: str
    scale: tuple[float, ...]  # one factor, or one each for depth, width and height
    turned: bool  # by a quarter, because its telling side is not its front
    held_out: bool

    @cached_property
    def size(self) -> tuple[float, float, float]:
        """Depth (x), width (y) and height in metres."""
        depth, width, height = np.multiply(_model_size(self.model), self.scale).tolist()
        return (width, depth, height) if self.turned else (depth, width, height)


def credit() -> str:
    """The line that the pack's licences ask for under any picture of a home."""
    return (
        "Furniture: Sweet Home 3D model libraries by Scopia, Kator Legaz and Blend Swap "
        "contributors (CC BY 3.0 and CC0), resized, simplified and recoloured."
    )


@cache
def assets() -> dict[str, Asset]:
    """Every asset, by its key."""
    with Path(__file__).with_name("assets.csv").open(encoding="utf-8") as file:
        return {asset.key: asset for row in csv.DictReader(file) for asset in _variants(row)}


def categories(role: Role) -> list[str]:
    return list(dict.fromkeys(asset.category for asset in assets().values() if asset.role == role))


def variants(category: str, held_out: bool = False) -> list[Asset]:
    """The assets of a category. With `held_out`, its held-out ones, if it has any."""
    members = [asset for asset in assets().values() if asset.category == category]
    return [asset for asset in members if asset.held_out == held_out] or members


@cache
def asset_meshes(key: str) -> tuple[Mesh, ...]:
    """An asset with z up and its front to +x, standing on the origin."""
    asset = assets()[key]
    stretch = np.diag([*np.broadcast_to(asset.scale, 3), 1.0])
    turn = Pose(0.0, 0.0, asset.turned * np.pi / 2).matrix
    meshes = [mesh.transformed(turn @ stretch) for mesh in _model_meshes(asset.model)]
    if asset.tinted:
        main = int(np.argmax([trimesh.triangles.area(mesh.triangles).sum() for mesh in meshes]))
        meshes[main] = replace(meshes[main], color=TINTS[asset.color], texture=None, uv=None)
    return tuple(meshes)


@cache
def asset_triangles(key: str) -> Array:
    return all_triangles(asset_meshes(key))


def _variants(row: dict[str, str]) -> list[Asset]:
    return [
        Asset(
            key="/".join(filter(None, (row["category"], row["model"], color, row["size_word"]))),
            model=row["model"],
            category=row["category"],
            role=cast(Role, row["role"]),
            rests=tuple(row["rests"].split()),
            color=color,
            tinted=color != row["color"],
            material=row["material"],
            size_word=row["size_word"],
            scale=tuple(map(float, row["scale"].split())) or (1.0,),
            turned=bool(row["turned"]),
            held_out=bool(row["held_out"]),
        )
        for color in row["color"].split() + row["tints"].split() or [""]
    ]


def _model_size(model: str) -> Array:
    if model in SHAPES:
        return np.ptp(bounds(all_triangles(_model_meshes(model))), axis=0)
    return np.array(pack_model(model).size)


@cache
def _model_meshes(model: str) -> list[Mesh]:
    return SHAPES[model]() if model in SHAPES else load_model(pack_model(model))

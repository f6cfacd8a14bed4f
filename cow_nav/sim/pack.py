"""Reads the `sweethome3d-furniture` pack: zip files of OBJ models, each with an index."""

import io
import os
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

import numpy as np
import trimesh

from cow_nav.errors import CowNavError

SYSTEM_FOLDER = "/usr/share/sweethome3d/furniture"
FOLDER_VARIABLE = "COW_NAV_FURNITURE"
INDEX_FILE = "PluginFurnitureCatalog.properties"
INDEX_LINE = re.compile(r"^(\w+)#(\d+)=(.*?)\s*$", re.MULTILINE)
READ_ERRORS = (OSError, KeyError, ValueError, zipfile.BadZipFile)

# The pack's models are y-up and face +z.
BODY_FROM_PACK = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])


@dataclass(frozen=True)
class PackModel:
    archive: Path
    member: str
    checksum: int
    size: tuple[float, float, float]  # depth, width and height in metres
    rotation: tuple[float, ...]  # row by row; turns the file's axes to z up, front facing +x

    def read(self) -> list[trimesh.Trimesh]:
        """One mesh for each material, in the file's own axes and units."""
        path = PurePosixPath(self.member)
        try:
            with zipfile.ZipFile(self.archive) as archive:
                files = {
                    name.removeprefix(f"{path.parent}/"): io.BytesIO(archive.read(name))
                    for name in archive.namelist()
                    if name.startswith(f"{path.parent}/")
                }
            resolver = trimesh.resolvers.ZipResolver(files)
            scene = trimesh.load_scene(files[path.name], "obj", resolver, process=False)
        except READ_ERRORS as error:
            raise _unusable(f"cannot read {self.member} in {self.archive} ({error})") from error
        return [mesh for mesh in scene.geometry.values() if isinstance(mesh, trimesh.Trimesh)]


def pack_model(model_id: str) -> PackModel:
    folder = os.environ.get(FOLDER_VARIABLE) or SYSTEM_FOLDER
    models = _index(folder)
    if model_id not in models:
        raise _unusable(f"{folder} does not hold the model '{model_id}'")
    return models[model_id]


@cache
def _index(folder: str) -> dict[str, PackModel]:
    models: dict[str, PackModel] = {}
    for path in sorted(Path(folder).glob("*.sh3f")):
        try:
            models |= _read_index(path)
        except READ_ERRORS as error:
            raise _unusable(f"cannot read {path} ({error})") from error
    if not models:
        raise _unusable(f"there is no .sh3f file in {folder}")
    return models


def _read_index(path: Path) -> dict[str, PackModel]:
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    with zipfile.ZipFile(path) as archive:
        for key, number, value in INDEX_LINE.findall(archive.read(INDEX_FILE).decode("latin-1")):
            entries[number][key] = value
        return {e["id"]: _model(path, archive, e) for e in entries.values() if "id" in e}


def _model(path: Path, archive: zipfile.ZipFile, entry: dict[str, str]) -> PackModel:
    member = entry["model"].lstrip("/")
    depth, width, height = (float(entry[side]) / 100 for side in ("depth", "width", "height"))
    upright = np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float)
    rotation = tuple((BODY_FROM_PACK @ upright.reshape(3, 3)).flat)
    return PackModel(path, member, archive.getinfo(member).CRC, (depth, width, height), rotation)


def _unusable(reason: str) -> CowNavError:
    return CowNavError(
        f"The furniture pack is missing or damaged: {reason}. Install it with "
        f"`sudo apt install sweethome3d-furniture`, or set {FOLDER_VARIABLE} to the folder "
        "that holds its .sh3f files."
    )

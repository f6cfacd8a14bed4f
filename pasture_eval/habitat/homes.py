"""A generated home as a Habitat scene dataset, and a camera in it."""

import json
import math
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from cow_nav.geometry import Array
from cow_nav.sim.home import Home, Light
from cow_nav.sim.mesh import Mesh
from cow_nav.sim.mujoco_model import AMBIENT, LIGHTS
from cow_nav.sim.scene import home_parts
from pasture_eval.episode import Rig
from pasture_eval.habitat.link import HABITAT_FROM_WORLD, HabitatLink


class HabitatCamera:
    def __init__(self, link: HabitatLink, home: Home, name: str, rig: Rig) -> None:
        self._link = link
        # A home takes tens of megabytes and a suite has hundreds, so none is kept.
        with tempfile.TemporaryDirectory() as folder:
            link.load(name, str(export_home(home, name, Path(folder))), rig, walks=False)

    def render(self, camera_pose: Array) -> tuple[Array, Array]:
        self._link.put_camera(camera_pose)
        return self._link.images()

    def close(self) -> None:
        """The next scene takes this one's place."""


def export_home(home: Home, name: str, folder: Path) -> Path:
    """Writes a dataset of one scene, `name`, and returns its configuration file."""
    materials: dict[int, trimesh.visual.material.Material] = {}
    parts = home_parts(home, back_faces=True)
    scene = trimesh.Scene([_lit(part.mesh, home.light, materials) for part in parts])
    scene.export(folder / f"{name}.glb")
    files = {
        "stage_config": {"render_asset": f"{name}.glb", "up": [0, 1, 0], "front": [0, 0, -1]},
        "scene_instance": {"stage_instance": {"template_name": name}},
        "scene_dataset_config": {
            "stages": {"paths": {".json": ["."]}},
            "scene_instances": {"paths": {".json": ["."]}},
        },
    }
    for kind, content in files.items():
        (folder / f"{name}.{kind}.json").write_text(json.dumps(content))
    return folder / f"{name}.scene_dataset_config.json"


def _lit(
    mesh: Mesh, light: Light, materials: dict[int, trimesh.visual.material.Material]
) -> trimesh.Trimesh:
    """Habitat draws stages unlit, so the home's light is painted on the vertices."""
    if id(mesh.texture) not in materials:
        image = None if mesh.texture is None else Image.fromarray(mesh.texture)
        materials[id(mesh.texture)] = trimesh.visual.material.PBRMaterial(
            baseColorFactor=(255, 255, 255, 255), baseColorTexture=image, metallicFactor=0.0
        )
    uv = None if mesh.uv is None else mesh.uv.reshape(-1, 2) * (1, -1) + (0, 1)
    visual = trimesh.visual.TextureVisuals(uv, materials[id(mesh.texture)])
    shades = _brightness(mesh.normals.reshape(-1, 3), light)[:, None] * light.color * mesh.color
    rgba = np.column_stack([shades.clip(0, 1), np.ones(len(shades))])
    visual.vertex_attributes["color"] = np.rint(255 * rgba).astype(np.uint8)
    vertices = mesh.triangles.reshape(-1, 3) @ HABITAT_FROM_WORLD.T
    faces = np.arange(len(vertices)).reshape(-1, 3)
    return trimesh.Trimesh(vertices, faces, visual=visual, process=False)


def _brightness(normals: Array, light: Light) -> Array:
    total = np.full(len(normals), AMBIENT)
    for turn, elevation, strength in LIGHTS:
        azimuth = light.azimuth + turn
        towards = trimesh.unitize([math.cos(azimuth), math.sin(azimuth), math.tan(elevation)])
        total += strength * np.abs(normals @ towards)
    return total

"""Compiles a home's parts and light into a MuJoCo model that is only ever drawn."""

import math
from itertools import product
from typing import Any

import numpy as np

from cow_nav.sim.home import Light
from cow_nav.sim.mesh import Mesh
from cow_nav.sim.scene import Part

AMBIENT = 0.52
# Azimuth from the main light, elevation and strength. Each also shines from the opposite side, so
# a face looks the same whichever way it is wound. Walls that meet get different shades.
LIGHTS = ((0.35, 0.8, 0.44), (2.2, 0.2, 0.27))


def compile_model(mujoco: Any, parts: list[Part], light: Light) -> Any:
    """A model with one geom for each part, in the same order."""
    spec = mujoco.MjSpec()
    spec.visual.quality.offsamples = 0
    spec.visual.quality.shadowsize = 0
    _add_lights(mujoco, spec, light)
    for index, part in enumerate(parts):
        _add_mesh(mujoco, spec, f"part{index}", part.mesh)
    return spec.compile()


def _add_lights(mujoco: Any, spec: Any, light: Light) -> None:
    color = np.array(light.color)
    headlight = spec.visual.headlight
    headlight.ambient = AMBIENT * color
    headlight.diffuse = headlight.specular = np.zeros(3)
    for (turn, elevation, strength), side in product(LIGHTS, (1, -1)):
        azimuth = light.azimuth + turn
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            dir=side * np.array([math.cos(azimuth), math.sin(azimuth), math.tan(elevation)]),
            diffuse=strength * color,
            specular=np.zeros(3),
            castshadow=False,
        )


def _add_mesh(mujoco: Any, spec: Any, name: str, mesh: Mesh) -> None:
    shape = spec.add_mesh(name=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
    shape.uservert = mesh.triangles.ravel().tolist()
    shape.usernormal = mesh.normals.ravel().tolist()
    shape.userface = list(range(3 * len(mesh.triangles)))
    geom = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name)
    geom.contype = geom.conaffinity = 0  # spares the compiler a convex hull
    geom.rgba = (*mesh.color, 1.0)
    if mesh.texture is not None and mesh.uv is not None:
        shape.usertexcoord = mesh.uv.ravel().tolist()
        geom.material = _material(mujoco, spec, mesh)


def _material(mujoco: Any, spec: Any, mesh: Mesh) -> str:
    """The name of the material with a mesh's texture. Meshes that share an image share it."""
    assert mesh.texture is not None
    name = f"image{id(mesh.texture)}"
    if spec.material(name) is None:
        texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D)
        texture.height, texture.width, texture.nchannel = mesh.texture.shape
        texture.data = mesh.texture.tobytes()
        spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return name

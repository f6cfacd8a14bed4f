"""The embedded RGB-D camera: MuJoCo on EGL, with no display and no need for a GPU."""

import atexit
import os
from typing import Any

import cv2
import numpy as np

from cow_nav.errors import CowNavError
from cow_nav.geometry import Array, Intrinsics
from cow_nav.sim.culling import Culler
from cow_nav.sim.home import Home
from cow_nav.sim.mujoco_model import compile_model
from cow_nav.sim.scene import NO_ITEM, home_parts

NEAR, FAR = 0.03, 40.0
SHOWN_GROUP, HIDDEN_GROUP = 0, 5  # MuJoCo draws groups 0 to 2


class Renderer:
    """Draws one home. Use it only on the thread that made it, which owns its GL context."""

    def __init__(self, home: Home, intrinsics: Intrinsics) -> None:
        parts = home_parts(home)
        self.intrinsics = intrinsics
        self._culler = Culler(home, parts, intrinsics)
        self._items = np.array([part.item for part in parts])
        mujoco, self._gl = _open_gl(intrinsics)
        self._mujoco = mujoco
        self._model = compile_model(mujoco, parts, home.light)
        buffer = self._model.vis.global_
        buffer.offwidth, buffer.offheight = intrinsics.width, intrinsics.height
        self._data = mujoco.MjData(self._model)
        mujoco.mj_forward(self._model, self._data)
        self._scene = mujoco.MjvScene(self._model, maxgeom=len(parts))
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE", "CULL_FACE"):
            self._set_flag(flag, False)
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        # Left to the garbage collector, MuJoCo frees the objects of whichever context is current.
        atexit.register(self.close)

    def render(self, camera_pose: Array) -> tuple[Array, Array]:
        """RGB, and depth along the optical axis (0 for no hit), for a world-from-optical pose."""
        color, buffer = self._draw(camera_pose, segment=False)
        depth = np.float32(NEAR * FAR) / (buffer * np.float32(FAR - NEAR) + np.float32(NEAR))
        depth[buffer == 0] = 0
        return color, depth

    def item_ids(self, camera_pose: Array) -> Array:
        """The id of the item at each pixel, or `NO_ITEM`."""
        color, _ = self._draw(camera_pose, segment=True)
        drawn = [geom.objid for geom in self._scene.geoms[: self._scene.ngeom]]
        return np.append(NO_ITEM, self._items[drawn])[color @ np.array([1, 1 << 8, 1 << 16])]

    def close(self) -> None:
        if self._gl is not None:
            self._gl.make_current()
            self._context.free()
            self._gl.free()
            self._gl = None
            atexit.unregister(self.close)

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _draw(self, camera_pose: Array, segment: bool) -> tuple[Array, Array]:
        if self._gl is None:
            raise RuntimeError("The renderer is closed.")
        self._gl.make_current()
        self._update_scene(camera_pose)
        self._set_flag("SEGMENT", segment)
        self._set_flag("IDCOLOR", segment)
        width, height = self.intrinsics.width, self.intrinsics.height
        color = np.empty((height, width, 3), np.uint8)
        buffer = np.empty((height, width), np.float32)
        viewport = self._mujoco.MjrRect(0, 0, width, height)
        self._mujoco.mjr_render(viewport, self._scene, self._context)
        self._mujoco.mjr_readPixels(color, buffer, viewport, self._context)
        return cv2.flip(color, 0), cv2.flip(buffer, 0)

    def _update_scene(self, camera_pose: Array) -> None:
        mujoco = self._mujoco
        visible = self._culler.visible(camera_pose)
        self._model.geom_group[:] = np.where(visible, SHOWN_GROUP, HIDDEN_GROUP)
        for camera in self._scene.camera:
            _aim(camera, camera_pose, self.intrinsics)
        aimed_by_us = mujoco.MjvCamera()
        aimed_by_us.type = mujoco.mjtCamera.mjCAMERA_USER
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self._model, self._data, mujoco.MjvOption(), None, aimed_by_us, everything, self._scene
        )

    def _set_flag(self, name: str, value: bool) -> None:
        self._scene.flags[getattr(self._mujoco.mjtRndFlag, f"mjRND_{name}")] = value


def _aim(camera: Any, pose: Array, lens: Intrinsics) -> None:
    camera.pos, camera.forward, camera.up = pose[:3, 3], pose[:3, 2], -pose[:3, 1]
    camera.frustum_near, camera.frustum_far = NEAR, FAR
    camera.frustum_top = NEAR * (lens.cy + 0.5) / lens.fy
    camera.frustum_bottom = camera.frustum_top - NEAR * lens.height / lens.fy
    camera.frustum_center = NEAR * ((lens.width - 1) / 2 - lens.cx) / lens.fx
    camera.frustum_width = NEAR * lens.width / 2 / lens.fx  # MuJoCo means half the width


def _open_gl(intrinsics: Intrinsics) -> tuple[Any, Any]:
    """MuJoCo and a current GL context. MuJoCo loads EGL on import, so that can fail too."""
    os.environ["MUJOCO_GL"] = os.environ["PYOPENGL_PLATFORM"] = "egl"
    try:
        import mujoco.egl

        context = mujoco.egl.GLContext(intrinsics.width, intrinsics.height)
        context.make_current()
    except Exception as error:  # PyOpenGL reports a missing library in many ways
        raise CowNavError(
            f"Cannot start headless OpenGL ({type(error).__name__}: {error}). Install Mesa with "
            "`sudo apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri`."
        ) from error
    return mujoco, context

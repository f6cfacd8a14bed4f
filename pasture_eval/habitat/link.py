"""Our end of the Habitat server. Axes are converted here."""

import contextlib
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from transforms3d.quaternions import mat2quat

from cow_nav.errors import CowNavError
from cow_nav.geometry import Array, transform
from pasture_eval.child import Child, ChildError
from pasture_eval.episode import Rig
from pasture_eval.interface import STEP_LENGTH, TURN_ANGLE
from pasture_eval.machine import gpus

# Habitat's world has y up. Its cameras have y up too, and look along -z.
HABITAT_FROM_WORLD = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]])
FLIP = np.diag([1.0, -1.0, -1.0])
QUIET = {"HABITAT_SIM_LOG": "quiet", "MAGNUM_LOG": "quiet"}
PATIENCE = 900.0  # seconds; a large scan takes minutes to load and mesh


class HabitatLink:
    def __init__(self, python: str | None) -> None:
        env = {**QUIET, **os.environ}
        if python:  # our packages were built for another interpreter
            env = {name: env[name] for name in env.keys() - {"PYTHONPATH", "PYTHONHOME"}}
        python = python or sys.executable
        self._cleanup = contextlib.ExitStack()
        self._log = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._scene: tuple[str, Rig] | None = None
        try:
            self._child = Child(
                [python, str(Path(__file__).with_name("server.py"))], env, self._log
            )
            self._cleanup.callback(self._child.close)
            self.version: str = self.ask("version")
        except (OSError, ChildError) as error:
            self.close()
            raise CowNavError(
                f"habitat-sim does not start in {python}. {error} Name an interpreter that has it "
                "with --habitat-python, or use --backend mujoco."
            ) from None

    def ask(self, method: str, *arguments: Any) -> Any:
        try:
            return self._child.ask(method, *arguments, timeout=PATIENCE)
        except ChildError as error:
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
            raise type(error)(" ".join([str(error), *(f"({w})." for w in last_words)])) from None

    def load(self, scene: str, dataset: str, rig: Rig, walks: bool) -> None:
        """An agent that `walks` keeps to a navmesh. Any other is only a camera."""
        if self._scene != (scene, rig):
            robot = rig.model_dump() | {"step": STEP_LENGTH}
            robot |= {"turn_degrees": round(math.degrees(TURN_ANGLE), 6)}
            robot |= {} if walks else {"camera_height": 0.0}
            self.ask("load", scene, dataset, robot, 0 if gpus() else -1, walks)
            self._scene = scene, rig

    def put_camera(self, camera_pose: Array) -> None:
        w, x, y, z = mat2quat(HABITAT_FROM_WORLD @ camera_pose[:3, :3] @ FLIP).tolist()
        self.ask("place", (HABITAT_FROM_WORLD @ camera_pose[:3, 3]).tolist(), [x, y, z, w])

    def camera_pose(self) -> Array:
        """World from optical frame."""
        position, rotation = self.ask("camera")
        return transform(HABITAT_FROM_WORLD.T @ position, HABITAT_FROM_WORLD.T @ rotation @ FLIP)

    def images(self) -> tuple[Array, Array]:
        assert self._scene, "no scene is loaded"
        color, depth = self.ask("images")
        shape = self._scene[1].image_height, self._scene[1].image_width
        rgba = np.frombuffer(color, np.uint8).reshape(*shape, 4)
        return rgba[..., :3].copy(), np.frombuffer(depth, np.float32).reshape(shape).copy()

    def close(self) -> None:
        self._cleanup.close()

"""Serves habitat-sim over the socket whose number is its last argument.

It runs in Habitat's interpreter, which may be Python 3.9 with another NumPy and none of our
packages. So it imports nothing of ours, and only built-in types cross the socket. Everything is in
Habitat's axes, and rotations are (x, y, z, w).
"""

from __future__ import annotations

import signal
import sys
import traceback
from multiprocessing.connection import Connection
from typing import Any

import habitat_sim
import numpy as np
import quaternion

MAX_CLIMB, MAX_SLOPE = 0.2, 45.0  # habitat-lab's
DOWN = 90.0


class Server:
    def __init__(self) -> None:
        self._sim: Any = None

    def version(self) -> str:
        return str(habitat_sim.__version__)

    def load(self, scene: str, dataset: str, robot: dict[str, Any], gpu: int, walks: bool) -> None:
        settings = habitat_sim.SimulatorConfiguration()
        settings.scene_id, settings.scene_dataset_config_file = scene, dataset
        settings.gpu_device_id, settings.allow_sliding = gpu, False
        if walks:
            settings.navmesh_settings = _navmesh(robot)
        configuration = habitat_sim.Configuration(settings, [_agent(robot)])
        if self._sim is None:
            self._sim = habitat_sim.Simulator(configuration)
        else:
            self._sim.close(destroy=False)  # or every scene would stay in memory
            self._sim.reconfigure(configuration)

    def place(self, position: list[float], rotation: list[float]) -> None:
        state = habitat_sim.AgentState()
        state.position = np.array(position, np.float32)
        state.rotation = quaternion.quaternion(rotation[3], *rotation[:3]).normalized()
        self._sim.get_agent(0).set_state(state)

    def move(self, action: str) -> bool:
        """Whether it collided."""
        return bool(self._sim.get_agent(0).act(action))

    def camera(self) -> tuple[list[float], list[list[float]]]:
        """Its position and rotation matrix."""
        state = self._sim.get_agent(0).get_state().sensor_states["depth"]
        return list(map(float, state.position)), quaternion.as_rotation_matrix(
            state.rotation
        ).tolist()

    def images(self) -> tuple[bytes, bytes]:
        seen = self._sim.get_sensor_observations()
        return seen["color"].tobytes(), seen["depth"].astype(np.float32).tobytes()

    def height_over_floor(self) -> float:
        """Of the camera, as it measures by looking straight down; 0 over a hole."""
        self.move("down")
        depth = self._sim.get_sensor_observations()["depth"]
        self.move("up")
        rows, columns = depth.shape
        return float(
            np.median(depth[rows * 2 // 5 : rows * 3 // 5, columns * 2 // 5 : columns * 3 // 5])
        )

    def geodesic(self, ends: list[list[float]]) -> float:
        """From the agent to the nearest of some points."""
        path = habitat_sim.MultiGoalShortestPath()
        path.requested_ends = np.array(ends, np.float32)
        path.requested_start = self._sim.get_agent(0).get_state().position
        self._sim.pathfinder.find_path(path)
        return float(path.geodesic_distance)

    def floor(self, resolution: float) -> tuple[list[list[bool]], list[float]]:
        """Where the agent's storey is navigable, with rows along z, and its least corner."""
        pathfinder, height = self._sim.pathfinder, self._sim.get_agent(0).get_state().position[1]
        view = pathfinder.get_topdown_view(resolution, float(height))
        return view.tolist(), list(map(float, pathfinder.get_bounds()[0]))


def _navmesh(robot: dict[str, Any]) -> Any:
    navmesh = habitat_sim.NavMeshSettings()
    navmesh.set_defaults()
    navmesh.agent_radius, navmesh.agent_height = robot["radius"], robot["height"]
    navmesh.agent_max_climb, navmesh.agent_max_slope = MAX_CLIMB, MAX_SLOPE
    return navmesh


def _agent(robot: dict[str, Any]) -> Any:
    agent = habitat_sim.AgentConfiguration()
    agent.radius, agent.height = robot["radius"], robot["height"]
    agent.sensor_specifications = [_sensor(robot, "color"), _sensor(robot, "depth")]
    actions = {
        "forward": ("move_forward", robot["step"]),
        "left": ("turn_left", robot["turn_degrees"]),
        "right": ("turn_right", robot["turn_degrees"]),
        "down": ("look_down", DOWN),
        "up": ("look_up", DOWN),
    }
    agent.action_space = {
        key: habitat_sim.ActionSpec(name, habitat_sim.ActuationSpec(amount))
        for key, (name, amount) in actions.items()
    }
    return agent


def _sensor(robot: dict[str, Any], kind: str) -> Any:
    sensor = habitat_sim.CameraSensorSpec()
    sensor.uuid, sensor.sensor_type = kind, getattr(habitat_sim.SensorType, kind.upper())
    sensor.resolution = [robot["image_height"], robot["image_width"]]
    sensor.hfov = float(np.degrees(robot["field_of_view"]))
    sensor.position = [0.0, float(robot["camera_height"]), 0.0]
    return sensor


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    server, connection = Server(), Connection(int(sys.argv[-1]))
    while True:
        try:
            method, *arguments = connection.recv()
        except (EOFError, OSError):
            return
        try:
            connection.send(("ok", getattr(server, method)(*arguments)))
        except Exception:
            connection.send(("raised", traceback.format_exc()))


if __name__ == "__main__":
    main()

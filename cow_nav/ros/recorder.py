"""`--out`: each search's video, picture of the find, map and result."""

import time
from pathlib import Path

import cv2
import numpy as np

from cow_nav.display import answers, pictures
from cow_nav.display.folders import free_prefix
from cow_nav.display.video import FRAME_RATE, Video
from cow_nav.exploration.frontiers import find_frontiers
from cow_nav.geometry import Array, Pose
from cow_nav.messages import Candidates, Progress, Result, Status, Truth
from cow_nav.ros import channels
from cow_nav.ros.node import CowNode

SIDE = 420
TRAIL_STEP = 0.1


class Recorder:
    def __init__(self, node: CowNode, folder: Path) -> None:
        self._folder = folder
        self._camera: Array | None = None
        self._map: channels.StampedGrid | None = None
        self._coverage: channels.StampedGrid | None = None
        self._candidates: Candidates | None = None
        self._path = np.empty((0, 2))
        self._pose: Pose | None = None
        self.picture: bytes | None = None
        self._video: Video | None = None
        self._prefix: str | None = None
        self._trail: list[Array] = []
        self._due = 0.0
        node.listen(channels.RELEVANCY, lambda image: setattr(self, "_camera", image))
        node.listen(channels.MAP, lambda grid: setattr(self, "_map", grid))
        node.listen(channels.COVERAGE, lambda grid: setattr(self, "_coverage", grid))
        node.listen(channels.CANDIDATES, lambda found: setattr(self, "_candidates", found))
        node.listen(channels.PATH, lambda path: setattr(self, "_path", path))
        node.listen(channels.PICTURE, lambda jpeg: setattr(self, "picture", jpeg))
        node.listen(channels.PROGRESS, self._on_progress)

    def tick(self, status: Status) -> None:
        if status.activity not in ("waiting", "done") and time.monotonic() >= self._due:
            self._due = max(self._due, time.monotonic() - 1) + 1 / FRAME_RATE
            self._film(f"{status.understood}: {status.text}")

    def save(self, result: Result, truth: Truth | None) -> None:
        self._path = np.empty((0, 2))
        if self._video:
            self._film(answers.as_sentence(result), frames=2 * FRAME_RATE)
        self._file("result.json").write_text(answers.as_json(result, truth) + "\n")
        if self.picture and result.position:
            self._file("find.jpg").write_bytes(self.picture)
        if self._map:
            self._file("map.png").write_bytes(pictures.encode(self._draw_map(2 * SIDE), ".png"))
        self.finish_video()
        self.picture, self._prefix, self._trail = None, None, []

    def finish_video(self) -> None:
        if self._video:
            self._video.close()
            self._video = None

    def _file(self, name: str) -> Path:
        if self._prefix is None:
            self._prefix = free_prefix(self._folder)
        return self._folder / f"{self._prefix}{name}"

    def _on_progress(self, progress: Progress) -> None:
        self._pose = pose = progress.pose
        if pose and (not self._trail or pose.distance_to(self._trail[-1]) > TRAIL_STEP):
            self._trail.append(pose.xy)

    def _film(self, caption: str, frames: int = 1) -> None:
        if self._camera is None or self._map is None:
            return
        width = round(self._camera.shape[1] * SIDE / self._camera.shape[0] / 2) * 2
        camera = cv2.resize(self._camera, (width, SIDE))
        picture = pictures.captioned(np.hstack([camera, self._draw_map(SIDE)]), caption)
        self._video = self._video or Video(self._file("search.mp4"), *picture.shape[1::-1])
        for _ in range(frames):
            self._video.add(picture)

    def _draw_map(self, side: int) -> Array:
        assert self._map is not None
        return pictures.map_picture(
            self._map.grid,
            side,
            coverage=self._coverage.grid if self._coverage else None,
            things=self._candidates.things if self._candidates else (),
            lines=[(np.array(self._trail), pictures.TRAIL), (self._path, pictures.PATH)],
            dots=np.vstack([np.empty((0, 2)), *find_frontiers(self._map.grid)]),
            robot=self._pose,
        )

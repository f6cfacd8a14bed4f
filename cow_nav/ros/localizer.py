"""Frames in, remembered things out. The models run beside the loop, on the newest frame only."""

import os
from concurrent.futures import ThreadPoolExecutor

from cow_nav.display.best_views import BestViews
from cow_nav.display.pictures import relevancy_picture
from cow_nav.geometry import Frame, Pose
from cow_nav.language.parser import parse
from cow_nav.localization.album import Album
from cow_nav.localization.localizer import make_localizer
from cow_nav.localization.perception import Perception
from cow_nav.localization.photo import read_photo
from cow_nav.localization.verifier import SiglipVerifier
from cow_nav.messages import Look, Result, Status
from cow_nav.ros import channels
from cow_nav.ros.inputs import Camera
from cow_nav.ros.node import CowNode, Outlet

MODEL_NICENESS = 5  # on a small computer, control and mapping come first


class Localizer(CowNode):
    period = 0.05

    def __init__(self) -> None:
        super().__init__("localizer")
        self._camera = Camera(self, with_color=True)
        self._worker = ThreadPoolExecutor(1, initializer=os.nice, initargs=(MODEL_NICENESS,))
        self._loading = self._job = self._worker.submit(self._load)
        self._status: Status | None = None
        self._look: Look | None = None
        self._search_id, self._album = 0, Album()
        self._send_candidates = Outlet(self, channels.CANDIDATES)
        self._send_coverage = Outlet(self, channels.COVERAGE)
        self._send_relevancy = Outlet(self, channels.RELEVANCY)
        self._send_picture = Outlet(self, channels.PICTURE)
        self.listen(channels.STATUS, lambda status: setattr(self, "_status", status))
        self.listen(channels.LOOK, lambda look: setattr(self, "_look", look))
        self.listen(channels.RESULT, lambda result: self._worker.submit(self._picture, result))

    def tick(self) -> None:
        if not self._loading.done():
            self.report("the models to load", patient=True)
            return
        status = self._status
        searching = status is not None and status.activity != "done"
        if self._job.done():
            self._job.result()  # raises what the worker raised
            if status and searching and (frame := self._camera.take()):
                base = self._camera.poses.base(frame.stamp)
                self._job = self._worker.submit(self._examine, frame, base, status, self._look)
        self.report(self._camera.waiting_for if searching else "")

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _load(self) -> None:
        self._models = make_localizer(self.settings.localizer), SiglipVerifier()

    def _begin(self, status: Status) -> None:
        description, photo = parse(status.target), self.settings.target_image
        shown = photo and status.search_id == 1
        self._models[1].show({description.noun: read_photo(photo)} if shown else {})
        steerable = self.settings.drive != "goals"
        self._perception = perception = Perception(*self._models, [description], steerable)
        self._search_id, self._best_views = status.search_id, BestViews()
        for examined in perception.recall(self._album):
            self._best_views.update(examined, perception.memory.things)

    def _examine(self, frame: Frame, base: Pose, status: Status, look: Look | None) -> None:
        if status.search_id != self._search_id:
            self._begin(status)
        perception = self._perception
        ours = look if look and look.search_id == self._search_id else None
        if examined := perception.observe(frame, ours):
            self._best_views.update(examined, perception.memory.things)
            self._send_coverage(channels.StampedGrid(perception.coverage.grid, self.now()))
        candidates = perception.candidates(frame, base)
        self._send_candidates(candidates.model_copy(update={"search_id": self._search_id}))
        if self._send_relevancy.heard:
            proposals = examined.proposals if examined else []
            self._send_relevancy(
                relevancy_picture(frame, proposals, candidates.things), frame.stamp
            )

    def _picture(self, result: Result) -> None:
        if result.search_id == self._search_id and result.thing_id is not None:
            self._send_picture(self._best_views.jpeg(result.thing_id))

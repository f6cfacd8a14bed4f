"""Every node's health in one place, and on `/diagnostics`."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from cow_nav.envelope import Health
from cow_nav.ros.node import EVERY, HEALTH, CowNode

NODES = ("mapper", "localizer", "controller", "guard")
SILENCE = 3.0
LONGEST_WAIT = 30.0
DIAGNOSTICS_PERIOD = 1.0


class HealthBoard:
    clock = staticmethod(time.monotonic)

    def __init__(self, node: CowNode) -> None:
        self._node = node
        self._reports: dict[str, tuple[Health, float]] = {}
        self._last_well = self._published = self.clock()
        topic = node.settings.topic("/diagnostics")
        self._publisher = node.create_publisher(DiagnosticArray, topic, EVERY)
        node.listen(
            HEALTH, lambda health: self._reports.update({health.node: (health, self.clock())})
        )

    @property
    def waiting_for(self) -> str:
        return next((health.waiting_for for health in self._current() if health.waiting_for), "")

    @property
    def veto(self) -> str:
        return next((health.veto for health in self._current() if health.veto), "")

    def overdue(self, since: float) -> str:
        """Why to give up, if an input that should be there has been lacking for too long."""
        lacking = [h.waiting_for for h in self._current() if h.waiting_for and not h.patient]
        if not lacking:
            self._last_well = self.clock()
        elif self.clock() - max(self._last_well, since) > LONGEST_WAIT:
            return f"waited {LONGEST_WAIT:.0f} s for {lacking[0]}; `cow-nav doctor` can say why"
        return ""

    def publish(self) -> None:
        if self.clock() - self._published > DIAGNOSTICS_PERIOD:
            self._published = self.clock()
            statuses = [_diagnose(health) for health in self._current()]
            self._publisher.publish(DiagnosticArray(header=self._node.header(), status=statuses))

    def _current(self) -> list[Health]:
        heard = {
            name: h for name, (h, when) in self._reports.items() if self.clock() - when < SILENCE
        }
        return [heard.get(name) or Health(node=name, waiting_for=f"the {name}") for name in NODES]


def _diagnose(health: Health) -> DiagnosticStatus:
    level, message = DiagnosticStatus.OK, "ok"
    if health.veto:
        level, message = DiagnosticStatus.ERROR, health.veto
    elif health.waiting_for:
        level, message = DiagnosticStatus.WARN, f"waiting for {health.waiting_for}"
    return DiagnosticStatus(level=level, name=f"cow_nav: {health.node}", message=message)

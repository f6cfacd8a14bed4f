"""Agents as users might write them, faults included."""

import os
import random
import signal
import time
from pathlib import Path

from pasture_eval.interface import Action, Stop


class Stroller:
    """Takes a few random steps. Given a folder, it misbehaves as the files there say."""

    def __init__(self, faults=None):
        self.faults = faults and Path(faults)

    def reset(self, task):
        self.target = task.target

    def act(self, observation):
        assert not hasattr(self, "truth")
        if observation.frame.stamp == 2 and self.faults:
            self._misbehave(self.faults / self.target)
        return Stop() if observation.frame.stamp == 4 else random.choice(list(Action))

    def _misbehave(self, note):
        fault = note.read_text() if note.exists() else ""
        note.unlink(missing_ok=True)
        if fault == "raise":
            raise ValueError("no <b>idea</b>")
        if fault == "lose the worker":
            os.kill(os.getppid(), signal.SIGKILL)
        if fault:
            time.sleep(60)


class Scripted:
    """Plays the script of its target: a letter for each action, then Stop."""

    def __init__(self, **scripts):
        self.scripts = scripts

    def reset(self, task):
        actions = {action.value[0]: action for action in Action}
        self.left = (actions[letter] for letter in self.scripts[task.target])

    def act(self, observation):
        return next(self.left, Stop())

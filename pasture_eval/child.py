"""A process that answers requests, and that may hang or die without harming the one that asks."""

import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Mapping, Sequence
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, Any

from cow_nav.errors import CowNavError

GRACE = 5.0  # seconds for a child to leave by itself
_SERVE = "from pasture_eval.child import serve; serve()"


class ChildError(Exception):
    """The child raised, hung or crashed."""


class ChildKilledError(ChildError):
    """Something outside killed the child, so the request itself may be sound."""


class Child:
    """`command` gets a socket's number as its last argument.

    It replies to each request with ("ok", value), ("refused", message) or ("raised", traceback).
    """

    def __init__(
        self, command: Sequence[str], env: Mapping[str, str], log: IO[bytes] | None = None
    ) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log or sys.__stderr__,
                stderr=log,
            )

    @classmethod
    def python(cls, env: Mapping[str, str]) -> "Child":
        """One that takes a function and its arguments, and returns what the call does."""
        paths = [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[1])]
        return cls(
            [sys.executable, "-c", _SERVE],
            {**os.environ, **env, "PYTHONPATH": os.pathsep.join(filter(None, paths))},
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, *request: Any, timeout: float | None = None) -> Any:
        try:
            self._connection.send(request)
            if not self._connection.poll(timeout):
                self.kill()
                raise ChildError(f"It gave no answer within {timeout:g} s.")
            verdict, value = self._connection.recv()
        except (EOFError, OSError):
            raise self._cause_of_death() from None
        if verdict == "ok":
            return value
        raise (CowNavError if verdict == "refused" else ChildError)(value)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._connection.close()
        try:
            self._process.wait(GRACE)
        except subprocess.TimeoutExpired:
            self.kill()

    def _cause_of_death(self) -> ChildError:
        self.close()
        status = self._process.returncode
        if -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
            return ChildKilledError(f"Its process was killed by signal {-status}.")
        return ChildError(f"Its process ended with status {status}.")


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_die_with, args=(os.getppid(),), daemon=True).start()
    connection = Connection(int(sys.argv[-1]))
    os.set_inheritable(connection.fileno(), False)
    try:
        while True:
            function, *arguments = connection.recv()
            connection.send(_reply(function, arguments))
    except (EOFError, OSError):
        return


def _reply(function: Any, arguments: list[Any]) -> tuple[str, Any]:
    try:
        return "ok", function(*arguments)
    except CowNavError as error:
        return "refused", str(error)
    except Exception:
        return "raised", traceback.format_exc()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)

"""Where work runs. A lane does one call at a time, on a local process or on a Dask cluster."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from cow_nav.errors import CowNavError
from pasture_eval.child import Child, ChildError
from pasture_eval.machine import gpus
from pasture_eval.running.worker import dismiss

CONNECT_SECONDS = 15
# Workers are the parallelism, so threads within one would only fight.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LP_NUM_THREADS": "0"}


class Lane(Protocol):
    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Raises `ChildError` if the worker is lost. The next call gets another."""


class LocalLane:
    def __init__(self, gpu: str | None) -> None:
        self._env = {name: os.environ.get(name, value) for name, value in ONE_THREAD.items()}
        self._env |= {} if gpu is None else {"CUDA_VISIBLE_DEVICES": gpu}
        self._child: Child | None = None
        self._closed = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self._closed:
            raise CowNavError("The run was stopped.")
        if self._child is None or not self._child.alive:
            self._child = Child.python(self._env)
        return self._child.ask(function, *arguments)

    def close(self) -> None:
        self._closed = True
        if self._child:
            self._child.kill()


class DaskLane:
    """With a lane for each thread, the one that came free gets the next call, as it should.

    Naming a preferred worker would strand the task if the cluster is ever left without any.
    """

    def __init__(self, client: Any) -> None:
        self._client = client

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        from distributed import KilledWorker

        future = self._client.submit(function, *arguments, pure=False)
        try:
            return future.result()
        except KilledWorker as error:
            raise ChildError(str(error)) from None
        except (CowNavError, ChildError):
            raise
        except Exception as error:
            raise CowNavError(f"The Dask cluster failed: {type(error).__name__}: {error}") from None


@contextlib.contextmanager
def local_lanes(count: int) -> Iterator[list[Lane]]:
    devices = gpus()
    lanes = [LocalLane(devices[i % len(devices)] if devices else None) for i in range(count)]
    try:
        yield list(lanes)
    finally:
        for lane in lanes:
            lane.close()


@contextlib.contextmanager
def dask_lanes(address: str) -> Iterator[list[Lane]]:
    """One lane for each thread that the cluster has when the run starts."""
    with _connect(address) as client:
        yield [DaskLane(client) for _ in range(sum(client.nthreads().values()))]
        farewells = [
            client.submit(dismiss, workers=[worker], pure=False)
            for worker, threads in client.nthreads().items()
            for _ in range(threads)
        ]
        with contextlib.suppress(Exception):  # freeing the workers' memory is only a courtesy
            for farewell in farewells:
                farewell.result(timeout=CONNECT_SECONDS)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CowNavError("--scheduler needs Dask: pip install 'dask[distributed]'.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=4 * CONNECT_SECONDS)
    except Exception as error:  # Dask reports a bad address in many ways
        raise CowNavError(f"No Dask cluster with a worker answers at {address}: {error}") from None
    return client

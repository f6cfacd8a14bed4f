"""Hands jobs to lanes as they come free."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from pasture_eval.running.lanes import Lane

Job = TypeVar("Job")
Done = TypeVar("Done")


def dispatch(
    lanes: Sequence[Lane],
    jobs: Sequence[Job],
    work: Callable[[Lane, Job], Done],
    group: Callable[[Job], object],
) -> Iterator[Done]:
    """Yields results as they come. A lane keeps to one group, and shares it only at the end.

    Jobs of a group share homes and frames, which a lane then loads and examines once.
    """
    waiting = list(jobs)
    running: dict[Future[Done], Lane] = {}
    groups: dict[Lane, object] = {}
    threads = ThreadPoolExecutor(len(lanes))
    try:
        while waiting or running:
            for lane in [lane for lane in lanes if lane not in running.values()][: len(waiting)]:
                taken = {theirs for other, theirs in groups.items() if other is not lane}
                free = [index for index, job in enumerate(waiting) if group(job) not in taken]
                own = (index for index in free if group(waiting[index]) == groups.get(lane))
                job = waiting.pop(next(own, free[0] if free else 0))
                groups[lane] = group(job)
                running[threads.submit(work, lane, job)] = lane
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                del running[future]
                yield future.result()
    finally:
        threads.shutdown(wait=False)

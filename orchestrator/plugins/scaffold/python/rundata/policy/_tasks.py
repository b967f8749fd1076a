"""Tasks, and the jobs that they come in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Final

DATACENTER: Final = 0
"""The index of the master in `State.nodes`."""


@dataclass(slots=True)
class Arrival:
    """The submission of a job, or of one stage of it.

    Jobs count from 0 in order of arrival. A policy that takes over starts higher.
    """

    job: int
    at: float


@dataclass(slots=True)
class Task:
    """A task, which reads one block."""

    id: int
    """Unique in the run. A job's tasks have consecutive IDs."""
    job: int = 0
    estimate: float = 0.0
    """The expected time on a datacenter core, as of the job's arrival."""
    block: int = 0
    data_set: int = 0
    bytes: int = 0
    at: int = DATACENTER
    """The node that holds the block."""
    moving: bool = False
    """Another task is bringing the block to the datacenter.

    Placed there, this task waits for the block and fetches nothing.
    """
    accesses: int = 0
    """How many earlier jobs asked for the block."""

    def local_node(self) -> int:
        """Return where the task runs without fetching its block.

        That is the node that holds it, or the datacenter if it is on its way there.
        """
        return DATACENTER if self.moving else self.at


def by_job(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    """Yield each job's tasks, the earliest job first, from tasks in order of ID."""
    for _, job in groupby(tasks, attrgetter("job")):
        yield list(job)

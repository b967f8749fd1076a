"""What a policy is shown."""

from dataclasses import dataclass, field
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


@dataclass(slots=True)
class Slot:
    """A slot, which runs one task at a time in the order placed."""

    tasks: int = 0
    """Counts the running task and those queued for this very slot."""
    busy_until: float = 0.0
    """When the running task should be done computing."""
    queued_work: float = 0.0
    """The estimated time of the tasks behind it."""


@dataclass(slots=True)
class Link:
    """One direction of a node's link."""

    rate: float = 0.0
    """The bytes of block data a second that the idle link carries."""
    transfers: int = 0
    """Counts the running tasks that read over the link."""
    busy_until: float = 0.0
    """When it will have carried their blocks at its full rate."""
    waiting_bytes: int = 0
    """What tasks that are placed and not started will read over it."""

    def backlog(self, now: float) -> float:
        """Return how long the link needs for all that has been placed on it."""
        return max(0.0, self.busy_until - now) + self.waiting_bytes / self.rate


@dataclass(slots=True)
class Node:
    """A machine and its link."""

    name: str = ""
    rack: str = ""
    alive: bool = True
    """False while the node is killed or its link is cut."""
    slowdown: float = 1.0
    """Multiplies a task's estimate here."""
    slots: list[Slot] = field(default_factory=list)
    waiting: int = 0
    """Counts the tasks placed here with no slot that have not started."""
    waiting_work: float = 0.0
    """Their estimated time on this node."""
    up: Link = field(default_factory=Link)
    """Carries blocks away from the node."""
    down: Link = field(default_factory=Link)
    """Brings blocks to it."""


@dataclass(slots=True)
class State:
    """All that a policy may know: the present, and estimates."""

    now: float = 0.0
    nodes: list[Node] = field(default_factory=list)
    """The datacenter and then the edges."""
    tasks: list[Task] = field(default_factory=list)
    """Every unplaced task in order of ID, so earlier jobs come first.

    A task is left out for as long as its block is on a node that is not alive.
    """
    arrivals: list[Arrival] = field(default_factory=list)
    """The jobs that arrived since the last call."""

"""What a policy is shown."""

from dataclasses import dataclass, field

from ._changes import Changes
from ._nodes import Link, Node, Slot
from ._tasks import DATACENTER, Arrival, Reducer, Task

__all__ = ["DATACENTER", "Arrival", "Link", "Node", "Slot", "State", "Task"]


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
    changes: Changes = field(default_factory=Changes)
    """All else that has happened since then."""
    reducers: list[Reducer] = field(default_factory=list)
    """Every unplaced reducer in order of ID, for a `ReducerPlacer`.

    A reducer is left out for as long as some of its input is being made again.
    """

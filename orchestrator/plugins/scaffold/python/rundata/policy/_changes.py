"""What a policy is told of the time since its last call."""

from dataclasses import dataclass, field

from ._tasks import Task


@dataclass(slots=True)
class NodeChange:
    """Names a node that changed, and flags the changes that upset a plan.

    The first call lists every node, with no flag set.
    """

    node: int
    """An index into `State.nodes`."""
    went_down: bool = False
    came_up: bool = False
    new_slowdown: bool = False
    new_up_rate: bool = False
    new_down_rate: bool = False


@dataclass(slots=True)
class TaskEnd:
    """The end of one attempt at a task."""

    task: int
    job: int
    node: int
    """Where it ran."""
    start: float
    end: float
    compute: float
    """The part of that time not spent waiting for the network."""
    failed: bool = False
    """The task is not done, and will be offered again."""


@dataclass(slots=True)
class JobEnd:
    """The end of a job's last task."""

    job: int
    at: float


@dataclass(slots=True)
class Overrule:
    """What a placement became when rundata changed it.

    A task may follow its block to another node, or keep the block in another
    task's place.
    """

    task: int
    node: int
    keep: bool = False


@dataclass(slots=True)
class Changes:
    """What has happened since the last call.

    `offered`, `changed` and `withdrawn` are in order of ID, and no task is in two
    of them. They leave out the policy's own placements. The lists after them are
    in order of time.
    """

    nodes: list[NodeChange] = field(default_factory=list)
    """Those that changed in any way, if only by a slot falling idle."""
    offered: list[Task] = field(default_factory=list)
    """Tasks that have joined `State.tasks`: they are new, or offered again."""
    changed: list[Task] = field(default_factory=list)
    """Tasks that were there already. Their block may have started or stopped moving."""
    withdrawn: list[Task] = field(default_factory=list)
    """Tasks that have left, as last seen. Their block cannot be reached for now."""
    ended_tasks: list[TaskEnd] = field(default_factory=list)
    ended_jobs: list[JobEnd] = field(default_factory=list)
    overruled: list[Overrule] = field(default_factory=list)

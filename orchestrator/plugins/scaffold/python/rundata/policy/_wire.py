"""Turns the protocol's messages into the API's types, and back."""

from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter

from ._changes import Changes, JobEnd, NodeChange, Overrule, TaskEnd
from ._decision import Decision
from ._state import Arrival, Link, Node, Slot, State, Task
from .v1 import policy_pb2 as pb

_task_id = attrgetter("id")


def apply(state: State, update: pb.Update) -> None:
    """Bring the state up to date, and set its changes."""
    state.now = update.now
    state.arrivals = [Arrival(a.job, a.at) for a in update.arrivals]
    state.changes = _outcomes(update)
    _apply_nodes(state, update.nodes)
    if update.withdrawn:
        # To the policy, a task that the same update offers again never left.
        _withdraw(state, set(update.withdrawn) - {task.id for task in update.tasks})
    _merge(state, update.tasks)


def _outcomes(update: pb.Update) -> Changes:
    changes = Changes()
    if update.HasField("ended_tasks"):
        e = update.ended_tasks
        columns = e.task, e.job, e.node, e.start, e.end, e.compute, e.failed
        changes.ended_tasks.extend(map(TaskEnd, *columns))
    for job in update.ended_jobs:
        changes.ended_jobs.append(JobEnd(job.job, job.at))
    for placed in update.overruled:
        changes.overruled.append(Overrule(placed.task, placed.node, placed.keep))
    return changes


def _apply_nodes(state: State, nodes: Iterable[pb.Node]) -> None:
    known = len(state.nodes)
    for message in nodes:
        index = message.index
        state.nodes.extend(Node() for _ in range(index + 1 - len(state.nodes)))
        before = state.nodes[index]
        after = state.nodes[index] = _node(message, before)
        change = _compare(index, before, after) if index < known else NodeChange(index)
        state.changes.nodes.append(change)


def _compare(index: int, before: Node, after: Node) -> NodeChange:
    return NodeChange(
        index,
        went_down=before.alive and not after.alive,
        came_up=after.alive and not before.alive,
        new_slowdown=before.slowdown != after.slowdown,
        new_up_rate=before.up.rate != after.up.rate,
        new_down_rate=before.down.rate != after.down.rate,
    )


def _withdraw(state: State, ids: set[int]) -> None:
    for task_id in sorted(ids):
        state.changes.withdrawn += state.tasks[_find(state.tasks, task_id)]
    remove(state, ids)


def _merge(state: State, tasks: Iterable[pb.Task]) -> None:
    for task in map(_task, tasks):
        if not state.tasks or state.tasks[-1].id < task.id:  # the usual case
            state.tasks.append(task)
            state.changes.offered.append(task)
            continue
        where = _find(state.tasks, task.id)
        if state.tasks[where]:
            state.changes.changed.append(task)
        else:
            state.changes.offered.append(task)
        state.tasks[where] = [task]


def remove(state: State, ids: Iterable[int]) -> None:
    """Take tasks out of the state, the last first so that few others move."""
    for task_id in sorted(ids, reverse=True):
        del state.tasks[_find(state.tasks, task_id)]


def encode(decision: Decision) -> pb.Decision:
    """Return the message for an answer."""
    if not isinstance(decision, Decision):
        raise TypeError(f"decide returned {type(decision).__name__}, not a Decision")
    message = pb.Decision(wake_at=decision.wake_at)
    for p in decision.placements:
        # Protocol buffers would read None as 0, which is a task and a node.
        if None in (p.task, p.node):
            raise TypeError(f"{p} needs a task and a node")
        message.placements.add(
            task=p.task, node=p.node, slot=p.slot, keep=p.keep, reason=p.reason
        )
    for f in decision.figures:
        if None in (f.job, f.value):
            raise TypeError(f"{f} needs a job and a value")
        message.figures.add(job=f.job, name=f.name, value=f.value, task=f.task)
    return message


def _find(tasks: list[Task], task_id: int) -> slice:
    """Return the slice that holds the task, or the empty one where it belongs."""
    at = bisect_left(tasks, task_id, key=_task_id)
    found = at < len(tasks) and tasks[at].id == task_id
    return slice(at, at + found)


def _task(t: pb.Task) -> Task:
    return Task(
        id=t.id,
        job=t.job,
        estimate=t.estimate,
        block=t.block,
        data_set=t.data_set,
        bytes=t.bytes,
        at=t.at,
        moving=t.moving,
        accesses=t.accesses,
    )


def _node(n: pb.Node, old: Node) -> Node:
    changed = map(Slot, n.slot_tasks, n.slot_busy_until, n.slot_queued_work)
    for index, slot in zip(n.slot_index, changed, strict=True):
        old.slots[index : index + 1] = [slot]  # replaces a slot, or adds the next
    return Node(
        name=n.name or old.name,
        rack=n.rack or old.rack,
        alive=n.alive,
        slowdown=n.slowdown,
        slots=old.slots,
        waiting=n.waiting,
        waiting_work=n.waiting_work,
        up=_link(n.up) if n.HasField("up") else old.up,
        down=_link(n.down) if n.HasField("down") else old.down,
    )


def _link(link: pb.Link) -> Link:
    return Link(link.rate, link.transfers, link.busy_until, link.waiting_bytes)

"""Turns the protocol's messages into the API's types, and back."""

from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter

from ._decision import Decision
from ._state import Arrival, Link, Node, Slot, State, Task
from .v1 import policy_pb2 as pb

_task_id = attrgetter("id")


def apply(state: State, update: pb.Update) -> None:
    """Bring the state up to date."""
    state.now = update.now
    state.arrivals = [Arrival(a.job, a.at) for a in update.arrivals]
    for node in update.nodes:
        state.nodes.extend(Node() for _ in range(node.index + 1 - len(state.nodes)))
        state.nodes[node.index] = _node(node, state.nodes[node.index])
    remove(state, update.withdrawn)
    for task in update.tasks:
        state.tasks[_find(state.tasks, task.id)] = [_task(task)]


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

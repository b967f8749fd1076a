"""A scheduling policy for rundata. This file is yours to change."""

from collections import defaultdict

from rundata.policy import DATACENTER, Decision, Placement, Setup, State, serve


class Soonest:
    """Runs each task at its edge or in the datacenter, whichever ends sooner."""

    def __init__(self, setup: Setup) -> None:
        options = dict(setup.options)
        self.keep_after = int(options.pop("keep_after", "0"))
        if options:
            raise ValueError(f"unknown option {min(options)!r}: it takes keep_after")

    def decide(self, state: State) -> Decision:
        decision = Decision()
        # What this decision has added so far to each edge's slots and link.
        work: defaultdict[int, float] = defaultdict(float)
        sent: defaultdict[int, float] = defaultdict(float)
        for task in state.tasks:
            edge = state.nodes[task.at]
            run, send = edge.slowdown * task.estimate, task.bytes / edge.up.rate
            local = (edge.waiting_work + work[task.at]) / len(edge.slots) + run
            remote = edge.up.backlog(state.now) + sent[task.at] + send + task.estimate

            place = Placement(task.id, DATACENTER)
            if task.at == DATACENTER or task.moving:
                place.reason = "the block is there or on its way"
            elif remote < local:
                place.reason = "sooner in the datacenter"
                place.keep = task.accesses >= self.keep_after
                sent[task.at] += send
            else:
                place.node, place.reason = task.at, "sooner at the edge"
                work[task.at] += run
            decision.placements.append(place)
        return decision


if __name__ == "__main__":
    serve(Soonest)

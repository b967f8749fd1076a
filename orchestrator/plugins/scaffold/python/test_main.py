"""Tests of the policy. Run them with `python3 -m unittest`."""

import unittest

from main import Soonest
from rundata.policy import DATACENTER, Link, Node, Setup, Slot, State, Task


class SoonestTest(unittest.TestCase):
    def test_offloads_once_the_edge_has_a_queue(self) -> None:
        # A task takes 12 s on the edge's one slot, or 10 s to send and 4 s to run.
        state = State(
            nodes=[
                Node(slowdown=1, slots=[Slot()] * 4, up=Link(rate=1e6)),
                Node(slowdown=3, slots=[Slot()], up=Link(rate=1e6)),
            ],
            tasks=[Task(id=i, estimate=4, bytes=10_000_000, at=1) for i in range(2)],
        )
        decision = Soonest(Setup()).decide(state)
        self.assertEqual(
            [(p.task, p.node, p.keep) for p in decision.placements],
            [(0, 1, False), (1, DATACENTER, True)],
        )

    def test_refuses_an_unknown_option(self) -> None:
        with self.assertRaisesRegex(ValueError, "keep_afer"):
            Soonest(Setup(options={"keep_afer": "1"}))

# Word counts that end in reducers, on the paper's cluster. It is short, so that
# `rundata twin` can hold the simulator to the containers for every policy.
# Nothing here is fitted to anything, and its times say nothing about the paper.
#
# Most policies leave the reducers to the rule, which puts them on the master.
# Those that place them spread them over the edges, which then all send to all.
format: 1
name: shuffle
topology: paper

seed: 1
scale: 1/16
policies: [locality, delay, aggregation, localopt, rundata, iridium, tetrium]

data:
  sets: 1
  blocks: 40
  block_size: 10.4MB
  placement: weighted
  weights: [3, 3, 3, 5, 5, 5, 4, 4, 4, 4]

workload:
  speed: 2.6MB/s

jobs:
  count: 2
  arrival: after-previous
  reduce: {tasks: 15, output: 40%, speed: 8MB/s}

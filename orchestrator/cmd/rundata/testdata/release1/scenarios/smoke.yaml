# A short run that exercises every part of the testbed, for CI. Nothing here is
# fitted to anything, and its times say nothing about the paper.
#
# Most blocks lie on one edge, whose link sends a block in a seventh of the time
# that the edge takes to count it. So offloading pays, and blocks really move.
format: 1
name: smoke
topology: small

seed: 1
scale: 1/16
policies: [locality, delay, aggregation, localopt, rundata]

data:
  sets: 1
  blocks: 12
  block_size: 6MB
  placement: weighted
  weights: [8, 2, 2]

workload:
  speed: 2.6MB/s

jobs:
  count: 3
  arrival: after-previous

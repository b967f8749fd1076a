# A short run on Apache Spark with moves and a shuffle, for CI. Nothing here is
# fitted to anything, and its times say nothing about the paper.
#
# As in smoke, most blocks lie on one edge, so offloading pays. rundata leaves
# its reducers to the rule, and tetrium places them on the edges too.
format: 1
name: spark-smoke
topology: small
engine: spark

seed: 1
scale: 1/8
policies: [rundata, tetrium]

data: {blocks: 8, block_size: 6MB, placement: weighted, weights: [6, 1, 1]}

workload:
  speed: 2.6MB/s

jobs:
  count: 2
  arrival: after-previous
  reduce: {tasks: 4, output: 40%, speed: 8MB/s}

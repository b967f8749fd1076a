# A tour of mixed workloads, stages and timed events, to copy from. Nothing here
# is fitted to anything. An event's time is counted from the first job's arrival.
format: 1
name: events
topology: small

seed: 1
scale: 1/8
policies: [locality, rundata]

data: {blocks: 12, block_size: 6MB, placement: weighted, weights: [6, 3, 3]}

workload:
  - {name: search, kind: grep, pattern: 'the\w*', speed: 8MB/s}
  - {name: count, kind: wordcount, speed: 2.6MB/s, share: 75%}
  - {name: pairs, kind: pairs, speed: 1.3MB/s, share: 25%}

jobs:
  count: 4
  arrival: fixed
  gap: 30s
  stages:
    - {name: filter, workload: search}
    - {name: analyse, after: filter, blocks: 6}   # count or pairs, by their shares

events:
  - {at: 10s, link: edge1, up: 10Mbit/s}
  - {at: 25s, add: edge2, blocks: 3}
  - {at: 31s, cut: edge2}
  - {at: 40s, restore: edge2}
  - {at: 55s, slow: edge3, slowdown: 6}
  - {at: 55s, link: edge1, rate: 50Mbit/s}
  - {at: 85s, policy: delay}   # for the last job, whichever policy began the run

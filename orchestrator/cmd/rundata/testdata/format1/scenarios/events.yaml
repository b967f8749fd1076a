# As resolved by rundata c9f15a8-dirty.
format: 1
name: events
topology:
  name: small
  master:
    name: master
    rack: rack1
    cores: 4
    memory: 2GB
    link: 200Mbit/s
  edges:
    - name: edge
      count: 3
      rack: rack2
      cores: 2
      memory: 1GB
      slowdown: 3
      link: 50Mbit/s
seed: 1
repeat: 1
scale: 1/8
model: real
policies:
  - locality
  - rundata
data:
  sets: 1
  blocks: 12
  block_size: 6MB
  placement: weighted
  weights: [6, 3, 3]
workload:
  - name: search
    share: 0%
    kind: grep
    pattern: "the\\w*"
    speed: 8MB/s
    times: fixed
  - name: count
    share: 75%
    kind: wordcount
    speed: 2.6MB/s
    times: fixed
  - name: pairs
    share: 25%
    kind: pairs
    speed: 1.3MB/s
    times: fixed
jobs:
  count: 4
  arrival: fixed
  gap: 30s
  stages:
    - name: filter
      workload: search
    - name: analyse
      after: [filter]
      blocks: 6
events:
  - {at: 10s, link: edge1, up: 10Mbit/s, down: 50Mbit/s}
  - {at: 25s, add: edge2, set: set1, blocks: 3}
  - {at: 31s, cut: edge2}
  - {at: 40s, restore: edge2}
  - {at: 55s, slow: edge3, slowdown: 6}
  - {at: 55s, link: edge1, up: 50Mbit/s, down: 50Mbit/s}
  - {at: 1m25s, policy: delay}
give_up_after: 5m0s

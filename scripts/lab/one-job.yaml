# The least that sends blocks over a link, for a guest whose processor is emulated.
format: 1
name: one-job
topology: pair.yaml
scale: 1/16
policies: [aggregation]
data: {sets: 1, blocks: 3, block_size: 6MB}
workload: {speed: 2.6MB/s}
jobs: {count: 1, arrival: after-previous}

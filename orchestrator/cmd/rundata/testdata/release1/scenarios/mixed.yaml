# The runData paper's Facebook and Google job sizes in equal parts, for the simulator.
# facebook.yaml gives the source of every other value.
format: 1
name: mixed

topology: {name: generated, edges: 100, link: [20MB/s, 50MB/s], cores: [3, 6], slowdown: [2, 4]}

seed: 1
policies: [locality, delay, aggregation, flutter, localopt, rundata]

data: {block_size: 128MB, placement: zipf-per-set, skew: 0.64}

workload: {speed: 32MB/s, times: pareto, shape: 1.259, cap: 40, estimate_error: 20%}

jobs:
  count: 500
  arrival: poisson
  utilisation: 50%
  sizes:
    - {tasks: [1, 150], share: 92.5%}
    - {tasks: [151, 500], share: 5%}
    - {tasks: [501, 2000], share: 2.5%}
  reuse: 3.2

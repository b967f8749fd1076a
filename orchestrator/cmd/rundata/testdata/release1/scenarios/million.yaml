# The facebook scenario at the paper's largest size, 5,000 edges, with jobs enough
# for a million tasks. It measures the simulator's speed.
# facebook.yaml gives the source of every other value.
format: 1
name: million

topology: {name: generated, edges: 5000, link: [20MB/s, 50MB/s], cores: [3, 6], slowdown: [2, 4]}

seed: 1
policies: [rundata]

data: {block_size: 128MB, placement: zipf-per-set, skew: 0.64}

workload: {speed: 32MB/s, times: pareto, shape: 1.259, cap: 40, estimate_error: 20%}

jobs:
  count: 12500
  arrival: poisson
  utilisation: 50%
  sizes:
    - {tasks: [1, 150], share: 89%}
    - {tasks: [151, 500], share: 8%}
    - {tasks: [501, 2000], share: 3%}
  reuse: 3.2

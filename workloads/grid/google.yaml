# A third of the grid that judges headroom (docs/headroom.md): the stock google
# scenario, shortened, over size, load and skew. It was fixed before any tuning.
format: 1
name: grid-google

topology: {name: generated, edges: 100, link: [20MB/s, 50MB/s], cores: [3, 6], slowdown: [2, 4]}

# Seeds 11 to 19 are for tuning, and these are for reporting.
seed: 101
repeat: 2
policies: [rundata, "rundata:sigma=idle", headroom]

data: {block_size: 128MB, placement: zipf-per-set, skew: 0.64}

workload: {speed: 32MB/s, times: pareto, shape: 1.259, cap: 40, estimate_error: 20%}

jobs:
  count: 320
  arrival: poisson
  utilisation: 50%
  sizes:
    - {tasks: [1, 150], share: 96%}
    - {tasks: [151, 500], share: 2%}
    - {tasks: [501, 2000], share: 2%}
  reuse: 3.2

sweep:
  - {key: topology.edges, values: [100, 1000]}
  - {key: jobs.utilisation, values: [50%, 80%]}
  - {key: data.skew, values: [0.32, 1.28]} # half and twice the stock skew

# A third of the grid that judges headroom (docs/headroom.md): twenty minutes of
# Facebook's 2010 trace, from UC Berkeley's SWIM project, on the cluster of the
# stock facebook scenario. It was fixed before any tuning.
#
# The trace is not included. Name your copy with --set jobs.trace.file=PATH.
format: 1
name: grid-swim

topology: {name: generated, edges: 100, link: [20MB/s, 50MB/s], cores: [3, 6], slowdown: [2, 4]}

# Seeds 11 to 19 are for tuning, and these are for reporting.
seed: 101
repeat: 2
policies: [rundata, "rundata:sigma=idle", headroom]

data: {block_size: 128MB, placement: zipf-per-set, skew: 0.64}

workload: {speed: 32MB/s, times: pareto, shape: 1.259, cap: 40, estimate_error: 20%}

jobs:
  trace:
    file: FB-2010_samples_24_times_1hr_withInputPaths_0.tsv
    start: 4h # tuning uses 8h
    length: 20m
    max_blocks: 1000
  utilisation: 50%

sweep:
  - {key: topology.edges, values: [100, 1000]}
  - {key: jobs.utilisation, values: [50%, 80%]}
  - {key: data.skew, values: [0.32, 1.28]} # half and twice the stock skew

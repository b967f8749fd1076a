# The Facebook workload of section 7 in Jin, Qian, Guo, Zhang, Jiao and Lu,
# "runData: Re-distributing Data via Piggybacking for Geo-distributed Data
# Analytics over Edges". It is meant for the simulator.
#
# "Paper" marks what the paper states. The rest are assumptions, which were fixed
# before any policy had run and are not adjusted. google, mixed and million share them.
format: 1
name: facebook

topology:
  name: generated
  edges: 100 # Paper: 100 to 5,000
  link: [20MB/s, 50MB/s] # Paper
  cores: [3, 6] # the range of the paper's testbed
  slowdown: [2, 4] # around the 3 of the testbed scenarios
  # The paper's datacenter has "adequate" slots. This one has the default 5 cores
  # and 50MB/s for each edge: more of both than all the edges together.

seed: 1
policies: [locality, delay, aggregation, flutter, localopt, rundata]

data:
  block_size: 128MB # about one HDFS block
  # Paper: Zipf. Each set has crowded edges of its own. With one order for all
  # sets, the first edge would be swamped long before half of the slots were busy.
  placement: zipf-per-set
  # In the paper's Skype figures, the fullest of 126 sites has 22 times the data
  # of the emptiest, and 126^0.64 is 22.
  skew: 0.64

workload:
  speed: 32MB/s # 4 s a task in the datacenter on average, as in the testbed scenarios
  times: pareto
  shape: 1.259 # Paper
  # The longest task is at most 40 times the shortest, which leaves out the top 1%.
  # Uncapped, the variance is infinite, and one task can outlast all the rest of a run.
  cap: 40
  estimate_error: 20% # Paper, section 3: estimates are 80% accurate

jobs:
  count: 500
  arrival: poisson # Paper
  utilisation: 50% # Paper: middle load. High load is 80%
  # Paper, Table 5. Within a class, small jobs are commoner than large: sizes are
  # log-uniform. The last class is open, and ends here at four times its start.
  sizes:
    - {tasks: [1, 150], share: 89%}
    - {tasks: [151, 500], share: 8%}
    - {tasks: [501, 2000], share: 3%}
  # The paper's figure for Microsoft's Cosmos, since section 7 gives none. With it,
  # 11.6% of the sets are read over ten times, as in Cosmos.
  reuse: 3.2

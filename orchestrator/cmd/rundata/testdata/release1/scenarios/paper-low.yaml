# The low-load row of Table 2 in Jin, Qian, Guo, Zhang, Jiao and Lu, "runData:
# Re-distributing Data via Piggybacking for Geo-distributed Data Analytics over
# Edges".
#
# The paper states no file sizes, placement, slowdown or arrival times, so these
# are assumptions, and they are not adjusted further:
#   - Fitted to the table's Locality and Aggregation columns: the number and size
#     of the blocks, their placement, the edges' speed and the master's link.
#   - Chosen with the other three columns in view: the slowdown of 3, and the
#     policies' default options.
# Agreement with the table thus shows that a plausible testbed gives it. It is no
# blind prediction, and runData's lead needs a master with speed to spare.
format: 1
name: paper-low
topology: paper

links:
  edge: 200Mbit/s # the paper's rate under low load

seed: 1
scale: 1/16
policies: [locality, delay, aggregation, localopt, rundata, headroom]

data:
  sets: 1
  blocks: 85
  # Not a full 128MB block, which alone takes longer to send at 15Mbit/s than a
  # whole job takes in the table.
  block_size: 10.4MB
  # 10 blocks on each 6-core edge, and the other 55 spread over the 3-core edges.
  placement: weighted
  weights: [10, 10, 10, 8, 8, 8, 8, 8, 8, 7]

workload:
  speed: 2.6MB/s # 4 s a task on the master, 12 s on an edge

jobs:
  count: 10 # the paper's hot blocks have mostly moved within ten jobs
  arrival: after-previous

published:
  - {policy: locality, mean_job_time: 35s}
  - {policy: delay, mean_job_time: 24s}
  - {policy: aggregation, mean_job_time: 37s}
  - {policy: localopt, mean_job_time: 23s}
  - {policy: rundata, mean_job_time: 18s}

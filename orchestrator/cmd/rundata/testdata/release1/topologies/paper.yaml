# The testbed of Jin, Qian, Guo, Zhang, Jiao and Lu, "runData: Re-distributing
# Data via Piggybacking for Geo-distributed Data Analytics over Edges".
#
# From the paper: the cores, the memory, the edges' links, and that there are
# four racks.
# Ours: which node is in which rack; the master's link, fitted to the Locality
# and Aggregation columns of its Table 2; and the slowdown, chosen with the
# other three columns in view.
format: 1
name: paper

master: {name: master, rack: rack1, cores: 15, memory: 20GB, link: 200Mbit/s}

edges:
  - {name: edge, count: 3, rack: rack2, cores: 6, memory: 10GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 4, rack: rack3, cores: 3, memory: 8GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 3, rack: rack4, cores: 3, memory: 8GB, slowdown: 3, link: 15Mbit/s}

# Fifty small edges, which fit a host with 2 cores and 6 GiB to spare. The
# master and the links are those of the topology paper.
format: 1
name: fifty

master: {name: master, rack: rack1, cores: 15, memory: 20GB, link: 200Mbit/s}

edges:
  - {name: edge, count: 10, rack: rack2, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 10, rack: rack3, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 10, rack: rack4, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 10, rack: rack5, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 10, rack: rack6, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}

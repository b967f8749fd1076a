# Fifty small edges, as many as a 2-core host with 8 GiB runs in comfort. The
# master and the links are the paper's; nothing else here is.
format: 1
name: fifty

master: {name: master, rack: rack1, cores: 15, memory: 20GB, link: 200Mbit/s}

edges:
  - {name: edge, count: 10, rack: rack2, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 10, rack: rack3, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 10, rack: rack4, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 10, rack: rack5, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}
  - {name: edge, count: 10, rack: rack6, cores: 2, memory: 1GB, slowdown: 3, link: 15Mbit/s}

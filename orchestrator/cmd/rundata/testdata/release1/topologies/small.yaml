# A master and three edges: quick to start, and light enough for a CI runner.
format: 1
name: small

master: {name: master, rack: rack1, cores: 4, memory: 2GB, link: 200Mbit/s}

edges:
  - {name: edge, count: 3, rack: rack2, cores: 2, memory: 1GB, slowdown: 3, link: 50Mbit/s}

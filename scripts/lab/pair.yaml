# The topology of one-job.yaml.
format: 1
name: pair
master: {cores: 2, memory: 2GB, link: 10Mbit/s}
edges:
  - {name: edge, cores: 1, memory: 1GB, slowdown: 3, link: 5Mbit/s}

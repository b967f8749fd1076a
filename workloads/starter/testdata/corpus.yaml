format: 1
topology: small
data: {block_sizes: [1MB, 980kB]}
workload: {speed: 1MB/s}
jobs: {count: 1}

format: 1
topology: small
data: {block_size: 1MB}
workload: {speed: 1MB/s}
jobs:
  trace: {file: jobs.tsv, format: swim, start: 0s, length: 1h, max_blocks: 2, sha256: 434b050831d178251f166df46ed91a0922cc9727cd5f5a06b2b1e3c5efa05554}

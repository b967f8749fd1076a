# The ten pages with the most server errors, from web servers' access logs:
#
#     workloads/examples/logs/make-log.sh >access.log
#     rundata run workloads/examples/logs/top-ten.yaml --corpus access.log --out top-ten
#     sort -nr top-ten/counts/set1.top.tsv
format: 1
topology: small
policies: [rundata, tetrium]

data: {blocks: 12, block_size: 1MB} # the log decides their size

workload:
  kind: command
  command: awk '$9 >= 500 {print $7}' # the filter
  speed: 1MB/s

jobs:
  count: 1
  reduce: {output: real}
  stages:
    - name: errors
    - name: per-page # the group-by: each reducer has all the lines of its pages, sorted
      reads: errors
      reduce:
        tasks: 3
        command: uniq -c | awk '{print $1, $2}'
    - name: top # one reducer, since it must see every page
      reads: per-page
      reduce:
        tasks: 1
        command: sort -k1,1nr -k2 | head -10

"""The ten pages with the most server errors, in PySpark SQL. It knows nothing of rundata.

rundata up small --engine spark --python
workloads/examples/logs/make-log.sh >access.log
rundata put access.log --to logs --blocks 12 --on edge1,edge1,edge2,edge3
rundata submit --policy rundata workloads/examples/logs/top_ten.py -- logs
"""

import sys

from pyspark.sql import SparkSession

QUERY = """
    SELECT fields[6] AS page, count(*) AS errors
    FROM (SELECT split(value, ' ') AS fields FROM log)
    WHERE try_cast(fields[8] AS int) >= 500
    GROUP BY page
    ORDER BY errors DESC, page
    LIMIT 10
"""


def main(folder: str) -> None:
    spark = SparkSession.builder.appName("top ten").getOrCreate()
    spark.read.text(folder).createOrReplaceTempView("log")
    for row in spark.sql(QUERY).collect():
        print(row.errors, row.page)


if __name__ == "__main__":
    main(sys.argv[1])

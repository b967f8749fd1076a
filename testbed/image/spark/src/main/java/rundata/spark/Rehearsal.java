package rundata.spark;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A few queries that run as the image is built, so that the classes which SQL needs are archived.
 */
public final class Rehearsal {
  private Rehearsal() {}

  public static void main(String[] paths) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    Dataset<Row> lines = spark.read().option("inferSchema", true).option("sep", ":").csv(paths[0]);
    lines.write().parquet(paths[1]);
    spark.read().parquet(paths[1]).createOrReplaceTempView("t");
    spark.sql("SELECT _c0, count(*) n FROM t JOIN t u USING (_c0) GROUP BY 1 ORDER BY n").collect();
  }
}

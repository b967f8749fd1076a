/**
 * What makes stock Spark a task engine of rundata. The other end is the Go package
 * orchestrator/backend/containers/spark, and docs/spark.md has the picture.
 *
 * <p>In the driver, {@link rundata.spark.Scheduler} starts each task where the host says. The jobs
 * are a scenario's ({@link rundata.spark.Stages}) or a user's ({@link rundata.spark.Lineage}). In
 * each executor, an {@link rundata.spark.Attempt} holds a task to its pace, and {@link
 * rundata.spark.BlockStream} keeps what it reads.
 */
package rundata.spark;

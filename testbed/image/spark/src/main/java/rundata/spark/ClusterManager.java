package rundata.spark;

import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.ExternalClusterManager;
import org.apache.spark.scheduler.SchedulerBackend;
import org.apache.spark.scheduler.TaskScheduler;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;

/** Spark's own way to add a kind of cluster. rundata starts the executors, so this has no work. */
public final class ClusterManager implements ExternalClusterManager {
  /** Spark makes it by this. */
  public ClusterManager() {}

  @Override
  public boolean canCreate(String master) {
    return master.equals("spark-rundata:"); // spark-submit takes only a few beginnings.
  }

  @Override
  public TaskScheduler createTaskScheduler(SparkContext context, String master) {
    return new Scheduler(context);
  }

  @Override
  public SchedulerBackend createSchedulerBackend(
      SparkContext context, String master, TaskScheduler tasks) {
    Scheduler scheduler = (Scheduler) tasks;
    CompletableFuture<Void> clockStarted = new CompletableFuture<>();
    Host.on("go", Object.class, nothing -> clockStarted.complete(null));
    return new CoarseGrainedSchedulerBackend(scheduler, context.env().rpcEnv()) {
      @Override
      public void start() {
        super.start();
        scheduler.obey();
        Host.send("listening", null);
      }

      @Override
      public void stop() {
        Host.send("stopping", null);
        super.stop();
      }

      /** A user's program gets its context only once every executor is there. */
      @Override
      public boolean isReady() {
        return scheduler.plan != null || clockStarted.isDone();
      }
    };
  }

  @Override
  public void initialize(TaskScheduler scheduler, SchedulerBackend backend) {
    ((Scheduler) scheduler).initialize(backend);
  }
}

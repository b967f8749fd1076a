package rundata.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.executor.CoarseGrainedExecutorBackend;
import rundata.spark.Scheduler.TaskKey;

/**
 * An executor's main class, and its plugin. Spark's executor is started directly, which saves the
 * JVMs of a master and its workers.
 *
 * <p>A task comes from the driver, and its orders straight from the host. Whichever is first waits
 * for the other.
 */
public final class Executor implements SparkPlugin {
  private static final Map<TaskKey, Attempt> ORDERED = new HashMap<>();

  /** Spark makes it by this. */
  public Executor() {}

  public static void main(String[] arguments) {
    Host.on("orders", Attempt.Orders.class, Executor::order);
    Host.on("withdraw", TaskKey.class, Executor::withdraw);
    Host.on("tune", Kept.Tuning.class, Kept::tune);
    Host.on("handOver", Long.class, id -> Host.BACKGROUND.execute(() -> Kept.handOver(id)));
    Host.on("timerCost", Object.class, nothing -> Host.send("timerCost", timerCost()));
    Host.connect();
    // A user's program may stop Spark before the host has asked for its last tasks' blocks.
    Runtime.getRuntime().addShutdownHook(new Thread(Kept::handOverAll));
    CoarseGrainedExecutorBackend.main(arguments);
  }

  /** Averages many readings of the clock that times batches, in nanoseconds. */
  private static long timerCost() {
    int readings = 100_000;
    long began = System.nanoTime();
    long last = began;
    for (int i = 0; i < readings; i++) {
      last = System.nanoTime();
    }
    return (last - began) / readings;
  }

  private static synchronized void order(Attempt.Orders orders) {
    ORDERED.put(orders.task(), new Attempt(orders));
    Executor.class.notifyAll();
  }

  private static synchronized void withdraw(TaskKey task) {
    ORDERED.remove(task);
  }

  private static synchronized Attempt awaitOrders(TaskKey task) throws InterruptedException {
    while (!ORDERED.containsKey(task)) {
      Executor.class.wait();
    }
    return ORDERED.remove(task);
  }

  @Override
  public DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void onTaskStart() {
        TaskContext task = TaskContext.get();
        int stage = Integer.parseInt(task.getLocalProperty(Scheduler.STAGE));
        try {
          awaitOrders(new TaskKey(stage, task.partitionId())).start(task);
        } catch (InterruptedException killed) {
          Thread.currentThread().interrupt();
        }
      }
    };
  }
}

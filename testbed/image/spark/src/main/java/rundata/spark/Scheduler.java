package rundata.spark;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskEndReason;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.TaskKilled;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.ExecutorProcessLost;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerBlockManagerAdded;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.Task;
import org.apache.spark.scheduler.TaskDescription;
import org.apache.spark.scheduler.TaskLocality;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.TaskSet;
import org.apache.spark.scheduler.TaskSetManager;
import org.apache.spark.scheduler.WorkerOffer;
import org.apache.spark.util.SystemClock;
import scala.Enumeration;
import scala.Option;
import scala.Tuple3;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.math.BigDecimal;

/**
 * Spark's scheduler, with one change: an executor that is offered gets the task that the host has
 * launched on its node, or none. A stage can also be left to Spark's own choice.
 *
 * <p>Spark calls in with this object's lock held, so nothing here waits, and the lock guards every
 * field.
 */
final class Scheduler extends TaskSchedulerImpl {
  /** The task property by which an executor knows a task's {@link TaskKey#stage}. */
  static final String STAGE = "rundata.stage";

  /** The setting that leaves a user's program to Spark's own choices. */
  private static final String SPARK_PLACES = "spark.rundata.sparkPlaces";

  private static final long REVIEW_NANOS = 100_000_000;
  private static final long PATIENCE_NANOS = 30_000_000_000L;

  private record Launch(String node, long since) {}

  /** A task as the host knows it. Its index is that of its partition. */
  record TaskKey(int stage, int index) {}

  record Placed(TaskKey task, String node) {}

  /** Lost says that another process's death is the likely cause of the failure. */
  record Ended(TaskKey task, String node, String failure, boolean lost, boolean cancelled) {}

  /** The scenario's stages, or null under a user's program. */
  final Stages plan;

  private final Lineage lineage;
  private final Map<TaskKey, Launch> wanted = new LinkedHashMap<>();
  private final Map<Long, TaskKey> running = new HashMap<>();
  private final Set<Manager> managers = new HashSet<>();
  private final AtomicBoolean offerIsComing = new AtomicBoolean();

  Scheduler(SparkContext context) {
    super(context);
    boolean scenario = context.conf().getBoolean(Stages.ENABLED, false);
    plan = scenario ? new Stages(context) : null;
    lineage = scenario ? null : new Lineage(context);
  }

  /** Starts to take the host's messages. */
  void obey() {
    sc().addSparkListener(new Events());
    Host.on("launch", Placed.class, this::launch);
    Host.on("cancel", TaskKey.class, this::cancel);
    Host.on("down", String.class, this::takeDown);
    Host.on("up", String.class, this::bringUp);
    Host.BACKGROUND.execute(this::keepReviewing);
  }

  private synchronized void launch(Placed launch) {
    if (running.containsValue(launch.task)) { // Spark has chosen its place, and the host followed.
      return;
    }
    wanted.put(launch.task, new Launch(launch.node, System.nanoTime()));
    if (plan == null && !isWaiting(launch.task)) {
      cancel(launch.task);
    } else if (!offerIsComing.getAndSet(true)) {
      backend().reviveOffers();
    }
  }

  private synchronized void cancel(TaskKey task) {
    Launch launch = wanted.remove(task);
    if (launch != null) {
      Host.send("ended", new Ended(task, launch.node, "it was cancelled", false, true));
    }
    running.forEach(
        (id, key) -> {
          if (key.equals(task)) {
            killTaskAttempt(id, true, "rundata cancelled it");
          }
        });
  }

  /** Has Spark give up the outputs of a node, whose executor may live on behind a cut link. */
  private synchronized void takeDown(String node) {
    var reason = new ExecutorProcessLost("its node is down", Option.empty(), false);
    for (String executor : executorsOn(node)) {
      List.copyOf(managers).forEach(m -> m.executorLost(executor, node, reason));
      dagScheduler().executorLost(executor, reason);
    }
  }

  private synchronized void bringUp(String node) {
    executorsOn(node).forEach(executor -> dagScheduler().executorAdded(executor, node));
  }

  private List<String> executorsOn(String node) {
    var executors = getExecutorsAliveOnHost(node);
    return executors.isEmpty() ? List.of() : Scala.list(executors.get().toSeq());
  }

  private void keepReviewing() {
    while (true) {
      LockSupport.parkNanos(REVIEW_NANOS);
      failOverdue();
      for (TaskKey task : unmatched()) {
        if (plan != null) {
          plan.runAgain(task);
        } else {
          cancel(task); // The program has given up its job.
        }
      }
    }
  }

  /** Lists the launches for which Spark has no task waiting. */
  private synchronized List<TaskKey> unmatched() {
    return wanted.keySet().stream().filter(task -> !isWaiting(task)).toList();
  }

  private synchronized boolean isWaiting(TaskKey task) {
    return managers.stream().anyMatch(manager -> manager.waitingIndex(task) >= 0);
  }

  /** The host launches only on a free slot, so a task that does not start soon never will. */
  private synchronized void failOverdue() {
    for (TaskKey task : List.copyOf(wanted.keySet())) {
      if (System.nanoTime() - wanted.get(task).since > PATIENCE_NANOS) {
        String node = wanted.remove(task).node;
        Host.send("ended", new Ended(task, node, "Spark did not start it in 30 s", false, false));
      }
    }
  }

  @Override
  public void submitTasks(TaskSet tasks) {
    RDD<?> rdd = dagScheduler().stageIdToStage().apply(tasks.stageId()).rdd();
    if (plan != null && !(rdd instanceof StageRDD)) { // See Stages.runAgain.
      dagScheduler().taskSetFailed(tasks, "only the stage before it was wanted", Option.empty());
      return;
    }
    // Tracing asks the NameNode, so it comes before the lock. The host hears once the tasks wait.
    Lineage.Revealed revealed = plan == null ? lineage.trace(tasks, rdd) : null;
    super.submitTasks(tasks);
    if (revealed != null) {
      Host.send("revealed", revealed);
    }
  }

  @Override
  public TaskSetManager createTaskSetManager(TaskSet tasks, int maxFailures) {
    RDD<?> rdd = dagScheduler().stageIdToStage().apply(tasks.stageId()).rdd();
    Stages.Spec spec = plan == null ? null : plan.specOf(rdd);
    int stage = spec == null ? tasks.stageId() : spec.key();
    for (Task<?> task : tasks.tasks()) {
      Properties properties = (Properties) task.localProperties().clone(); // Stages share theirs.
      properties.setProperty(STAGE, Integer.toString(stage));
      task.localProperties_$eq(properties);
    }
    boolean sparkPlaces =
        spec == null ? conf().getBoolean(SPARK_PLACES, false) : spec.sparkPlaces();
    Manager manager = new Manager(tasks, maxFailures, stage, sparkPlaces);
    managers.add(manager);
    return manager;
  }

  @Override
  public synchronized void taskSetFinished(TaskSetManager manager) {
    managers.remove(manager);
    Host.send("finished", ((Manager) manager).stage);
    super.taskSetFinished(manager);
  }

  @Override
  public synchronized Seq<Seq<TaskDescription>> resourceOffers(
      IndexedSeq<WorkerOffer> offers, boolean everyFreeCore) {
    if (everyFreeCore) {
      offerIsComing.set(false);
    }
    return super.resourceOffers(offers, everyFreeCore);
  }

  /** The tasks of one attempt at a stage. */
  private final class Manager extends TaskSetManager {
    private final int stage;
    private final boolean sparkPlaces;

    Manager(TaskSet tasks, int maxFailures, int stage, boolean sparkPlaces) {
      super(Scheduler.this, tasks, maxFailures, Option.empty(), new SystemClock());
      this.stage = stage;
      this.sparkPlaces = sparkPlaces;
    }

    /** Spark calls this when the stage is cancelled. Its running tasks can take seconds to die. */
    @Override
    public void suspend() {
      super.suspend();
      Host.send("finished", stage);
    }

    /** Returns where a task is among these, or -1 unless it is there and waits to be started. */
    int waitingIndex(TaskKey task) {
      if (task.stage != stage || isZombie() || !partitionToIndex().contains(task.index)) {
        return -1;
      }
      int index = (Integer) partitionToIndex().apply(task.index);
      return copiesRunning()[index] == 0 && !successful()[index] ? index : -1;
    }

    @Override
    public Option<Tuple3<Object, Enumeration.Value, Object>> dequeueTaskHelper(
        String executor, String node, Enumeration.Value farthest, boolean speculative) {
      if (sparkPlaces) {
        return super.dequeueTaskHelper(executor, node, farthest, speculative);
      }
      for (Map.Entry<TaskKey, Launch> launch : wanted.entrySet()) {
        int index = launch.getValue().node.equals(node) ? waitingIndex(launch.getKey()) : -1;
        if (index >= 0 && !speculative) {
          boolean local = tasks()[index].preferredLocations().exists(l -> l.host().equals(node));
          var locality = local ? TaskLocality.NODE_LOCAL() : TaskLocality.ANY();
          return Option.apply(new Tuple3<>(index, locality, false));
        }
      }
      return Option.empty();
    }

    @Override
    public TaskDescription prepareLaunchingTask(
        String executor,
        String node,
        int index,
        Enumeration.Value locality,
        boolean speculative,
        BigDecimal cpus,
        scala.collection.immutable.Map<String, scala.collection.immutable.Map<String, Object>> rest,
        long now) {
      Task<?> task = tasks()[index];
      // Outputs may have been made again since the stage began. This has executors look them up.
      task.epoch_$eq(mapOutputTracker().getEpoch());
      TaskDescription launched =
          super.prepareLaunchingTask(executor, node, index, locality, speculative, cpus, rest, now);
      TaskKey key = new TaskKey(stage, task.partitionId());
      wanted.remove(key);
      running.put(launched.taskId(), key);
      if (sparkPlaces) {
        Host.send("chosen", new Placed(key, node));
      }
      return launched;
    }
  }

  /** Tells the host what Spark's own events say, which are those of its event log. */
  private final class Events extends SparkListener {
    @Override
    public void onBlockManagerAdded(SparkListenerBlockManagerAdded added) {
      Host.send("registered", added.blockManagerId().executorId());
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
      TaskKey task;
      synchronized (Scheduler.this) {
        task = running.remove(end.taskInfo().taskId());
      }
      if (task == null) { // It ends a second time when its output is lost.
        return;
      }
      TaskEndReason reason = end.reason();
      String failure = reason instanceof TaskFailedReason failed ? failed.toErrorString() : null;
      boolean lost = reason instanceof ExecutorLostFailure || reason instanceof FetchFailed;
      boolean cancelled = reason instanceof TaskKilled && !isWaiting(task);
      String node = end.taskInfo().host();
      Host.send("ended", new Ended(task, node, failure, lost, cancelled));
    }
  }
}

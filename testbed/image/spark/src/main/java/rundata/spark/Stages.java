package rundata.spark;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * The Spark program that runs scenarios. It submits each stage as a job when the host says that it
 * has arrived, as adaptive SQL does, so the scenario decides the order.
 */
public final class Stages {
  /** The setting that tells this program from a user's. */
  static final String ENABLED = "spark.rundata.scenario";

  /** The keys of a reducer: those whose hash, as a share of its range, is from here to there. */
  record Range(double from, double to) implements Serializable {}

  /**
   * A stage. Maps have paths and reducers have reads and ranges. An output is cut wherever a range
   * of one of its readers ends.
   */
  record Spec(
      int key,
      Work work,
      List<String> paths,
      List<Integer> reads,
      List<Range> ranges,
      double[] cuts,
      long hashSeed,
      boolean sparkPlaces) {}

  /** The timers of Spark's own scheduler, which the scale and the slow motion change. */
  record Timers(long localityWait, long reviveInterval) {}

  private static final class Stage {
    Spec spec;
    StageRDD rdd;
    ShuffleDependency<Long, byte[], byte[]> output; // null unless a later stage reads it
    FutureAction<?> job;
  }

  private final SparkContext context;
  private final Map<Integer, Stage> stages = new ConcurrentHashMap<>();
  private volatile long reviveInterval = 1_000_000_000;

  Stages(SparkContext context) {
    this.context = context;
    Host.on("stage", Spec.class, this::add);
    Host.on("forget", Integer.class, this::forget);
    Host.on("forgetAll", Object.class, nothing -> stages.keySet().forEach(this::forget));
    Host.on("timers", Timers.class, this::setTimers);
  }

  public static void main(String[] arguments) throws InterruptedException {
    SparkContext context = new SparkContext(new SparkConf().set(ENABLED, "true"));
    context.setInterruptOnCancel(true);
    Stages stages = ((Scheduler) context.taskScheduler()).plan;
    Host.BACKGROUND.execute(stages::keepReviving);
    Host.send("ready", null);
    new CountDownLatch(1).await(); // The host ends the JVM.
  }

  private void setTimers(Timers timers) {
    context.conf().set("spark.locality.wait", timers.localityWait / 1_000_000 + "ms");
    reviveInterval = timers.reviveInterval;
  }

  /** Stands in for Spark's own timer, whose interval is fixed as the driver starts. */
  private void keepReviving() {
    while (true) {
      LockSupport.parkNanos(reviveInterval);
      context.schedulerBackend().reviveOffers();
    }
  }

  Spec specOf(RDD<?> rdd) {
    return stages.get(((StageRDD) rdd).key).spec;
  }

  private synchronized void add(Spec spec) {
    Stage stage = new Stage();
    stage.spec = spec;
    List<StageRDD.Source> sources = new ArrayList<>();
    for (int read : spec.reads == null ? List.<Integer>of() : spec.reads) {
      sources.add(new StageRDD.Source(stages.get(read).output, stages.get(read).spec.cuts));
    }
    stage.rdd = new StageRDD(context, spec, sources, locate(spec));
    if (spec.cuts != null) {
      stage.output = shuffle(stage.rdd, spec.cuts.length - 1);
    }
    stages.put(spec.key, stage);
    submit(stage, IntStream.range(0, stage.rdd.getNumPartitions()).boxed().toList());
  }

  @SuppressWarnings("unchecked") // ShuffledRDD has the defaults that a dependency needs.
  private static ShuffleDependency<Long, byte[], byte[]> shuffle(StageRDD rdd, int pieces) {
    var shuffled =
        new ShuffledRDD<Long, byte[], byte[]>(
            rdd,
            new StageRDD.ByPiece(pieces),
            Scala.tag(Long.class),
            Scala.tag(byte[].class),
            Scala.tag(byte[].class));
    return (ShuffleDependency<Long, byte[], byte[]>) shuffled.dependencies().head();
  }

  private void submit(Stage stage, List<Integer> tasks) {
    stage.job =
        stage.output != null
            ? context.submitMapStage(stage.output)
            : context.submitJob(
                stage.rdd,
                new Drain(),
                Scala.seq(List.<Object>copyOf(tasks)),
                (task, result) -> BoxedUnit.UNIT,
                () -> BoxedUnit.UNIT);
  }

  /**
   * Sees to it that Spark comes to want a task that the host runs again. Left alone, Spark would
   * miss a lost output only when a reducer failed to fetch it, and the host holds the reducers
   * back.
   */
  synchronized void runAgain(Scheduler.TaskKey task) {
    Stage stage = stages.get(task.stage());
    if (stage == null || !stage.job.isCompleted()) {
      return; // A job that is under way takes up its missing tasks before it ends.
    }
    if (stage.output != null) {
      var tracker = (MapOutputTrackerMaster) context.env().mapOutputTracker();
      int shuffle = stage.output.shuffleId();
      var status = tracker.shuffleStatuses().apply(shuffle).mapStatuses()[task.index()];
      if (status != null) {
        tracker.unregisterMapOutput(shuffle, task.index(), status.location());
      }
    }
    submit(stage, List.of(task.index()));
  }

  private synchronized void forget(int key) {
    Stage stage = stages.remove(key);
    if (stage != null && stage.output != null) {
      context.cleaner().get().doCleanupShuffle(stage.output.shuffleId(), false);
    }
  }

  /** Asks the NameNode which node has each block, as Spark does for any file. */
  private Map<String, List<String>> locate(Spec spec) {
    Map<String, List<String>> holders = new HashMap<>();
    if (spec.paths == null) {
      return holders;
    }
    try {
      Path folder = new Path(spec.paths.get(0)).getParent();
      var files = FileSystem.get(context.hadoopConfiguration()).listLocatedStatus(folder);
      while (files.hasNext()) {
        LocatedFileStatus file = files.next();
        String[] nodes = file.getBlockLocations()[0].getHosts();
        holders.put(file.getPath().toUri().getPath(), List.of(nodes));
      }
    } catch (IOException fault) {
      throw new UncheckedIOException(fault);
    }
    return holders;
  }

  /** The action of a job's last stage. Its tasks report their counts to the host themselves. */
  private static final class Drain extends AbstractFunction1<Iterator<Tuple2<Long, byte[]>>, Object>
      implements Serializable {
    private static final long serialVersionUID = 1;

    @Override
    public Object apply(Iterator<Tuple2<Long, byte[]>> pieces) {
      return pieces.size();
    }
  }
}

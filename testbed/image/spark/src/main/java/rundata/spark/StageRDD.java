package rundata.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.rdd.RDD;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/**
 * One stage of a scenario. Each task counts keys, in a block or in its part of a shuffle.
 *
 * <p>Its records are whole pieces of its output, and not single keys. A piece can be padded to the
 * size that the scenario states, and costs a small host far less. A record's key holds the piece's
 * number above that of the node that made it.
 */
@SuppressWarnings("serial") // The lists are serializable ones.
final class StageRDD extends RDD<Tuple2<Long, byte[]>> {
  /** The output of an earlier stage, and where it is cut. */
  record Source(ShuffleDependency<Long, byte[], byte[]> shuffle, double[] cuts)
      implements Serializable {}

  private record Split(int index, String path, Stages.Range range) implements Partition {}

  final int key;
  private final Work work;
  private final List<Source> sources;
  private final double[] cuts;
  private final long hashSeed;
  private final transient Stages.Spec spec;
  private final transient Map<String, List<String>> holders;

  StageRDD(
      SparkContext context,
      Stages.Spec spec,
      List<Source> sources,
      Map<String, List<String>> holders) {
    super(
        context,
        Scala.seq(sources.stream().<Dependency<?>>map(Source::shuffle).toList()),
        Scala.tag(Tuple2.class));
    this.key = spec.key();
    this.work = spec.work();
    this.sources = sources;
    this.cuts = spec.cuts();
    this.hashSeed = spec.hashSeed();
    this.spec = spec;
    this.holders = holders;
  }

  @Override
  public Partition[] getPartitions() {
    boolean maps = sources.isEmpty();
    Partition[] splits = new Partition[maps ? spec.paths().size() : spec.ranges().size()];
    Arrays.setAll(
        splits,
        i -> new Split(i, maps ? spec.paths().get(i) : null, maps ? null : spec.ranges().get(i)));
    return splits;
  }

  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    String path = ((Split) partition).path;
    return Scala.seq(path == null ? List.of() : holders.getOrDefault(path, List.of()));
  }

  @Override
  public Iterator<Tuple2<Long, byte[]>> compute(Partition partition, TaskContext task) {
    Split split = (Split) partition;
    Attempt attempt = Attempt.current();
    try {
      Counts counts = split.path != null ? map(split.path) : reduce(split.range, task, attempt);
      attempt.answer(counts);
      return Scala.seq(cuts == null ? List.of() : cut(counts, attempt)).iterator();
    } catch (IOException fault) {
      throw new UncheckedIOException(fault);
    }
  }

  private Counts map(String path) throws IOException {
    try (InputStream block = FileSystem.get(SparkHadoopUtil.get().conf()).open(new Path(path))) {
      return work.map(block);
    }
  }

  /** Fetches first and computes then, as the model of a reducer has it. */
  @SuppressWarnings("deprecation") // Nothing else reads a range of partitions as plain records.
  private Counts reduce(Stages.Range range, TaskContext task, Attempt attempt) throws IOException {
    List<byte[]> pieces = new ArrayList<>();
    for (Source source : sources) {
      Iterator<Product2<Long, byte[]>> records =
          SparkEnv.get()
              .shuffleManager()
              .<Long, byte[]>getReader(
                  source.shuffle.shuffleHandle(),
                  Arrays.binarySearch(source.cuts, range.from()),
                  Arrays.binarySearch(source.cuts, range.to()),
                  task,
                  task.taskMetrics().createTempShuffleReadMetrics())
              .read();
      while (records.hasNext()) {
        Product2<Long, byte[]> record = records.next();
        byte[] piece = Counts.unpadded(record._2());
        attempt.parts.merge(record._1().intValue(), (long) piece.length, Long::sum);
        pieces.add(piece);
      }
    }
    attempt.endFetch(System.nanoTime());
    Counts sum = new Counts();
    pieces.forEach(sum::addEncoded);
    return work.reduce(sum);
  }

  private List<Tuple2<Long, byte[]>> cut(Counts counts, Attempt attempt) {
    List<Tuple2<Long, byte[]>> records = new ArrayList<>();
    byte[][] pieces = counts.cut(cuts, hashSeed);
    for (int i = 0; i < pieces.length; i++) {
      attempt.outputBytes += pieces[i].length;
      long room = Math.round(attempt.orders.paddedBytes() * (cuts[i + 1] - cuts[i]));
      byte[] padded = Arrays.copyOf(pieces[i], Math.toIntExact(Math.max(room, pieces[i].length)));
      records.add(new Tuple2<>((long) i << Integer.SIZE | attempt.orders.node(), padded));
    }
    return records;
  }

  /** Gives each piece a partition of the shuffle. */
  static final class ByPiece extends Partitioner {
    private final int pieces;

    ByPiece(int pieces) {
      this.pieces = pieces;
    }

    @Override
    public int numPartitions() {
      return pieces;
    }

    @Override
    public int getPartition(Object key) {
      return (int) ((Long) key >> Integer.SIZE);
    }
  }
}

package rundata.spark;

import java.io.IOException;
import java.net.InetAddress;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;

/** HDFS, with whatever a task reads passed through a {@link BlockStream}. */
public final class PacedFileSystem extends DistributedFileSystem {
  /** Hadoop makes it by this. */
  public PacedFileSystem() {}

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    FSDataInputStream opened = super.open(path, bufferSize);
    Attempt attempt = Attempt.current();
    if (attempt == null || !(opened instanceof HdfsDataInputStream file)) {
      return opened;
    }
    boolean isTheBlock = makeQualified(path).toUri().getPath().equals(attempt.orders.path());
    String self = InetAddress.getLocalHost().getHostName();
    BlockStream.Origin origin = () -> file.getCurrentDatanode().getHostName();
    return new FSDataInputStream(
        new BlockStream(file, file.getVisibleLength(), origin, self, attempt, isTheBlock));
  }
}

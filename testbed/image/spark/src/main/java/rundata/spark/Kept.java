package rundata.spark;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The bytes of a block that a task has fetched, until the agent validates them. The first batches
 * are in memory, and those past the budget in a file.
 *
 * <p>Only the batch that follows the last one is taken. So a block that is read in part or out of
 * order never reaches its size, and is never handed over.
 */
final class Kept {
  private static final Path FOLDER = Path.of(System.getProperty("java.io.tmpdir"));
  private static final Map<Long, Kept> WHOLE = new ConcurrentHashMap<>();

  // The class's lock guards these. The last buffer to come back is the likeliest to be in cache.
  private static final Deque<ByteBuffer> FREE = new ArrayDeque<>();
  private static Tuning tuning = new Tuning(64 << 10, 0);
  private static long spent;

  record Tuning(int batchSize, long budget) {}

  /** File is for the agent to read and delete. It is null if there is a failure. */
  record HandedOver(long id, String file, String failure, long held, long spilled) {}

  private final long size;
  private final List<ByteBuffer> batches = new ArrayList<>();
  private long length;
  private long held;
  private ByteBuffer filling;
  private Path file;
  private IOException failure;

  Kept(long size) {
    this.size = size;
  }

  /** Starts afresh, so that no policy finds memory that an earlier one paid to fault in. */
  static void tune(Tuning next) {
    WHOLE.values().forEach(Kept::release);
    WHOLE.clear();
    synchronized (Kept.class) {
      tuning = next;
      FREE.clear();
    }
  }

  static synchronized ByteBuffer lend() {
    return FREE.isEmpty() ? ByteBuffer.allocateDirect(tuning.batchSize) : FREE.pop();
  }

  static synchronized void takeBack(ByteBuffer buffer) {
    if (buffer.capacity() == tuning.batchSize) {
      FREE.push(buffer);
    }
  }

  private static synchronized ByteBuffer lendWithinBudget() {
    if (spent + tuning.batchSize > tuning.budget) {
      return null;
    }
    spent += tuning.batchSize;
    return lend();
  }

  /** Returns where to read the batch at an offset: memory of its own, or else scratch. */
  ByteBuffer next(long offset, ByteBuffer scratch) {
    if (offset != length || held != length) {
      return scratch;
    }
    if (filling == null && (filling = lendWithinBudget()) != null) {
      batches.add(filling);
    }
    return filling == null ? scratch : filling;
  }

  /** Takes that batch, now read. If the disk cannot, the task goes on and the move fails. */
  void filled(long offset, ByteBuffer batch) {
    if (offset != length) {
      return;
    }
    if (batch == filling) {
      held += batch.limit();
      filling = null;
    } else {
      write(List.of(batch), offset);
    }
    length += batch.limit();
  }

  private void write(List<ByteBuffer> buffers, long offset) {
    if (failure != null) {
      return;
    }
    try {
      file = file == null ? Files.createTempFile(FOLDER, "kept", "") : file;
      try (FileChannel channel = FileChannel.open(file, WRITE).position(offset)) {
        for (ByteBuffer buffer : buffers) {
          for (ByteBuffer rest = buffer.duplicate(); rest.hasRemaining(); ) {
            channel.write(rest);
          }
        }
      }
    } catch (IOException fault) {
      failure = fault;
    }
  }

  /** Sets the block aside for {@link #handOver} as its task ends, if it is whole. Says if it is. */
  boolean settle(long id, boolean taskSucceeded) {
    boolean whole = taskSucceeded && length == size;
    Kept dropped = whole ? WHOLE.put(id, this) : this;
    if (dropped != null) {
      dropped.release();
    }
    return whole;
  }

  static void handOver(long id) {
    synchronized (WHOLE) { // The JVM must not end in the middle.
      Host.send("handedOver", toFile(id));
    }
  }

  static void handOverAll() {
    synchronized (WHOLE) {
      WHOLE.keySet().forEach(Kept::handOver);
    }
  }

  static HandedOver toFile(long id) {
    Kept kept = WHOLE.remove(id);
    if (kept == null) {
      return new HandedOver(id, null, "the task kept no whole block", 0, 0);
    }
    kept.write(kept.batches, 0);
    String failure = kept.failure == null ? null : "write the kept bytes: " + kept.failure;
    String file = null;
    if (failure == null) {
      file = kept.file.toString();
      kept.file = null;
    }
    kept.release();
    return new HandedOver(id, file, failure, kept.held, kept.length - kept.held);
  }

  private void release() {
    synchronized (Kept.class) {
      for (ByteBuffer batch : batches) {
        spent -= batch.capacity();
        takeBack(batch);
      }
    }
    batches.clear();
    if (file != null) {
      file.toFile().delete();
    }
  }
}

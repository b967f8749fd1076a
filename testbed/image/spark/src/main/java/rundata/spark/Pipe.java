package rundata.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs a user's shell command between a writer and a reader. */
final class Pipe {
  /** Where commands run, and find the user's files. */
  private static final Path FOLDER = Path.of(System.getProperty("rundata.job", "/job"));

  private static final int PATIENCE_MINUTES = 2;
  private static final int MAX_COMPLAINTS = 2000;

  interface End<T> {
    void use(T stream) throws IOException;
  }

  private Pipe() {}

  /** The ends have threads of their own, as a blocked pipe would not notice the task's kill. */
  static void run(String command, End<OutputStream> writer, End<InputStream> reader)
      throws IOException {
    Path complaints = Files.createTempFile("stderr", "");
    ProcessBuilder shell = new ProcessBuilder("sh", "-c", command).directory(FOLDER.toFile());
    Process process = shell.redirectError(complaints.toFile()).start();
    Input input = new Input(process.getOutputStream());
    Future<?> writing = use(new BufferedOutputStream(input), writer);
    Future<?> reading = use(process.getInputStream(), reader);
    try {
      for (Future<?> step : new Future<?>[] {writing, reading, process.onExit()}) {
        await(step, input);
      }
      if (process.exitValue() != 0) {
        String said = new String(Files.readAllBytes(complaints), UTF_8).strip();
        String tail = said.substring(Math.max(0, said.length() - MAX_COMPLAINTS));
        throw new IOException(
            "the command failed: exit status %d; its standard error ends: %s"
                .formatted(process.exitValue(), tail));
      }
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.toHandle().destroyForcibly();
      writing.cancel(true);
      Files.delete(complaints);
    }
  }

  private static <T extends AutoCloseable> Future<?> use(T stream, End<T> end) {
    return Host.BACKGROUND.submit(
        () -> {
          try (stream) {
            end.use(stream);
          }
          return null;
        });
  }

  private static void await(Future<?> step, Input input) throws IOException {
    while (true) {
      long written = input.written;
      try {
        step.get(PATIENCE_MINUTES, TimeUnit.MINUTES);
        return;
      } catch (TimeoutException late) {
        if (input.written == written) {
          throw new IOException("the command neither read nor ended for two minutes", late);
        }
      } catch (ExecutionException fault) {
        throw new IOException(fault.getCause());
      } catch (InterruptedException killed) {
        throw new InterruptedIOException();
      }
    }
  }

  /** Ignores a broken pipe: a command may stop reading, and its exit status has the last word. */
  private static final class Input extends OutputStream {
    private final OutputStream pipe;
    volatile long written;

    Input(OutputStream pipe) {
      this.pipe = pipe;
    }

    @Override
    public void write(int b) {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
      try {
        pipe.write(bytes, from, length);
      } catch (IOException stoppedReading) {
        // The rest of the block is still read, as it may be kept.
      }
      written += length;
    }

    @Override
    public void close() {
      try {
        pipe.close();
      } catch (IOException stoppedReading) {
        // As above.
      }
    }
  }
}

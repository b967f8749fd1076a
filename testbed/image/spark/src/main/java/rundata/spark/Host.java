package rundata.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * This JVM's line to rundata: a JSON message a line, over the standard streams. Docker carries
 * those, so they cross no shaped link. The JVM ends when its input does.
 */
final class Host {
  /** Runs what must not hold up the next message. */
  static final ExecutorService BACKGROUND = Executors.newCachedThreadPool(Host::daemon);

  private static final long TICK = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long BEAT = TimeUnit.SECONDS.toNanos(1);
  private static final Gson JSON = new Gson();
  private static final OutputStream OUT = new FileOutputStream(FileDescriptor.out);
  private static final Map<String, Consumer<JsonElement>> HANDLERS = new ConcurrentHashMap<>();

  private record Incoming(String kind, JsonElement body) {}

  private record Outgoing(String kind, Object body) {}

  /** A sign of life, with the longest that the JVM has stood still since the last. */
  private record Beat(long pause, long classes) {}

  private Host() {}

  /** Handlers are called one at a time, in the order of the messages. */
  static <T> void on(String kind, Class<T> type, Consumer<T> handler) {
    HANDLERS.put(kind, body -> handler.accept(JSON.fromJson(body, type)));
  }

  static void send(String kind, Object body) {
    byte[] line = (JSON.toJson(new Outgoing(kind, body)) + "\n").getBytes(UTF_8);
    synchronized (OUT) {
      try {
        OUT.write(line);
      } catch (IOException hostIsGone) {
        Runtime.getRuntime().halt(1);
      }
    }
  }

  /** Takes the standard streams away from Spark and the user's program. */
  static void connect() {
    System.setIn(InputStream.nullInputStream());
    System.setOut(System.err);
    on("pulse", Object.class, nothing -> send("pulse", new Beat(0, classes())));
    BACKGROUND.execute(Host::listen);
    BACKGROUND.execute(Host::beat);
  }

  private static void listen() {
    var stream = new InputStreamReader(new FileInputStream(FileDescriptor.in), UTF_8);
    try (var lines = new BufferedReader(stream)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Incoming message = JSON.fromJson(line, Incoming.class);
        HANDLERS.get(message.kind).accept(message.body);
      }
    } catch (Throwable fault) {
      fault.printStackTrace();
    }
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    Runtime.getRuntime().halt(1);
  }

  /** A thread that only sleeps wakes late by any pause: the collector's, a quota's, the host's. */
  private static void beat() {
    long longest = 0;
    long nextBeat = System.nanoTime();
    for (long last = nextBeat; ; last = System.nanoTime()) {
      LockSupport.parkNanos(TICK);
      long now = System.nanoTime();
      longest = Math.max(longest, now - last - TICK);
      if (now >= nextBeat || longest > TICK) {
        send("beat", new Beat(longest, classes()));
        longest = 0;
        nextBeat = now + BEAT;
      }
    }
  }

  private static long classes() {
    return ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "rundata");
    thread.setDaemon(true);
    return thread;
  }
}

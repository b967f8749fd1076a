package rundata.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Arrays;

/** What a scenario's task computes, as the Go package workloads/work defines it. */
record Work(String kind, String pattern, String command) implements Serializable {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final boolean[] SPACES = setOf(" \t\n\013\f\r");
  private static final boolean[] LINE_ENDS = setOf("\n");

  /** Takes a range of bytes, which it must not hold on to. */
  private interface Taker {
    void take(byte[] text, int from, int to);
  }

  Counts map(InputStream block) throws IOException {
    Counts counts = new Counts();
    Taker count = (text, from, to) -> counts.add(text, from, to, 1);
    switch (kind) {
      case "wordcount" -> split(block, SPACES, count);
      case "grep" -> eachLine(block, matches(Pattern.compile(pattern), count));
      case "pairs" -> eachLine(block, pairs(count));
      case "command" -> Pipe.run(command, block::transferTo, printed -> eachLine(printed, count));
      default -> throw new IllegalArgumentException("unknown kind of work " + kind);
    }
    return counts;
  }

  /** Returns the sum itself, or else the lines that the command prints of its sorted keys. */
  Counts reduce(Counts sum) throws IOException {
    if (command.isEmpty()) {
      return sum;
    }
    Counts counts = new Counts();
    Pipe.run(
        command,
        input -> {
          for (Counts.Entry entry : sum.sorted()) {
            byte[] line = (entry.key() + "\n").getBytes(ISO_8859_1);
            for (long i = entry.count(); i > 0; i--) {
              input.write(line);
            }
          }
        },
        printed -> eachLine(printed, (text, from, to) -> counts.add(text, from, to, 1)));
    return counts;
  }

  private static boolean[] setOf(String bytes) {
    boolean[] set = new boolean[256];
    bytes.chars().forEach(b -> set[b] = true);
    return set;
  }

  private static Taker matches(Pattern pattern, Taker count) {
    return (text, from, to) -> {
      byte[] line = Arrays.copyOfRange(text, from, to);
      for (Matcher match = pattern.matcher(line); match.find(); ) {
        count.take(line, match.start(), match.end());
      }
    };
  }

  private static Taker pairs(Taker count) {
    return (text, from, to) -> {
      String previous = null;
      for (int start = from, end = from; start < to; start = ++end) {
        while (end < to && !SPACES[text[end] & 0xff]) {
          end++;
        }
        if (end == start) {
          continue;
        }
        String word = new String(text, start, end - start, ISO_8859_1);
        if (previous != null) {
          byte[] pair = (previous + " " + word).getBytes(ISO_8859_1);
          count.take(pair, 0, pair.length);
        }
        previous = word;
      }
    };
  }

  /** Gives each line without its LF or CRLF. */
  private static void eachLine(InputStream in, Taker line) throws IOException {
    split(
        in,
        LINE_ENDS,
        (text, from, to) -> line.take(text, from, to > from && text[to - 1] == '\r' ? to - 1 : to));
  }

  /** Gives each run of bytes between separators, however long. */
  private static void split(InputStream in, boolean[] separates, Taker run) throws IOException {
    byte[] text = new byte[BUFFER_BYTES];
    int unfinished = 0; // The bytes at the start of text, of a run whose end is yet to be read.
    for (int read; (read = in.read(text, unfinished, text.length - unfinished)) >= 0; ) {
      int start = 0;
      int end = unfinished + read;
      for (int i = unfinished; i < end; i++) {
        if (separates[text[i] & 0xff]) {
          run.take(text, start, i);
          start = i + 1;
        }
      }
      unfinished = end - start;
      System.arraycopy(text, start, text, 0, unfinished);
      if (unfinished == text.length) {
        text = Arrays.copyOf(text, 2 * text.length);
      }
    }
    run.take(text, 0, unfinished);
  }
}

package rundata.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/**
 * How often each key occurs. A key is any bytes, held as a string of one character for each.
 *
 * <p>The digest and the encoding are those of the Go package workloads/wordcount, and the cutting
 * that of edgeagent/shuffle. Both sides are tested against src/test/resources/vectors.json.
 */
final class Counts {
  private static final XXHash64 XXHASH = XXHashFactory.safeInstance().hash64();
  private static final int VERSION = 2;
  private static final int COUNT_BITS = 2;
  private static final int MAX_SMALL_COUNT = (1 << COUNT_BITS) - 1;

  private final Map<String, long[]> counts = new HashMap<>();

  /** Stands for the counts, whatever their order. */
  record Digest(long words, long sum) {}

  /** Leaves out an empty key. */
  void add(byte[] text, int from, int to, long count) {
    if (to > from) {
      String key = new String(text, from, to - from, ISO_8859_1);
      counts.computeIfAbsent(key, absent -> new long[1])[0] += count;
    }
  }

  long of(String key) {
    return counts.get(key)[0];
  }

  /** Returns the keys as a reducer's command gets them, with each group's side by side. */
  List<String> sortedKeys() {
    var order = Comparator.comparing(Counts::group).thenComparing(Comparator.naturalOrder());
    return counts.keySet().stream().sorted(order).toList();
  }

  /** A key up to its first tab. One group goes to one reducer. */
  private static String group(String key) {
    int tab = key.indexOf('\t');
    return tab < 0 ? key : key.substring(0, tab);
  }

  Digest digest() {
    long words = 0;
    long sum = 0;
    for (Map.Entry<String, long[]> entry : counts.entrySet()) {
      words += entry.getValue()[0];
      sum += entry.getValue()[0] * hashWord(entry.getKey());
    }
    return new Digest(words, sum);
  }

  private static long hashWord(String word) {
    if (word.length() > Long.BYTES + Integer.BYTES) {
      return xxhash(word);
    }
    long[] halves = new long[2];
    for (int i = 0; i < word.length(); i++) {
      halves[i / Long.BYTES] |= (long) (word.charAt(i) ^ ' ') << i % Long.BYTES * Byte.SIZE;
    }
    return mix(mix(halves[0]) + halves[1]);
  }

  private static long mix(long bits) {
    long x = (bits ^ bits >>> 30) * 0xbf58476d1ce4e5b9L;
    x = (x ^ x >>> 27) * 0x94d049bb133111ebL;
    return x ^ x >>> 31;
  }

  private static long xxhash(String key) {
    return XXHASH.hash(key.getBytes(ISO_8859_1), 0, key.length(), 0);
  }

  /** Returns the records of each range of hashes between two cuts, which run from 0 to 1. */
  byte[][] cut(double[] cuts, long hashSeed) {
    long factor = 1 + 2 * hashSeed * 0x9e3779b97f4a7c15L;
    ByteArrayOutputStream[] pieces = new ByteArrayOutputStream[cuts.length - 1];
    Arrays.setAll(pieces, i -> new ByteArrayOutputStream());
    counts.forEach(
        (key, count) -> {
          double rank = (xxhash(group(key)) * factor >>> Integer.SIZE) / 0x1p32;
          int found = Arrays.binarySearch(cuts, rank);
          writeRecord(pieces[found >= 0 ? found : -found - 2], key, count[0]);
        });
    return Arrays.stream(pieces).map(ByteArrayOutputStream::toByteArray).toArray(byte[][]::new);
  }

  /** Returns the counts as the agent saves them for the host. */
  byte[] encoded() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(VERSION);
    counts.forEach((key, count) -> writeRecord(out, key, count[0]));
    out.write(0);
    return out.toByteArray();
  }

  private static void writeRecord(ByteArrayOutputStream out, String key, long count) {
    boolean small = count <= MAX_SMALL_COUNT;
    writeVarint(out, (long) key.length() << COUNT_BITS | (small ? count : 0));
    out.writeBytes(key.getBytes(ISO_8859_1));
    if (!small) {
      writeVarint(out, count);
    }
  }

  private static void writeVarint(ByteArrayOutputStream out, long number) {
    long rest = number;
    for (; rest >= 0x80; rest >>>= 7) {
      out.write((int) rest | 0x80);
    }
    out.write((int) rest);
  }

  /** Adds one of the pieces that {@link #cut} made. */
  void addEncoded(byte[] piece) {
    readRecords(piece, this);
  }

  /** Returns a piece without the zeros that follow its last record. */
  static byte[] unpadded(byte[] piece) {
    return Arrays.copyOf(piece, readRecords(piece, null));
  }

  /** Returns where the records end. It adds them to sum, unless that is null. */
  private static int readRecords(byte[] piece, Counts sum) {
    ByteBuffer in = ByteBuffer.wrap(piece);
    while (in.hasRemaining() && piece[in.position()] != 0) {
      long head = readVarint(in);
      int from = in.position();
      int to = from + (int) (head >>> COUNT_BITS);
      in.position(to);
      long count = (head & MAX_SMALL_COUNT) > 0 ? head & MAX_SMALL_COUNT : readVarint(in);
      if (sum != null) {
        sum.add(piece, from, to, count);
      }
    }
    return in.position();
  }

  private static long readVarint(ByteBuffer in) {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      number |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return number;
      }
    }
  }
}

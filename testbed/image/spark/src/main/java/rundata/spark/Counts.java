package rundata.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/**
 * How often each key occurs. A key is any bytes. Its group, which goes to one reducer, ends at its
 * first tab.
 *
 * <p>The digest and the encoding are those of the Go package workloads/wordcount, and the cutting
 * that of edgeagent/shuffle.
 */
final class Counts {
  private static final XXHash64 XXHASH = XXHashFactory.safeInstance().hash64();
  private static final int VERSION = 2;
  private static final int COUNT_BITS = 2;
  private static final int MAX_SMALL_COUNT = (1 << COUNT_BITS) - 1;

  private final KeyTable table = new KeyTable();

  /** Stands for the counts, whatever their order. */
  record Digest(long words, long sum) {}

  /** A key, with one character for each byte. */
  record Entry(String key, long count) {
    String group() {
      return key.split("\t", 2)[0];
    }
  }

  /** Leaves out an empty key. */
  void add(byte[] text, int from, int to, long count) {
    if (to > from) {
      table.add(text, from, to, count);
    }
  }

  /** Returns the keys as a reducer's command gets them, with each group's side by side. */
  List<Entry> sorted() {
    List<Entry> entries = new ArrayList<>();
    table.forEach(
        (text, from, to, count) ->
            entries.add(new Entry(new String(text, from, to - from, ISO_8859_1), count)));
    entries.sort(Comparator.comparing(Entry::group).thenComparing(Entry::key));
    return entries;
  }

  Digest digest() {
    long[] totals = new long[2];
    table.forEach(
        (text, from, to, count) -> {
          totals[0] += count;
          totals[1] += count * hashWord(text, from, to - from);
        });
    return new Digest(totals[0], totals[1]);
  }

  private static long hashWord(byte[] text, int from, int length) {
    if (length > Long.BYTES + Integer.BYTES) {
      return XXHASH.hash(text, from, length, 0);
    }
    long head = 0;
    long tail = 0;
    for (int i = 0; i < length; i++) {
      long shifted = (text[from + i] & 0xffL ^ ' ') << i % Long.BYTES * Byte.SIZE;
      head |= i < Long.BYTES ? shifted : 0;
      tail |= i < Long.BYTES ? 0 : shifted;
    }
    return mix(mix(head) + tail);
  }

  private static long mix(long bits) {
    long x = (bits ^ bits >>> 30) * 0xbf58476d1ce4e5b9L;
    x = (x ^ x >>> 27) * 0x94d049bb133111ebL;
    return x ^ x >>> 31;
  }

  /** Returns the records of each range of hashes between two cuts, which run from 0 to 1. */
  byte[][] cut(double[] cuts, long hashSeed) {
    long factor = 1 + 2 * hashSeed * 0x9e3779b97f4a7c15L;
    ByteArrayOutputStream[] pieces = new ByteArrayOutputStream[cuts.length - 1];
    Arrays.setAll(pieces, i -> new ByteArrayOutputStream());
    table.forEach(
        (text, from, to, count) -> {
          int groupEnd = from;
          while (groupEnd < to && text[groupEnd] != '\t') {
            groupEnd++;
          }
          long hash = XXHASH.hash(text, from, groupEnd - from, 0) * factor;
          int found = Arrays.binarySearch(cuts, (hash >>> Integer.SIZE) / 0x1p32);
          writeRecord(pieces[found >= 0 ? found : -found - 2], text, from, to, count);
        });
    return Arrays.stream(pieces).map(ByteArrayOutputStream::toByteArray).toArray(byte[][]::new);
  }

  /** Returns the counts as the agent saves them for the host. */
  byte[] encoded() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(VERSION);
    table.forEach((text, from, to, count) -> writeRecord(out, text, from, to, count));
    out.write(0);
    return out.toByteArray();
  }

  private static void writeRecord(
      ByteArrayOutputStream out, byte[] text, int from, int to, long count) {
    boolean small = count <= MAX_SMALL_COUNT;
    writeVarint(out, (long) (to - from) << COUNT_BITS | (small ? count : 0));
    out.write(text, from, to - from);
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

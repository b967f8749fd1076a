package rundata.spark;

import java.util.Arrays;

/**
 * Counts by key, in a few arrays. A HashMap of strings makes an object for every word, and a core
 * then counts more slowly than the paper's links deliver.
 */
final class KeyTable {
  /** Is given a key, which it must not hold on to, and its count. */
  interface Visitor {
    void visit(byte[] text, int from, int to, long count);
  }

  // Keys are numbered from 1 as they come. Key k is text[ends[k-1]] to text[ends[k]].
  private byte[] text = new byte[1 << 12];
  private int[] ends = new int[1 << 9];
  private long[] counts = new long[ends.length];
  private int size;

  // A slot has a key's hash above its number, or is 0. At most half are taken.
  private long[] slots = new long[2 * ends.length];

  void add(byte[] key, int from, int to, long count) {
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = (hash + key[i]) * 0x9e3779b1;
    }
    hash ^= hash >>> 15;
    int mask = slots.length - 1;
    int at = hash & mask;
    for (; slots[at] != 0; at = at + 1 & mask) {
      int number = (int) slots[at];
      if ((int) (slots[at] >> Integer.SIZE) == hash && is(number, key, from, to)) {
        counts[number] += count;
        return;
      }
    }
    append(key, from, to, count);
    slots[at] = (long) hash << Integer.SIZE | size;
    if (size + 1 == ends.length) {
      grow();
    }
  }

  private boolean is(int number, byte[] key, int from, int to) {
    int start = ends[number - 1];
    if (ends[number] - start != to - from) {
      return false;
    }
    for (int i = 0; i < to - from; i++) { // Keys are short, and Arrays.equals is slow to start.
      if (text[start + i] != key[from + i]) {
        return false;
      }
    }
    return true;
  }

  private void append(byte[] key, int from, int to, long count) {
    int end = Math.addExact(ends[size], to - from);
    if (end > text.length) {
      text = Arrays.copyOf(text, Math.max(end, 2 * text.length));
    }
    System.arraycopy(key, from, text, ends[size], to - from);
    size++;
    ends[size] = end;
    counts[size] = count;
  }

  private void grow() {
    ends = Arrays.copyOf(ends, 2 * ends.length);
    counts = Arrays.copyOf(counts, ends.length);
    long[] old = slots;
    slots = new long[2 * ends.length];
    int mask = slots.length - 1;
    for (long slot : old) {
      if (slot != 0) {
        int at = (int) (slot >> Integer.SIZE) & mask;
        while (slots[at] != 0) {
          at = at + 1 & mask;
        }
        slots[at] = slot;
      }
    }
  }

  void forEach(Visitor visitor) {
    for (int number = 1; number <= size; number++) {
      visitor.visit(text, ends[number - 1], ends[number], counts[number]);
    }
  }
}

package rundata.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class WorkTest {
  private static final Work WORDS = new Work("wordcount", "", "");

  static {
    System.setProperty("rundata.job", System.getProperty("java.io.tmpdir"));
  }

  private record Vector(Work work, String text, Counts.Digest digest) {}

  private static Counts map(Work work, String text) throws IOException {
    return work.map(new ByteArrayInputStream(text.getBytes(ISO_8859_1)));
  }

  private static Work command(String command) {
    return new Work("command", "", command);
  }

  @Test
  void everyKindGivesTheDigestThatGoDoes() throws IOException {
    String json = Files.readString(Path.of("src/test/resources/vectors.json"));
    Vector[] vectors = new Gson().fromJson(json, Vector[].class);
    assertNotEquals(0, vectors.length);
    for (Vector vector : vectors) {
      assertEquals(vector.digest, map(vector.work, vector.text).digest(), vector.toString());
    }
  }

  @Test
  void countsManyKeysAndOneLongerThanTheBuffer() throws IOException {
    Random random = new Random(1);
    Map<String, Long> want = new TreeMap<>();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 100_000; i++) {
      String word = i == 500 ? "x".repeat(200_000) : Integer.toString(random.nextInt(20_000), 36);
      want.merge(word, 1L, Long::sum);
      text.append(word).append(' ');
    }
    var entries = want.entrySet().stream().map(e -> new Counts.Entry(e.getKey(), e.getValue()));
    assertEquals(entries.toList(), map(WORDS, text.toString()).sorted());
  }

  @Test
  void paddedPiecesAddUpToTheCountsAndKeepAGroupTogether() throws IOException {
    StringBuilder lines = new StringBuilder("often\n".repeat(300));
    for (int i = 0; i < 1000; i++) {
      lines.append(i % 100).append('\t').append(i).append('\n');
    }
    Counts counts = map(command("cat"), lines.toString());
    Counts sum = new Counts();
    long groups = 0;
    for (byte[] piece : counts.cut(new double[] {0, 0.3, 0.6, 1}, 7)) {
      assertArrayEquals(piece, Counts.unpadded(Arrays.copyOf(piece, piece.length + 50)));
      sum.addEncoded(piece);
      Counts alone = new Counts();
      alone.addEncoded(piece);
      assertNotEquals(List.of(), alone.sorted());
      groups += alone.sorted().stream().map(Counts.Entry::group).distinct().count();
    }
    assertEquals(counts.sorted(), sum.sorted());
    assertEquals(101, groups);
  }

  @Test
  void aReducersCommandGetsEachGroupSideBySide() throws IOException {
    Counts sum = map(command("cat"), "a\t2\na\001\nb\na\t1\nb\n");
    assertEquals(
        List.of(new Counts.Entry("a\t1,a\t2,a\001,b,b,", 1)),
        command("tr '\\n' ,").reduce(sum).sorted());
  }

  @Test
  void aCommandMayStopReading() throws IOException {
    Counts counts = map(command("head -1"), "line\n".repeat(200_000));
    assertEquals(List.of(new Counts.Entry("line", 1)), counts.sorted());
  }

  @Test
  void aCommandThatFailsSaysWhy() {
    var failure = assertThrows(IOException.class, () -> map(command("echo no >&2; exit 3"), "x"));
    assertTrue(failure.getMessage().endsWith("status 3; its standard error ends: no"));
  }
}

package rundata.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PacerTest {
  private static final long MS = 1_000_000;

  /** A byte takes a millisecond, and stands for ten. */
  private final Pacer pacer = new Pacer(MS, 0.1);

  @Test
  void aLocalBlockTakesItsBytesOverTheSpeed() {
    pacer.count(100, 0);
    assertEquals(0, pacer.rest(0));
    pacer.count(400, 0);
    assertEquals(500 * MS, pacer.due());
    assertEquals(420 * MS, pacer.rest(0));
    assertEquals(0, pacer.waited());
  }

  @Test
  void aSlowLinkEndsTheTaskJustAfterItsLastByte() {
    pacer.count(100, 1000 * MS);
    assertEquals(1010 * MS, pacer.due());
    assertEquals(910 * MS, pacer.waitedForNetwork());
  }

  @Test
  void aLateStartAndSlowWorkAreNotTheNetworks() {
    pacer.woke(200 * MS);
    pacer.spent(0, 400 * MS);
    pacer.count(100, 1000 * MS);
    assertEquals(910 * MS, pacer.waited());
    assertEquals((910 - 200 - 300) * MS, pacer.waitedForNetwork());
  }
}

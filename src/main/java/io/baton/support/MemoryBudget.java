package io.baton.support;

/** One topic's shares of the heap, in bytes. Together they leave over half for handlers. */
public record MemoryBudget(long intake, long lanes, long largeBodies) {
  /** What a lane and its place in the maps take, several times over. */
  private static final int BYTES_PER_LANE = 2048;

  public static MemoryBudget share(int topics) {
    long eighth = Runtime.getRuntime().maxMemory() / 8 / Math.max(1, topics);
    return new MemoryBudget(Math.min(eighth / 2, 32 << 20), Math.min(eighth, 128 << 20), eighth);
  }

  public int maxLanes() {
    return (int) Math.max(1000, Math.min(20_000, lanes / BYTES_PER_LANE));
  }
}

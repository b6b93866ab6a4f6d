package io.baton.support;

/**
 * A node's shares of the heap. Together they leave over half for handlers. All are in bytes, but
 * for the count of lanes.
 */
public record MemoryBudget(
    MemoryPool intake,
    MemoryPool notices,
    MemoryPool caches,
    MemoryPool lanes,
    MemoryPool largeBodies) {
  /** What a lane and its place in the maps take, several times over. */
  private static final int BYTES_PER_LANE = 2048;

  public static MemoryBudget ofHeap(int topics) {
    return of(Runtime.getRuntime().maxMemory() / 8, Math.max(1, topics));
  }

  public static MemoryBudget of(long eighth, int topics) {
    return new MemoryBudget(
        new MemoryPool(eighth / 2, topics, 32 << 20),
        new MemoryPool(eighth / 4, topics, 16 << 20),
        new MemoryPool(eighth, topics, 128 << 20),
        new MemoryPool(eighth / BYTES_PER_LANE, topics, 20_000),
        new MemoryPool(eighth, topics, eighth));
  }
}

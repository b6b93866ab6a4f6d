package io.baton.support;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryPoolTest {
  private final MemoryPool pool = new MemoryPool(20_000, 100, 8000);
  private final MemoryPool.Account one = pool.open();
  private final MemoryPool.Account other = pool.open();

  @Test
  void aTopicThatIsBusyAloneGetsAllThatItCanUse() {
    assertThat(one.limit()).isEqualTo(8000);
  }

  @Test
  void busyTopicsNeverGetMoreThanThereIsAndComeToEqualParts() {
    one.set(8000);
    assertThat(other.limit()).isEqualTo(2200);
    other.set(2200);
    assertThat(one.limit()).isEqualTo(5100);
    assertThat(pool.open().limit()).as("its own part").isEqualTo(100);
    one.set(5100);
    assertThat(other.limit()).isEqualTo(5100);
    one.set(0);
    assertThat(other.limit()).isEqualTo(8000);
  }
}

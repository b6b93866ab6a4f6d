package io.baton.cluster.claim;

import io.baton.ledger.model.Member;
import java.util.List;

/**
 * Spreads batches over members by rendezvous hashing: a member that comes or goes moves only its
 * own share. All nodes must agree on it, whatever their release, so the hash must never change.
 */
record RendezvousHash(List<Member> members) {
  /** The member that should own the batch, or 0. It is {@code avoid} only if there is no other. */
  long owner(String batch, long avoid) {
    long owner = 0;
    long best = Long.MIN_VALUE;
    long seed = mix(batch.hashCode());
    for (Member member : members) {
      long score =
          member.id() == avoid ? Long.MIN_VALUE : mix(seed + mix(member.nodeId().hashCode()));
      if (score >= best) {
        best = score;
        owner = member.id();
      }
    }
    return owner;
  }

  /** Makes every bit of the result depend on every bit of the input. */
  private static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 29)) * 0xD6E8FEB86659FD93L;
    return mixed ^ (mixed >>> 32);
  }
}

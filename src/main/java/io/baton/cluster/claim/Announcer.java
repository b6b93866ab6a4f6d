package io.baton.cluster.claim;

import io.baton.broker.Feed;
import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.cluster.Engine;
import io.baton.cluster.NoticeListener;
import io.baton.intake.AckOnCommit;
import io.baton.intake.AckPolicy;
import io.baton.intake.StoreListener;
import io.baton.lane.Announcement;
import io.baton.ledger.model.StoredMessage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells all nodes what this one has stored, and passes what they tell it on to its engine. */
final class Announcer implements StoreListener, NoticeListener {
  private static final String LEDGER = "ledger";

  private final OwnAnnouncements own = new OwnAnnouncements();
  private final String ledgerId;
  private final NoticePublisher notices;
  private final Supplier<ClaimStrategy.@Nullable Active> active;
  private final Takeover takeover;
  private final @Nullable SourceReader reader;

  Announcer(
      String ledgerId,
      NoticePublisher notices,
      Supplier<ClaimStrategy.@Nullable Active> active,
      Takeover takeover,
      @Nullable SourceReader reader) {
    this.reader = reader;
    this.ledgerId = ledgerId;
    this.notices = notices;
    this.active = active;
    this.takeover = takeover;
  }

  /** A node that was frozen must not fence its successor to store what that has stored already. */
  @Override
  public Optional<AckPolicy> begin(Feed feed) throws InterruptedException {
    for (ClaimStrategy.Active current = active.get();
        current != null && feed.isOpen();
        current = active.get()) {
      if (reader == null ? current.tenure().isFresh() : reader.isFresh()) {
        return Optional.of(new AckOnCommit());
      }
      Thread.sleep(20);
    }
    return Optional.empty();
  }

  @Override
  public void stored(Feed feed, long group, @Nullable List<StoredMessage> stored) {
    if (stored == null) {
      return; // The nodes miss this group's announcement, and sweep.
    }
    Announcement announcement = Announcement.of(group, stored);
    ClaimStrategy.Active current = active.get();
    if (current != null && own.keep(announcement)) {
      announcement = announcement.withoutPayloads(batch -> current.tenure().wants(batch, 0));
    }
    notices.send(new Notice(Announcement.TYPE, Map.of(LEDGER, ledgerId), announcement.pack()));
  }

  /** An announcement from another ledger's storer must reach no lane. */
  @Override
  public Optional<Engine.Share> announced(Notice announcement) {
    ClaimStrategy.Active current = active.get();
    return current != null && announcement.text(LEDGER).equals(ledgerId)
        ? current.engine().claim(own.open(announcement.body()))
        : Optional.empty();
  }

  @Override
  public void willFired(String process, long number) {
    takeover.willFired(process, number);
  }
}

package io.baton.broker;

import io.baton.support.Inbox;
import io.baton.support.Loop;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Sends notices to all nodes of a topic. Those that may be lost go out from a thread of their own:
 * a broker that is short of memory stops publishers, and the storer must go on draining it.
 */
public final class NoticePublisher implements AutoCloseable {
  private static final int MAX_WAITING = 16;

  private final Inbox<Notice> waiting;
  private final ReopeningChannel unconfirmed;
  private final ReopeningChannel confirming;
  private final Broker broker;
  private final String exchange;

  public NoticePublisher(Broker broker, Topology topology) {
    this.broker = broker;
    unconfirmed =
        new ReopeningChannel(broker, () -> broker.shared("baton.publish").createChannel());
    confirming = broker.publishes();
    exchange = topology.nodes();
    waiting =
        new Inbox<>(
            step -> broker.scheduler().loop(topology.nodes(), step),
            MAX_WAITING,
            (notice, following) -> publish(notice),
            () -> Loop.UNTIL_WOKEN);
  }

  public void start() {
    waiting.loop().start();
  }

  public void send(Notice notice) {
    if (!waiting.add(notice)) {
      LoggerFactory.getLogger(NoticePublisher.class)
          .debug("Dropped a notice; the nodes will sweep");
    }
  }

  /** Sends a notice that must arrive, and returns once every node's queue has it. */
  public void sendConfirmed(Notice notice) throws IOException, InterruptedException {
    confirming.publish(exchange, "", notice.properties(), notice.body());
  }

  /** As {@link #sendConfirmed}, on a feed's own channel. False if the feed has ended. */
  public boolean sendOn(Feed feed, Notice notice) throws InterruptedException {
    return feed.confirm(exchange, notice, true);
  }

  /** As {@link #sendOn}, for a feed that is about to close. It waits only briefly. */
  public void sendLastOn(Feed feed, Notice notice) throws InterruptedException {
    feed.confirm(exchange, notice, false);
  }

  /** Why the broker takes no notices for now, if it has said so. */
  public Optional<String> alarm() {
    return broker.alarm();
  }

  private void publish(Notice notice) throws InterruptedException {
    try {
      broker.requireNoAlarm();
      unconfirmed.use(
          channel -> {
            channel.basicPublish(exchange, "", notice.properties(), notice.body());
            return true;
          });
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(NoticePublisher.class)
          .debug("Lost a notice; the nodes will sweep", e);
    }
  }

  @Override
  public void close() {
    waiting.loop().stop(Duration.ZERO);
  }
}

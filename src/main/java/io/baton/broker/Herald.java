package io.baton.broker;

import io.baton.support.Threads;
import java.io.IOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.slf4j.LoggerFactory;

/**
 * Sends notices that may be lost, from a thread of its own: a broker that is short of memory stops
 * publishers, and the storer must go on draining it.
 */
public final class Herald implements AutoCloseable {
  private static final int MAX_WAITING = 16;

  private final BlockingQueue<Notice> waiting = new ArrayBlockingQueue<>(MAX_WAITING);
  private final Link link;
  private final Link confirming;
  private final String exchange;
  private final Thread thread;

  public Herald(Broker broker, Topology topology) {
    link = new Link(() -> broker.shared("baton.publish").createChannel());
    confirming = broker.publishes();
    exchange = topology.nodes();
    thread = Threads.start(exchange, this::run);
  }

  public void send(Notice notice) {
    if (!waiting.offer(notice)) {
      LoggerFactory.getLogger(Herald.class).debug("Dropped a notice; the nodes will sweep");
    }
  }

  /** For a notice that must arrive. Returns once every node's queue has it. */
  public void sendConfirmed(Notice notice) throws IOException, InterruptedException {
    confirming.publish(exchange, "", notice.properties(), notice.body());
  }

  /** As {@link #sendConfirmed}, on a feed's own channel. False if the feed has ended. */
  public boolean sendOn(Feed feed, Notice notice) throws InterruptedException {
    return feed.confirm(exchange, notice);
  }

  private void run() throws InterruptedException {
    while (true) {
      Notice notice = waiting.take();
      try {
        link.use(
            channel -> {
              channel.basicPublish(exchange, "", notice.properties(), notice.body());
              return true;
            });
      } catch (IOException | RuntimeException e) {
        LoggerFactory.getLogger(Herald.class).debug("Lost a notice; the nodes will sweep", e);
      }
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}

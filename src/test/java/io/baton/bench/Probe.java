package io.baton.bench;

import io.baton.api.BatonMessage;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;

/** Every consumer's handler. It checks order and counts, and otherwise does nothing or sleeps. */
public final class Probe implements ProbeMBean, Processor {
  static final String NAME = "bench:type=Probe";
  static final String PREFIX = "message-";
  static final String BAD = "poison";
  static final String SENT_AT = "sentAt";

  private static Probe ofNode;

  private final Map<String, Long> last = new ConcurrentHashMap<>();
  private final Queue<Long> latencies = new ConcurrentLinkedQueue<>();
  private final AtomicLong calls = new AtomicLong();
  private final AtomicLong faults = new AtomicLong();
  private final AtomicLong failures = new AtomicLong();
  private final AtomicLong firstFailures = new AtomicLong();
  private final Map<String, Long> watched = new ConcurrentHashMap<>();
  private volatile long awaited;
  private volatile int delayMillis;
  private volatile boolean timed;

  /** The bean of a node. Camel may ask for it more than once. */
  public static synchronized Probe registered() throws JMException {
    if (ofNode == null) {
      ofNode = new Probe();
      ManagementFactory.getPlatformMBeanServer().registerMBean(ofNode, new ObjectName(NAME));
    }
    return ofNode;
  }

  @Override
  public void process(Exchange exchange) throws InterruptedException {
    if (exchange.getMessage().getBody() instanceof List<?> items) {
      for (Object item : items) {
        handle(((BatonMessage) item).msgID(), ((BatonMessage) item).batchNo());
      }
      return;
    }
    String msgId = (String) exchange.getMessage().getHeader("msgID");
    String batchNo = (String) exchange.getMessage().getHeader("batchNo");
    if (batchNo != null && batchNo.startsWith(BAD)) {
      failures.incrementAndGet();
      firstFailures.addAndGet(exchange.getMessage().getHeader("batonAttempt").equals(1) ? 1 : 0);
      throw new IllegalStateException("This message is bad");
    }
    if (exchange.getMessage().getHeader(SENT_AT) instanceof Long sentAt) {
      watched.put(msgId, System.nanoTime() - sentAt);
    }
    handle( // A digest has no order.
        msgId.startsWith(PREFIX)
            ? msgId
            : (String) exchange.getMessage().getHeader("batonMessageId"),
        batchNo);
  }

  /** An id ends in a number that rises with each message. */
  void handle(String msgId, String batchNo) throws InterruptedException {
    long number = Long.parseLong(msgId, PREFIX.length(), msgId.length(), 10);
    if (timed) {
      latencies.add(System.nanoTime() - number);
    }
    Long before = last.put(batchNo == null ? msgId : batchNo, number);
    if (before != null && before >= number) {
      faults.incrementAndGet();
    }
    if (delayMillis > 0) {
      Thread.sleep(delayMillis);
    }
    if (calls.incrementAndGet() == awaited) {
      synchronized (this) {
        notifyAll();
      }
    }
  }

  @Override
  public void reset(int delayMillis, boolean timed) {
    this.delayMillis = delayMillis;
    this.timed = timed;
    last.clear();
    latencies.clear();
    calls.set(0);
  }

  @Override
  public synchronized long await(long wanted, long millis) throws InterruptedException {
    awaited = wanted;
    if (calls.get() < wanted) {
      wait(millis);
    }
    return calls.get();
  }

  @Override
  public long getFailures() {
    return failures.get();
  }

  @Override
  public long getFirstFailures() {
    return firstFailures.get();
  }

  @Override
  public long nanosOf(String msgId) {
    return watched.getOrDefault(msgId, -1L);
  }

  @Override
  public long getFaults() {
    return faults.get();
  }

  @Override
  public long[] getLatencies() {
    return latencies.stream().mapToLong(nanos -> nanos).toArray();
  }
}

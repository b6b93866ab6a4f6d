package io.baton.stall;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;

/** A user's step, loaded by a node. It misbehaves on the message whose id is "place:trouble". */
public final class Trouble implements Processor {
  private String place = "";

  public void setPlace(String place) {
    this.place = place;
  }

  @Override
  public void process(Exchange exchange) throws InterruptedException {
    String id = String.valueOf(exchange.getMessage().getHeader("msgID"));
    if (!id.startsWith(place + ":")) {
      return;
    }
    switch (id.substring(place.length() + 1)) {
      case "hang" -> new CountDownLatch(1).await();
      case "deaf" -> new Semaphore(0).acquireUninterruptibly();
      case "interrupt" -> Thread.currentThread().interrupt();
      case "overflow" -> exchange.setProperty("depth", descend(0));
      case "reject" -> throw new RejectedExecutionException();
      default -> throw new IllegalStateException("The step failed");
    }
  }

  private static long descend(long depth) {
    return depth < 0 ? 0 : descend(depth + 1) + 1;
  }
}

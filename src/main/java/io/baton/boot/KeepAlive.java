package io.baton.boot;

import java.util.concurrent.CountDownLatch;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Keeps the JVM of an application without a web server from ending, as Rabbit listeners do. */
final class KeepAlive implements SmartInitializingSingleton, DisposableBean {
  private final CountDownLatch closed = new CountDownLatch(1);

  @Override
  public void afterSingletonsInstantiated() {
    Thread thread = new Thread(this::await, "baton.keep-alive");
    thread.setDaemon(false);
    thread.start();
  }

  private void await() {
    try {
      closed.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void destroy() {
    closed.countDown();
  }
}

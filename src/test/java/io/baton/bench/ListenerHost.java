package io.baton.bench;

import io.baton.api.BatonListener;
import javax.management.JMException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.messaging.handler.annotation.Header;

/** An application whose listener only tells the probe. Baton is a guest in it. */
@EnableAutoConfiguration(excludeName = "org.apache.camel.spring.boot.CamelAutoConfiguration")
public class ListenerHost {
  private final Probe probe = Probe.registered();

  ListenerHost() throws JMException {}

  public static void main(String[] args) {
    SpringApplication.run(ListenerHost.class, args);
  }

  @BatonListener("${topic}")
  void on(byte[] body, @Header("msgID") String msgId, @Header("batchNo") String batchNo)
      throws InterruptedException {
    probe.handle(msgId, batchNo);
  }
}

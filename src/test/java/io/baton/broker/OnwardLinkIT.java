package io.baton.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.baton.demo.Loopback;
import io.baton.message.Envelope;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import io.baton.support.Deadline;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.Scheduler;
import java.net.ConnectException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A handler's publishes while the link to their broker fails. */
@Timeout(30)
class OnwardLinkIT {
  private static final Duration SHORT = Duration.ofMillis(300);
  private static final Duration AMPLE = Duration.ofSeconds(20);

  @RegisterExtension final Rig rig = new Rig();
  private final RecordedFatalErrors fatal = new RecordedFatalErrors();
  private final Scheduler scheduler = new Scheduler(fatal);
  private TcpProxy proxy;
  private OnwardLink link;
  private String queue;

  @BeforeEach
  @Timeout(300)
  void connect() throws Exception {
    proxy = rig.nodes().proxyBroker();
    queue = "baton." + rig.topic() + ".in"; // The rig deletes a queue of this name.
    rig.broker().withChannel(channel -> channel.queueDeclare(queue, true, false, false, null));
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUri(rig.broker().url());
    factory.setVirtualHost(rig.broker().settings().get("spring.rabbitmq.virtual-host"));
    factory.setHost(Loopback.HOST);
    factory.setPort(proxy.port());
    factory.setAutomaticRecoveryEnabled(false);
    link =
        new OnwardLink(
            () -> {
              Connection connection = factory.newConnection();
              return new OnwardLink.Lease(connection, () -> connection.abort(1000));
            },
            scheduler);
  }

  @AfterEach
  void close() {
    link.close();
    scheduler.close();
    assertThat(fatal.all()).isEmpty();
  }

  @Test
  void aLostOrRefusedConnectionIsAFailureToConnectUntilItHeals() throws Exception {
    publish(queue, 1, AMPLE);
    proxy.cut();
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> publish(queue, 1, AMPLE)).isInstanceOf(ConnectException.class);
    }
    proxy.heal();
    publish(queue, 1, AMPLE);
    assertThat(rig.broker().readyMessages(queue)).isEqualTo(2);
  }

  @Test
  void aBrokerThatNeverGreetsIsAFailureToConnect() {
    proxy.silence();
    assertThatThrownBy(() -> publish(queue, 1, SHORT)).isInstanceOf(ConnectException.class);
  }

  @Test
  void aWriteThatSticksEndsAtTheDeadline() throws Exception {
    publish(queue, 1, AMPLE);
    proxy.silence();
    // More than the sockets and the proxy hold.
    assertThatThrownBy(() -> publish(queue, 64 << 20, SHORT)).isInstanceOf(TimeoutException.class);
    proxy.cut();
  }

  @Test
  void aLateConfirmIsNotTakenForTheNextMessages() throws Exception {
    publish(queue, 1, AMPLE);
    proxy.delay(SHORT);
    assertThatThrownBy(() -> publish(queue, 1, SHORT)).isInstanceOf(TimeoutException.class);
    proxy.delay(Duration.ZERO);
    assertThatThrownBy(() -> publish(queue + ".missing", 1, AMPLE))
        .hasMessageContaining("No queue is bound");
  }

  private void publish(String key, int bytes, Duration timeout) throws Exception {
    Envelope message = new Envelope(new BasicProperties(), new byte[bytes]);
    link.publish(new OnwardChannel.Publish("", key, message), Deadline.in(timeout));
  }
}

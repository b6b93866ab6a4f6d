package io.baton.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.withSettings;

import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import io.baton.support.Refusal;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.bind.Binder;

/** Only an answer to this process can keep it from starting, and the reason forges no log line. */
public final class HandshakeOracle implements Oracle {
  private final Topic topic = new Topic("t", new Binder().bindOrCreate("t", TopicSettings.class));
  private final NodeIdentity self = new NodeIdentity("a", "10.0.0.1", "p", Duration.ofSeconds(5));
  private final NoticePublisher nobody = mock(NoticePublisher.class, withSettings().stubOnly());

  @Override
  public List<byte[]> seeds() {
    return Inputs.texts(
        "process=q\nstrategy=claim/2",
        "to=p\nprocess=q\nnode=b\nstrategy=claim\nledger=l\nsince=0",
        "to=p\nprocess=q\nnode=b\nstrategy=pinned\nledger=m\nsince=1\nsourceQueue=s");
  }

  @Override
  public void check(byte[] input) throws InterruptedException {
    Notice presence = Inputs.notice(input);
    StartupHandshake handshake = new StartupHandshake(topic, self, nobody, "l");
    handshake.hear(presence);
    try {
      handshake.reach(Duration.ofSeconds(-1));
      assertThat(handshake.isEstablished()).isTrue();
    } catch (Refusal refusal) {
      assertThat(presence.text("to")).isEqualTo(self.process());
      assertThat(refusal.getMessage()).doesNotContain("\n", "\r");
    }
  }
}

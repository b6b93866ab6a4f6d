package io.baton.stall;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import io.baton.broker.Broker;
import io.baton.broker.DeadQueue;
import io.baton.broker.Topology;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.dead.DeadLetterBrowser;
import io.baton.dead.DeadLetters;
import io.baton.ledger.Database;
import io.baton.ledger.Ledger;
import io.baton.message.Envelope;
import io.baton.rig.ManagementApi;
import io.baton.rig.Pools;
import io.baton.rig.Rig;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Dead messages on a real broker and database, with no node and no management API to warn it. */
@Tag("all")
class DeadLettersIT {
  @RegisterExtension final Rig rig = new Rig();

  private Topology topology;
  private DeadQueue queue;
  private DeadLetters letters;
  private DeadLetterBrowser browser;

  /** Policies are set first, so that they apply from the queue's start. */
  private void start(String policy) throws Exception {
    Topic topic =
        new Topic(
            rig.topic(),
            new Binder(new MapConfigurationPropertySource(Map.of()))
                .bindOrCreate("t", TopicSettings.class));
    new ManagementApi(rig).setPolicy(topic.id("dead"), policy);
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUri(rig.broker().url());
    Scheduler scheduler = new Scheduler(new RecordedFatalErrors());
    rig.scope().onClose(scheduler::close);
    Duration lease = Duration.ofSeconds(30);
    Broker broker =
        new Broker(
            factory,
            List.of(new Address(factory.getHost(), factory.getPort())),
            "self",
            lease,
            scheduler);
    rig.scope().onClose(broker::close);
    var server = rig.postgres();
    Database database = new Database(Pools.of(server), lease, 1);
    rig.scope().onClose(database::close);
    Ledger ledger = database.open(topic.name(), "claim", null);
    topology = new Topology(broker, topic, "self");
    topology.ensure();
    rig.scope().onClose(() -> rig.broker().deleteTopic(topic.name(), List.of("self")));
    queue = new DeadQueue(broker, topology);
    letters = new DeadLetters(topic, queue, ledger, () -> false);
    browser = new DeadLetterBrowser(topic, queue, ledger);
  }

  @Test
  void whatAFullQueueDropsIsStillListedAndRedrivenInOrder() throws Exception {
    start("'max-length':5");
    kill(30);

    assertThat(queue.depth().messages()).isEqualTo(5);
    assertAllAreListedAndRedriven(30);
  }

  @Test
  void whatAFullQueueRefusesIsStillListedAndRedrivenInOrder() throws Exception {
    start("'max-length':5,'overflow':'reject-publish'");
    kill(30);

    assertThat(queue.depth().messages()).isLessThan(30);
    assertAllAreListedAndRedriven(30);
  }

  @Test
  void whatAFullQueueRefusedJoinsItOnceThereIsRoom() throws Exception {
    start("'max-length':5,'overflow':'reject-publish'");
    kill(9);
    List<String> taken = new ArrayList<>(takeAll(topology.dead()));
    assertThat(taken).hasSizeLessThan(9);

    Rig.await("room in the queue")
        .ignoreException(IOException.class)
        .untilAsserted(() -> letters.tidy(Duration.ofDays(1)));
    taken.addAll(takeAll(topology.dead()));

    assertThat(taken).isEqualTo(numbers(9));
    assertThat(listed()).isEmpty();
  }

  @Test
  void aMessageThatTookTheLeavingOnesPlaceIsListed() throws Exception {
    start("'delivery-limit':1");
    kill(1);
    takeAll(topology.dead());
    Queues.fill(rig.broker(), topology.dead(), 1, one -> numbered(7), "{}");

    assertThat(listed()).containsExactly("7");
  }

  /** The messages have no dead ids, like those of release 0.1, and are more than one round's. */
  @Test
  void aLongQueueStaysWholeAndInOrderThroughItsPasses() throws Exception {
    int count = 10_400;
    start("'delivery-limit':1");
    Queues.fill(rig.broker(), topology.dead(), count, DeadLettersIT::numbered, "{}");

    browser.copyUnknown();
    assertThat(browser.redrive(message -> number(message).equals("10001"), moved -> {})).isOne();

    List<String> rest = numbers(count).stream().filter(id -> !id.equals("10001")).toList();
    assertThat(queue.depth().messages()).isEqualTo(rest.size());
    assertThat(browser.list(9_990, 20, copy -> number(copy.message())).items())
        .isEqualTo(rest.subList(9_990, 10_010));
    assertThat(takeIntake()).containsExactly("10001");
  }

  private void assertAllAreListedAndRedriven(int count) throws Exception {
    assertThat(listed()).isEqualTo(numbers(count));
    List<Integer> shown = new CopyOnWriteArrayList<>();
    assertThat(browser.redrive(message -> true, moved -> shown.add(browser.redriving())))
        .isEqualTo(count);
    assertThat(shown).doesNotContainNull().contains(count);
    assertThat(browser.redriving()).isNull();
    assertThat(takeIntake()).isEqualTo(numbers(count));
    assertThat(listed()).isEmpty();
    assertThat(queue.depth().messages()).isZero();
  }

  private void kill(int count) throws Exception {
    for (int number = 1; number <= count; number++) {
      letters.put(new Envelope(numbered(number), new byte[0]), "Given up");
    }
  }

  private List<String> listed() throws Exception {
    return browser.list(0, 1000, copy -> number(copy.message())).items();
  }

  private List<String> takeAll(String name) {
    return rig.broker().takeAll(name).stream()
        .map(taken -> taken.getProps().getMessageId())
        .toList();
  }

  /** A queue with a single active consumer does not allow basic.get. */
  private List<String> takeIntake() {
    List<String> taken = new CopyOnWriteArrayList<>();
    return rig.broker()
        .withChannel(
            channel -> {
              long ready = channel.messageCount(topology.intake());
              channel.basicConsume(
                  topology.intake(),
                  true,
                  (tag, message) -> taken.add(message.getProperties().getMessageId()),
                  tag -> {});
              Rig.await("the intake's messages").until(() -> taken.size() >= ready);
              return taken;
            });
  }

  private static BasicProperties numbered(int number) {
    return new BasicProperties.Builder()
        .messageId(Integer.toString(number))
        .deliveryMode(2)
        .build();
  }

  private static String number(Envelope message) {
    return message.properties().getMessageId();
  }

  private static List<String> numbers(int count) {
    return IntStream.rangeClosed(1, count).mapToObj(Integer::toString).toList();
  }
}

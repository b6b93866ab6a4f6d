package io.baton.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import io.baton.demo.Database;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * What teams write by hand on the plain Java client: hash batches over single-active-consumer
 * quorum queues, and commit each id before acknowledging its message.
 *
 * <p>It gets every fair advantage: a thread and a database connection for each queue, a deep
 * prefetch, and one prepared round trip for each message.
 */
final class UsualRecipe implements Drainer {
  static final int QUEUES = 16;

  private static final int PREFETCH = 250;
  private static final int UNCONFIRMED_LIMIT = 2000;

  private final Rig rig;
  private final Database database;
  private final List<Worker> workers = new ArrayList<>();
  private volatile CountDownLatch remaining = new CountDownLatch(0);
  private long published;

  UsualRecipe(Rig rig) throws IOException, SQLException {
    this.rig = rig;
    database = rig.postgres();
    database.execute("CREATE TABLE seen (msg_id text PRIMARY KEY)");
    for (int i = 0; i < QUEUES; i++) {
      workers.add(new Worker("recipe." + rig.topic() + "." + i));
    }
  }

  @Override
  public void fill(List<Sent> backlog) throws Exception {
    try (Connection connection = rig.broker().connect()) {
      Channel channel = connection.createChannel();
      channel.confirmSelect();
      for (Sent message : backlog) {
        String queue = workers.get(Math.floorMod(message.batchNo().hashCode(), QUEUES)).queue;
        channel.basicPublish(
            "", queue, Producer.properties(message), message.body().getBytes(UTF_8));
        if (++published % UNCONFIRMED_LIMIT == 0) {
          channel.waitForConfirmsOrDie();
        }
      }
      channel.waitForConfirmsOrDie();
    }
    remaining = new CountDownLatch(backlog.size());
  }

  @Override
  public void drain() throws Exception {
    for (Worker worker : workers) {
      worker.start();
    }
    if (!remaining.await(10, TimeUnit.MINUTES)) {
      throw new AssertionError("The recipe left " + remaining.getCount() + " messages.");
    }
    for (Worker worker : workers) {
      worker.stop();
    }
  }

  /** Whether every message so far left its id in the database. */
  boolean recordedAll() {
    return database.number("SELECT count(*) FROM seen") == published;
  }

  private final class Worker {
    private final String queue;
    private final Channel channel;
    private final PreparedStatement insert;
    private String tag;

    Worker(String queue) throws IOException, SQLException {
      this.queue = queue;
      // A connection each: the client gives the channels of one only as many threads as cores.
      Connection connection = rig.broker().connect();
      rig.scope().onClose(connection::abort);
      channel = connection.createChannel();
      channel.basicQos(PREFETCH);
      Map<String, Object> kind = Map.of("x-queue-type", "quorum", "x-single-active-consumer", true);
      channel.queueDeclare(queue, true, false, false, kind);
      rig.scope().onClose(() -> rig.broker().withChannel(other -> other.queueDelete(queue)));
      java.sql.Connection session = database.connect();
      rig.scope().onClose(() -> JdbcUtils.closeConnection(session));
      insert = session.prepareStatement("INSERT INTO seen VALUES (?) ON CONFLICT DO NOTHING");
    }

    void start() throws IOException {
      tag = channel.basicConsume(queue, false, (unused, message) -> handle(message), unused -> {});
    }

    void stop() throws IOException {
      channel.basicCancel(tag);
    }

    private void handle(Delivery message) throws IOException {
      try {
        insert.setString(1, message.getProperties().getHeaders().get("msgID").toString());
        insert.executeUpdate();
      } catch (SQLException e) {
        throw new IOException(e);
      }
      channel.basicAck(message.getEnvelope().getDeliveryTag(), false);
      remaining.countDown();
    }
  }
}

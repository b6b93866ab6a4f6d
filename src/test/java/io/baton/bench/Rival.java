package io.baton.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import io.baton.demo.Database;
import io.baton.demo.Environment;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * What teams write by hand on the plain Java client: hash batches over single-active-consumer
 * quorum queues. Each queue has its own thread and connections, a deep prefetch and a prepared
 * statement.
 */
final class Rival implements Drainer {
  /** What it does for a message. */
  enum Kind {
    /** Nothing, and it acknowledges many at a time. */
    BARE,
    /** Inserts the id, runs the handler and commits: the usual recipe. */
    RECIPE,
    /** The recipe with a handler that inserts a row. */
    BOOKING,
    /**
     * Inserts the id with no transaction, which saves a round trip and loses a message at a crash.
     */
    AUTOCOMMIT
  }

  static final String BOOKINGS = "CREATE TABLE IF NOT EXISTS booking (msg_id text, batch_no text)";

  private static final int ACK_EVERY = 500;

  private final Kind kind;
  private final Probe probe = new Probe();
  private final List<Worker> workers = new ArrayList<>();

  Rival(Rig rig, Kind kind, int queues, Database database) throws IOException, SQLException {
    this.kind = kind;
    String name = "rival_" + Environment.uniqueSuffix();
    if (kind != Kind.BARE) {
      database.execute("CREATE TABLE " + name + " (msg_id text PRIMARY KEY)");
    }
    if (kind == Kind.BOOKING) {
      database.execute(BOOKINGS);
    }
    for (int i = 0; i < queues; i++) {
      workers.add(
          new Worker(
              rig,
              name + "." + i,
              database,
              "INSERT INTO " + name + " VALUES (?) ON CONFLICT DO NOTHING"));
    }
  }

  @Override
  public List<ProbeMBean> probes() {
    return List.of(probe);
  }

  /** As evenly as the luckiest hash would, since the busiest queue sets the time. */
  @Override
  public String queue(Sent message) {
    return workers.get((int) (Load.batchNumber(message) % workers.size())).queue;
  }

  @Override
  public void start() throws IOException {
    for (Worker worker : workers) {
      worker.start();
    }
  }

  @Override
  public void stop() throws IOException {
    for (Worker worker : workers) {
      worker.stop();
    }
  }

  private final class Worker {
    private final String queue;
    private final Channel channel;
    private PreparedStatement insert;
    private PreparedStatement book;
    private String tag;
    private long unacknowledged;

    Worker(Rig rig, String queue, Database database, String sql) throws IOException, SQLException {
      this.queue = queue;
      // A connection each: the client gives the channels of one only as many threads as cores.
      Connection connection = rig.broker().connect();
      rig.scope().onClose(connection::abort);
      channel = connection.createChannel();
      channel.basicQos(kind == Kind.BARE ? 16 * ACK_EVERY : 250);
      channel.queueDeclare(
          queue,
          true,
          false,
          false,
          Map.of("x-queue-type", "quorum", "x-single-active-consumer", true));
      rig.scope().onClose(() -> rig.broker().withChannel(other -> other.queueDelete(queue)));
      if (kind != Kind.BARE) {
        java.sql.Connection session = database.connect();
        rig.scope().onClose(() -> JdbcUtils.closeConnection(session));
        session.setAutoCommit(kind == Kind.AUTOCOMMIT);
        insert = session.prepareStatement(sql);
        if (kind == Kind.BOOKING) {
          book = session.prepareStatement("INSERT INTO booking VALUES (?, ?)");
        }
      }
    }

    void start() throws IOException {
      tag = channel.basicConsume(queue, false, (unused, message) -> handle(message), unused -> {});
    }

    synchronized void stop() throws IOException {
      acknowledge();
      channel.basicCancel(tag);
    }

    private synchronized void handle(Delivery message) throws IOException {
      Map<String, Object> headers = message.getProperties().getHeaders();
      String msgId = headers.get("msgID").toString();
      try {
        if (insert != null) {
          insert.setString(1, msgId);
        }
        if (insert == null || insert.executeUpdate() == 1) {
          String batchNo = headers.get("batchNo").toString();
          if (book != null) {
            book.setString(1, msgId);
            book.setString(2, batchNo);
            book.executeUpdate();
          }
          probe.handle(msgId, batchNo);
        }
        if (kind == Kind.RECIPE || kind == Kind.BOOKING) {
          insert.getConnection().commit();
        }
      } catch (SQLException | InterruptedException e) {
        throw new IOException(e);
      }
      unacknowledged = message.getEnvelope().getDeliveryTag();
      if (kind != Kind.BARE || unacknowledged % ACK_EVERY == 0) {
        acknowledge();
      }
    }

    private void acknowledge() throws IOException {
      if (unacknowledged > 0) {
        channel.basicAck(unacknowledged, kind == Kind.BARE);
        unacknowledged = 0;
      }
    }
  }
}

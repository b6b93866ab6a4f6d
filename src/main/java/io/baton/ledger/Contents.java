package io.baton.ledger;

import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.RowMapper;

/** Reads what is in a batch or a message, whether it waits or is archived. */
public final class Contents {
  /**
   * A message's properties and body.
   *
   * @param bytes the size of its body, which the message lacks unless it was asked for
   */
  public record Content(MessageState state, Envelope message, int bytes) {}

  private final Sql sql;
  private final Archive archive;

  Contents(Sql sql, Archive archive) {
    this.sql = sql;
    this.archive = archive;
  }

  /** Empty if the message is unknown, or finished and not archived. */
  public Optional<Content> of(String msgId, boolean withBody) {
    return new Entries(sql).read(msgId, entry -> read(entry, withBody));
  }

  private Optional<Content> read(Entries.Entry entry, boolean withBody) {
    String select = "SELECT bytes, properties" + (withBody ? ", body" : "");
    RowMapper<Content> content =
        (row, i) -> {
          byte[] properties = row.getBytes(2);
          Payload payload = new Payload(properties, withBody ? row.getBytes(3) : new byte[0]);
          return new Content(entry.state(), payload.envelope(), row.getInt(1) - properties.length);
        };
    return entry.state().isFinished()
        ? sql.first(
            select + " FROM baton_archive" + Archive.ROW,
            content,
            entry.batch(),
            entry.position(),
            entry.group())
        : sql.first(
            select + " FROM baton_waiting" + Entries.UNFINISHED_ROW,
            content,
            Entries.key(entry.stored(), entry.state().code()));
  }

  /** A batch's first archived and waiting messages behind that position. */
  public List<Reports.Row> ofBatch(String batch, long after, int limit) {
    // In this order, a message that finishes meanwhile is read twice, and is never missed.
    List<Reports.Row> waiting =
        new Reports(sql).unfinished(MessageState.WAITING, batch, after, limit);
    List<Reports.Row> archived = archive.rows(batch, after, limit);
    return Stream.concat(
            archived.stream(),
            waiting.stream().filter(row -> archived.stream().noneMatch(one -> isSame(one, row))))
        .sorted(Comparator.comparingLong(Reports.Row::position))
        .limit(limit)
        .toList();
  }

  private static boolean isSame(Reports.Row one, Reports.Row other) {
    return one.position() == other.position() && one.storedAt().equals(other.storedAt());
  }

  /** A batch's first early messages behind that sequence number. */
  public List<Reports.Row> early(String batch, long after, int limit) {
    return new Reports(sql).unfinished(MessageState.EARLY, batch, after, limit);
  }
}

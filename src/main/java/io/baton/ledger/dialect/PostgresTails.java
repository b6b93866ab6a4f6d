package io.baton.ledger.dialect;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * Reaches the rows of baton_batch by their addresses. A busy batch's row is rewritten with each
 * group, and while a snapshot is old, the index leads through every earlier version of it.
 *
 * <p>An address is only a hint. Each statement checks what it finds there, and the index serves the
 * batches that it has missed. So hints may be out of date, and batches may share a place for one.
 */
final class PostgresTails {
  private static final int PLACES = 1 << 16;

  /** These comparisons cannot use the index, so the planner is left with the address. */
  private static final String AT_ADDRESS =
      " WHERE t.ctid = k.address AND t.batch IS NOT DISTINCT FROM k.batch AND t.topic_id + 0 = ";

  static final String RETURNING = " RETURNING t.batch, t.ctid";

  private final AtomicReferenceArray<@Nullable String> addresses =
      new AtomicReferenceArray<>(PLACES);

  /** Reads the rows that are where they were last seen, and returns the other keys. */
  Rows read(JdbcTemplate jdbc, int topic, String columns, Rows keys, RowCallbackHandler eachRow) {
    return atAddresses(jdbc, topic, "SELECT " + columns + " FROM baton_batch t, %s", keys, eachRow);
  }

  /** Rewrites the rows that are where they were last seen, and returns the others. */
  Rows update(JdbcTemplate jdbc, int topic, Rows rows) {
    String changes =
        rows.columns().stream()
            .skip(1)
            .map(column -> column.name() + " = k." + column.name())
            .collect(Collectors.joining(", "));
    String sql = "UPDATE baton_batch t SET " + changes + " FROM %s" + RETURNING;
    return atAddresses(jdbc, topic, sql, rows, remember(topic));
  }

  /** Takes the rows of a statement that ends in {@link #RETURNING}. */
  RowCallbackHandler remember(int topic) {
    return row -> addresses.set(place(topic, row.getString(1)), row.getString(2));
  }

  private Rows atAddresses(
      JdbcTemplate jdbc, int topic, String sql, Rows rows, RowCallbackHandler eachRow) {
    Rows hinted = rows.where(batch -> addresses.get(place(topic, batch)) != null);
    if (hinted.isEmpty()) {
      return rows;
    }
    List<Object> batches = Arrays.asList(hinted.columns().get(0).values());
    Rows all =
        hinted.text(
            "address", batches, batch -> requireNonNull(addresses.get(place(topic, batch))));
    String source =
        all.each(
            column ->
                "unnest(?::%s[]%s) AS %s"
                    .formatted(
                        column.type(),
                        column.name().equals("address") ? "::tid[]" : "",
                        column.name()));
    Set<String> found = new HashSet<>();
    jdbc.query(
        sql.formatted("(SELECT " + source + ") k" + AT_ADDRESS + topic),
        PostgresDialect.arrays(all),
        row -> {
          found.add(row.getString(1));
          eachRow.processRow(row);
        });
    return rows.where(batch -> !found.contains(batch));
  }

  private static int place(int topic, Object batch) {
    return ((batch.hashCode() + topic * 0x01000193) * 0x9E3779B9) >>> 16;
  }
}

package io.baton.ledger.dialect;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Many rows for one statement, column by column. Adding a column makes a new one. */
public final class Rows {
  /** The type is PostgreSQL's name for it. */
  @SuppressWarnings("ArrayRecordComponent") // JDBC takes arrays.
  record Column(String name, String type, Object[] values) {}

  private final List<Column> columns = new ArrayList<>();

  public static Rows keys(Collection<String> keys) {
    return new Rows().text("k", keys, key -> key);
  }

  public <T> Rows text(String name, Collection<T> rows, Function<T, String> value) {
    return add(name, "text", fill(new String[rows.size()], rows, value));
  }

  public <T> Rows number(String name, Collection<T> rows, ToLongFunction<T> value) {
    return add(name, "int8", fill(new Long[rows.size()], rows, value::applyAsLong));
  }

  public <T> Rows bytes(String name, Collection<T> rows, Function<T, byte[]> value) {
    return add(name, "bytea", fill(new byte[rows.size()][], rows, value));
  }

  private static <T, V> V[] fill(V[] column, Collection<T> rows, Function<T, V> value) {
    int index = 0;
    for (T row : rows) {
      column[index++] = value.apply(row);
    }
    return column;
  }

  private Rows add(String name, String type, Object[] values) {
    Rows wider = new Rows();
    wider.columns.addAll(columns);
    wider.columns.add(new Column(name, type, values));
    return wider;
  }

  /** The first column, as the keys of a look-up. */
  Rows keys() {
    return new Rows().add("k", "text", columns.get(0).values());
  }

  /** The rows whose first column passes the test. */
  Rows where(Predicate<Object> test) {
    Object[] keys = columns.get(0).values();
    int[] kept = IntStream.range(0, size()).filter(row -> test.test(keys[row])).toArray();
    Rows fewer = new Rows();
    for (Column column : columns) {
      Object[] values = Arrays.copyOf(column.values(), kept.length);
      Arrays.setAll(values, row -> column.values()[kept[row]]);
      fewer.columns.add(new Column(column.name(), column.type(), values));
    }
    return fewer;
  }

  public boolean isEmpty() {
    return size() == 0;
  }

  public int size() {
    return columns.get(0).values().length;
  }

  List<Column> columns() {
    return columns;
  }

  String names() {
    return each(Column::name);
  }

  String each(Function<Column, String> fragment) {
    return columns.stream().map(fragment).collect(Collectors.joining(", "));
  }

  List<Object[]> byRow() {
    return IntStream.range(0, size())
        .mapToObj(row -> columns.stream().map(column -> column.values()[row]).toArray())
        .toList();
  }
}

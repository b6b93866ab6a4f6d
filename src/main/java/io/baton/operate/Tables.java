package io.baton.operate;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;
import org.springframework.beans.DirectFieldAccessor;

/** Turns flat records into the tables that JConsole can show. */
final class Tables {
  private static final Map<Class<?>, OpenType<?>> TYPES =
      Map.of(
          String.class,
          SimpleType.STRING,
          int.class,
          SimpleType.INTEGER,
          long.class,
          SimpleType.LONG,
          Long.class,
          SimpleType.LONG);

  private Tables() {}

  /** The first {@code keys} components tell the rows apart. */
  static <T extends Record> TabularData of(Class<T> type, int keys, List<T> rows)
      throws OpenDataException {
    String name = type.getSimpleName();
    String[] columns =
        Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toArray(String[]::new);
    CompositeType rowType =
        new CompositeType(
            name,
            name,
            columns,
            columns,
            Stream.of(type.getRecordComponents())
                .map(column -> TYPES.get(column.getType()))
                .toArray(OpenType<?>[]::new));
    TabularData table =
        new TabularDataSupport(new TabularType(name, name, rowType, Arrays.copyOf(columns, keys)));
    for (T row : rows) {
      table.put(
          new CompositeDataSupport(
              rowType,
              columns,
              Stream.of(columns).map(new DirectFieldAccessor(row)::getPropertyValue).toArray()));
    }
    return table;
  }
}

package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import com.rabbitmq.client.impl.LongStringHelper;
import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.sessions.JqwikSession;
import org.junit.jupiter.api.Test;

/** What goes into any database's ledger comes back unchanged. */
abstract class RoundTripContract extends LedgerFixture {
  /** The same on every run. A jqwik property would not get JUnit's set-up of the database. */
  static <T> List<T> samples(Arbitrary<T> arbitrary, int count) {
    List<T> samples = new ArrayList<>();
    JqwikSession.run("5", () -> arbitrary.sampleStream().limit(count).forEach(samples::add));
    return samples;
  }

  private static Arbitrary<String> text(int maxCharacters) {
    Arbitrary<Integer> characters =
        Arbitraries.oneOf(
            Arbitraries.of("aAeé ~:/%_'\"\\{,}?$\r\n\t".chars().boxed().toList()),
            Arbitraries.integers().between(1, 0xD7FF),
            Arbitraries.integers().between(0xE000, Character.MAX_CODE_POINT));
    return Arbitraries.oneOf(
            characters.list().ofMinSize(1).ofMaxSize(3),
            characters.list().ofMinSize(1).ofMaxSize(maxCharacters))
        .map(list -> new String(list.stream().mapToInt(c -> c).toArray(), 0, list.size()));
  }

  private static Arbitrary<Map<String, Object>> tables(int depth) {
    Arbitrary<byte[]> bytes = Arbitraries.bytes().array(byte[].class).ofMaxSize(20);
    List<Arbitrary<?>> kinds =
        new ArrayList<>(
            List.of(
                Arbitraries.bytes(),
                Arbitraries.shorts(),
                Arbitraries.integers(),
                Arbitraries.longs(),
                Arbitraries.integers().map(Float::intBitsToFloat),
                Arbitraries.longs().map(Double::longBitsToDouble),
                Arbitraries.of(true, false),
                Arbitraries.integers().map(i -> BigDecimal.valueOf(i, Math.floorMod(i, 256))),
                Arbitraries.integers().greaterOrEqual(0).map(seconds -> new Date(seconds * 1000L)),
                bytes,
                bytes.map(LongStringHelper::asLongString),
                text(20).map(LongStringHelper::asLongString)));
    if (depth > 0) {
      kinds.add(tables(depth - 1));
      kinds.add(tables(depth - 1).map(table -> new ArrayList<>(table.values())));
    }
    return Arbitraries.maps(text(60), Arbitraries.<Object>oneOf(kinds).injectNull(0.1))
        .ofMaxSize(6);
  }

  /** Equal only if the types are too. */
  private static Object comparable(Object value) {
    if (value instanceof Map<?, ?> table) {
      Map<Object, Object> copy = new HashMap<>();
      table.forEach((name, inner) -> copy.put(name, comparable(inner)));
      return copy;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(RoundTripContract::comparable).toList();
    }
    if (value instanceof LongString text) {
      return "text " + HexFormat.of().formatHex(text.getBytes());
    }
    return value instanceof byte[] bytes ? "bytes " + HexFormat.of().formatHex(bytes) : value;
  }

  @Test
  void anyIdComesBackUnchanged() {
    List<String> ids = samples(text(Ids.MAX_CHARACTERS), 300).stream().distinct().toList();
    store(ids.stream().map(id -> arrival(id, id)).toArray(Arrival[]::new));

    assertThat(ledger.arrivals().known(ids))
        .extracting(Arrivals.Known::msgId)
        .containsExactlyInAnyOrderElementsOf(ids);
    assertThat(ledger.backlog().heads(ledger.backlog().batches("", 1000)))
        .extracting(head -> Ids.fromLedger(head.msgId(), head.batch()))
        .containsExactlyInAnyOrderElementsOf(ids.stream().map(id -> new Ids(id, id)).toList());
  }

  @Test
  void anyHeaderTableComesBackUnchanged() {
    List<Map<String, Object>> tables = samples(tables(2), 150);
    List<Arrival> group = new ArrayList<>();
    for (Map<String, Object> table : tables) {
      BasicProperties properties = new BasicProperties.Builder().headers(table).build();
      Payload payload = Payload.of(new Envelope(properties, new byte[0]));
      group.add(new Arrival(new Ids("m" + group.size(), "a"), payload, false, null));
    }
    store(Numbering.OFF, group);

    assertThat(ledger.backlog().read(List.of(new Backlog.Cursor("a", 1)), 1000, 1 << 20))
        .extracting(message -> comparable(message.payload().envelope().headers()))
        .containsExactlyElementsOf(tables.stream().map(RoundTripContract::comparable).toList());
  }
}

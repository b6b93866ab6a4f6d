package io.baton.app;

import static java.util.Objects.requireNonNullElse;

import ch.qos.logback.classic.spi.ILoggingEvent;
import io.baton.call.Handler;
import io.baton.message.Ids;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.event.KeyValuePair;
import org.springframework.boot.json.JsonWriter;
import org.springframework.boot.logging.structured.StructuredLoggingJsonMembersCustomizer;

/**
 * Gives a structured log line the fields topic, batchNo and msgID. They come from the running call,
 * or from the arguments of one of Baton's own lines. The finished text is never searched, since an
 * id or an error in it could pose as a field.
 *
 * <p>Users name this class in a setting, so it must keep its name.
 */
public final class LogFields implements StructuredLoggingJsonMembersCustomizer<ILoggingEvent> {
  private static final String TOPIC = "topic";

  /** A placeholder in a line's template, with the name that stands before it. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?:\\b(?:([Tt]opic)[= ]|(batchNo|msgID)=))?\\{}");

  /** The next field of a text that begins with fields. An id is as Text.quote writes it. */
  private static final Pattern FIELD =
      Pattern.compile(
          "\\G(?:topic=(\\S+)|(batchNo|msgID)=(?:none|\"((?:[^\"\\\\]++|\\\\.)*+)\")) ?");

  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|(.))");

  @Override
  public void customize(JsonWriter.Members<ILoggingEvent> members) {
    members.applyingPathFilter(path -> path.toUnescapedString().equals(Handler.LOG_KEY));
    members.add().usingPairs(LogFields::write);
  }

  private static void write(ILoggingEvent event, BiConsumer<String, String> out) {
    Map<String, String> fields = new LinkedHashMap<>();
    if (event.getLoggerName().startsWith("io.baton.")) {
      readArguments(event, fields);
    }
    if (!fields.containsKey(Ids.MSG_ID) && !fields.containsKey(Ids.BATCH_NO)) {
      read(event.getMDCPropertyMap().getOrDefault(Handler.LOG_KEY, ""), fields);
    }
    // Spring Boot drops a line that has a name twice, so the handler's own field wins.
    List<KeyValuePair> pairs = requireNonNullElse(event.getKeyValuePairs(), List.of());
    Stream.concat(event.getMDCPropertyMap().keySet().stream(), pairs.stream().map(pair -> pair.key))
        .forEach(name -> fields.remove(String.valueOf(name).split("\\.", 2)[0]));
    fields.forEach(out);
  }

  private static void readArguments(ILoggingEvent event, Map<String, String> fields) {
    String template = requireNonNullElse(event.getMessage(), "");
    Matcher place = PLACEHOLDER.matcher(template);
    for (Object argument : requireNonNullElse(event.getArgumentArray(), new Object[0])) {
      if (!place.find()) {
        return;
      }
      if (place.group(1) != null) {
        fields.put(TOPIC, String.valueOf(argument));
      } else if (place.group(2) != null) {
        read(place.group(2) + "=" + argument, fields);
      } else if (argument instanceof Ids || template.startsWith("topic={} ", place.start() - 9)) {
        read(String.valueOf(argument), fields); // What follows the topic names a batch or message.
      }
    }
  }

  private static void read(String text, Map<String, String> fields) {
    for (Matcher field = FIELD.matcher(text); field.find(); ) {
      if (field.group(1) != null) {
        fields.putIfAbsent(TOPIC, field.group(1));
      } else if (field.group(3) != null) {
        fields.put(field.group(2), unescape(field.group(3)));
      }
    }
  }

  private static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) == null
                        ? escape.group(2)
                        : Character.toString(HexFormat.fromHexDigits(escape.group(1)))));
  }
}

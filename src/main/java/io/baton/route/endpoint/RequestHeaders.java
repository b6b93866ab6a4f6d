package io.baton.route.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.baton.message.Headers;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.springframework.util.ConcurrentLruCache;
import org.springframework.web.util.UriUtils;

/** Turns a message's headers into ones that HTTP carries without loss and without side effect. */
final class RequestHeaders {
  private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

  /** The two forms in which CloudEvents' binding to AMQP names an attribute. */
  private static final Pattern CLOUD_EVENTS = Pattern.compile("cloudEvents[:_]([A-Za-z0-9]+)");

  /** What Camel, a client, a proxy or a server would act on. Only the user's route may set it. */
  private static final Pattern CONTROL =
      Pattern.compile(
          "(?i)camel.*|authorization|cookie|host|content-(length|range)|connection|keep-alive|te"
              + "|trailer|transfer-encoding|upgrade|http2-settings|expect|range|accept-encoding"
              + "|proxy(-.*)?|if-(match|none-match|modified-since|unmodified-since|range)"
              + "|forwarded|x-forwarded-.*|x-real-ip|x-(original|rewrite)-url"
              + "|x-http-method(-override)?|x-method-override");

  /** Whether a name goes out as it is. A topic's messages have the same few, again and again. */
  private static final ConcurrentLruCache<String, Boolean> PLAIN =
      new ConcurrentLruCache<>(
          512,
          name ->
              TOKEN.matcher(name).matches()
                  && !isControl(name)
                  && !CLOUD_EVENTS.matcher(name).matches());

  private static final HexFormat HEX = HexFormat.of().withUpperCase();
  static final ObjectMapper JSON =
      JsonMapper.builder()
          .findAndAddModules()
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
          .build();

  private RequestHeaders() {}

  static Map<String, Object> of(Exchange exchange) {
    Map<?, ?> producers = exchange.getProperty(Headers.PRODUCER_HEADERS, Map.of(), Map.class);
    Map<String, Object> headers = new LinkedHashMap<>();
    for (Map.Entry<String, Object> header : exchange.getMessage().getHeaders().entrySet()) {
      String name = header.getKey();
      Object value = header.getValue();
      if (value == null || name.isEmpty()) {
        continue;
      }
      if (PLAIN.get(name)) {
        headers.put(name, encode(bytes(value)));
        continue;
      }
      Matcher attribute = CLOUD_EVENTS.matcher(name);
      if (attribute.matches()
          && exchange.getMessage().getHeader("ce-" + attribute.group(1)) == null) {
        // CloudEvents' binding to HTTP asks for these two to be encoded as well.
        headers.put(
            "ce-" + attribute.group(1),
            encode(bytes(value)).replace(" ", "%20").replace("\"", "%22"));
      }
      if (!TOKEN.matcher(name).matches()) {
        if (!attribute.matches()) {
          headers.putIfAbsent(UriUtils.encode(name, UTF_8), encode(bytes(value)));
        }
      } else if (!isControl(name)) {
        headers.put(name, encode(bytes(value)));
      } else if (!isAmong(producers, name, value)) {
        // The receiver will not decode a credential, so a '%' in it must stay.
        headers.put(name, value);
      }
    }
    return headers;
  }

  static boolean isControl(String name) {
    return CONTROL.matcher(name).matches();
  }

  /** Compares by identity, since a route may set the same token that a producer has sent. */
  private static boolean isAmong(Map<?, ?> producers, String name, Object value) {
    return producers.entrySet().stream()
        .anyMatch(e -> e.getValue() == value && name.equalsIgnoreCase(e.getKey().toString()));
  }

  private static byte[] bytes(Object value) {
    return value instanceof byte[] raw ? raw : text(value).getBytes(UTF_8);
  }

  private static String text(Object value) {
    if (value instanceof Date date) {
      return date.toInstant().toString();
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof Map || value instanceof Collection) {
      try {
        return JSON.writeValueAsString(value);
      } catch (JsonProcessingException e) {
        throw new UncheckedIOException(e);
      }
    }
    return value.toString();
  }

  private static String encode(byte[] value) {
    StringBuilder text = new StringBuilder(value.length);
    for (int i = 0; i < value.length; i++) {
      byte b = value[i];
      // HTTP strips the spaces around a value, and "a " is another id than "a".
      boolean innerSpace = b == ' ' && i > 0 && i < value.length - 1;
      if (innerSpace || (b > ' ' && b <= '~' && b != '%')) {
        text.append((char) b);
      } else {
        text.append('%').append(HEX.toHexDigits(b));
      }
    }
    return text.toString();
  }
}

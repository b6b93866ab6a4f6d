package io.baton.message;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The SHA-256 digests that serve as ids. Ledgers hold them, so nothing that goes into one may ever
 * change. Each begins with a character that says what kind of thing it stands for.
 */
final class Digests {
  private static final HexFormat HEX = HexFormat.of();
  private static final String NULL = HEX.formatHex(ofText('n', ""));

  private Digests() {}

  static String ofMessage(Envelope message) {
    return HEX.formatHex(
        ofParts('m', List.of(ofText('s', Marks.routingKey(message)), message.body())));
  }

  /**
   * Joins the digests of JSON values, with null for a missing one. Returns null if all are missing
   * or null, since all such messages would otherwise be taken for one.
   */
  static @Nullable String ofValues(List<@Nullable String> values) {
    if (values.stream().allMatch(value -> value == null || value.equals(NULL))) {
      return null;
    }
    String all =
        values.stream().map(value -> Objects.toString(value, "")).collect(Collectors.joining(","));
    return HEX.formatHex(ofText('v', all));
  }

  /** A number counts by its value, so that 1.0 and 1 are the same, and "1" is another. */
  static byte[] ofScalar(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case VALUE_STRING -> ofText('s', parser.getText());
      case VALUE_NULL -> ofText('n', "");
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          ofText(
              'd',
              parser.isNaN()
                  ? parser.getText()
                  : parser.getDecimalValue().stripTrailingZeros().toString());
      default -> ofText('b', parser.getText());
    };
  }

  static byte[] ofMember(String name, byte[] value) {
    return ofParts(':', List.of(ofText('s', name), value));
  }

  /** The order of an object's members does not count. */
  static byte[] ofObject(List<byte[]> members) {
    return ofParts('{', members.stream().sorted(Arrays::compareUnsigned).toList());
  }

  static byte[] ofArray(List<byte[]> items) {
    return ofParts('[', items);
  }

  /** Takes the characters as they are. An encoder would turn all broken surrogates into one. */
  private static byte[] ofText(char kind, String text) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * text.length());
    bytes.asCharBuffer().put(text);
    return ofParts(kind, List.of(bytes.array()));
  }

  private static byte[] ofParts(char kind, List<byte[]> parts) {
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      sha.update((byte) kind);
      parts.forEach(sha::update);
      return sha.digest();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}

package io.baton.support;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** An address, ordered as a number: 10.0.0.9 before 10.0.0.10, and IPv4 before IPv6. */
public record Ip(InetAddress address) implements Comparable<Ip> {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern V4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");

  /** Takes only literals, since InetAddress would ask DNS about a name, and accept "10.1". */
  public static Optional<Ip> parse(String text) {
    String bare = text.replaceFirst("^\\[(.*)]$", "$1");
    try {
      if (V4.matcher(text).matches()) {
        return Optional.of(new Ip(InetAddress.getByName(text)));
      }
      return bare.contains(":") && bare.matches("[0-9A-Fa-f:.]{2,45}")
          ? Optional.of(new Ip(InetAddress.getByName("[" + bare + "]")))
          : Optional.empty();
    } catch (UnknownHostException e) {
      return Optional.empty();
    }
  }

  @Override
  public int compareTo(Ip other) {
    byte[] mine = address.getAddress();
    byte[] theirs = other.address.getAddress();
    return mine.length != theirs.length
        ? mine.length - theirs.length
        : Arrays.compareUnsigned(mine, theirs);
  }

  @Override
  public String toString() {
    return address.getHostAddress();
  }
}

package io.baton.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonEncoding;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import io.baton.support.Text;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/**
 * Inflates a body and opens it as text. Jackson detects the encoding, but the JDK decodes it,
 * because Jackson replaces or accepts malformed bytes and could so read two different ids as one.
 */
final class BodyText {
  /** The reader fails on malformed bytes. In {@code start}, a preview, they are replaced. */
  record Opened(Reader reader, Charset charset, String start) {
    /** Reads it all, or refuses it as too large for the purpose. */
    String whole(int maxCharacters, String purpose) throws IOException {
      StringBuilder text = new StringBuilder();
      char[] buffer = new char[1024];
      for (int count; (count = reader.read(buffer)) >= 0; ) {
        if (text.length() + count > maxCharacters) {
          throw new Unreadable(
              "The body is past Baton's limit of " + maxCharacters + " characters for " + purpose);
        }
        text.append(buffer, 0, count);
      }
      return text.toString();
    }
  }

  /** Does something with a body's text. */
  interface Use<T> {
    T on(Opened text) throws IOException;
  }

  private static final String MARK = "\uFEFF";
  private static final Pattern TWO_NARROW = Pattern.compile("[\\x00-\\xFF]{2}");
  private static final int START_BYTES = 256;
  private static final int MAX_COMPRESSIONS = 2;

  private BodyText() {}

  /** Turns whatever is wrong with the body's compression or charset into a reason. */
  static <T> T read(byte[] body, Content content, Use<T> use) {
    Charset charset = UTF_8;
    try {
      Opened text = open(body, content);
      charset = text.charset();
      Reader reader = text.reader();
      try (reader) {
        return use.on(text);
      }
    } catch (CharacterCodingException e) {
      throw new Unreadable(
          "The body is not "
              + charset
              + "; name its charset in content_type, or its compression in content_encoding");
    } catch (IOException | StackOverflowError e) {
      throw notInflatable(e);
    }
  }

  /** The body's first characters, as far as its labels are known. Empty if it cannot be read. */
  static String start(byte[] body, Content content) {
    try {
      return read(body, content.knownPart(), Opened::start);
    } catch (Unreadable e) {
      return "";
    }
  }

  /** Inflates at most this many bytes. */
  static byte[] inflated(byte[] body, Content content, int maxBytes) {
    try (InputStream in = inflate(body, content)) {
      return in.readNBytes(maxBytes);
    } catch (IOException | StackOverflowError e) {
      throw notInflatable(e);
    }
  }

  private static Unreadable notInflatable(Throwable error) {
    // The JDK calls itself once for each empty gzip member.
    return new Unreadable(
        error instanceof StackOverflowError
            ? "The body has too many empty gzip members"
            : "The body cannot be read with its content_encoding: " + Text.cause(error));
  }

  private static InputStream inflate(byte[] body, Content content) throws IOException {
    InputStream in = new ByteArrayInputStream(body);
    if (content.compressions().size() > MAX_COMPRESSIONS) {
      throw new Unreadable(
          "content_encoding names more than " + MAX_COMPRESSIONS + " compressions");
    }
    for (int i = content.compressions().size() - 1; i >= 0 && body.length > 0; i--) {
      in = new BufferedInputStream(new Limited(inflate(in, content.compressions().get(i))));
    }
    return in;
  }

  private static Opened open(byte[] body, Content content) throws IOException {
    InputStream in = inflate(body, content);
    byte[] start = peek(in, START_BYTES);
    Charset charset = detect(start).orElseGet(content::labelledCharset);
    String text = new String(start, charset);
    while (text.startsWith(MARK)) { // Some tools add a byte order mark to text that has one.
      in.skipNBytes(MARK.getBytes(charset).length);
      text = text.substring(1);
    }
    return new Opened(new InputStreamReader(in, charset.newDecoder()), charset, text);
  }

  private static InputStream inflate(InputStream in, String compression) throws IOException {
    if (compression.equals("gzip")) {
      return new GZIPInputStream(in, 8192);
    }
    if (!compression.equals("deflate")) {
      throw new Unreadable(
          "content_encoding "
              + Text.quote(compression)
              + " is no charset, and neither gzip nor deflate");
    }
    boolean zlib = hasZlibHeader(peek(in, 2)); // .NET leaves it out.
    return new InflaterInputStream(in, new Inflater(!zlib), 8192) {
      @Override
      public void close() {
        inf.end();
      }
    };
  }

  static boolean hasZlibHeader(byte[] body) {
    return body.length >= 2
        && (body[0] & 0x0F) == 8
        && ((body[0] & 0xFF) << 8 | (body[1] & 0xFF)) % 31 == 0;
  }

  private static byte[] peek(InputStream in, int count) throws IOException {
    in.mark(count);
    byte[] bytes = in.readNBytes(count);
    in.reset();
    return bytes;
  }

  /** Returns the charset that a byte order mark or zero bytes prove, whatever the label says. */
  private static Optional<Charset> detect(byte[] start) throws IOException {
    byte[] head = {1, 1, 1, 1}; // Jackson sees a byte order mark only if it is given four bytes.
    System.arraycopy(start, 0, head, 0, Math.min(4, start.length));
    try {
      var context = new IOContext(null, null, null, null, ContentReference.unknown(), false);
      JsonEncoding found = new ByteSourceJsonBootstrapper(context, head, 0, 4).detectEncoding();
      // Jackson says UTF-8 when it finds nothing, and UTF-16 for any data with an early zero byte.
      String text = new String(start, found.getJavaName());
      boolean wide =
          found.bits() == 32 || (found.bits() == 16 && TWO_NARROW.matcher(text).lookingAt());
      return wide || text.startsWith(MARK)
          ? Optional.of(Charset.forName(found.getJavaName()))
          : Optional.empty();
    } catch (CharConversionException binaryData) {
      return Optional.empty();
    }
  }

  private static final class Limited extends FilterInputStream {
    private long total;

    Limited(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = super.read(into, offset, length);
      total += Math.max(0, count);
      if (total > Limits.INFLATED_BYTES) {
        throw new Unreadable(
            "The body inflates past Baton's limit of " + Limits.INFLATED_BYTES + " bytes");
      }
      return count;
    }
  }
}

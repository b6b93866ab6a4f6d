package io.baton.message;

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
import java.nio.charset.Charset;
import java.util.Arrays;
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
  record Opened(Reader reader, Charset charset, String start) {}

  private static final String MARK = "\uFEFF";
  private static final Pattern TWO_NARROW = Pattern.compile("[\\x00-\\xFF]{2}");
  private static final int START_BYTES = 256;
  private static final int MAX_COMPRESSIONS = 2;

  private BodyText() {}

  static Opened open(byte[] body, Content content) throws IOException {
    InputStream in = new ByteArrayInputStream(body);
    if (content.compressions().size() > MAX_COMPRESSIONS) {
      throw new Unreadable(
          "content_encoding names more than " + MAX_COMPRESSIONS + " compressions");
    }
    for (int i = content.compressions().size() - 1; i >= 0 && body.length > 0; i--) {
      in = new BufferedInputStream(new Limited(inflate(in, content.compressions().get(i))));
    }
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
    byte[] head = Arrays.copyOf(peek(in, 2), 2); // .NET leaves out the zlib header.
    boolean zlib = (head[0] & 0x0F) == 8 && ((head[0] & 0xFF) << 8 | (head[1] & 0xFF)) % 31 == 0;
    return new InflaterInputStream(in, new Inflater(!zlib), 8192) {
      @Override
      public void close() {
        inf.end();
      }
    };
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

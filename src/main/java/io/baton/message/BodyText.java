package io.baton.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.support.Text;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Opens a body as text: inflated within the limit, and decoded with no character guessed. */
final class BodyText {
  /** The text, and how it begins, with undecodable bytes replaced. */
  record Opened(Reader reader, Charset charset, String start) {}

  private static final String MARK = "\uFEFF";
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
    Charset charset = charset(start, content.charset());
    String text = new String(start, charset);
    while (text.startsWith(MARK)) { // A tool that adds a mark may not see the one that is there.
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

  /** A byte order mark, or the zero bytes of an ASCII character, prove more than a label. */
  private static Charset charset(byte[] start, @Nullable String label) {
    String head = HexFormat.of().formatHex(start, 0, Math.min(4, start.length));
    if (head.startsWith("efbbbf")) {
      return UTF_8;
    }
    if (head.matches("fffe0000|..000000|0000feff|000000..")) {
      return Charset.forName(head.startsWith("00") ? "UTF-32BE" : "UTF-32LE");
    }
    if (head.matches("fffe.*|..00..00|feff.*|00..00..")) {
      return head.matches("(feff|00).*") ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE;
    }
    if (label == null) {
      return UTF_8;
    }
    Charset named =
        Content.known(label)
            .orElseThrow(
                () ->
                    new Unreadable(
                        "The charset " + Text.quote(label) + " in content_type is unknown"));
    // A JSON object in UTF-16 or UTF-32 would have shown its zero bytes, so that label is wrong.
    return named.name().matches(".*UTF-(16|32).*") ? UTF_8 : named;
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

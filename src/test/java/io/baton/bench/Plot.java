package io.baton.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.springframework.web.util.HtmlUtils;

/** Rates as bars, in panels that each have a scale of their own. */
final class Plot {
  private static final int ROW = 24;
  private static final int LEFT = 210;
  private static final int LONGEST = 440;

  /** The bar is the median, and the line across its end is the range. */
  record Bar(String label, Results.Spread rate) {}

  private final List<String> shapes = new ArrayList<>();
  private int top;

  /** The first bar is Baton's, and stands out. */
  void panel(String title, Bar... bars) {
    double scale =
        LONGEST / List.of(bars).stream().mapToDouble(bar -> bar.rate.highest()).max().orElseThrow();
    top += ROW + ROW / 2;
    text(12, title, "font-weight='bold'");
    for (Bar bar : bars) {
      top += ROW;
      text(LEFT - 8, bar.label, "text-anchor='end'");
      draw(
          "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
          LEFT, top - 13, bar.rate.median() * scale, bar == bars[0] ? "#2b6cb0" : "#a0aec0");
      double end = LEFT + bar.rate.highest() * scale;
      draw(
          "<path d='M%.1f %dv8m0-4H%.1fm0-4v8' stroke='black' fill='none'/>",
          LEFT + bar.rate.lowest() * scale, top - 9, end);
      text(end + 8, Results.format(bar.rate.median()), "");
    }
  }

  private void text(double x, String text, String style) {
    draw("<text x='%.1f' y='%d' %s>%s</text>", x, top, style, HtmlUtils.htmlEscapeDecimal(text));
  }

  private void draw(String format, Object... arguments) {
    shapes.add(String.format(Locale.ROOT, format, arguments));
  }

  /** As SVG. Writes nothing if there is no panel. */
  void save(Path file) throws IOException {
    if (!shapes.isEmpty()) {
      Files.writeString(
          file,
          """
          <svg xmlns='http://www.w3.org/2000/svg' width='720' height='%s' font-family='sans-serif' font-size='13'>
          <title>Messages a second</title>
          <rect width='100%%' height='100%%' fill='white'/>
          %s
          </svg>
          """
              .formatted(top + ROW, String.join("\n", shapes)));
    }
  }
}

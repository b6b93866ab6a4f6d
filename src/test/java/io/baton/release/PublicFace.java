package io.baton.release;

import com.rabbitmq.client.AMQP;
import io.baton.demo.Call;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Jmx;
import io.baton.rig.Rig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import javax.management.JMException;

/** The names in a running node that users write into their settings, routes, code and alerts. */
final class PublicFace {
  /** The folder that has the release's lists, with one entry on each line. */
  static final Path LISTS = Path.of("src", "test", "resources", "release", Release.VERSION);

  private static final Pattern METRIC = Pattern.compile("(?m)^(baton_\\w+)(\\{.*})? ");
  private static final Pattern TAG = Pattern.compile("(\\w+)=\"([^\"]*)\"");
  private static final Pattern LOGGED_HEADERS = Pattern.compile("Headers: \\{(.*probe-1.*)}");
  private static final Pattern HEADER = Pattern.compile("([\\w-]+)=");

  private PublicFace() {}

  /** The sorted entries that the node shows, by the file name of their list. */
  static Map<String, Set<String>> of(Showcase showcase) throws IOException, JMException {
    Map<String, Set<String>> lists = new TreeMap<>();
    lists.put("settings.txt", showcase.settings());
    lists.put("http.txt", HttpFace.of(showcase));
    lists.put("metrics.txt", metrics(showcase));
    lists.put("headers.txt", headers(showcase));
    try (Jmx jmx = showcase.node().jmx()) {
      lists.put("mbeans.txt", JmxFace.mbeans(showcase, jmx));
      lists.put("templates.txt", JmxFace.templates(jmx));
    }
    return lists;
  }

  /** Each tag is an entry of its own, so that a metric may gain another. */
  private static Set<String> metrics(Showcase showcase) {
    String scrape =
        showcase.node().send(HttpFace.request(showcase, "GET", "/actuator/prometheus")).body();
    Set<String> entries = new TreeSet<>();
    Matcher metric = METRIC.matcher(scrape);
    while (metric.find()) {
      entries.add(metric.group(1));
      Matcher tag = TAG.matcher(Objects.toString(metric.group(2), ""));
      while (tag.find()) {
        // The bounds of a histogram's buckets are not names.
        String value = tag.group(1).equals("le") ? "" : "=" + showcase.general(tag.group(2));
        entries.add(metric.group(1) + " tag " + tag.group(1) + value);
      }
    }
    return entries;
  }

  /** The headers that a Camel endpoint gets, and those of them that an HTTP handler gets too. */
  private static Set<String> headers(Showcase showcase) throws IOException {
    Sent probe = Sent.step("probe", 1);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(body)) { // So that it has a Content-Encoding.
      gzip.write(probe.body().getBytes(StandardCharsets.UTF_8));
    }
    AMQP.BasicProperties properties =
        Producer.properties(probe).builder().contentEncoding("gzip").build();
    for (Topic topic : List.of(showcase.claim(), showcase.pinned())) {
      topic.producer().publishRaw(properties, body.toByteArray());
    }
    Matcher logged =
        Rig.await("the header msgID in the log of the handler")
            .until(() -> LOGGED_HEADERS.matcher(showcase.node().log()), Matcher::find);
    Call call =
        Rig.await("the header msgID in the HTTP handler")
            .until(
                () ->
                    showcase.claim().recorder().calls().stream()
                        .filter(one -> one.msgId().equals(probe.msgId()))
                        .toList(),
                calls -> !calls.isEmpty())
            .get(0);
    Set<String> entries = new TreeSet<>();
    for (var header : HEADER.matcher(logged.group(1)).results().toList()) {
      entries.add("camel " + header.group(1));
      if (call.header(header.group(1)) != null) {
        entries.add("http " + header.group(1));
      }
    }
    return entries;
  }
}

package io.baton.route;

import io.baton.config.Topic;
import io.baton.message.Envelope;
import io.baton.message.Unreadable;
import io.baton.support.Refusal;
import io.baton.support.Text;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Predicate;
import org.jspecify.annotations.Nullable;

/** A topic's filter: a predicate in Camel's simple language. */
public final class MessageFilter {
  private static final Pattern READS_BODY = Pattern.compile("(?i)body|json|jq|xpath|pretty");

  private static final Pattern READS_IDS =
      Pattern.compile("(?i)msgID|batchNo|batonSequence|batonNotBefore");

  private final String setting;
  private final boolean readsIds;
  private final Predicate predicate;
  private final boolean readsBody;

  private MessageFilter(CamelContext camel, String setting, String text) {
    this.setting = setting;
    readsBody = READS_BODY.matcher(text).find();
    readsIds = READS_IDS.matcher(text).find();
    try {
      predicate = camel.resolveLanguage("simple").createPredicate(text);
      predicate.init(camel);
    } catch (RuntimeException e) {
      throw new Refusal(
          setting + " is no predicate in Camel's simple language: " + RouteErrors.reason(e),
          "Write it like \"${header.batonType} == 'paid'\", with spaces around the operator.",
          e);
    }
  }

  /**
   * Null if the topic has none.
   *
   * @throws Refusal if it is no predicate
   */
  static @Nullable MessageFilter of(CamelContext camel, Topic topic) {
    String text = topic.settings().filter();
    return text == null ? null : new MessageFilter(camel, topic.setting("filter"), text);
  }

  public boolean readsBody() {
    return readsBody;
  }

  /** Whether it names a header that Baton sets only once it has read the message. */
  public boolean readsIds() {
    return readsIds;
  }

  /**
   * Judges the message on the exchange. The predicate sees its body as text, inflated and decoded.
   *
   * @throws Unreadable if the predicate fails on it
   */
  public boolean accepts(Exchange exchange, Envelope message) {
    try {
      Exchange judged = exchange;
      if (readsBody) {
        judged = exchange.copy();
        judged.getMessage().setBody(message.text());
      }
      return predicate.matches(judged);
    } catch (RuntimeException e) {
      throw new Unreadable(
          "The filter fails on this message: " + Text.cause(e) + "; see " + setting);
    }
  }
}

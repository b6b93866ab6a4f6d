package io.baton.config;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code baton.topics.<topic>}, as written. {@link Topic} fills in the rest.
 *
 * @param sourceQueue An existing queue that producers publish to, in place of an exchange.
 * @param exchange The exchange that producers publish to. Defaults to the topic's name.
 * @param exchangeType For a missing exchange. topic with a wildcard, direct under pinned, or
 *     fanout.
 * @param routingKey One or several routing keys. Defaults to the topic's name.
 * @param strategy Which node handles a batch.
 * @param pinnedIp Under pinned: the address of the node that handles everything.
 * @param window Under pinned and lowest-ip: how many messages may wait on the leader. 20000.
 * @param handler Any Camel URI. Defaults to direct: and the topic's name.
 * @param concurrency Calls at once, per node. 64, or 16 if transactional, or 4 with per-call.
 * @param perCall Most waiting messages in one call. Above 1, the handler gets a list.
 * @param perTransaction Most waiting messages that share a transaction, with a call for each.
 * @param timeout Limit of one handler call.
 * @param transactional Run the handler in the transaction that records the message as finished.
 * @param onExhausted What becomes of a message whose attempts have run out.
 * @param hopeless Statuses and exception classes that exhaust a message at once. 400, 413, 415,
 *     422.
 * @param rate Most handler calls across all nodes, such as 50/s or 1000/m.
 * @param msgId Where the msgID is: a key, such as header:NAME or json:/pointer. Or generate.
 * @param batchNo Where the batchNo is: a key.
 * @param onMissingBatch What becomes of a message without a batchNo.
 * @param onConflict What becomes of a known msgID with another body or batch.
 * @param split How a delivery holds several messages: json:/pointer or spring-batch.
 * @param filter A Camel simple predicate. What it turns down is not stored.
 * @param notBefore Where the time is before which a message is not handled: a key.
 * @param retention How long a message's id is kept after it finishes. Defaults to baton.retention.
 * @param archive How long finished messages are kept, to look at and replay. At most retention.
 * @param maxBacklog With about this many unfinished in the ledger, the rest waits in the intake.
 * @param startAfresh Start on this ledger even if the last one may hold unfinished messages.
 */
public record TopicSettings(
    @Nullable String sourceQueue,
    @Nullable String exchange,
    @Nullable ExchangeType exchangeType,
    @DefaultValue List<String> routingKey,
    @DefaultValue("claim") Strategy strategy,
    @Nullable String pinnedIp,
    @Nullable Integer window,
    @Nullable String handler,
    @Nullable Integer concurrency,
    @DefaultValue("1") int perCall,
    @DefaultValue("1") int perTransaction,
    @DefaultValue("30s") Duration timeout,
    @DefaultValue("false") boolean transactional,
    @DefaultValue Retry retry,
    @DefaultValue("park") OnExhausted onExhausted,
    @Nullable List<String> hopeless,
    @DefaultValue Outage outage,
    @Nullable String rate,
    @Nullable String msgId,
    @Nullable String batchNo,
    @DefaultValue("alone") OnMissingBatch onMissingBatch,
    @DefaultValue("drop") OnConflict onConflict,
    @Nullable String split,
    @Nullable String filter,
    @Nullable String notBefore,
    @Nullable Duration retention,
    @Nullable Duration archive,
    @DefaultValue Hooks hooks,
    @DefaultValue Sequence sequence,
    @Nullable Long maxBacklog,
    @DefaultValue Queue queue,
    @DefaultValue("false") boolean startAfresh) {

  /** Which node handles a batch. */
  public enum Strategy {
    CLAIM,
    PINNED,
    LOWEST_IP
  }

  /** The kinds of exchange that every broker has. */
  public enum ExchangeType {
    FANOUT,
    DIRECT,
    TOPIC,
    HEADERS
  }

  /** What becomes of a message without a batchNo. */
  public enum OnMissingBatch {
    ALONE,
    DEAD_LETTER
  }

  /** What becomes of a known msgID with another body or batch. */
  public enum OnConflict {
    DROP,
    DEAD_LETTER
  }

  /**
   * Routes of the user's that run for this topic, each as direct:NAME.
   *
   * @param beforeIdentify Gets each delivery before it is split and its ids are read.
   * @param beforeStore Gets each message with its ids, before duplicates are dropped.
   * @param afterExhausted Gets a message once it is parked, or bound for the dead queue.
   */
  public record Hooks(
      @Nullable String beforeIdentify,
      @Nullable String beforeStore,
      @Nullable String afterExhausted) {}

  /** What becomes of a message whose attempts have run out. */
  public enum OnExhausted {
    PARK,
    DEAD_LETTER
  }

  /**
   * How a failing message is tried again.
   *
   * @param attempts Tries on the owner before the message is exhausted.
   * @param delay Wait after the first failure. It doubles with each further one.
   * @param maxDelay Longest wait, and the interval at which a parked batch is tried.
   */
  public record Retry(
      @DefaultValue("5") int attempts,
      @DefaultValue("1s") Duration delay,
      @DefaultValue("1m") Duration maxDelay) {}

  /**
   * When the handler's service counts as away, so that failures use no attempts.
   *
   * @param failures Failures that may mean so. connect, 429, 502, 503, 504.
   * @param batches How many batches must fail so with no success between. 10.
   * @param max After this long, failures use attempts again. 1h.
   */
  public record Outage(
      @Nullable List<String> failures, @Nullable Integer batches, @Nullable Duration max) {}

  /** What a full intake does. */
  public enum Overflow {
    REJECT_PUBLISH,
    DEAD_LETTER,
    DISCARD
  }

  /**
   * The intake's quorum arguments.
   *
   * @param maxLength Most messages that may wait in the intake.
   * @param maxLengthBytes Most bytes of bodies that may wait in the intake.
   * @param maxInMemoryLength Passed to the broker, which has ignored it since 3.10.
   * @param maxInMemoryBytes Passed to the broker, which has ignored it since 3.10.
   * @param replicas On how many broker nodes the intake is kept.
   * @param overflow What a full intake does.
   */
  public record Queue(
      @Nullable Long maxLength,
      @Nullable DataSize maxLengthBytes,
      @Nullable Long maxInMemoryLength,
      @Nullable DataSize maxInMemoryBytes,
      @Nullable Integer replicas,
      @DefaultValue("reject-publish") Overflow overflow) {}

  /** What a batch does when a number has not come in time. */
  public enum OnGap {
    PARK,
    SKIP
  }

  /**
   * Resequencing by the messages' own numbers.
   *
   * @param from Where the number is: a key. Turns it on.
   * @param first The number of a batch's first message. 1.
   * @param gapTimeout How long a batch waits for a missing number. 1m.
   * @param onGap What it does then. park.
   */
  public record Sequence(
      @Nullable String from,
      @Nullable Long first,
      @Nullable Duration gapTimeout,
      @Nullable OnGap onGap) {}
}

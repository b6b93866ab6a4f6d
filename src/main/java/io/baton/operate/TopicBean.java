package io.baton.operate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.operate.Acts.Caller;
import io.baton.operate.DeadOperations.Choice;
import io.baton.operate.MessageOperations.Name;
import io.baton.operate.Views.BatchView;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.TopicView;
import io.baton.support.Text;
import java.util.concurrent.Callable;
import javax.management.openmbean.TabularData;
import org.jspecify.annotations.Nullable;
import org.springframework.jmx.export.annotation.ManagedAttribute;
import org.springframework.jmx.export.annotation.ManagedOperation;
import org.springframework.jmx.export.annotation.ManagedOperationParameter;
import org.springframework.jmx.export.annotation.ManagedResource;
import org.springframework.web.server.ResponseStatusException;

/** A topic's MBean. It is public only because JMX asks that. */
@ManagedResource(description = "A Baton topic, across its nodes")
public final class TopicBean {
  private static final String BATCH_NO = "The batch, or empty for a message that has none";

  private static final String REASON = "Why, for the audit";
  private static final String MSG_ID = "The message, or empty if its deadID is given";
  private static final String DEAD_ID = "A dead message's deadID, or empty";
  private static final String DIED_OF = "A text that the reason of their death contains, or empty";
  private static final String AFTER = "The next of the page before, or empty";
  private static final int PAGE = 100;
  private static final Caller JMX = because(null);

  private record Parked(
      String batchNo, String msgID, long backlog, int attempts, String owner, String error) {
    static Parked of(BatchView batch) {
      MessageView head = batch.head();
      Views.GapView gap = batch.gap();
      String error =
          head != null && head.lastError() != null
              ? head.lastError()
              : gap == null ? "" : gap.error();
      return new Parked(
          requireNonNullElse(batch.batchNo(), ""),
          head == null ? "" : head.msgID(),
          batch.backlog(),
          head == null ? 0 : head.attempts(),
          requireNonNullElse(batch.owner(), ""),
          error);
    }
  }

  private final String topic;
  private final Services services;
  private final Operations operations;
  private final ObjectMapper json;

  TopicBean(String topic, Services services, ObjectMapper json) {
    this.topic = topic;
    this.services = services;
    operations = services.topics();
    this.json = json;
  }

  @ManagedAttribute(description = "claim, pinned or lowest-ip")
  public String getStrategy() {
    return counts().strategy();
  }

  @ManagedAttribute(description = "Under pinned and lowest-ip, the node that handles everything")
  public @Nullable String getLeader() {
    return counts().leader();
  }

  @ManagedAttribute(description = "The leader's address")
  public @Nullable String getLeaderIp() {
    return counts().leaderIp();
  }

  @ManagedAttribute(description = "Under pinned, the address that should lead")
  public @Nullable String getPin() {
    return counts().pin();
  }

  @ManagedAttribute(description = "Whether an operator has paused the topic")
  public boolean isPaused() {
    return counts().paused();
  }

  @ManagedAttribute(description = "Unfinished messages in the ledger")
  public long getWaiting() {
    return counts().waiting();
  }

  @ManagedAttribute(description = "The age of the oldest of them")
  public double getOldestWaitingSeconds() {
    return counts().oldestWaitingSeconds();
  }

  @ManagedAttribute(description = "Messages ever handled")
  public long getHandled() {
    return counts().handled();
  }

  @ManagedAttribute(description = "Messages ever moved from the ledger to the dead queue")
  public long getDead() {
    return counts().dead();
  }

  @ManagedAttribute(description = "Parked batches")
  public long getParked() {
    return counts().parked();
  }

  @ManagedAttribute(description = "Messages dropped as duplicates")
  public long getDuplicates() {
    return counts().duplicates();
  }

  @ManagedAttribute(description = "Duplicates with another body or batch than the first")
  public long getConflicts() {
    return counts().conflicts();
  }

  @ManagedAttribute(description = "Messages without the batchNo that the settings look for")
  public long getUnbatched() {
    return counts().unbatched();
  }

  @ManagedAttribute(description = "Messages that the filter or a hook turned down")
  public long getFiltered() {
    return counts().filtered();
  }

  @ManagedAttribute(description = "Deliveries that the broker ranks apart from the one before")
  public long getMixedPriorities() {
    return counts().mixedPriorities();
  }

  @ManagedAttribute(
      description = "The first 1,000 parked batches, each with its head and its error")
  public TabularData getParkedBatches() {
    return ask(
        () ->
            Tables.of(
                Parked.class,
                2,
                operations.batches(topic, "parked", null, "", Lookup.MAX_PAGE).items().stream()
                    .map(Parked::of)
                    .toList()));
  }

  @ManagedAttribute(description = "Messages that wait in the intake")
  public @Nullable Long getQueued() {
    return counts().queued();
  }

  @ManagedAttribute(description = "Messages in the dead queue")
  public @Nullable Long getInDeadQueue() {
    return counts().inDeadQueue();
  }

  @ManagedAttribute(description = "up, or down while this node's calls show an outage")
  public String getHandler() {
    return ask(() -> services.lookup().running(topic)).health().isHandlerDown() ? "down" : "up";
  }

  @ManagedAttribute(description = "Why work is held up. Empty while the topic is idle or flowing")
  public String[] getProblems() {
    return ask(() -> operations.problems(topic)).toArray(String[]::new);
  }

  @ManagedAttribute(description = "The live nodes")
  public TabularData getNodes() {
    return ask(() -> Tables.of(Views.NodeView.class, 1, operations.nodes(topic).items()));
  }

  @ManagedOperation(description = "A message's state, as JSON")
  @ManagedOperationParameter(name = "msgID", description = "The message")
  public String message(String msgId) {
    return answer(() -> services.messages().message(topic, new Name(msgId, null)));
  }

  @ManagedOperation(description = "A batch's state, as JSON")
  @ManagedOperationParameter(name = "batchNo", description = "The batch")
  public String batch(String batchNo) {
    return answer(() -> operations.batch(topic, batchNo, null));
  }

  @ManagedOperation(description = "Tries a batch's head now")
  @ManagedOperationParameter(name = "batchNo", description = "The batch")
  public String retry(String batchNo) {
    return answer(() -> operations.retry(topic, batchNo, null, JMX));
  }

  @ManagedOperation(description = "Tries the head of a message's batch now")
  @ManagedOperationParameter(name = "msgID", description = "A message, which may have no batchNo")
  public String retryMessage(String msgId) {
    return answer(() -> operations.retry(topic, null, msgId, JMX));
  }

  @ManagedOperation(description = "Moves a batch's head to the dead queue")
  @ManagedOperationParameter(name = "batchNo", description = BATCH_NO)
  @ManagedOperationParameter(name = "msgID", description = "Must be the head")
  public String skip(String batchNo, String msgId) {
    return answer(() -> operations.skip(topic, batchNo, msgId, JMX));
  }

  @ManagedOperation(description = "Goes on without a missing sequence number")
  @ManagedOperationParameter(name = "batchNo", description = "The batch")
  @ManagedOperationParameter(name = "missing", description = "The number that it waits for")
  public String skipGap(String batchNo, long missing) {
    return answer(() -> operations.skipGap(topic, batchNo, missing, JMX));
  }

  @ManagedOperation(
      description = "Moves the dead messages with this id to the intake, and counts them")
  @ManagedOperationParameter(name = "msgID", description = "The message")
  public int redrive(String msgId) {
    return ask(
        () ->
            services
                .dead()
                .redrive(topic, new Choice(requireNonNull(msgId, "Give a msgID."), null, null), JMX)
                .redriven());
  }

  @ManagedOperation(description = "Moves the whole dead queue to the intake, and counts it")
  public int redriveAll() {
    return ask(() -> services.dead().redrive(topic, Choice.ALL, JMX).redriven());
  }

  @ManagedOperation(description = "Stops the handlers on all nodes, between two messages")
  public void pause() {
    ask(() -> operations.pause(topic, true, JMX));
  }

  @ManagedOperation(description = "Ends a pause")
  public void resume() {
    ask(() -> operations.pause(topic, false, JMX));
  }

  @ManagedOperation(description = "Moves the pin")
  @ManagedOperationParameter(name = "ip", description = "The address that should lead")
  public String pin(String ip) {
    return answer(() -> operations.pin(topic, ip, JMX));
  }

  @ManagedAttribute(description = "The long acts that run on this node, and how far each has come")
  public String[] getActs() {
    return services.acts().progress(topic).stream()
        .map(act -> act.act() + ": " + act.done())
        .toArray(String[]::new);
  }

  @ManagedOperation(description = "A message's headers and body, as JSON")
  @ManagedOperationParameter(name = "msgID", description = MSG_ID)
  @ManagedOperationParameter(name = "deadID", description = DEAD_ID)
  public String content(String msgId, String deadId) {
    return answer(
        () ->
            new ContentView(
                services.messages().content(topic, new Name(given(msgId), given(deadId)), true),
                true));
  }

  @ManagedOperation(description = "A page of a batch's archived and waiting messages, as JSON")
  @ManagedOperationParameter(name = "batchNo", description = "The batch")
  @ManagedOperationParameter(name = "after", description = AFTER)
  public String batchMessages(String batchNo, String after) {
    return answer(
        () ->
            services.messages().ofBatch(topic, batchNo, null, requireNonNullElse(after, ""), PAGE));
  }

  @ManagedOperation(description = "The first 100 dead messages, as JSON")
  public String deadMessages() {
    return answer(() -> services.dead().list(topic, 0, PAGE));
  }

  @ManagedOperation(description = "A page of operators' acts, the newest first, as JSON")
  @ManagedOperationParameter(name = "after", description = AFTER)
  public String audit(String after) {
    return answer(() -> services.acts().audit(topic, requireNonNullElse(after, ""), PAGE));
  }

  @ManagedOperation(description = "Replaces the body of a waiting or dead message")
  @ManagedOperationParameter(name = "msgID", description = MSG_ID)
  @ManagedOperationParameter(name = "deadID", description = DEAD_ID)
  @ManagedOperationParameter(name = "body", description = "The new body, which is stored in UTF-8")
  @ManagedOperationParameter(name = "reason", description = REASON)
  public String correct(String msgId, String deadId, String body, String reason) {
    return answer(
        () ->
            services
                .repairs()
                .correct(
                    topic,
                    new Name(given(msgId), given(deadId)),
                    body.getBytes(UTF_8),
                    because(reason)));
  }

  @ManagedOperation(description = "Tries every parked and retrying batch now, and counts them")
  @ManagedOperationParameter(name = "reason", description = REASON)
  public int retryAll(String reason) {
    return ask(() -> operations.retryAll(topic, because(reason)).retried());
  }

  @ManagedOperation(
      description = "Finishes a batch's messages up to one without a call, and counts them")
  @ManagedOperationParameter(name = "batchNo", description = BATCH_NO)
  @ManagedOperationParameter(name = "through", description = "The msgID of the last")
  @ManagedOperationParameter(name = "reason", description = REASON)
  public long discard(String batchNo, String through, String reason) {
    return ask(
        () ->
            services
                .repairs()
                .discard(topic, given(batchNo), through, because(reason))
                .discarded());
  }

  @ManagedOperation(description = "Moves the chosen dead messages to the intake, and counts them")
  @ManagedOperationParameter(name = "msgID", description = MSG_ID)
  @ManagedOperationParameter(name = "deadID", description = DEAD_ID)
  @ManagedOperationParameter(name = "diedOf", description = DIED_OF)
  @ManagedOperationParameter(name = "reason", description = REASON)
  public int redriveDead(String msgId, String deadId, String diedOf, String reason) {
    return ask(
        () ->
            services
                .dead()
                .redrive(
                    topic, new Choice(given(msgId), given(deadId), given(diedOf)), because(reason))
                .redriven());
  }

  @ManagedOperation(description = "Removes the chosen dead messages for good, and counts them")
  @ManagedOperationParameter(name = "msgID", description = MSG_ID)
  @ManagedOperationParameter(name = "deadID", description = DEAD_ID)
  @ManagedOperationParameter(name = "diedOf", description = DIED_OF)
  @ManagedOperationParameter(name = "reason", description = REASON)
  public int deleteDead(String msgId, String deadId, String diedOf, String reason) {
    return ask(
        () ->
            services
                .dead()
                .delete(
                    topic, new Choice(given(msgId), given(deadId), given(diedOf)), because(reason))
                .deleted());
  }

  @ManagedOperation(description = "Has archived messages handled again, and counts them")
  @ManagedOperationParameter(name = "since", description = "Such as 2026-01-31T09:30:00Z")
  @ManagedOperationParameter(name = "until", description = "The same, or empty for now")
  @ManagedOperationParameter(name = "batchNo", description = "One batch, or empty for all")
  @ManagedOperationParameter(name = "reason", description = REASON)
  public long replay(String since, String until, String batchNo, String reason) {
    return ask(
        () ->
            services
                .repairs()
                .replay(
                    topic,
                    RepairOperations.time("since", since),
                    given(until) == null ? null : RepairOperations.time("until", until),
                    given(batchNo),
                    because(reason))
                .replayed());
  }

  /** JConsole cannot leave a parameter out. */
  private static @Nullable String given(@Nullable String text) {
    return text == null || text.isEmpty() ? null : text;
  }

  private static Caller because(@Nullable String reason) {
    return new Caller("jmx", given(reason));
  }

  private TopicView counts() {
    return ask(() -> operations.counts(topic));
  }

  private String answer(Callable<?> call) {
    return ask(() -> json.writeValueAsString(call.call()));
  }

  /** Rethrows a failure without its cause, since JConsole has none of this jar's classes. */
  private static <T> T ask(Callable<T> call) {
    try {
      return call.call();
    } catch (ResponseStatusException e) {
      throw new IllegalStateException(e.getReason());
    } catch (Exception e) {
      throw new IllegalStateException(Text.cause(e));
    }
  }
}

package io.baton.operate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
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
  private final Operations operations;
  private final ObjectMapper json;

  TopicBean(String topic, Operations operations, ObjectMapper json) {
    this.topic = topic;
    this.operations = operations;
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
                operations.batches(topic, "parked", null, "", Operations.MAX_PAGE).items().stream()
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
    return ask(() -> operations.running(topic)).health().isHandlerDown() ? "down" : "up";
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
    return answer(() -> operations.message(topic, msgId));
  }

  @ManagedOperation(description = "A batch's state, as JSON")
  @ManagedOperationParameter(name = "batchNo", description = "The batch")
  public String batch(String batchNo) {
    return answer(() -> operations.batch(topic, batchNo, null));
  }

  @ManagedOperation(description = "Tries a batch's head now")
  @ManagedOperationParameter(name = "batchNo", description = "The batch")
  public String retry(String batchNo) {
    return answer(() -> operations.retry(topic, batchNo, null));
  }

  @ManagedOperation(description = "Tries the head of a message's batch now")
  @ManagedOperationParameter(name = "msgID", description = "A message, which may have no batchNo")
  public String retryMessage(String msgId) {
    return answer(() -> operations.retry(topic, null, msgId));
  }

  @ManagedOperation(description = "Moves a batch's head to the dead queue")
  @ManagedOperationParameter(name = "batchNo", description = BATCH_NO)
  @ManagedOperationParameter(name = "msgID", description = "Must be the head")
  public String skip(String batchNo, String msgId) {
    return answer(() -> operations.skip(topic, batchNo, msgId));
  }

  @ManagedOperation(description = "Goes on without a missing sequence number")
  @ManagedOperationParameter(name = "batchNo", description = "The batch")
  @ManagedOperationParameter(name = "missing", description = "The number that it waits for")
  public String skipGap(String batchNo, long missing) {
    return answer(() -> operations.skipGap(topic, batchNo, missing));
  }

  @ManagedOperation(
      description = "Moves the dead messages with this id to the intake, and counts them")
  @ManagedOperationParameter(name = "msgID", description = "The message")
  public int redrive(String msgId) {
    return ask(() -> operations.redrive(topic, requireNonNull(msgId, "Give a msgID.")).redriven());
  }

  @ManagedOperation(description = "Moves the whole dead queue to the intake, and counts it")
  public int redriveAll() {
    return ask(() -> operations.redrive(topic, null).redriven());
  }

  @ManagedOperation(description = "Stops the handlers on all nodes, between two messages")
  public void pause() {
    ask(() -> operations.pause(topic, true));
  }

  @ManagedOperation(description = "Ends a pause")
  public void resume() {
    ask(() -> operations.pause(topic, false));
  }

  @ManagedOperation(description = "Moves the pin")
  @ManagedOperationParameter(name = "ip", description = "The address that should lead")
  public String pin(String ip) {
    return answer(() -> operations.pin(topic, ip));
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

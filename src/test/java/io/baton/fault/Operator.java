package io.baton.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Recorder;
import io.baton.demo.Recorder.Handled;
import io.baton.demo.Sent;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Acts through the HTTP API of any node, and asks again until an answer says that it is done. */
final class Operator {
  /** Other faults go on meanwhile, and several in a row can stand in the way. */
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private static final int STEPS = 5;

  private final Recorder recorder;
  private final Publisher publisher;
  private final Supplier<List<Node>> nodes;
  private final String api;
  private final List<Repair> repairs = new CopyOnWriteArrayList<>();
  private int batches;

  Operator(Rig rig, Regime regime, Publisher publisher, Supplier<List<Node>> nodes) {
    this.publisher = publisher;
    this.nodes = nodes;
    recorder = rig.recorder();
    api = (regime.has(Feature.LISTENER) ? "/baton" : "") + "/api/topics/" + rig.topic();
  }

  List<Repair> repairs() {
    return List.copyOf(repairs);
  }

  void act(Fault fault) throws InterruptedException {
    switch (fault.kind()) {
      case PAUSE -> {
        insist("/pause");
        Thread.sleep(fault.lasts().toMillis());
        insist("/resume");
      }
      case MOVE_PIN -> insist("/pin?ip=" + Setup.ADDRESSES.get(fault.target()));
      case RETRY_ALL -> insist("/batches/retry");
      case CORRECT, DISCARD -> repair(fault.kind() == Kind.DISCARD);
      case REPLAY -> replay();
      default -> throw new IllegalArgumentException(fault + " is no operator's act");
    }
  }

  /** A new batch gets stuck at its second message, which is then corrected or discarded. */
  private void repair(boolean discard) {
    List<Sent> steps = newBatch();
    Sent second = steps.get(1);
    List<Sent> sent = new ArrayList<>(steps);
    sent.set(1, Service.spoil(second));
    publisher.publish(sent, steps);
    await("a stuck batch", () -> isHandled(steps.get(0)) && wasCalled(second));
    BooleanSupplier act =
        discard
            ? () ->
                ask(
                    "POST",
                    "/batch/discard?batchNo=%s&through=%s"
                        .formatted(second.batchNo(), second.msgId()),
                    "")
            : () -> ask("PUT", "/message/body?msgID=" + second.msgId(), second.body());
    // If an answer was lost, only the batch itself shows that the act was done.
    await("a repair of " + second.msgId(), () -> act.getAsBoolean() || isHandled(steps.get(2)));
    repairs.add(new Repair(second.msgId(), discard, System.nanoTime()));
  }

  /** A new batch is handled, and must then come again in its order. */
  private void replay() {
    List<Sent> steps = newBatch();
    String batchNo = steps.get(0).batchNo();
    publisher.publish(steps);
    await("a finished batch", () -> isHandled(steps.get(STEPS - 1)) && isIdle(batchNo));
    insist("/replay?since=" + Instant.EPOCH + "&batchNo=" + batchNo);
    Supplier<List<Sent>> replayed =
        () ->
            recorder.handled().stream()
                .map(Handled::call)
                .filter(call -> batchNo.equals(call.batchNo()) && History.isReplay(call))
                .map(call -> new Sent(call.msgId(), batchNo, call.body()))
                .distinct()
                .toList();
    await("the replay of " + batchNo, () -> replayed.get().size() >= STEPS);
    assertThat(replayed.get()).isEqualTo(steps);
  }

  private List<Sent> newBatch() {
    String batchNo = "repair-" + ++batches;
    return IntStream.rangeClosed(1, STEPS).mapToObj(step -> Sent.step(batchNo, step)).toList();
  }

  private boolean wasCalled(Sent message) {
    return recorder.calls().stream().anyMatch(call -> call.msgId().equals(message.msgId()));
  }

  private boolean isHandled(Sent message) {
    return recorder.handled().stream().anyMatch(h -> h.call().msgId().equals(message.msgId()));
  }

  private boolean isIdle(String batchNo) {
    return send("GET", "/batch?batchNo=" + batchNo, "")
        .filter(b -> b.contains("\"idle\""))
        .isPresent();
  }

  private void insist(String post) {
    await("an answer to " + post, () -> ask("POST", post, ""));
  }

  private boolean ask(String method, String path, String body) {
    return send(method, path, body).isPresent();
  }

  /** The body of a successful answer. */
  private Optional<String> send(String method, String path, String body) {
    List<Node> all = nodes.get();
    if (all.isEmpty()) {
      return Optional.empty();
    }
    Node node = all.get(ThreadLocalRandom.current().nextInt(all.size()));
    try {
      HttpResponse<String> answer =
          node.send(
              HttpRequest.newBuilder(node.uri(api + path))
                  .header("Authorization", "Bearer " + Setup.TOKEN)
                  .header("Content-Type", "application/octet-stream")
                  .method(method, BodyPublishers.ofString(body)));
      return Optional.of(answer.body()).filter(unused -> answer.statusCode() == 200);
    } catch (UncheckedIOException noAnswer) {
      return Optional.empty();
    }
  }

  private static void await(String what, BooleanSupplier condition) {
    Rig.await(what)
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(500))
        .until(condition::getAsBoolean);
  }
}

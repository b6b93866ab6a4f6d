package io.baton.operate;

import io.baton.broker.DeadQueueLock;
import io.baton.operate.Views.BatchView;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.Page;
import io.baton.operate.Views.TopicView;
import io.baton.support.Text;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.server.ResponseStatusException;

/** The HTTP API. Ids go in the query, since they can hold '/'. */
@RestController
@RequestMapping("/api/topics")
final class Api {
  private final Operations operations;

  Api(Operations operations) {
    this.operations = operations;
  }

  @GetMapping
  Page<TopicView> topics() {
    return operations.topics();
  }

  @GetMapping("/{topic}")
  TopicView counts(@PathVariable String topic) {
    return operations.counts(topic);
  }

  @GetMapping("/{topic}/nodes")
  Page<Views.NodeView> nodes(@PathVariable String topic) {
    return operations.nodes(topic);
  }

  @PostMapping("/{topic}/pause")
  TopicView pause(@PathVariable String topic) throws IOException, InterruptedException {
    return operations.pause(topic, true);
  }

  @PostMapping("/{topic}/resume")
  TopicView resume(@PathVariable String topic) throws IOException, InterruptedException {
    return operations.pause(topic, false);
  }

  @PostMapping("/{topic}/pin")
  Views.PinView pin(@PathVariable String topic, @RequestParam String ip)
      throws IOException, InterruptedException {
    return operations.pin(topic, ip);
  }

  @GetMapping("/{topic}/message")
  MessageView message(@PathVariable String topic, @RequestParam String msgID) {
    return operations.message(topic, msgID);
  }

  @GetMapping("/{topic}/batches")
  Page<BatchView> batches(
      @PathVariable String topic,
      @RequestParam(defaultValue = "waiting") String state,
      @RequestParam(required = false) @Nullable String owner,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = "100") int limit) {
    return operations.batches(topic, state, owner, after, limit);
  }

  @GetMapping("/{topic}/batch")
  BatchView batch(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String batchNo,
      @RequestParam(required = false) @Nullable String msgID) {
    return operations.batch(topic, batchNo, msgID);
  }

  @PostMapping("/{topic}/batch/retry")
  BatchView retry(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String batchNo,
      @RequestParam(required = false) @Nullable String msgID) {
    return operations.retry(topic, batchNo, msgID);
  }

  @PostMapping("/{topic}/batch/skip")
  ResponseEntity<MessageView> skip(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String batchNo,
      @RequestParam String msgID)
      throws InterruptedException {
    MessageView message = operations.skip(topic, batchNo, msgID);
    return ResponseEntity.status(message.finishedAt() == null ? HttpStatus.ACCEPTED : HttpStatus.OK)
        .body(message);
  }

  @PostMapping("/{topic}/batch/skip-gap")
  BatchView skipGap(
      @PathVariable String topic, @RequestParam String batchNo, @RequestParam long missing) {
    return operations.skipGap(topic, batchNo, missing);
  }

  @GetMapping("/{topic}/dead")
  Views.DeadPage dead(
      @PathVariable String topic,
      @RequestParam(defaultValue = "0") int after,
      @RequestParam(defaultValue = "100") int limit)
      throws IOException, InterruptedException {
    return operations.dead(topic, after, limit);
  }

  @PostMapping("/{topic}/dead/redrive")
  Views.Redriven redrive(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String msgID,
      WebRequest request)
      throws IOException, InterruptedException {
    if (!Set.of("msgID")
        // A mistyped parameter would otherwise redrive every message.
        .containsAll(request.getParameterMap().keySet())) {
      throw new ResponseStatusException(
          HttpStatus.BAD_REQUEST, "The only parameter is msgID. Leave it out to redrive all.");
    }
    return operations.redrive(topic, msgID);
  }

  @ExceptionHandler(DeadQueueLock.Busy.class)
  ProblemDetail deadQueueBusy(DeadQueueLock.Busy error) {
    return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, error.getMessage());
  }

  @ExceptionHandler(IOException.class)
  ProblemDetail brokerAway(IOException error) {
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.SERVICE_UNAVAILABLE, "The broker is unavailable: " + Text.cause(error));
  }

  @ExceptionHandler(DataAccessException.class)
  ProblemDetail databaseAway(RuntimeException error) {
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.SERVICE_UNAVAILABLE, "The database is unavailable: " + Text.cause(error));
  }
}

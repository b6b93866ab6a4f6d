package io.baton.operate;

import io.baton.operate.Views.BatchView;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.Page;
import io.baton.operate.Views.TopicView;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.WebRequest;

/** The HTTP calls on topics and batches. Ids go in the query, since they can hold '/'. */
@RestController
final class Api extends TopicController {
  private final Operations operations;
  private final Acts acts;

  Api(Operations operations, Acts acts) {
    this.acts = acts;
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
  TopicView pause(@PathVariable String topic, WebRequest request)
      throws IOException, InterruptedException {
    return operations.pause(topic, true, caller(request));
  }

  @PostMapping("/{topic}/resume")
  TopicView resume(@PathVariable String topic, WebRequest request)
      throws IOException, InterruptedException {
    return operations.pause(topic, false, caller(request));
  }

  @PostMapping("/{topic}/pin")
  Views.PinView pin(@PathVariable String topic, @RequestParam String ip, WebRequest request)
      throws IOException, InterruptedException {
    return operations.pin(topic, ip, caller(request));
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
      @RequestParam(required = false) @Nullable String msgID,
      WebRequest request)
      throws IOException, InterruptedException {
    return operations.retry(topic, batchNo, msgID, caller(request));
  }

  @PostMapping("/{topic}/batches/retry")
  Views.Retried retryAll(@PathVariable String topic, WebRequest request)
      throws IOException, InterruptedException {
    allowOnly(request);
    return operations.retryAll(topic, caller(request));
  }

  @PostMapping("/{topic}/batch/skip")
  ResponseEntity<MessageView> skip(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String batchNo,
      @RequestParam String msgID,
      WebRequest request)
      throws IOException, InterruptedException {
    MessageView message = operations.skip(topic, batchNo, msgID, caller(request));
    return ResponseEntity.status(message.finishedAt() == null ? HttpStatus.ACCEPTED : HttpStatus.OK)
        .body(message);
  }

  @PostMapping("/{topic}/batch/skip-gap")
  BatchView skipGap(
      @PathVariable String topic,
      @RequestParam String batchNo,
      @RequestParam long missing,
      WebRequest request)
      throws IOException, InterruptedException {
    return operations.skipGap(topic, batchNo, missing, caller(request));
  }

  @GetMapping("/{topic}/audit")
  Page<Views.ActView> audit(
      @PathVariable String topic,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = "100") int limit) {
    return acts.audit(topic, after, limit);
  }
}

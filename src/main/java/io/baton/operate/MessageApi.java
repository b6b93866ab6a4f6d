package io.baton.operate;

import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;

import io.baton.ledger.Contents;
import io.baton.operate.MessageOperations.Name;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.Page;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.server.ResponseStatusException;

/** The HTTP calls that show messages, and that correct, discard and replay them. */
@RestController
final class MessageApi extends TopicController {
  /** A large body is in memory until its answer is written, so only this many are read at once. */
  private final Semaphore largeBodies = new Semaphore(2, true);

  private final Uploads uploads = new Uploads();
  private final MessageOperations messages;
  private final RepairOperations repairs;

  MessageApi(MessageOperations messages, RepairOperations repairs) {
    this.messages = messages;
    this.repairs = repairs;
  }

  @GetMapping("/{topic}/message")
  MessageView message(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String msgID,
      @RequestParam(required = false) @Nullable String deadID) {
    return messages.message(topic, new Name(msgID, deadID));
  }

  @GetMapping("/{topic}/message/content")
  ContentView content(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String msgID,
      @RequestParam(required = false) @Nullable String deadID,
      @RequestParam(defaultValue = "true") boolean body)
      throws InterruptedException {
    Name name = new Name(msgID, deadID);
    return new ContentView(body ? read(topic, name) : messages.content(topic, name, false), body);
  }

  /** No browser takes it for a page, whatever its producer has labelled it. */
  @GetMapping("/{topic}/message/body")
  ResponseEntity<Resource> body(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String msgID,
      @RequestParam(required = false) @Nullable String deadID)
      throws InterruptedException {
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_OCTET_STREAM)
        .header("Content-Disposition", "attachment; filename=body.bin")
        .body(new ByteArrayResource(read(topic, new Name(msgID, deadID)).message().body()));
  }

  /** Asks for the size first, since a large body must not be loaded before its turn. */
  private Contents.Content read(String topic, Name name) throws InterruptedException {
    if (messages.content(topic, name, false).bytes() > Uploads.SMALL_BYTES) {
      if (!largeBodies.tryAcquire(10, TimeUnit.SECONDS)) {
        throw new ResponseStatusException(
            SERVICE_UNAVAILABLE, "Too many large bodies are being read. Try again.");
      }
      RequestContextHolder.currentRequestAttributes()
          .registerDestructionCallback("batonBody", largeBodies::release, WebRequest.SCOPE_REQUEST);
    }
    return messages.content(topic, name, true);
  }

  @PutMapping("/{topic}/message/body")
  MessageView correct(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String msgID,
      @RequestParam(required = false) @Nullable String deadID,
      HttpServletRequest upload,
      WebRequest request)
      throws IOException, InterruptedException {
    Name name = new Name(msgID, deadID);
    Uploads.requireFits(upload.getContentLengthLong());
    return uploads.read(
        upload.getInputStream(),
        body -> {
          // An application's filter may have read it as a form.
          if (body.length == 0
              && upload.getContentLengthLong() != 0
              && upload.getContentType() != null) {
            throw new ResponseStatusException(
                HttpStatus.UNSUPPORTED_MEDIA_TYPE,
                "Send the body with Content-Type: application/octet-stream.");
          }
          return repairs.correct(topic, name, body, caller(request));
        });
  }

  @GetMapping("/{topic}/batch/messages")
  Page<MessageView> ofBatch(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String batchNo,
      @RequestParam(required = false) @Nullable String msgID,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = "100") int limit) {
    return messages.ofBatch(topic, batchNo, msgID, after, limit);
  }

  @PostMapping("/{topic}/batch/discard")
  Views.Discarded discard(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String batchNo,
      @RequestParam String through,
      WebRequest request)
      throws IOException, InterruptedException {
    return repairs.discard(topic, batchNo, through, caller(request));
  }

  @PostMapping("/{topic}/replay")
  Views.Replayed replay(
      @PathVariable String topic,
      @RequestParam String since,
      @RequestParam(required = false) @Nullable String until,
      @RequestParam(required = false) @Nullable String batchNo,
      WebRequest request)
      throws IOException, InterruptedException {
    allowOnly(request, "since", "until", "batchNo");
    return repairs.replay(
        topic,
        RepairOperations.time("since", since),
        until == null ? null : RepairOperations.time("until", until),
        batchNo,
        caller(request));
  }
}

package io.baton.operate;

import org.springframework.web.context.request.RequestContextHolder;
import io.baton.operate.MessageOperations.Name;
import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.NOT_FOUND;
import static org.springframework.http.HttpStatus.PAYLOAD_TOO_LARGE;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;
import io.baton.cluster.Leadership;
import io.baton.dead.DeadLetterBrowser;
import io.baton.ledger.Audit;
import io.baton.ledger.Contents;
import io.baton.ledger.DeadCopies;
import io.baton.ledger.Ledger;
import io.baton.ledger.Repairs;
import io.baton.ledger.Replay;
import io.baton.ledger.Reports;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.broker.DeadQueue;
import io.baton.broker.DeadQueueLock;
import io.baton.message.Envelope;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.Page;
import io.baton.runtime.Node;
import io.baton.runtime.RunningTopic;
import io.baton.runtime.TopicRunner;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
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
  MessageView message(@PathVariable String topic, @RequestParam(required = false) @Nullable String msgID, @RequestParam(required = false) @Nullable String deadID) {
    return messages.message(topic, new Name(msgID, deadID));
  }

  @GetMapping("/{topic}/message/content")
  ContentView content(@PathVariable String topic, @RequestParam(required = false) @Nullable String msgID, @RequestParam(required = false) @Nullable String deadID, @RequestParam(defaultValue = "true") boolean body)
      throws InterruptedException {
    Name name = new Name(msgID, deadID);
    return new ContentView(body ? read(topic, name) : messages.content(topic, name, false), body);
  }

  /** No browser takes it for a page, whatever its producer has labelled it. */
  @GetMapping("/{topic}/message/body")
  ResponseEntity<Resource> body(@PathVariable String topic, @RequestParam(required = false) @Nullable String msgID, @RequestParam(required = false) @Nullable String deadID) throws InterruptedException {
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_OCTET_STREAM)
        .header("Content-Disposition", "attachment; filename=body.bin")
        .body(new ByteArrayResource(read(topic, new Name(msgID, deadID)).message().body()));
  }

  private Contents.Content read(String topic, Name name) throws InterruptedException {
    if (messages.content(topic, name, false).bytes() > Uploads.SMALL_BYTES) {
      if (!largeBodies.tryAcquire(10, TimeUnit.SECONDS)) {
        throw new ResponseStatusException(SERVICE_UNAVAILABLE, "Too many large bodies are being read. Try again.");
      }
      RequestContextHolder.currentRequestAttributes()
          .registerDestructionCallback("batonBody", largeBodies::release, WebRequest.SCOPE_REQUEST);
    }
    return messages.content(topic, name, true);
  }

  @PutMapping("/{topic}/message/body")
  MessageView correct(@PathVariable String topic, @RequestParam(required = false) @Nullable String msgID, @RequestParam(required = false) @Nullable String deadID, HttpServletRequest upload, WebRequest request)
      throws IOException, InterruptedException {
    Name name = new Name(msgID, deadID);
    Uploads.requireFits(upload.getContentLengthLong());
    return uploads.read(
        upload.getInputStream(),
        body -> {
          // An application's filter may have read it as a form.
          if (body.length == 0 && upload.getContentLengthLong() != 0 && upload.getContentType() != null) {
            throw new ResponseStatusException(
                HttpStatus.UNSUPPORTED_MEDIA_TYPE, "Send the body with Content-Type: application/octet-stream.");
          }
          return repairs.correct(topic, name, body, caller(request));
        });
  }

  @GetMapping("/{topic}/batch/messages")
  Page<MessageView> ofBatch(@PathVariable String topic, @RequestParam(required = false) @Nullable String batchNo, @RequestParam(required = false) @Nullable String msgID, @RequestParam(defaultValue = "") String after, @RequestParam(defaultValue = "100") int limit) {
    return messages.ofBatch(topic, batchNo, msgID, after, limit);
  }

  @PostMapping("/{topic}/batch/discard")
  Views.Discarded discard(@PathVariable String topic, @RequestParam(required = false) @Nullable String batchNo, @RequestParam String through, WebRequest request)
      throws IOException, InterruptedException {
    return repairs.discard(topic, batchNo, through, caller(request));
  }

  @PostMapping("/{topic}/replay")
  Views.Replayed replay(@PathVariable String topic, @RequestParam String since, @RequestParam(required = false) @Nullable String until, @RequestParam(required = false) @Nullable String batchNo, WebRequest request)
      throws IOException, InterruptedException {
    allowOnly(request, "since", "until", "batchNo");
    return repairs.replay(
        topic, RepairOperations.time("since", since), until == null ? null : RepairOperations.time("until", until), batchNo, caller(request));
  }
}

package io.baton.operate;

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

/** The HTTP calls on the dead queue. */
@RestController
final class DeadApi extends TopicController {
  private final DeadOperations dead;

  DeadApi(DeadOperations dead) {
    this.dead = dead;
  }

  @GetMapping("/{topic}/dead")
  Views.DeadPage list(@PathVariable String topic, @RequestParam(defaultValue = "0") int after, @RequestParam(defaultValue = "100") int limit)
      throws IOException, InterruptedException {
    return dead.list(topic, after, limit);
  }

  @PostMapping("/{topic}/dead/redrive")
  Views.Redriven redrive(@PathVariable String topic, @RequestParam(required = false) @Nullable String msgID, @RequestParam(required = false) @Nullable String deadID, @RequestParam(required = false) @Nullable String diedOf, WebRequest request)
      throws IOException, InterruptedException {
    allowOnly(request, "msgID", "deadID", "diedOf");
    return dead.redrive(topic, new DeadOperations.Choice(msgID, deadID, diedOf), caller(request));
  }

  @DeleteMapping("/{topic}/dead")
  Views.Deleted delete(@PathVariable String topic, @RequestParam(required = false) @Nullable String msgID, @RequestParam(required = false) @Nullable String deadID, @RequestParam(required = false) @Nullable String diedOf, WebRequest request)
      throws IOException, InterruptedException {
    allowOnly(request, "msgID", "deadID", "diedOf");
    return dead.delete(topic, new DeadOperations.Choice(msgID, deadID, diedOf), caller(request));
  }
}

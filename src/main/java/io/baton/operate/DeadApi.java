package io.baton.operate;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.WebRequest;

/** The HTTP calls on the dead queue. */
@RestController
final class DeadApi extends TopicController {
  private final DeadOperations dead;

  DeadApi(DeadOperations dead) {
    this.dead = dead;
  }

  @GetMapping("/{topic}/dead")
  Views.DeadPage list(
      @PathVariable String topic,
      @RequestParam(defaultValue = "0") int after,
      @RequestParam(defaultValue = "100") int limit)
      throws IOException, InterruptedException {
    return dead.list(topic, after, limit);
  }

  @PostMapping("/{topic}/dead/redrive")
  Views.Redriven redrive(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String msgID,
      @RequestParam(required = false) @Nullable String deadID,
      @RequestParam(required = false) @Nullable String diedOf,
      WebRequest request)
      throws IOException, InterruptedException {
    allowOnly(request, "msgID", "deadID", "diedOf");
    return dead.redrive(topic, new DeadOperations.Choice(msgID, deadID, diedOf), caller(request));
  }

  @DeleteMapping("/{topic}/dead")
  Views.Deleted delete(
      @PathVariable String topic,
      @RequestParam(required = false) @Nullable String msgID,
      @RequestParam(required = false) @Nullable String deadID,
      @RequestParam(required = false) @Nullable String diedOf,
      WebRequest request)
      throws IOException, InterruptedException {
    allowOnly(request, "msgID", "deadID", "diedOf");
    return dead.delete(topic, new DeadOperations.Choice(msgID, deadID, diedOf), caller(request));
  }
}

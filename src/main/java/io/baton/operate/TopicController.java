package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;

import io.baton.broker.DeadQueueLock;
import io.baton.support.Text;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.server.ResponseStatusException;

/** What the API's controllers share: who is calling, and the answers when a server is away. */
@RequestMapping("/api/topics")
abstract class TopicController {
  /** Any act takes the parameter "reason". */
  static Acts.Caller caller(WebRequest request) {
    return new Acts.Caller(
        String.valueOf(request.getAttribute(ApiGuard.WHO, WebRequest.SCOPE_REQUEST)),
        request.getParameter("reason"));
  }

  /** For an act that takes all where a parameter is left out, as a mistyped one would be. */
  static void allowOnly(WebRequest request, String... names) {
    List<String> allowed = Stream.concat(Stream.of(names), Stream.of("reason")).toList();
    if (!allowed.containsAll(request.getParameterMap().keySet())) {
      throw new ResponseStatusException(
          BAD_REQUEST, "The only parameters are " + String.join(", ", allowed) + ".");
    }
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

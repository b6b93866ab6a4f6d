package io.baton.route;

import static io.baton.route.Loss.when;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.model.AggregateDefinition;
import org.apache.camel.model.CatchDefinition;
import org.apache.camel.model.CircuitBreakerDefinition;
import org.apache.camel.model.DynamicRouterDefinition;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ExpressionSubElementDefinition;
import org.apache.camel.model.IdempotentConsumerDefinition;
import org.apache.camel.model.LogDefinition;
import org.apache.camel.model.LoopDefinition;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.ResequenceDefinition;
import org.apache.camel.model.RollbackDefinition;
import org.apache.camel.model.RoutingSlipDefinition;
import org.apache.camel.model.SagaDefinition;
import org.apache.camel.model.SamplingDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.StopDefinition;
import org.apache.camel.model.ThrowExceptionDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.apache.camel.model.language.ConstantExpression;
import org.apache.camel.model.language.ExpressionDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Camel's steps that can succeed without their work.
 *
 * @param resolve fills in the placeholders of the route in which the steps stand
 */
record StepLosses(ModelCamelContext camel, UnaryOperator<String> resolve, boolean transactional) {
  private static final Pattern ALL_COMPUTED = Pattern.compile("\\s*(\\$\\{[^}]*}[\\s,]*)+");
  private static final String RETHROW =
      "End it with throwException, or with stop to drop the message";

  List<Loss> of(ProcessorDefinition<?> step) {
    return Stream.of(defers(step), drops(step), swallows(step), fansOut(step), skips(step))
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<Loss> defers(ProcessorDefinition<?> step) {
    if (step instanceof AggregateDefinition) {
      return when(
          true,
          "returns while the message still waits for its group, so a failure or a crash loses it",
          "Use the topic's setting per-call, or collect them in a table");
    }
    if (step instanceof ResequenceDefinition) {
      return when(
          true,
          "returns while the message still waits in memory, so a failure or a crash loses it",
          "Use the topic's setting sequence.from");
    }
    if (step instanceof WireTapDefinition) {
      return when(
          !onlyLogs(step), "sends a copy on another thread, and ignores its failure", "Use to");
    }
    if (step instanceof OnCompletionDefinition completion) {
      return when(
          !isOn(completion.getOnFailureOnly())
              && !completion.getOutputs().stream().allMatch(this::onlyLogs),
          "runs once the call's result is settled",
          "Move its steps to the end of the route");
    }
    return when(
        step instanceof SagaDefinition saga && saga.getCompletion() != null,
        "runs its completion after the call",
        "Send to that endpoint at the end of the route");
  }

  private Optional<Loss> drops(ProcessorDefinition<?> step) {
    if (step instanceof IdempotentConsumerDefinition once) {
      return when(
          !isOff(once.getSkipDuplicate()) && (transactional || !isOff(once.getEager())),
          "records the id before the work is safe, and can take the next attempt for a duplicate",
          transactional
              ? "Remove it, and let msg-id find the duplicates"
              : "Set eager to false, or let msg-id find the duplicates");
    }
    if (step instanceof LoopDefinition loop) {
      return when(
          isOn(loop.getBreakOnShutdown()),
          "ends early when the route stops",
          "Remove breakOnShutdown");
    }
    return when(
        step instanceof SamplingDefinition,
        "drops messages by time or count, the next attempt at a failed one included",
        "Use filter");
  }

  private Optional<Loss> swallows(ProcessorDefinition<?> step) {
    if (step instanceof CatchDefinition) {
      return when(!decides(step.getOutputs()), "turns a failure into a success", RETHROW);
    }
    if (step instanceof OnExceptionDefinition clause) {
      return continues(clause)
          ? when(true, "goes on after a step that has failed", "Remove continued")
          : when(
              mayHold(clause.getHandled()) && !decides(clause.getOutputs()),
              "turns a failure into a success",
              "Remove handled, or end it with stop to drop the message");
    }
    if (step instanceof CircuitBreakerDefinition breaker) {
      var fallback = breaker.getOnFallback();
      return when(
              sortsExceptions(breaker),
              "takes the exceptions that it ignores or does not record for successes",
              "Remove ignoreException and recordException")
          .or(
              () ->
                  when(
                      fallback != null
                          && !fallback.getOutputs().isEmpty()
                          && !decides(fallback.getOutputs()),
                      "has an onFallback, which turns a failure or an open circuit into a success",
                      "Remove onFallback"));
    }
    if (step instanceof RollbackDefinition rollback) {
      SplitDefinition split =
          ProcessorDefinitionHelper.findFirstParentOfType(SplitDefinition.class, step, true);
      return when(
          split != null
              && !isOn(split.getStopOnException())
              && (isOn(rollback.getMarkRollbackOnly()) || isOn(rollback.getMarkRollbackOnlyLast())),
          "marks only one part of its split, which goes on as if nothing had happened",
          "Use throwException");
    }
    return when(
        step instanceof EnrichDefinition enrich && isOn(enrich.getAggregateOnException()),
        "leaves a failure to its aggregationStrategy, which may drop it",
        "Remove aggregateOnException");
  }

  boolean continues(OnExceptionDefinition clause) {
    return mayHold(clause.getContinued());
  }

  private boolean sortsExceptions(CircuitBreakerDefinition breaker) {
    return RouteSteps.configurations(camel, breaker, resolve)
        .anyMatch(c -> !c.getIgnoreExceptions().isEmpty() || !c.getRecordExceptions().isEmpty());
  }

  /** With Camel's own strategy, a part's failure fails the whole, stopOnException or not. */
  private Optional<Loss> fansOut(ProcessorDefinition<?> step) {
    if (step instanceof SplitDefinition s) {
      return fansOut(
          s.getTimeout(),
          s.getAggregationStrategy() != null || s.getAggregationStrategyBean() != null,
          s.getStopOnException());
    }
    if (step instanceof MulticastDefinition m) {
      return fansOut(
          m.getTimeout(),
          m.getAggregationStrategy() != null || m.getAggregationStrategyBean() != null,
          m.getStopOnException());
    }
    if (step instanceof RecipientListDefinition<?> r) {
      return fansOut(
          r.getTimeout(),
          r.getAggregationStrategy() != null || r.getAggregationStrategyBean() != null,
          r.getStopOnException());
    }
    return Optional.empty();
  }

  private Optional<Loss> fansOut(
      @Nullable String timeout, boolean ownStrategy, @Nullable String stops) {
    return when(
            timeout != null && !resolve.apply(timeout).matches("0+\\D*|-.*"),
            "goes on at its timeout without the parts that have not ended",
            "Remove its timeout, since the topic has one")
        .or(
            () ->
                when(
                    ownStrategy && !isOn(stops),
                    "leaves a part's failure to its aggregationStrategy, which may drop it",
                    "Set stopOnException to true"));
  }

  /**
   * Whether it is an outermost split, in which a part can go before an earlier one has succeeded.
   */
  boolean letsPartsOvertake(ProcessorDefinition<?> step) {
    return step instanceof SplitDefinition split
        && ProcessorDefinitionHelper.findFirstParentOfType(SplitDefinition.class, step, true)
            == null
        && (!isOn(split.getStopOnException()) || isOn(split.getParallelProcessing()));
  }

  private Optional<Loss> skips(ProcessorDefinition<?> step) {
    String ignores = null;
    if (step instanceof ToDynamicDefinition send) {
      ignores = send.getIgnoreInvalidEndpoint();
    } else if (step instanceof EnrichDefinition enrich) {
      ignores = enrich.getIgnoreInvalidEndpoint();
    } else if (step instanceof RecipientListDefinition<?> list) {
      ignores = list.getIgnoreInvalidEndpoints();
    } else if (step instanceof RoutingSlipDefinition<?> slip) {
      ignores = slip.getIgnoreInvalidEndpoints();
    } else if (step instanceof DynamicRouterDefinition<?> router) {
      ignores = router.getIgnoreInvalidEndpoints();
    }
    return when(
        isOn(ignores),
        "passes over an endpoint that cannot be used",
        "Remove the option that ignores invalid endpoints");
  }

  /** Camel sends nothing, and succeeds, when the expression for a step's endpoint gives nothing. */
  Optional<Loss> ofUncheckedAddress(ProcessorDefinition<?> step) {
    ExpressionDefinition address = RouteSteps.addressExpression(step);
    boolean mayBeEmpty;
    if (step instanceof ToDynamicDefinition send && !(step instanceof WireTapDefinition)) {
      mayBeEmpty = ALL_COMPUTED.matcher(resolve.apply(send.getUri())).matches();
    } else if (address == null || address instanceof ConstantExpression) {
      mayBeEmpty = false;
    } else {
      mayBeEmpty =
          !"simple".equals(address.getLanguage())
              || ALL_COMPUTED.matcher(resolve.apply(address.getExpression())).matches();
    }
    return when(
        mayBeEmpty,
        "sends nothing when its expression gives no endpoint",
        "Put a validate step before it");
  }

  /** Whether steps that follow a failure fail again, or drop the message in so many words. */
  private static boolean decides(List<ProcessorDefinition<?>> steps) {
    return steps.stream()
        .anyMatch(
            step ->
                step instanceof ThrowExceptionDefinition
                    || step instanceof RollbackDefinition
                    || step instanceof StopDefinition);
  }

  private boolean onlyLogs(ProcessorDefinition<?> step) {
    String target = RouteSteps.target(step);
    return step instanceof LogDefinition
        || (target != null && resolve.apply(target).startsWith("log:"));
  }

  private boolean mayHold(@Nullable ExpressionSubElementDefinition predicate) {
    return predicate != null && !isOff(predicate.getExpressionType().getExpression());
  }

  boolean isOn(@Nullable String flag) {
    return flag != null && resolve.apply(flag).strip().equalsIgnoreCase("true");
  }

  private boolean isOff(@Nullable String flag) {
    return flag != null && resolve.apply(flag).strip().equalsIgnoreCase("false");
  }
}

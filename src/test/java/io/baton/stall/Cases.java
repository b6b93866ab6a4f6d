package io.baton.stall;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.Executable;
import org.opentest4j.TestAbortedException;

/** Cases that share nodes. They run side by side, and each passes or fails as a test of its own. */
public final class Cases {
  /** A case that is under way. Its result is what it threw, or null. */
  public record Case(String name, CompletableFuture<Throwable> result) {}

  private final List<Case> cases = new ArrayList<>();

  /** Starts a case once those that it comes after have ended, whether or not they passed. */
  public Case add(String name, Executable body, Case... after) {
    CompletableFuture<?>[] earlier =
        Stream.of(after).map(Case::result).toArray(CompletableFuture<?>[]::new);
    Case added =
        new Case(
            name,
            CompletableFuture.allOf(earlier)
                .thenApplyAsync(ended -> run(body), job -> new Thread(job, name).start()));
    cases.add(added);
    return added;
  }

  /** Starts a case once all that were added before it have ended. */
  public void addLast(String name, Executable body) {
    add(name, body, cases.toArray(Case[]::new));
  }

  public Stream<DynamicTest> tests() {
    return cases.stream().map(one -> DynamicTest.dynamicTest(one.name(), () -> report(one)));
  }

  private static Throwable run(Executable body) {
    try {
      body.execute();
      return null;
    } catch (Throwable failure) {
      return failure;
    }
  }

  /** Maven only numbers dynamic tests, so the failure carries the name. */
  private static void report(Case one) {
    Throwable failure = one.result().join();
    if (failure instanceof TestAbortedException skipped) {
      throw skipped;
    }
    if (failure != null) {
      throw new AssertionError(one.name() + ": " + failure, failure);
    }
  }
}

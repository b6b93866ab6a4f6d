/**
 * One attempt at the handler, and what follows it. {@link io.baton.call.HandlerInvoker} takes a
 * lane's head to the {@link io.baton.call.Handler}. A success goes to the {@link
 * io.baton.call.FinishRecorder}, and a failure to the {@link io.baton.call.FailureRecorder}, which
 * counts the attempt. Numbered invariants are those of {@link io.baton.lane}.
 */
@NullMarked
package io.baton.call;

import org.jspecify.annotations.NullMarked;

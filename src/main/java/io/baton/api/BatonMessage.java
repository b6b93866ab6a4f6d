package io.baton.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message, as a {@link BatonListener} gets it.
 *
 * @param msgID what identifies it
 * @param batchNo its batch, or null if it has none
 * @param position 1, 2, 3 and so on, in the batch's order of handling
 * @param epoch rises whenever the batch changes its owner
 * @param attempt 1 on the first try, and one more after each failure that counted
 * @param headers the producer's, and those that Baton adds
 * @param body the bytes as they were published, which must not be changed
 */
@SuppressWarnings("ArrayRecordComponent") // A body is too large to copy.
public record BatonMessage(
    String msgID,
    @Nullable String batchNo,
    long position,
    long epoch,
    int attempt,
    Map<String, Object> headers,
    byte[] body) {}

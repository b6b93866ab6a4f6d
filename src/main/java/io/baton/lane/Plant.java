package io.baton.lane;

import io.baton.broker.DeadQueue;
import io.baton.ledger.Ledger;
import io.baton.support.Memory;
import io.baton.support.Outage;
import io.baton.support.Pipe;
import io.baton.topic.Topic;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * What a topic's lanes work with, from one tenure to the next.
 *
 * @param transactions on the user's pool, for a transactional handler; otherwise null
 * @param linger how long an idle batch keeps its lane and its claim
 */
public record Plant(
    Topic topic,
    Ledger ledger,
    Outage database,
    DeadQueue dead,
    Pipe delivery,
    Pipe retry,
    Pipe handler,
    @Nullable TransactionTemplate transactions,
    Calls calls,
    CallTimes times,
    Memory memory,
    Duration linger) {}

package io.baton.runtime;

import io.baton.cluster.ClusterView;
import io.baton.cluster.NodeIdentity;
import io.baton.config.Topic;
import io.baton.dead.DeadLetterBrowser;
import io.baton.intake.Submitter;
import io.baton.ledger.Ledger;

/** What a started topic offers an operator. */
public record RunningTopic(
    Topic topic,
    NodeIdentity self,
    Ledger ledger,
    ClusterView cluster,
    TopicHealth health,
    Submitter submitter,
    DeadLetterBrowser dead) {}

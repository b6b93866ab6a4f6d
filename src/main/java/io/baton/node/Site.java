package io.baton.node;

import io.baton.broker.Broker;
import io.baton.broker.Containers;
import io.baton.handler.HandlerChecks;
import io.baton.ledger.Database;
import io.baton.support.Exit;
import io.baton.topic.Routes;
import io.baton.topic.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.camel.CamelContext;
import org.springframework.transaction.PlatformTransactionManager;

/** What all topics of this node share. */
record Site(
    Settings settings,
    String nodeId,
    CamelContext camel,
    Routes routes,
    HandlerChecks checks,
    Broker broker,
    Containers containers,
    Database database,
    PlatformTransactionManager transactions,
    MeterRegistry meters,
    Exit exit) {}

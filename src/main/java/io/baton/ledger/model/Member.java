package io.baton.ledger.model;

/** One membership of a node in a topic. A node that was expelled comes back as a new member. */
public record Member(long id, String nodeId, String nodeIp) {}

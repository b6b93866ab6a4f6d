package io.baton.operate;

/** All that an operator can ask and order, for the ways in that offer all of it. */
record Services(
    Lookup lookup,
    Acts acts,
    Operations topics,
    MessageOperations messages,
    RepairOperations repairs,
    DeadOperations dead) {}

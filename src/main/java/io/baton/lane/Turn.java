package io.baton.lane;

import io.baton.ledger.Stored;
import io.baton.ledger.Trouble;

/** A lane's head on its way through the handler. */
record Turn(Lane lane, Stored message, Trouble trouble) {}

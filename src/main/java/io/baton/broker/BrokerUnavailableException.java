package io.baton.broker;

import java.net.ConnectException;

/**
 * The broker that a handler publishes to is out of reach, has an alarm, or has a full queue. None
 * of that is the message's fault, so it counts as a failure to connect.
 */
public final class BrokerUnavailableException extends ConnectException {
  BrokerUnavailableException(String message) {
    super(message);
  }
}

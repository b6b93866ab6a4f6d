/** Everything that speaks AMQP: connections, queues, consumers, publishes and the last will. */
@NullMarked
package io.baton.broker;

import org.jspecify.annotations.NullMarked;

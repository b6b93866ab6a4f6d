/**
 * Which node may handle which batch. A {@link io.baton.cluster.Strategy} grants this node a tenure
 * and ends it, and an {@link io.baton.cluster.Engine} does the work for as long as it lasts. There
 * are two protocols: {@link io.baton.cluster.claim} and {@link io.baton.cluster.leader}.
 */
@NullMarked
package io.baton.cluster;

import org.jspecify.annotations.NullMarked;

/**
 * All SQL. Three fences keep writers apart, each a row that a writer must lock to go on:
 *
 * <ul>
 *   <li>{@code baton_topic}: only the storer with the latest term adds messages.
 *   <li>{@code baton_epoch}: claims and releases happen one at a time, so epochs only rise.
 *   <li>{@code baton_tally}: a member finishes messages only while its rows exist. Expelling it
 *       deletes them, and only then can another member take its claims.
 * </ul>
 *
 * <p>The hot path never holds two of them, so storing, claiming and finishing run side by side.
 * Every write may be repeated after a commit whose outcome is unknown.
 *
 * <p>A batch's waiting messages have consecutive positions, up to its tail. Only the head leaves.
 *
 * <p>The models in {@code src/test/model} show what breaks without each fence: see docs/model.md.
 */
@NullMarked
package io.baton.ledger;

import org.jspecify.annotations.NullMarked;

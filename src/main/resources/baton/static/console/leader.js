// Under `pinned` and `lowest-ip`, only the leader knows a topic's batches. A standby points to it.
import { topicApi } from './api.js';
import { h } from './dom.js';

/** By a leader's id, whether it is the node that serves this page. */
const isThisNode = new Map();

export async function isStandby({ topic, strategy, leader }) {
  if (strategy === 'claim') return false;
  if (leader == null) return true;
  if (!isThisNode.has(leader)) {
    const { items } = await topicApi(topic).get('/nodes');
    const node = items.find(({ id, state }) => id === leader && state === 'leader');
    // Only the leader itself knows how many batches it has.
    if (node) isThisNode.set(leader, node.batches != null);
  }
  return !isThisNode.get(leader);
}

/** A sentence with a link to this view on the leader, which is taken to use the same port. */
export function leaderLink({ counts: { leader, leaderIp } }) {
  if (leader == null) return 'No node leads, so none knows the batches. Messages wait in the intake.';
  const url = new URL(location);
  url.hostname = leaderIp.includes(':') ? `[${leaderIp}]` : leaderIp;
  return ['Only the leader knows the batches and messages. ', h('a', { href: url }, `Open ${leader} at ${leaderIp}`)];
}

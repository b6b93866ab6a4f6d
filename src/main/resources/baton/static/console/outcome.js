// A node that accepts an order has not yet carried it out. This watches what becomes of the messages.
import { notify } from './order.js';
import { id, plural } from './parts.js';

const WATCH_MILLIS = 5000;
const STEP_MILLIS = 300;

export const delay = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/** Reads until the answer is `settled` or the time is up, and resolves to the last answer. */
async function watch(read, settled) {
  const deadline = Date.now() + WATCH_MILLIS;
  let answer = await read();
  while (!settled(answer) && Date.now() < deadline) {
    await delay(STEP_MILLIS);
    answer = await read();
  }
  return answer;
}

/** Why no handler is called now, as the end of a sentence, or nothing if one may be. */
export async function whyNoCalls({ api }) {
  const { paused, handler } = await api.get('');
  if (paused) return 'the topic is paused. It goes on when you resume it.';
  return handler === 'down' && 'the handler is down. It goes on when the outage has ended.';
}

/** Tells how the next attempt at a message ends. `before` is the message as the order found it. */
export async function reportAttempt(topic, before, ...done) {
  const { msgID } = before;
  const hasEnded = (now) => now && now.finishedAt !== before.finishedAt && now.finishedAt != null;
  const hasFailed = (now) => now?.state === 'waiting' && now.attempts > before.attempts;
  const read = () => topic.api.find('/message', { msgID });
  const obstacle = await whyNoCalls(topic);
  if (!obstacle) notify('pending', done, 'Waiting for the handler to take ', id(msgID), '…');
  const now = await watch(read, (now) => obstacle || hasEnded(now) || hasFailed(now));
  if (hasEnded(now) && now.state === 'handled') {
    notify('done', done, id(msgID), ' was handled.');
  } else if (hasEnded(now)) {
    notify('warning', done, id(msgID), ` is ${now.state}: `, now.lastError);
  } else if (hasFailed(now)) {
    notify('warning', done, id(msgID), ' failed again: ', now.lastError);
  } else {
    notify('warning', done, id(msgID), ' has not been handled yet', obstacle ? `, since ${obstacle}` : '.');
  }
}

/** Watches for as long as the number of parked batches falls. */
export async function reportRetryAll(topic, retried) {
  const batches = plural(retried, 'batch', 'batches');
  const obstacle = await whyNoCalls(topic);
  if (obstacle) return notify('warning', `${batches} will be tried, but ${obstacle}`);
  const read = async () => (await topic.api.get('')).parked;
  let parked = await read();
  for (let before = Infinity; parked > 0 && parked < before; ) {
    notify('pending', `Trying ${batches}. Still parked: ${parked}.`);
    before = parked;
    parked = await watch(read, (now) => now < before);
  }
  if (parked > 0) return notify('warning', `Retried ${batches}. Still parked: ${parked}.`);
  return notify('done', `Retried ${batches}. None is parked now.`);
}

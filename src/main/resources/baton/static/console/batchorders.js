// The orders on batches and on the messages that wait in them.
import { field, notify, order } from './order.js';
import { reportAttempt, reportRetryAll, whyNoCalls } from './outcome.js';
import { id, plural } from './parts.js';

const HOUR_MILLIS = 3_600_000;

export const retry = (topic, { batchNo, head: { msgID } }) =>
  order({
    verb: 'Retry',
    question: 'Try this message now?',
    consequence: [id(msgID), ' goes to the handler again.'],
  }, async ({ reason }) => {
    const before = await topic.api.get('/message', { msgID });
    await topic.api.post('/batch/retry', { batchNo, msgID, reason });
    await reportAttempt(topic, before);
  });

export const retryAll = (topic) =>
  order({
    verb: 'Retry all',
    question: 'Try all stuck batches now?',
    consequence: 'The first message of every parked or retrying batch goes to the handler again.',
  }, async ({ reason }) => {
    const { retried } = await topic.api.post('/batches/retry', { reason });
    await reportRetryAll(topic, retried);
  });

export const skip = (topic, { batchNo, head: { msgID } }) =>
  order({
    verb: 'Skip',
    question: 'Skip this message?',
    consequence: [id(msgID), ' moves to the dead queue, and its batch goes on without it. ',
      'If you redrive it later, it joins the end of the batch.'],
    destroys: true,
  }, async ({ reason }) => {
    const message = await topic.api.post('/batch/skip', { batchNo, msgID, reason });
    if (message.finishedAt) return notify('done', id(msgID), ' is in the dead queue.');
    const obstacle = await whyNoCalls(topic);
    return notify('warning', id(msgID), ' has not been skipped yet',
      obstacle ? `, since ${obstacle}` : '.', ' The order stands.');
  });

export const skipGap = ({ api }, { batchNo, gap }) =>
  order({
    verb: 'Skip the gap',
    question: 'Go on without the missing messages?',
    consequence: [id(batchNo), ` stops waiting for number ${gap.missing}, and goes on at ${gap.firstEarly}. `,
      'A skipped number that comes later goes to the dead queue.'],
    destroys: true,
  }, async ({ reason }) => {
    await api.post('/batch/skip-gap', { batchNo, missing: gap.missing, reason });
    notify('done', id(batchNo), ` goes on at number ${gap.firstEarly}.`);
  });

export const discard = ({ api }, { batchNo, msgID }) =>
  order({
    verb: 'Discard',
    question: 'Discard up to this message?',
    consequence: [id(msgID), batchNo != null && [' and all that wait before it in ', id(batchNo)],
      ' will be finished without a call to the handler. Nothing goes to the dead queue.'],
    destroys: true,
  }, async ({ reason }) => {
    const { discarded } = await api.post('/batch/discard', { batchNo, through: msgID, reason });
    notify('done', `${plural(discarded, 'message')} discarded.`);
  });

/** Replays one batch, or without `batchNo` the whole topic. */
export const replay = ({ name, api }, batchNo) =>
  order({
    verb: 'Replay',
    question: batchNo == null ? 'Replay the whole topic?' : 'Replay this batch?',
    consequence: ['The archived messages of ', id(batchNo ?? name),
      ' that finished in this time go to the handler again, in order, behind those that wait.'],
    fields: [
      timeField('From', { name: 'since', value: localTime(Date.now() - HOUR_MILLIS), required: true }),
      timeField('Until (empty for now)', { name: 'until' }),
    ],
    destroys: true,
  }, async ({ since, until, reason }) => {
    const instant = (local) => (local ? new Date(local).toISOString() : null);
    const { replayed, passedOver } =
      await api.post('/replay', { since: instant(since), until: instant(until), batchNo, reason });
    notify(replayed > 0 && passedOver === 0 ? 'done' : 'warning',
      `${plural(replayed, 'message')} queued for replay.`,
      passedOver > 0 && ` Passed over, since they wait already: ${passedOver}.`);
  });

const timeField = (label, attributes) => field(label, { type: 'datetime-local', step: 1, ...attributes });

/** As such a field wants it: in the browser's time zone, without saying so. */
const localTime = (millis) =>
  new Date(millis - new Date(millis).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);

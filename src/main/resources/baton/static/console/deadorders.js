// The orders on dead messages.
import { field, notify, order } from './order.js';
import { delay, reportAttempt } from './outcome.js';
import { id, plural } from './parts.js';
import { go, view } from './view.js';

/** The intake refuses an unreadable message as soon as it gets it. */
const BOUNCE_MILLIS = 1500;

const JOINS = 'joins the end of its batch. One that is still unreadable comes back.';

const diedOfField = () =>
  field('Whose reason for dying contains', { name: 'diedOf', required: true, pattern: '.*\\S.*', autocomplete: 'off' });

export const redriveOne = (topic, { msgID, deadID }) =>
  order({
    verb: 'Redrive',
    question: 'Redrive this message?',
    consequence: [msgID ? id(msgID) : 'It', ` ${JOINS}`],
  }, async ({ reason }) => {
    const known = msgID && !topic.standby && (await topic.api.find('/message', { msgID }));
    const outcome = await redrive(topic, { ...selector(msgID, deadID), reason });
    closeIfOpen(deadID);
    if (known && outcome.back === 0) await reportAttempt(topic, { ...known, attempts: 0 }, 'Redriven. ');
    else report(outcome);
  });

export const redriveAll = (topic) =>
  order({
    verb: 'Redrive all',
    question: 'Redrive the whole dead queue?',
    consequence: `Each message ${JOINS}`,
  }, async ({ reason }) => report(await redrive(topic, { reason })));

export const redriveByReason = (topic) =>
  order({
    verb: 'Redrive',
    question: 'Redrive dead messages by their reason?',
    consequence: `Each message that matches ${JOINS}`,
    fields: [diedOfField()],
  }, async ({ diedOf, reason }) => report(await redrive(topic, { diedOf, reason })));

/** Resolves to how many were `redriven`, and how many more are dead than should be: those came `back`. */
async function redrive({ api }, query) {
  const total = async () => (await api.get('/dead', { limit: 1 })).total;
  const before = await total();
  const { redriven } = await api.post('/dead/redrive', query);
  if (redriven === 0) return { redriven, back: 0 };
  notify('pending', `${plural(redriven, 'message')} sent to the intake. Watching the dead queue…`);
  await delay(BOUNCE_MILLIS);
  return { redriven, back: Math.max(0, (await total()) - Math.max(0, before - redriven)) };
}

function report({ redriven, back }) {
  const sent = `${plural(redriven, 'message')} sent to the intake`;
  if (redriven === 0) notify('warning', 'No dead message matches.');
  else if (back > 0) notify('warning', `${sent}, but ${back} came back or died meanwhile. The dead queue says why.`);
  else notify('done', `${sent}. None has come back so far.`);
}

export const deleteOne = (topic, { msgID, deadID }) =>
  order({
    verb: 'Delete',
    question: 'Delete this message?',
    consequence: [msgID ? id(msgID) : 'It', ' leaves the dead queue for good, and cannot be redriven.'],
    destroys: true,
  }, async ({ reason }) => {
    await remove(topic, { ...selector(msgID, deadID), reason });
    closeIfOpen(deadID);
  });

export const deleteByReason = (topic) =>
  order({
    verb: 'Delete',
    question: 'Delete dead messages by their reason?',
    consequence: 'Each message that matches leaves the dead queue for good, on whichever page it is.',
    fields: [diedOfField()],
    destroys: true,
  }, ({ diedOf, reason }) => remove(topic, { diedOf, reason }));

async function remove({ api }, query) {
  const { deleted } = await api.delete('/dead', query);
  if (deleted === 0) notify('warning', 'No dead message matches.');
  else notify('done', `${plural(deleted, 'message')} deleted.`);
}

/** Never empty, since a redrive that names no message takes them all. */
const selector = (msgID, deadID) => (deadID ? { deadID } : { msgID: msgID ?? '' });

/** A deadID names nothing once its message has left the queue. */
function closeIfOpen(deadID) {
  if (deadID && view().get('deadID') === deadID) go({ deadID: null });
}

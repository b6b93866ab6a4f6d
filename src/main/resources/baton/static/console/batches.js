// The list of batches, and the buttons that free one.
import { $, button, h, show } from './dom.js';
import {
  actions, ask, badge, cell, count, empty, faint, heading, id, notify, order, pager, problem, small,
  table, time,
} from './parts.js';

const PAGE = 20;

/** Lists the parked batches, the waiting ones, or those of one node. */
export function batchesPanel(api, signal) {
  let filter = { state: 'parked' };
  let trail = [];
  let latest = 0;

  async function refresh() {
    const turn = ++latest;
    const content = await api
      .get('/batches', { ...filter, after: trail.at(-1), limit: PAGE })
      .then(list, problem);
    if (turn !== latest || signal.aborted) return;
    show($('batches'),
      heading('Batches',
        h('div', { class: 'tabs' },
          tab('Parked', { state: 'parked' }),
          tab('Waiting', { state: 'waiting' }),
          filter.owner && tab(`Owned by ${filter.owner}`, filter))),
      content);
  }

  function go(newFilter, newTrail = []) {
    filter = newFilter;
    trail = newTrail;
    return refresh();
  }

  const tab = (label, choice) =>
    button(label, () => go(choice), { 'aria-pressed': `${choice.state === filter.state}` });

  const list = ({ items, next }) => [
    items.length
      ? batchTable(api, items)
      : empty(trail.length ? 'No more batches.' : `No batch is ${filter.state ?? 'owned by this node'}.`),
    pager(trail, next, (newTrail) => go(filter, newTrail)),
  ];

  async function showOwnedBy(owner) {
    await go({ owner });
    $('batches').scrollIntoView({ block: 'nearest' });
  }

  return { refresh, showOwnedBy };
}

export const batchTable = (api, batches) =>
  table(['Batch', 'State', 'Backlog', 'Head', 'Error', 'Owner', ''], batches.map((batch) => row(api, batch)));

function row(api, batch) {
  const { batchNo, state, backlog, head, gap, owner, ownerIp } = batch;
  const failed = head?.attempts > 0;
  return h('tr', { 'data-key': JSON.stringify([batchNo, head?.msgID]) },
    cell(id(batchNo)),
    cell(badge(state)),
    cell(count(backlog)),
    cell(head ? [id(head.msgID), small('stored ', time(head.storedAt))] : faint('none')),
    h('td', { class: 'wide' },
      failed && [
        h('div', { class: 'error' }, head.lastError),
        small(`Attempt ${head.attempts} failed`, head.nextAttemptAt && ['; next at ', time(head.nextAttemptAt)]),
      ],
      gap && [
        h('div', { class: 'error' }, gap.error),
        small(`Number ${gap.firstEarly} waits behind it: `, id(gap.firstEarlyMsgID)),
      ]),
    cell(owner == null ? faint('none') : [h('span', { class: 'name' }, owner), small(ownerIp)]),
    cell(actions(
      failed && button('Retry', () => retry(api, batch)),
      head && button('Skip', () => skip(api, batch), { class: 'danger' }),
      gap && button('Skip the gap', () => skipGap(api, batch), { class: 'danger' }))));
}

const retry = (api, { batchNo, head }) =>
  order(async () => {
    await api.post('/batch/retry', { batchNo, msgID: head.msgID });
    notify('done', 'Trying ', id(head.msgID), ' again.');
  });

async function skip(api, { batchNo, head: { msgID } }) {
  const agreed = await ask('Skip', 'Skip this message?',
    id(msgID), ' moves to the dead queue, and its batch goes on without it. ',
    'If you redrive it later, it joins the end of the batch.');
  if (!agreed) return;
  await order(async () => {
    const message = await api.post('/batch/skip', { batchNo, msgID });
    if (message.finishedAt) {
      notify('done', id(msgID), ' is in the dead queue.');
    } else {
      notify('warning', 'The owner has not skipped ', id(msgID), ' yet. The order stands.');
    }
  });
}

async function skipGap(api, { batchNo, gap }) {
  const agreed = await ask('Skip the gap', 'Go on without the missing messages?',
    id(batchNo), ` stops waiting for number ${gap.missing}, and goes on at ${gap.firstEarly}. `,
    'A skipped number that comes later goes to the dead queue.');
  if (!agreed) return;
  await order(async () => {
    await api.post('/batch/skip-gap', { batchNo, missing: gap.missing });
    notify('done', id(batchNo), ` goes on at number ${gap.firstEarly}.`);
  });
}

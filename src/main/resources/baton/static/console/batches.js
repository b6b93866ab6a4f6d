// The list of batches, and the buttons that free one.
import { retry, retryAll, skip, skipGap } from './batchorders.js';
import { button, h } from './dom.js';
import { leaderLink } from './leader.js';
import { orderButton } from './order.js';
import { panel } from './panel.js';
import {
  actions, badge, batchLink, cell, count, empty, errorText, faint, heading, id, messageLink, page,
  pager, problem, small, table, time, wideCell,
} from './parts.js';
import { go, view } from './view.js';

/** Lists the parked batches, the waiting ones, or those of one node. */
export function batchesPanel(topic) {
  async function load() {
    if (topic.standby) return [heading('Batches'), empty(leaderLink(topic))];
    const owner = view().get('owner');
    const state = owner ? null : (view().get('tab') ?? 'parked');
    const tab = (label, choice) =>
      button(label, () => choice && go({ tab: choice, owner: null, after: null }),
        { 'aria-pressed': `${choice === state}` });
    const list = ({ items, next }) => [
      items.length
        ? batchTable(topic, items)
        : empty(view().has('after') ? 'No more batches.' : `No batch is ${state ?? 'owned by this node'}.`),
      pager('after', next),
    ];
    const content = await topic.api.get('/batches', { state, owner, ...page('after') }).then(list, problem);
    return [
      heading('Batches',
        h('div', { class: 'tabs' },
          tab('Parked', 'parked'), tab('Waiting', 'waiting'), owner && tab(`Owned by ${owner}`, null)),
        actions(topic.counts.waiting > 0 && orderButton('Retry all', () => retryAll(topic)))),
      content,
    ];
  }

  return panel(topic, 'batches', load, () => view().get('owner'));
}

export const batchTable = (topic, batches) =>
  table(['Batch', 'State', 'Backlog', 'Head', 'Error', 'Owner', ''], batches.map((batch) => row(topic, batch)));

function row(topic, batch) {
  const { batchNo, state, backlog, head, gap, owner, ownerIp } = batch;
  const failed = head?.attempts > 0;
  return h('tr', { 'data-key': JSON.stringify([batchNo, head?.msgID]) },
    cell(batchLink(batchNo)),
    cell(badge(state)),
    cell(count(backlog)),
    cell(head ? [messageLink(head), small('stored ', time(head.storedAt))] : faint('none')),
    wideCell(
      failed && [
        errorText(head.lastError),
        small(`Attempt ${head.attempts} failed`, head.failedOn && ` on ${head.failedOn}`,
          head.nextAttemptAt && ['; next at ', time(head.nextAttemptAt)]),
      ],
      gap && [errorText(gap.error), small(`Number ${gap.firstEarly} waits behind it: `, id(gap.firstEarlyMsgID))]),
    cell(owner == null ? faint('none') : [h('span', { class: 'name' }, owner), small(ownerIp)]),
    cell(actions(
      failed && orderButton('Retry', () => retry(topic, batch)),
      head && orderButton('Skip', () => skip(topic, batch), { class: 'danger' }),
      gap && orderButton('Skip the gap', () => skipGap(topic, batch), { class: 'danger' }))));
}

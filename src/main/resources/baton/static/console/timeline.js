// A batch's archived and waiting messages, in their order.
import { discard, replay } from './batchorders.js';
import { h } from './dom.js';
import { leaderLink } from './leader.js';
import { orderButton } from './order.js';
import { panel } from './panel.js';
import {
  actions, badge, batchLink, cell, closeButton, empty, errorText, faint, heading, id, messageLink, page,
  pager, problem, small, table, time, wideCell,
} from './parts.js';
import { view } from './view.js';

export function timelinePanel(topic) {
  const list = ({ items, next }) => [
    items.length ? messageTable(topic, items) : empty('No message of this batch waits or is archived.'),
    pager('batchAfter', next),
  ];

  async function load() {
    const batchNo = view().get('batch');
    return batchNo && [
      heading('Timeline', id(batchNo),
        actions(topic.isClaim && orderButton('Replay', () => replay(topic, batchNo)), closeButton('batch', 'batchAfter'))),
      topic.standby
        ? empty(leaderLink(topic))
        : await topic.api.get('/batch/messages', { batchNo, ...page('batchAfter') }).then(list, problem),
    ];
  }

  return panel(topic, 'timeline', load, () => view().get('batch'));
}

export const messageTable = (topic, messages) =>
  table(['Message', 'State', 'Batch', 'Attempts', 'Last error', 'Stored', 'Finished', ''],
    messages.map((message) => row(topic, message)));

function row(topic, message) {
  const { msgID, state, batchNo, position, attempts, lastError, failedOn, storedAt, finishedAt, node, nodeIp } = message;
  return h('tr', { 'data-key': JSON.stringify([msgID, position]) },
    cell(messageLink(message)),
    cell(badge(state)),
    cell(batchLink(batchNo), position != null && small(`position ${position}`)),
    cell(attempts),
    wideCell(lastError && errorText(lastError), failedOn && small(`failed on ${failedOn}`)),
    cell(storedAt && time(storedAt)),
    cell(finishedAt ? [time(finishedAt), node && small(`on ${node}`, nodeIp && ` at ${nodeIp}`)] : faint('not yet')),
    cell(actions(topic.isClaim && state === 'waiting' &&
      orderButton('Discard to here', () => discard(topic, message), { class: 'danger' }))));
}

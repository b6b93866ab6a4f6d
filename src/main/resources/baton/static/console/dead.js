// The dead queue. Listing can mean a pass through the whole queue, so it is read only while the
// operator has it open, and again only when something has changed.
import { deleteByReason, deleteOne, redriveAll, redriveByReason, redriveOne } from './deadorders.js';
import { button, h } from './dom.js';
import { orderButton } from './order.js';
import { panel } from './panel.js';
import {
  actions, batchLink, cell, closeButton, empty, errorText, faint, heading, messageLink, page, pager,
  plural, problem, small, table, time, wideCell,
} from './parts.js';
import { go, view } from './view.js';

/** While messages keep dying, listings take at most a tenth of the time. */
const REST_PER_LISTING = 9;

export function deadPanel(topic) {
  let last = null;

  async function listing() {
    const { dead, inDeadQueue } = topic.counts;
    const query = page('deadAfter');
    const asked = `${topic.orders} ${query.after}`;
    const counted = `${dead} ${inDeadQueue}`;
    if (last?.asked !== asked || (last.counted !== counted && Date.now() >= last.restsUntil)) {
      const began = Date.now();
      const answer = await topic.api.get('/dead', query).catch((error) => ({ error }));
      const restsUntil = Date.now() + REST_PER_LISTING * (Date.now() - began);
      last = { asked, counted, restsUntil, at: new Date().toISOString(), ...answer };
    }
    return last;
  }

  function reload() {
    last = null;
    return refresh();
  }

  async function load() {
    if (!view().has('dead')) {
      last = null;
      return heading('Dead queue', faint('read only when you ask'), actions(button('Load', () => go({ dead: 'open' }))));
    }
    const { error, items, next, total, at } = await listing();
    return [
      heading('Dead queue', !error && faint(plural(total, 'message'), ' at ', time(at)),
        actions(
          total > 0 && [
            orderButton('Redrive all', () => redriveAll(topic)),
            orderButton('Redrive by reason', () => redriveByReason(topic)),
            orderButton('Delete by reason', () => deleteByReason(topic), { class: 'danger' }),
          ],
          button('Reload', reload),
          closeButton('dead', 'deadAfter'))),
      error && problem(error),
      items && (items.length
        ? table(['Message', 'Batch', 'Reason', 'Body', ''], items.map((item) => row(topic, item)))
        : empty(total ? 'No more messages.' : 'The dead queue is empty.')),
      pager('deadAfter', next),
    ];
  }

  const refresh = panel(topic, 'dead', load);
  return refresh;
}

function row(topic, message) {
  const { deadID, batchNo, reason, contentType, bytes, preview } = message;
  return h('tr', { 'data-key': deadID },
    cell(messageLink(message)),
    cell(batchLink(batchNo)),
    wideCell(errorText(reason)),
    cell(h('samp', {}, preview), small(plural(bytes, 'byte'), contentType && `, ${contentType}`)),
    cell(actions(deadButtons(topic, message))));
}

export const deadButtons = (topic, message) => [
  orderButton('Redrive', () => redriveOne(topic, message)),
  orderButton('Delete', () => deleteOne(topic, message), { class: 'danger' }),
];

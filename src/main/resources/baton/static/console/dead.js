// The dead queue. Listing can mean a pass through the whole queue, so it is read only on demand.
import { $, button, h, show } from './dom.js';
import {
  actions, ask, cell, empty, faint, heading, id, notify, order, pager, plural, problem, small, table,
  time,
} from './parts.js';

const PAGE = 20;

export function deadPanel(api, signal) {
  let trail = [];

  function draw(summary, buttons, content) {
    if (signal.aborted) return;
    show($('dead'), heading('Dead queue', faint(summary), actions(buttons)), content);
  }

  async function load(newTrail) {
    trail = newTrail;
    const again = button('Reload', () => load([]));
    try {
      const { items, next, total } = await api.get('/dead', { after: trail.at(-1), limit: PAGE });
      draw(
        [plural(total, 'message'), ' at ', time(new Date().toISOString())],
        [total > 0 && button('Redrive all', redriveAll), again],
        [
          items.length
            ? table(['Message', 'Batch', 'Reason', 'Body', ''], items.map(row))
            : empty(total ? 'No more messages.' : 'The dead queue is empty.'),
          pager(trail, next, load),
        ]);
    } catch (error) {
      draw('', again, problem(error));
    }
  }

  const row = ({ msgID, batchNo, reason, contentType, bytes, preview }) =>
    h('tr', { 'data-key': JSON.stringify(msgID) },
      cell(msgID == null ? faint('unreadable') : id(msgID)),
      cell(id(batchNo)),
      h('td', { class: 'wide' }, h('div', { class: 'error' }, reason)),
      cell(h('samp', {}, preview), small(plural(bytes, 'byte'), contentType && `, ${contentType}`)),
      // Without a msgID, the call would redrive them all.
      cell(actions(msgID != null && button('Redrive', () => redrive({ msgID })))));

  const redrive = (query) =>
    order(async () => {
      const { redriven } = await api.post('/dead/redrive', query);
      notify('done', `${plural(redriven, 'message')} redriven.`);
      await load(query.msgID == null ? [] : trail);
    });

  async function redriveAll() {
    const agreed = await ask('Redrive all', 'Redrive the whole dead queue?',
      'Each message joins the end of its batch. One that is still unreadable comes back.');
    if (agreed) await redrive({});
  }

  draw('read only when you ask', button('Load', () => load([])));
}

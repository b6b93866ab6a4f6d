// The nodes of a topic, and its pin.
import { $, button, h, show } from './dom.js';
import {
  ask, badge, cell, duration, empty, faint, heading, id, notify, order, plural, problem, table,
} from './parts.js';

export function nodesPanel(api, signal, showOwnedBy) {
  let latest = 0;

  const row = (node) =>
    h('tr', { 'data-key': node.id },
      cell(h('span', { class: 'name' }, node.id), ' ', faint(node.ip)),
      cell(badge(node.state)),
      cell(node.batches == null
        ? faint('unknown')
        : button(plural(node.batches, 'batch', 'batches'), () => showOwnedBy(node.id),
          { class: 'plain', 'data-key': 'owned' })),
      cell(faint(`${duration(node.silentMillis / 1000)} ago`)));

  const list = ({ items }) =>
    items.length
      ? table(['Node', 'State', 'Owns', 'Heard'], items.map(row))
      : empty('No node works on this topic.');

  async function refresh() {
    const turn = ++latest;
    const content = await api.get('/nodes').then(list, problem);
    if (turn === latest && !signal.aborted) show($('nodes'), heading('Nodes'), content);
  }

  const form = $('pin');
  form.reset();
  form.onsubmit = async (event) => {
    event.preventDefault();
    const ip = form.elements.ip.value.trim();
    const agreed = await ask('Move the pin', 'Move the pin?',
      'The node at ', id(ip), ' takes over the whole topic. If no node has that address, messages wait.');
    if (!agreed) return;
    await order(async () => {
      const { pin, warning } = await api.post('/pin', { ip });
      form.reset();
      notify(warning ? 'warning' : 'done', 'The pin is at ', id(pin), '. ', warning);
    });
  };

  return { refresh };
}

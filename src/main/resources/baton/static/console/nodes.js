// The nodes of a topic, and its pin.
import { mayOrder } from './api.js';
import { $, button, h, show } from './dom.js';
import { notify, order } from './order.js';
import { panel } from './panel.js';
import { badge, cell, duration, empty, faint, heading, id, plural, problem, table } from './parts.js';
import { go } from './view.js';

export function nodesPanel(topic) {
  const form = $('pin');
  form.reset();
  form.onsubmit = (event) => {
    event.preventDefault();
    movePin(topic, form);
  };

  async function load() {
    form.hidden = topic.counts.pin == null;
    for (const control of form.elements) control.hidden = !mayOrder();
    show($('pinned'), topic.counts.pin);
    return [heading('Nodes'), await topic.api.get('/nodes').then(list, problem)];
  }

  return panel(topic, 'nodes', load);
}

const list = ({ items }) =>
  items.length ? table(['Node', 'State', 'Owns', 'Heard'], items.map(row)) : empty('No node works on this topic.');

const row = (node) =>
  h('tr', { 'data-key': node.id },
    cell(h('span', { class: 'name' }, node.id), ' ', faint(node.ip)),
    cell(badge(node.state)),
    cell(node.batches == null
      ? faint('unknown')
      : button(plural(node.batches, 'batch', 'batches'), () => go({ owner: node.id, tab: null, after: null }),
        { class: 'plain', 'data-key': 'owned' })),
    cell(faint(`${duration(node.silentMillis / 1000)} ago`)));

function movePin({ api }, form) {
  const ip = form.elements.ip.value.trim();
  return order({
    verb: 'Move the pin',
    question: 'Move the pin?',
    consequence: ['The node at ', id(ip), ' takes over the whole topic. If no node has that address, messages wait.'],
  }, async ({ reason }) => {
    const { pin, warning } = await api.post('/pin', { ip, reason });
    form.reset();
    notify(warning ? 'warning' : 'done', 'The pin is at ', id(pin), '. ', warning);
  });
}

// Who has given which order, and why. The newest comes first.
import { button, h } from './dom.js';
import { panel } from './panel.js';
import {
  actions, cell, closeButton, empty, errorText, faint, heading, id, page, pager, problem, table, time,
} from './parts.js';
import { go, view } from './view.js';

export function auditPanel(topic) {
  const list = ({ items, next }) => [
    items.length
      ? table(['When', 'Who', 'Act', 'Subject', 'Reason', 'Result', 'Node'], items.map(row))
      : empty('No act is on record.'),
    pager('auditAfter', next),
  ];

  async function load() {
    const title = (control) => heading('Audit', faint('what operators have done'), actions(control));
    if (!view().has('audit')) return title(button('Show', () => go({ audit: 'open' })));
    return [
      title(closeButton('audit', 'auditAfter')),
      await topic.api.get('/audit', page('auditAfter')).then(list, problem),
    ];
  }

  return panel(topic, 'audit', load);
}

const row = ({ at, who, act, subject, reason, result, node }) =>
  h('tr', {},
    cell(time(at)),
    cell(errorText(who)),
    cell(h('span', { class: 'name' }, act)),
    cell(subject && id(subject)),
    cell(errorText(reason)),
    cell(result == null ? faint('not ended') : errorText(result)),
    cell(node));

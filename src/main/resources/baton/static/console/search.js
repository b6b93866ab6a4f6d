// Looks one id up, both as a msgID and as a batchNo.
import { batchTable } from './batches.js';
import { $, button, h, show } from './dom.js';
import { badge, cell, empty, faint, heading, id, problem, small, table, time } from './parts.js';

export function searchPanel(api, signal) {
  const form = $('search');
  let wanted = '';
  let latest = 0;

  const lookUp = (path, query) =>
    api.get(path, query).catch((error) => {
      if (error.status !== 404) throw error;
    });

  async function results(text) {
    const [message, batch] = await Promise.all([
      lookUp('/message', { msgID: text }),
      lookUp('/batch', { batchNo: text }),
    ]);
    // Why a message waits is told by its batch.
    const unfinished = message && !message.finishedAt && message.batchNo !== text;
    const holder = unfinished && (await lookUp('/batch', { msgID: text }));
    const batches = [holder, batch].filter(Boolean);
    return [
      message && messageTable(message),
      batches.length > 0 && batchTable(api, batches),
      !message && !batch && empty('The ledger has no message and no batch with this id.'),
    ];
  }

  async function refresh() {
    const turn = ++latest;
    const content = wanted && (await results(wanted).catch(problem));
    if (turn !== latest || signal.aborted) return;
    $('found').hidden = !wanted;
    show($('found'),
      wanted && [heading('Search', id(wanted), button('Close', close, { class: 'plain end' })), content]);
  }

  function find(text) {
    wanted = text;
    return refresh();
  }

  function close() {
    form.reset();
    return find('');
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    find(form.elements.id.value);
  };
  close();
  return { refresh };
}

const messageTable = (message) =>
  table(['Message', 'State', 'Batch', 'Attempts', 'Last error', 'Stored', 'Finished'],
    h('tr', {},
      cell(id(message.msgID)),
      cell(badge(message.state)),
      cell(id(message.batchNo), message.position != null && small(`position ${message.position}`)),
      cell(message.attempts),
      h('td', { class: 'wide' }, h('div', { class: 'error' }, message.lastError)),
      cell(time(message.storedAt)),
      cell(message.finishedAt
        ? [time(message.finishedAt), message.node && small(`on ${message.node} at ${message.nodeIp}`)]
        : faint('not yet'))));

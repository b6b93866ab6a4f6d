// Looks one id up, both as a msgID and as a batchNo.
import { batchTable } from './batches.js';
import { $ } from './dom.js';
import { leaderLink } from './leader.js';
import { panel } from './panel.js';
import { actions, closeButton, empty, heading, id, problem } from './parts.js';
import { messageTable } from './timeline.js';
import { go, view } from './view.js';

export function searchPanel(topic) {
  const { api } = topic;
  const input = $('search').elements.id;
  let typed;

  async function lookUp(text) {
    const [message, batch] = await Promise.all([
      api.find('/message', { msgID: text }),
      api.find('/batch', { batchNo: text }),
    ]);
    // Why a message waits is told by its batch.
    const unfinished = message && message.state !== 'dead' && !message.finishedAt && message.batchNo !== text;
    const holder = unfinished && (await api.find('/batch', { msgID: text }));
    const batches = [holder, batch].filter(Boolean);
    return (message || batch) &&
      [message && messageTable(topic, [message]), batches.length > 0 && batchTable(topic, batches)];
  }

  /** An id may have space around it, but a pasted one more often has it by mistake. */
  async function results(text) {
    if (topic.standby) return empty(leaderLink(topic));
    const trimmed = text.trim();
    return (
      (await lookUp(text)) ||
      (trimmed && trimmed !== text && (await lookUp(trimmed))) ||
      empty('The ledger has no message and no batch with this id.')
    );
  }

  async function load() {
    const wanted = view().get('find');
    if (wanted !== typed) input.value = wanted ?? '';
    typed = wanted;
    return wanted && [heading('Search', id(wanted), actions(closeButton('find'))), await results(wanted).catch(problem)];
  }

  $('search').onsubmit = (event) => {
    event.preventDefault();
    go({ find: input.value || null });
  };
  return panel(topic, 'found', load, () => view().get('find'));
}

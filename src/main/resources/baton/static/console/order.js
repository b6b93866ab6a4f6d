// What every order goes through: its button, the question before it, and the notice after it.
import { mayOrder } from './api.js';
import { $, button, h, show } from './dom.js';

const NOTICE_MILLIS = 8000;

/** A role that may only read gets no such button. */
export const orderButton = (label, action, attributes) => mayOrder() && button(label, action, attributes);

export const field = (label, attributes, tag = 'input') => h('label', {}, label, h(tag, attributes));

/**
 * Asks the question, and if the operator agrees, calls `give` with the audit's `reason` and the
 * values of the `fields`. It shows why if that fails, and has the page refreshed either way.
 */
export async function order(question, give) {
  const answers = await ask(question);
  if (!answers) return;
  notify('pending', `${question.verb}: waiting for the node…`);
  try {
    await give({ ...answers, reason: answers.reason.trim() || null });
  } catch (error) {
    notify('failed', h('strong', {}, error.title ?? 'Error'), ' ', error.message);
  }
  dispatchEvent(new Event('ordered'));
}

/** Resolves to the form's values, or to null. Enter cancels an order that `destroys` and has no fields. */
function ask({ verb, question, consequence, fields = [], destroys = false }) {
  const dialog = $('confirm');
  const form = dialog.querySelector('form');
  show($('question'), question);
  show($('consequence'), consequence);
  show($('agree'), verb);
  $('agree').className = destroys ? 'primary danger' : 'primary';
  $('fields').replaceChildren(...fields);
  $('reason').value = '';
  $('cancel').onclick = () => dialog.close();
  dialog.returnValue = '';
  dialog.showModal();
  if (destroys && fields.length === 0) $('cancel').focus();
  return new Promise((resolve) => {
    dialog.onclose = () =>
      resolve(dialog.returnValue === 'yes' ? Object.fromEntries(new FormData(form)) : null);
  });
}

let fading;

/** A notice of kind "done" goes by itself. One that is "pending", a "warning" or "failed" stays. */
export function notify(kind, ...text) {
  const clear = () => show($('notice'));
  clearTimeout(fading);
  show($('notice'),
    h('div', { class: kind }, h('span', {}, text), button('Dismiss', clear, { class: 'plain' })));
  if (kind === 'done') fading = setTimeout(clear, NOTICE_MILLIS);
}

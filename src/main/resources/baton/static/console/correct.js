// Replaces the body of a waiting or dead message with edited text, or with a file.
import { isJson } from './body.js';
import { field, notify, order } from './order.js';
import { reportAttempt } from './outcome.js';
import { id } from './parts.js';

/** An edit that was not taken, so that it is there again for the next try. */
let draft = null;

/** `text` is the present body, unless that cannot be shown. */
export function correct(topic, selector, message, text) {
  const subject = JSON.stringify([topic.name, selector]);
  const editor = text != null && field('The body', { name: 'edited', rows: 12, spellcheck: 'false' }, 'textarea');
  if (editor) editor.control.value = draft?.subject === subject ? draft.edited : text;
  const upload = field(editor ? 'Or a file in its place' : 'A file with the new body',
    { name: 'file', type: 'file', required: !editor });
  const isDead = message.state === 'dead';
  return order({
    verb: 'Correct',
    question: 'Correct this message?',
    consequence: [message.msgID ? id(message.msgID) : 'It', ' gets the new body, and the old one is lost. ',
      isDead ? 'It stays dead until you redrive it.' : 'It keeps its ids, its headers and its place.'],
    fields: [editor, upload].filter(Boolean),
    destroys: true,
  }, async ({ edited, file, reason }) => {
    if (!file.name) draft = { subject, edited };
    const body = file.name ? file : new Blob([withLineEndsOf(text, edited)]);
    const before = isDead ? message : await topic.api.get('/message', selector);
    const after = await topic.api.put('/message/body', { ...selector, reason }, body);
    draft = null;
    const broken = !file.name && isJson(text) && !isJson(edited);
    const done = broken ? 'Corrected, but the new body is not JSON, as the old one was. ' : 'Corrected. ';
    if (before.state === 'waiting' && before.attempts > 0) {
      await reportAttempt(topic, { ...before, attempts: Math.min(before.attempts, after.attempts) }, done);
    } else {
      notify(broken ? 'warning' : 'done', done, isDead && 'Redrive it to have it handled.');
    }
  });
}

/** A text area has only one kind of line end. */
const withLineEndsOf = (original, edited) => edited.replace(/\r?\n/g, original.includes('\r\n') ? '\r\n' : '\n');

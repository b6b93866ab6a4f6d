// One message, with its headers and its body.
import { download, layOut, readBody } from './body.js';
import { correct } from './correct.js';
import { deadButtons } from './dead.js';
import { button, h } from './dom.js';
import { leaderLink } from './leader.js';
import { notify, orderButton } from './order.js';
import { panel } from './panel.js';
import { actions, closeButton, empty, faint, heading, id, plural, problem } from './parts.js';
import { messageTable } from './timeline.js';
import { view } from './view.js';

export function messagePanel(topic) {
  const { api } = topic;
  let last = null;

  /** Reads the content again only when the message has changed, or an order may have changed it. */
  async function contentOf(selector, { state, attempts }) {
    const asked = JSON.stringify([selector, state, attempts, topic.orders]);
    if (last?.asked !== asked) {
      try {
        const content = await api.get('/message/content', { ...selector, body: false });
        const body = await readBody(api, selector, content);
        last = { asked, ...content, ...body, shown: body.text && layOut(body.text) };
      } catch (error) {
        if (error.status !== 404) return { error };
        last = { asked, error };
      }
    }
    return last;
  }

  const save = (selector, { msgID }) =>
    download(api, selector, msgID || 'message').catch((error) => notify('failed', error.message));

  function buttons(selector, message, { error, text }) {
    if (error) return [];
    const isDead = message.state === 'dead';
    return [
      topic.isClaim && (isDead || !message.finishedAt) &&
        orderButton('Correct', () => correct(topic, selector, message, text)),
      isDead && deadButtons(topic, message),
      button('Download', () => save(selector, message)),
    ];
  }

  async function load() {
    if (!subject()) return null;
    const selector = view().has('deadID') ? { deadID: view().get('deadID') } : { msgID: view().get('message') };
    const title = (name, ...rest) => heading('Message', name && id(name), actions(rest, closeButton('message', 'deadID')));
    try {
      const message = await api.get('/message', selector);
      const content = await contentOf(selector, message);
      return [
        title(message.msgID, buttons(selector, message, content)),
        messageTable(topic, [message]),
        content.error ? explain(content.error) : headersAndBody(content),
      ];
    } catch (error) {
      return [title(selector.msgID), explain(error)];
    }
  }

  function explain(error) {
    if (error.status === 409 && topic.standby) return empty(leaderLink(topic));
    return error.status === 404 ? empty(error.message) : problem(error);
  }

  return panel(topic, 'message', load, subject);
}

const subject = () => view().get('deadID') ?? view().get('message');

const headersAndBody = ({ headers, bytes, shown, whyNot }) =>
  h('div', { class: 'content' },
    h('div', {},
      h('h3', {}, 'Headers'),
      h('dl', {}, Object.entries(headers).map(([name, value]) => [
        h('dt', {}, id(name)),
        h('dd', {}, id(typeof value === 'string' ? value : JSON.stringify(value))),
      ]))),
    h('div', {},
      h('h3', {}, `Body, ${plural(bytes, 'byte')}`),
      whyNot ? faint(`The body is ${whyNot}. Download it to read it.`) : h('pre', { tabindex: 0 }, shown)));

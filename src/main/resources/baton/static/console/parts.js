// What the panels share: formats, links and tables.
import { button, h } from './dom.js';
import { go, href, view } from './view.js';

export const count = (number) => number.toLocaleString('en');

export const plural = (number, one, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

export function duration(seconds) {
  const s = Math.floor(seconds);
  const both = (large, unit, rest, restUnit) =>
    `${Math.floor(large)} ${unit}${rest >= 1 ? ` ${Math.floor(rest)} ${restUnit}` : ''}`;
  if (s < 60) return `${s} s`;
  if (s < 3600) return both(s / 60, 'min', s % 60, 's');
  if (s < 86400) return both(s / 3600, 'h', (s / 60) % 60, 'min');
  return both(s / 86400, 'd', (s / 3600) % 24, 'h');
}

/** In the browser's time zone, with the date unless it is today's. */
export function time(instant) {
  const date = new Date(instant);
  const today = date.toDateString() === new Date().toDateString();
  const text = today ? date.toLocaleTimeString() : date.toLocaleString();
  return h('time', { datetime: instant, title: instant }, text);
}

export const id = (text) => (text == null ? faint('none') : h('code', {}, text));
export const faint = (...text) => h('span', { class: 'faint' }, text);
export const small = (...text) => h('small', {}, text);
export const badge = (state, text = state) => h('span', { class: `badge ${state}` }, text);
export const empty = (text) => h('p', { class: 'empty' }, text);
export const cell = (...content) => h('td', {}, content);
export const actions = (...buttons) => h('div', { class: 'actions' }, buttons);
export const heading = (title, ...rest) => h('div', { class: 'heading' }, h('h2', {}, title), rest);

export const problem = (error) =>
  h('p', { class: 'problem' }, h('strong', {}, error.title ?? 'Error'), ' ', error.message);

export const note = (title, ...text) => h('p', { class: 'note' }, h('strong', {}, title), ' ', text);

export const errorText = (text) => h('div', { class: 'error' }, text);
export const wideCell = (...content) => h('td', { class: 'wide' }, content);

/** Opens a message. A dead one is named by its deadID, since its msgID may be missing or shared. */
export const messageLink = ({ msgID, deadID }) =>
  h('a', { href: href({ message: deadID ? null : msgID, deadID }), title: 'Open this message' },
    msgID ? id(msgID) : 'no id');

export const batchLink = (batchNo) =>
  batchNo == null
    ? id(null)
    : h('a', { href: href({ batch: batchNo, batchAfter: null }), title: 'Open the timeline' }, id(batchNo));

/** Takes these parameters out of the view. */
export const closeButton = (...names) =>
  button('Close', () => go(Object.fromEntries(names.map((name) => [name, null]))), { class: 'plain' });

/** Each cell carries its column's name, which a narrow screen shows in place of the header. */
export function table(columns, rows) {
  rows.forEach((row) => columns.forEach((name, i) => row.cells[i].setAttribute('data-label', name)));
  return h('div', { class: 'scroll' },
    h('table', {},
      h('thead', {}, h('tr', {}, columns.map((name) => h('th', { scope: 'col' }, name)))),
      h('tbody', {}, rows)));
}

/** The query for the page that the view's parameter `name` leads to. */
export const page = (name) => ({ after: view().getAll(name).at(-1), limit: 20 });

/** The view's parameter `name` holds the `after` of each page that led here. */
export function pager(name, next) {
  const trail = view().getAll(name);
  return (trail.length > 0 || next != null) &&
    h('div', { class: 'pager' },
      faint(`Page ${trail.length + 1}`),
      trail.length > 0 && button('Previous', () => go({ [name]: trail.slice(0, -1) })),
      next != null && button('Next', () => go({ [name]: [...trail, next] })));
}

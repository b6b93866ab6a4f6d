// What the panels share: formats, tables, questions and notices.
import { $, button, h, show } from './dom.js';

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

export const table = (columns, rows) =>
  h('div', { class: 'scroll' },
    h('table', {},
      h('thead', {}, h('tr', {}, columns.map((name) => h('th', { scope: 'col' }, name)))),
      h('tbody', {}, rows)));

/** `trail` holds the `after` of each page that led here. `go` gets the trail of the page to show. */
export const pager = (trail, next, go) =>
  (trail.length > 0 || next != null) &&
  h('div', { class: 'pager' },
    faint(`Page ${trail.length + 1}`),
    trail.length > 0 && button('Previous', () => go(trail.slice(0, -1))),
    next != null && button('Next', () => go([...trail, next])));

/** Resolves to whether the operator agreed. */
export function ask(verb, question, ...consequence) {
  const dialog = $('confirm');
  show($('question'), question);
  show($('consequence'), consequence);
  show($('agree'), verb);
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'yes');
  });
}

const NOTICE_MILLIS = 8000;
let fading;

/** A notice of kind "done" goes by itself. A "warning" or "failed" stays until it is dismissed. */
export function notify(kind, ...text) {
  const clear = () => show($('notice'));
  clearTimeout(fading);
  show($('notice'),
    h('div', { class: kind }, h('span', {}, text), button('Dismiss', clear, { class: 'plain' })));
  if (kind === 'done') fading = setTimeout(clear, NOTICE_MILLIS);
}

/** Gives an order, shows why if it fails, and has the page refreshed either way. */
export async function order(give) {
  try {
    await give();
  } catch (error) {
    notify('failed', h('strong', {}, error.title ?? 'Error'), ' ', error.message);
  }
  dispatchEvent(new Event('ordered'));
}

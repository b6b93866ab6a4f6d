// Says whether the figures are fresh and the node is ready, in a banner that stays in view.
import { waitsForToken } from './api.js';
import { $, show } from './dom.js';
import { problem } from './parts.js';

/** With the 2 s between two polls, a node that freezes is shown as such within 4.5 s. */
const OVERDUE_MILLIS = 2500;

let answered = false;
let failure = null;
let troubles = [];
let overdue = null;

/** The figures have been asked for. A node that hangs fails no call, so silence counts too. */
export function expectAnswer() {
  overdue ??= setTimeout(() => {
    overdue = null;
    if (waitsForToken()) return;
    failure ??= { title: 'Out of date', message: `The node at ${location.host} does not answer in time.` };
    draw();
  }, OVERDUE_MILLIS);
}

/** The figures have come, or else this `error`. */
export function noteAnswer(error) {
  clearTimeout(overdue);
  overdue = null;
  answered = true;
  failure = error;
  draw();
}

export function noteTroubles(latest) {
  troubles = latest;
  draw();
}

function draw() {
  document.body.classList.toggle('stale', Boolean(failure));
  document.body.classList.toggle('unready', troubles.length > 0);
  const state = troubles.length ? `${location.host} is not ready` : `Live from ${location.host}`;
  show($('link'), failure ? 'Out of date' : answered && state);
  // A 503 only repeats one of the troubles.
  const isNews = failure && !(failure.status === 503 && troubles.length > 0);
  show($('trouble'), isNews && problem(failure), troubles.map(problem));
}

// Keeps the list of topics and the chosen topic up to date. The fragment of the URL names it.
import { listTopics, readHealth, topicApi } from './api.js';
import { batchesPanel } from './batches.js';
import { deadPanel } from './dead.js';
import { $, button, h, show } from './dom.js';
import { nodesPanel } from './nodes.js';
import { ask, badge, count, duration, empty, faint, id, notify, order, problem } from './parts.js';
import { searchPanel } from './search.js';
import { currentRate, plot, sample } from './throughput.js';

const POLL_MILLIS = 2000;

let topics = [];
let warnings = new Map();
let opened = null;
let latest = 0;

/** The panels of one topic. Once it is left, their late answers are dropped. */
function open(name) {
  opened?.leaving.abort();
  const leaving = new AbortController();
  const api = topicApi(name);
  ['nodes', 'batches', 'dead'].forEach((panel) => show($(panel)));
  const batches = batchesPanel(api, leaving.signal);
  const nodes = nodesPanel(api, leaving.signal, batches.showOwnedBy);
  deadPanel(api, leaving.signal);
  return { name, api, leaving, panels: [batches, nodes, searchPanel(api, leaving.signal)] };
}

function chosenTopic() {
  const named = (name) => topics.find(({ topic }) => topic === name);
  return (
    named(location.hash.slice(1)) ??
    named(opened?.name) ??
    topics.find(({ parked }) => parked > 0) ??
    topics[0]
  );
}

async function draw() {
  const counts = chosenTopic();
  show($('topics'), topics.map((topic) => entry(topic, topic === counts)));
  $('topic').hidden = !counts;
  if (!counts) return;
  const { topic, strategy, leader, leaderIp, pin, paused, parked } = counts;
  if (opened?.name !== topic) opened = open(topic);
  document.title = `${parked ? `(${count(parked)} parked) ` : ''}${topic} · Baton`;
  show($('title'),
    h('h2', {}, topic),
    badge('strategy', strategy),
    paused && badge('paused'),
    strategy !== 'claim' && faint(leader ? `led by ${leader} at ${leaderIp}, who alone sees the backlog` : 'no node leads'));
  show($('switch'),
    paused
      ? button('Resume', () => resume(opened), { class: 'primary' })
      : button('Pause', () => pause(opened)));
  show($('problems'),
    counts.problems.map((message) => problem({ title: 'Held up', message })),
    (warnings.get(topic) ?? []).map((message) => problem({ title: 'Broker policy', message })));
  show($('counts'), tiles(counts));
  show($('throughput'), plot(topic));
  $('pin').hidden = pin == null;
  show($('pinned'), pin);
  await Promise.all(opened.panels.map((panel) => panel.refresh()));
}

const entry = ({ topic, waiting, oldestWaitingSeconds, parked, paused, queued, problems }, current) =>
  h('a', { href: `#${topic}`, 'data-key': topic, 'aria-current': current && 'page' },
    h('div', {},
      h('strong', {}, topic),
      paused && badge('paused'),
      parked > 0 && badge('parked', `${count(parked)} parked`),
      problems.length > 0 && !paused && !parked && badge('parked', 'held up')),
    h('div', { class: 'faint' },
      h('span', {}, backlog(waiting, oldestWaitingSeconds, queued)),
      h('span', {}, currentRate(topic))));

function backlog(waiting, oldestWaitingSeconds, queued) {
  if (waiting) return `${count(waiting)} waiting, ${duration(oldestWaitingSeconds)}`;
  return queued ? `${count(queued)} in the intake` : 'nothing waits';
}

function tiles({ queued, inDeadQueue, waiting, oldestWaitingSeconds, parked, handled, dead, duplicates, conflicts }) {
  const tile = (name, value, unit, alarming) =>
    h('div', { class: alarming && 'alarming' }, h('dt', {}, name), h('dd', {}, value), h('dd', {}, unit));
  const depth = (messages) => (messages == null ? 'unknown' : count(messages));
  return [
    tile('Backlog', count(waiting), `waiting; ${depth(queued)} more in the intake`),
    tile('Oldest', waiting ? duration(oldestWaitingSeconds) : '–', 'message waiting'),
    tile('Parked', count(parked), 'batches stuck', parked > 0),
    tile('Handled', count(handled), 'in all'),
    tile('Dead', count(dead), `in all; ${depth(inDeadQueue)} in the dead queue`),
    tile('Duplicates', count(duplicates), `dropped; ${count(conflicts)} in conflict`),
  ];
}

async function pause({ name, api }) {
  const agreed = await ask('Pause', 'Pause this topic?',
    'No node hands a message of ', id(name), ' to the handler until you resume it.');
  if (!agreed) return;
  await order(async () => {
    await api.post('/pause');
    notify('done', id(name), ' is paused.');
  });
}

const resume = ({ name, api }) =>
  order(async () => {
    await api.post('/resume');
    notify('done', id(name), ' is resumed.');
  });

async function refresh() {
  const turn = ++latest;
  const [{ items, error }, health] = await Promise.all([
    listTopics().catch((error) => ({ error })),
    readHealth(),
  ]);
  if (turn !== latest) return;
  const { troubles } = health;
  warnings = health.warnings;
  document.body.classList.toggle('stale', Boolean(error));
  show($('link'), error ? 'Out of date' : `Live from ${location.host}`);
  if (error) {
    show($('trouble'), problem(error));
    return;
  }
  const bare = items.length === 0 && troubles.length === 0;
  show($('trouble'),
    troubles.map(problem),
    bare && empty('This node has no topic. Set baton.topics.<name>.handler.'));
  topics = items;
  topics.forEach(sample);
  await draw();
}

/** Waits for each round to end, so that a slow node gets no more calls than a quick one. */
async function poll() {
  try {
    if (!document.hidden || latest === 0) await refresh();
  } finally {
    setTimeout(poll, POLL_MILLIS);
  }
}

addEventListener('hashchange', draw);
addEventListener('ordered', refresh);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
poll();

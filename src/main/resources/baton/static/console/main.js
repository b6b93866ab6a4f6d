// Keeps the list of topics and the chosen topic up to date.
import { listTopics, readHealth, topicApi } from './api.js';
import { auditPanel } from './audit.js';
import { batchesPanel } from './batches.js';
import { deadPanel } from './dead.js';
import { $, show } from './dom.js';
import { isStandby } from './leader.js';
import { messagePanel } from './message.js';
import { nodesPanel } from './nodes.js';
import { empty, id } from './parts.js';
import { searchPanel } from './search.js';
import { expectAnswer, noteAnswer, noteTroubles } from './status.js';
import { drawSummary, entry } from './summary.js';
import { sample } from './throughput.js';
import { timelinePanel } from './timeline.js';
import { topicInView } from './view.js';

const POLL_MILLIS = 2000;
const PANELS = [searchPanel, messagePanel, timelinePanel, nodesPanel, batchesPanel, deadPanel, auditPanel];

let topics = null;
let warnings = new Map();
let opened = null;
let latest = 0;

/**
 * A topic as its panels know it. `draw` adds its latest `counts`, and whether this node is a
 * `standby`. `orders` counts the orders given on this page, after which nothing read before holds.
 */
function open({ topic: name, strategy }) {
  if (opened) opened.left = true;
  const topic = { name, api: topicApi(name), isClaim: strategy === 'claim', orders: 0, left: false };
  topic.panels = PANELS.map((panel) => panel(topic));
  return topic;
}

function draw() {
  if (!topics) return;
  if (!topicInView() && topics.length > 0) {
    history.replaceState(null, '', `#${(topics.find(({ parked }) => parked > 0) ?? topics[0]).topic}`);
  }
  const counts = topics.find(({ topic }) => topic === topicInView());
  show($('topics'), topics.map((topic) => entry(topic, topic === counts)));
  show($('hint'), !counts && empty(hint()));
  $('topic').hidden = !counts;
  if (!counts) {
    document.title = 'Baton';
    show($('acts'));
    return;
  }
  if (opened?.name !== counts.topic) opened = open(counts);
  Object.assign(opened, { counts, standby: counts.standby });
  drawSummary(opened, warnings.get(counts.topic) ?? []);
  opened.panels.forEach((refreshPanel) => refreshPanel());
}

const hint = () =>
  topics.length > 0
    ? ['No topic ', id(topicInView()), ' has started on this node. Choose one from the list.']
    : 'No topic has started on this node. To add one, set baton.topics.<name>.handler.';

async function readTopics() {
  const { items } = await listTopics();
  for (const counts of items) counts.standby = await isStandby(counts);
  return { items };
}

async function refresh() {
  const turn = ++latest;
  expectAnswer();
  const { items, error } = await readTopics().catch((error) => ({ error }));
  if (turn !== latest) return;
  noteAnswer(error);
  if (error) return;
  topics = items;
  topics.forEach(sample);
  draw();
}

async function refreshHealth() {
  const health = await readHealth();
  warnings = health.warnings;
  noteTroubles(health.troubles);
}

/** Waits for each round to end, so that a slow node gets no more calls than a quick one. */
async function poll(round) {
  try {
    if (!document.hidden || !topics) await round();
  } finally {
    setTimeout(() => poll(round), POLL_MILLIS);
  }
}

addEventListener('hashchange', draw);
addEventListener('ordered', () => {
  opened.orders++;
  refresh();
});
document.addEventListener('visibilitychange', () => document.hidden || refresh());
// Apart, since the figures hang while the database does, and health then has to say so.
poll(refresh);
poll(refreshHealth);

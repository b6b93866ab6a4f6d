// A topic at a glance: its entry in the list, its title, what holds it up, and its figures.
import { mayOrder } from './api.js';
import { replay } from './batchorders.js';
import { $, h, show } from './dom.js';
import { leaderLink } from './leader.js';
import { notify, order, orderButton } from './order.js';
import { badge, count, duration, faint, id, note, problem } from './parts.js';
import { currentRate, plot } from './throughput.js';

const NO_LEADER = 'No node leads this topic, so nothing is handled.';

const isLeaderless = ({ strategy, leader }) => strategy !== 'claim' && leader == null;

export function entry(counts, current) {
  const { topic, paused, problems, standby } = counts;
  const parked = !standby && counts.parked > 0;
  const heldUp = problems.length > 0 || isLeaderless(counts);
  return h('a', { href: `#${topic}`, 'data-key': topic, 'aria-current': current && 'page' },
    h('div', {},
      h('strong', {}, topic),
      paused && badge('paused'),
      parked && badge('parked', `${count(counts.parked)} parked`),
      heldUp && !paused && !parked && badge('parked', 'held up')),
    h('div', { class: 'faint' }, h('span', {}, backlog(counts)), h('span', {}, currentRate(topic))));
}

function backlog({ waiting, oldestWaitingSeconds, queued, standby, leader }) {
  if (standby && leader) return `standby; ${leader} leads`;
  if (waiting && !standby) return `${count(waiting)} waiting, ${duration(oldestWaitingSeconds)}`;
  if (queued == null) return 'intake unknown';
  return queued ? `${count(queued)} in the intake` : 'nothing waits';
}

export function drawSummary(topic, warnings) {
  const { name, counts, standby } = topic;
  const { strategy, leader, leaderIp, paused, parked, problems } = counts;
  document.title = `${parked && !standby ? `(${count(parked)} parked) ` : ''}${name} · Baton`;
  show($('title'),
    h('h2', {}, name),
    badge('strategy', strategy),
    paused && badge('paused'),
    !mayOrder() && badge('role', 'read only'),
    leader && faint(`led by ${leader} at ${leaderIp}`));
  show($('switch'),
    topic.isClaim && orderButton('Replay', () => replay(topic)),
    paused
      ? orderButton('Resume', () => resume(topic), { class: 'primary' })
      : orderButton('Pause', () => pause(topic)));
  show($('problems'),
    standby && leader && note('Standby', leaderLink(topic)),
    isLeaderless(counts) && problem({ title: 'No leader', message: NO_LEADER }),
    problems.map((message) => problem({ title: 'Held up', message })),
    warnings.map((message) => problem({ title: 'Warning', message })));
  show($('acts'), (counts.acts ?? []).map(({ act, done }) => note('Running', `${act}: ${count(done)} done so far`)));
  show($('counts'), tiles(counts));
  show($('throughput'), plot(name));
}

const tile = (name, value, unit, alarming) =>
  h('div', { class: alarming && 'alarming' }, h('dt', {}, name), h('dd', {}, value), h('dd', {}, unit));

const depth = (messages) => (messages == null ? 'unknown' : count(messages));

function tiles(counts) {
  const { queued, inDeadQueue, waiting, oldestWaitingSeconds, parked, handled, duplicates, conflicts } = counts;
  const leaderless = isLeaderless(counts);
  const leadersTile = (name, ...figures) =>
    counts.standby ? tile(name, '–', leaderless ? 'no node leads' : 'only the leader knows') : tile(name, ...figures);
  return [
    leaderless
      ? tile('Backlog', depth(queued), 'in the intake', queued > 0)
      : leadersTile('Backlog', count(waiting + (queued ?? 0)), `with ${depth(queued)} in the intake`),
    leadersTile('Oldest', waiting ? duration(oldestWaitingSeconds) : '–', 'message waiting'),
    leadersTile('Parked', count(parked), 'batches stuck', parked > 0),
    tile('Handled', count(handled), 'in all'),
    tile('Dead', depth(inDeadQueue), 'in the dead queue'),
    leadersTile('Duplicates', count(duplicates), `dropped; ${count(conflicts)} in conflict`),
  ];
}

const pause = ({ name, api }) =>
  order({
    verb: 'Pause',
    question: 'Pause this topic?',
    consequence: ['No node hands a message of ', id(name), ' to the handler until you resume it.'],
  }, async ({ reason }) => {
    await api.post('/pause', { reason });
    notify('done', id(name), ' is paused.');
  });

const resume = ({ name, api }) =>
  order({
    verb: 'Resume',
    question: 'Resume this topic?',
    consequence: ['The waiting messages of ', id(name), ' go to the handler.'],
  }, async ({ reason }) => {
    await api.post('/resume', { reason });
    notify('done', id(name), ' is resumed.');
  });

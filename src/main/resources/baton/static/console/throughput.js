// Messages per second, from the growth of each topic's count `handled` since the page was opened.
import { h, svg } from './dom.js';
import { count, duration, faint, heading } from './parts.js';

const SHORTEST_SPAN = 60;
const LONGEST_SPAN = 600;
/** Over fewer seconds than this, a rate is mostly the timing of commits. */
const SHORTEST_STEP = 1.5;

const histories = new Map();

export function sample({ topic, handled }) {
  const at = Date.now() / 1000;
  const { last, rates } = histories.get(topic) ?? { rates: [] };
  if (last && at - last.at < SHORTEST_STEP) return;
  if (last && handled >= last.handled) {
    rates.push({ at, rate: (handled - last.handled) / (at - last.at) });
  }
  histories.set(topic, {
    last: { at, handled },
    rates: rates.filter((point) => at - point.at <= LONGEST_SPAN),
  });
}

const ratesOf = (topic) => histories.get(topic)?.rates ?? [];
const format = (rate) => count(rate < 10 ? Math.round(rate * 10) / 10 : Math.round(rate));

export function currentRate(topic) {
  const latest = ratesOf(topic).at(-1);
  return latest ? `${format(latest.rate)}/s` : '';
}

/** The least round number that is not below any rate, and whose half is round too. */
function ceiling(rates) {
  const peak = Math.max(1, ...rates.map((point) => point.rate));
  const unit = 10 ** Math.floor(Math.log10(peak));
  return [1, 2, 4, 6, 8, 10].map((step) => step * unit).find((top) => top >= peak);
}

export function plot(topic) {
  const rates = ratesOf(topic);
  const top = ceiling(rates);
  const now = rates.at(-1)?.at;
  const span = Math.max(SHORTEST_SPAN, rates.length ? now - rates[0].at : 0);
  const x = (point) => (100 - (100 * (now - point.at)) / span).toFixed(2);
  const y = (point) => (100 - (100 * point.rate) / top).toFixed(2);
  const line = rates.map((point) => `${x(point)},${y(point)}`).join(' ');
  const labels = (kind, texts) => h('div', { class: kind }, texts.map((text) => h('span', {}, text)));
  return [
    heading('Throughput', faint('messages handled per second'),
      h('strong', { class: 'end' }, currentRate(topic) || faint('measuring…'))),
    h('div', { class: 'plot' },
      labels('rates', [top, top / 2, 0].map(format)),
      svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': true },
        svg('path', { d: 'M0 0H100M0 50H100M0 100H100' }),
        rates.length > 1 && [
          svg('polygon', { points: `${x(rates[0])},100 ${line} 100,100` }),
          svg('polyline', { points: line }),
        ]),
      labels('times', [`${duration(span)} ago`, 'now'])),
  ];
}

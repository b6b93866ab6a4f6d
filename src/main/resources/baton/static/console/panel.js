// Keeps one part of the page up to date.
import { $, show } from './dom.js';
import { problem } from './parts.js';

/**
 * Returns a function that shows what `load` resolves to in the element `name`, or hides the element
 * if that is nothing. One load runs at a time, so a slow node gets no more calls than a quick one,
 * and an answer for a view that has been left is dropped. Whenever `subject` gives a new value, the
 * element is scrolled into view.
 */
export function panel(topic, name, load, subject = () => null) {
  const element = $(name);
  let running = false;
  let wanted = false;
  let shownSubject = null;

  function draw(content) {
    element.hidden = !content;
    show(element, content || []);
    if (content && subject() && subject() !== shownSubject) element.scrollIntoView({ block: 'nearest' });
    shownSubject = subject();
  }

  draw(null);
  return async function refresh() {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted && !topic.left) {
      wanted = false;
      const fragment = location.hash;
      const content = await load().catch(problem);
      if (fragment === location.hash && !topic.left) draw(content);
    }
    running = false;
  };
}

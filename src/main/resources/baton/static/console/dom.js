// Builds and updates the page. A string always becomes a text node, so no data is ever markup.

export const $ = (id) => document.getElementById(id);

/** An element. Attributes and children that are null, undefined or false are left out. */
export const h = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const isGiven = (value) => value != null && value !== false;
const flat = (children) => children.flat(Infinity).filter(isGiven);

function fill(element, { onclick, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (isGiven(value)) element.setAttribute(name, value);
  }
  element.onclick = onclick ?? null;
  element.append(...flat(children));
  return element;
}

/**
 * Gives `parent` these children, changing only what differs, so that focus and selected text
 * survive a refresh. An element with another `data-key` is replaced: a click that began on one
 * batch's button never ends on another's.
 */
export function show(parent, ...children) {
  const wanted = flat(children).map((child) => (child instanceof Node ? child : new Text(child)));
  wanted.forEach((next, i) => {
    const old = parent.childNodes[i];
    if (!old) {
      parent.append(next);
    } else if (old.nodeName !== next.nodeName || old.dataset?.key !== next.dataset?.key) {
      old.replaceWith(next);
    } else if (old instanceof Text) {
      if (old.data !== next.data) old.data = next.data;
    } else {
      for (const name of old.getAttributeNames()) {
        // `button` sets and clears "disabled" itself.
        if (name !== 'disabled' && !next.hasAttribute(name)) old.removeAttribute(name);
      }
      for (const { name, value } of next.attributes) {
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      }
      old.onclick = next.onclick;
      show(old, ...next.childNodes);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

/** A button that cannot be pressed again until its action has ended. */
export function button(label, action, attributes = {}) {
  async function onclick({ currentTarget }) {
    currentTarget.disabled = true;
    try {
      await action();
    } finally {
      currentTarget.disabled = false;
    }
  }
  return h('button', { type: 'button', 'data-key': label, onclick, ...attributes }, label);
}

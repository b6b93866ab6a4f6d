// What the page shows is kept in the URL's fragment, as `#topic?name=value`. So a reload, the back
// button and a shared link all lead to the same view.

const split = () => location.hash.slice(1).split(/\?(.*)/s);

export const topicInView = () => split()[0];
export const view = () => new URLSearchParams(split()[1]);

/** A link to this view with some parameters changed. A list gives one several values, and null none. */
export function href(changes) {
  const parameters = view();
  for (const [name, values] of Object.entries(changes)) {
    parameters.delete(name);
    [values ?? []].flat().forEach((value) => parameters.append(name, value));
  }
  return `#${topicInView()}${`?${parameters}`.replace(/\?$/, '')}`;
}

export function go(changes) {
  location.hash = href(changes);
}

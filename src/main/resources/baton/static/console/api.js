// Calls the HTTP API of the node that served the page, and asks for its token when it wants one.
import { $ } from './dom.js';

const TOKEN = 'baton.token';
const READ_TIMEOUT_MILLIS = 30_000;
const DIGITS_OF_A_DOUBLE = 15;

/** A call that failed. Its status is 0 if no answer came. */
class Problem extends Error {
  constructor(status, title, detail) {
    super(detail);
    this.status = status;
    this.title = title;
  }
}

const authorization = (token) => (token ? { Authorization: `Bearer ${token}` } : {});

let role = 'all';

/** Whether the token's role, which the node names in each answer, may give orders. */
export const mayOrder = () => role === 'all' || role === 'operate';

export const listTopics = () => call('GET', 'api/topics');

/**
 * What keeps the node from working, and by topic the warnings of what weakens a promise.
 * A node that does not answer is left to the other calls.
 */
export async function readHealth() {
  const health = await fetch('actuator/health/readiness', {
    headers: authorization(sessionStorage.getItem(TOKEN)),
    signal: AbortSignal.timeout(READ_TIMEOUT_MILLIS),
  })
    .then((response) => response.json())
    .catch(() => null);
  const { details } = health?.components?.baton ?? {};
  return {
    troubles: details ? whyNotReady(details) : [],
    warnings: new Map(Object.entries(details?.warnings ?? {})),
  };
}

function whyNotReady(details) {
  const servers = ['broker', 'database']
    .filter((server) => details[server] !== 'available')
    .map((server) => `The ${server} is ${details[server]}`);
  const topics = Object.entries(details.topics)
    .filter(([, state]) => !state.startsWith('ready'))
    .map(([topic, state]) => `${topic}: ${state}`);
  return (servers.length ? servers : topics).map((text) => new Problem(503, 'Not ready', text));
}

/** The calls under one topic's path. */
export function topicApi(topic) {
  const base = `api/topics/${encodeURIComponent(topic)}`;
  const get = (path, query) => call('GET', base + path, query);
  return {
    get,
    /** Like `get`, but null for what the node does not know. */
    find: (path, query) => get(path, query).catch((error) => (error.status === 404 ? null : Promise.reject(error))),
    /** The answer as a Blob. It has no time limit, since it can be large. */
    bytes: (path, query) => send('GET', base + path, query),
    post: (path, query) => call('POST', base + path, query),
    put: (path, query, blob) => call('PUT', base + path, query, blob),
    delete: (path, query) => call('DELETE', base + path, query),
  };
}

async function call(method, path, query, body) {
  const patience = method === 'GET' ? READ_TIMEOUT_MILLIS : null;
  const answer = parse(await (await send(method, path, query, { body, patience })).text());
  if (answer) return answer;
  throw new Problem(0, 'Not understood', `The answer from ${location.host} is not JSON.`);
}

async function send(method, path, query = {}, { body, patience } = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const url = given.length ? `${path}?${new URLSearchParams(given)}` : path;
  const token = sessionStorage.getItem(TOKEN);
  let response, blob;
  try {
    response = await fetch(url, {
      method,
      body,
      headers: { ...authorization(token), ...(body && { 'Content-Type': 'application/octet-stream' }) },
      signal: patience ? AbortSignal.timeout(patience) : null,
    });
    blob = await response.blob();
  } catch {
    const doubt = method === 'GET' ? '' : ' It may have taken the order all the same.';
    throw new Problem(0, 'No answer', `The node at ${location.host} does not answer.${doubt}`);
  }
  if (response.status === 401) {
    if (token === sessionStorage.getItem(TOKEN)) await askForToken(token !== null);
    return send(method, path, query, { body, patience });
  }
  role = response.headers.get('Baton-Role') ?? role;
  if (response.ok) return blob;
  const refusal = parse(await blob.text());
  throw new Problem(
    response.status,
    `${response.status} ${refusal?.title ?? refusal?.error ?? response.statusText}`,
    refusal?.detail ?? 'The answer names no cause. See the log of the node.',
  );
}

/** A sequence number or a header can have more digits than a double. Such a one is kept as its text. */
function parse(text) {
  const exact = (key, value, context) =>
    typeof value === 'number' && context?.source.length > DIGITS_OF_A_DOUBLE ? context.source : value;
  try {
    return JSON.parse(text, exact);
  } catch {
    return null;
  }
}

let asking = null;

export const waitsForToken = () => asking !== null;

/** Calls that are refused together wait for one answer. */
function askForToken(refused) {
  asking ??= new Promise((resolve) => {
    const dialog = $('token');
    const form = dialog.querySelector('form');
    $('refused').hidden = !refused;
    dialog.onclose = () => {
      if (asking && !dialog.open) dialog.showModal(); // Escape: there is nothing to go back to.
    };
    form.onsubmit = () => {
      sessionStorage.setItem(TOKEN, form.elements.token.value.trim());
      form.reset();
      $('forget').hidden = false;
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

$('forget').hidden = !sessionStorage.getItem(TOKEN);
$('forget').onclick = () => {
  sessionStorage.removeItem(TOKEN);
  location.reload();
};

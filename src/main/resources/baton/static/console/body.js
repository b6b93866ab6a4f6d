// A message's body: whether it can be shown, its layout, and its download.
import { h } from './dom.js';

/** A browser lays this much text out at once. */
const MAX_SHOWN_BYTES = 256 * 1024;
const MAX_INDENT = 16;

const BINARY_TYPE = /^(image|audio|video)\/(?!svg)|protobuf|avro|msgpack|cbor|zip|pdf|serialized-object/i;
const COMPRESSED = /gzip|deflate|zip|zstd|snappy|lz4|^br$/i;
const CONTROL_CHARACTER = /[\0-\x08\x0e-\x1f]/;

/** A string, an empty object or array, a sign of structure, or white space. Numbers lie between them. */
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;

/** Resolves to the body's `text`, or else to `whyNot`. What its size or labels rule out is not fetched. */
export async function readBody(api, selector, { bytes, headers }) {
  if (bytes > MAX_SHOWN_BYTES) return { whyNot: 'too large to show' };
  if (COMPRESSED.test(headers['Content-Encoding'] ?? '')) return { whyNot: 'compressed' };
  if (BINARY_TYPE.test(headers['Content-Type'] ?? '')) return { whyNot: 'binary' };
  const blob = await api.bytes('/message/body', selector);
  if (blob.size > MAX_SHOWN_BYTES) return { whyNot: 'too large to show' }; // It was corrected meanwhile.
  const text = decode(await blob.arrayBuffer());
  return text == null || CONTROL_CHARACTER.test(text) ? { whyNot: 'binary, or not in UTF-8' } : { text };
}

function decode(buffer) {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(buffer);
  } catch {
    return null;
  }
}

export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Changes only the white space of JSON, so every digit, escape and repeated key stays. */
export function layOut(text) {
  if (!isJson(text)) return text;
  let depth = 0;
  const newLine = (step) => `\n${'  '.repeat(Math.min((depth += step), MAX_INDENT))}`;
  const laidOut = text.replace(JSON_TOKEN, (token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    if (token === ':') return ': ';
    return token.startsWith('"') ? token : token.replace(/\s/g, '');
  });
  return laidOut.length > 2 * MAX_SHOWN_BYTES ? text : laidOut;
}

/** A plain link could not carry the token. */
export async function download(api, selector, name) {
  const href = URL.createObjectURL(await api.bytes('/message/body', selector));
  h('a', { href, download: `${name.replace(/[^\p{L}\p{N}_-]/gu, '_')}.body` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

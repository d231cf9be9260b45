// Requests to the server that served this page. Every URL is relative, so that a proxy may put a path before them.

/** @import {Formats, Query} from './messages.js' */

/**
 * @typedef {object} Request
 * @property {string} [method]
 * @property {Query} [query] Undefined and empty values are left out.
 * @property {Blob} [body]
 * @property {object} [json]
 * @property {AbortSignal} [signal]
 * @typedef {{blob: Blob, filename: string, warnings: string[]}} Download
 */

const BUSY = [429, 503];
const BUSY_RETRIES = 5;

export class GatewayError extends Error {
  /** @param {number} code The HTTP status, or 0 if there was no answer. @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error @param {...number} codes */
export const hasCode = (error, ...codes) => error instanceof GatewayError && codes.includes(error.code);

/** @param {number} seconds */
export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** Makes a write safe to repeat. */
export function newRequestId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16)).join('-');
}

/** @param {string} route @param {Query} query */
function urlOf(route, query) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? '']
      .flat()
      .filter((one) => one !== '')
      .map((one) => `${name}=${encodeURIComponent(one)}`),
  );
  return pairs.length ? `${route}?${pairs.join('&')}` : route;
}

/** @param {Response} reply */
async function errorOf(reply) {
  const body = await reply.json().catch(() => null);
  return new GatewayError(reply.status, body?.error?.message ?? `The server answered ${reply.status}. Try again.`);
}

/** @param {Headers} headers */
function filenameOf(headers) {
  const disposition = headers.get('Content-Disposition') ?? '';
  const encoded = /filename\*=UTF-8''([^;]+)/i.exec(disposition);
  return encoded ? decodeURIComponent(encoded[1]) : (/filename="([^"]*)"/.exec(disposition)?.[1] ?? '');
}

export class Gateway {
  token = '';
  /** The author, on a server without users. */
  name = '';
  /** Asked for another token when one stops working. The request is then repeated. @type {() => Promise<void>} */
  signIn = () => Promise.reject(new GatewayError(401, 'Sign in first.'));
  /** @type {Formats | undefined} */
  #formats;

  /** One attempt. @param {string} route @param {Request} [request] @param {string} [token] */
  async attempt(route, {method, query = {}, body, json, signal} = {}, token = this.token) {
    const headers = new Headers();
    if (token) headers.set('Authorization', `Bearer ${token}`);
    else if (this.name) headers.set('Keyreel-User', encodeURIComponent(this.name));
    if (json || body) headers.set('Content-Type', json ? 'application/json' : 'application/octet-stream');
    try {
      return await fetch(urlOf(route, query), {method, headers, signal, body: json ? JSON.stringify(json) : body});
    } catch (error) {
      if (signal?.aborted) throw error;
      throw new GatewayError(0, 'The server cannot be reached. Check your connection, and try again.');
    }
  }

  /** Throws a GatewayError unless it succeeds. @param {string} route @param {Request} [request] */
  async send(route, request) {
    for (let retries = 0; ;) {
      const token = this.token;
      const reply = await this.attempt(route, request);
      if (reply.ok) return reply;
      const error = await errorOf(reply);
      if (reply.status === 401) {
        if (token === this.token) await this.signIn();
      } else if (BUSY.includes(reply.status) && retries++ < BUSY_RETRIES) {
        await sleep(Number(reply.headers.get('Retry-After')) || 1);
      } else {
        throw error;
      }
    }
  }

  /** @param {string} route @param {Request} [request] @returns {Promise<any>} */
  async call(route, request) {
    return (await this.send(route, request)).json();
  }

  /** Every page of a list. @param {string} route @param {string} field @param {Query} [query] */
  async list(route, field, query) {
    /** @type {any[]} */
    const items = [];
    let token = '';
    do {
      const page = await this.call(route, {query: {...query, page_size: 1000, page_token: token}});
      items.push(...page[field]);
      token = page.nextPageToken;
    } while (token);
    return items;
  }

  /** @param {string} route @param {Query} query @param {AbortSignal} [signal] @returns {Promise<Download>} */
  async download(route, query, signal) {
    const reply = await this.send(route, {query, signal});
    const warnings = JSON.parse(decodeURIComponent(reply.headers.get('Keyreel-Warnings') ?? '[]'));
    return {blob: await reply.blob(), filename: filenameOf(reply.headers), warnings};
  }

  /** @returns {Promise<Formats>} */
  async formats() {
    return (this.#formats ??= await this.call('v1/formats'));
  }
}

// Sends a file, and those that it refers to, in parts where one request would be too large.

/** @import {Gateway} from './gateway.js' */
/** @import {Query, UploadReply} from './messages.js' */

/** @typedef {{file: File, sides: {file: File, name: string}[]}} Source `name` is how the main file refers to it. */

// Proxies cap a request's size, and a part that is lost is cheap to send again.
const PART_BYTES = 4 << 20;

/**
 * @param {Gateway} gateway
 * @param {'v1/upload' | 'v1/register'} route
 * @param {Source} source
 * @param {Query} options
 * @param {(fraction: number) => void} progressed
 * @returns {Promise<UploadReply>}
 */
export async function sendSource(gateway, route, {file, sides}, options, progressed) {
  const total = sides.reduce((sum, side) => sum + side.file.size, file.size);
  /** @type {string[]} */
  const held = [];
  let sent = 0;
  let stored = false;

  /** @param {File} whole */
  async function sendParts(whole) {
    let id = '';
    for (let offset = 0; offset === 0 || offset < whole.size; offset += PART_BYTES) {
      const body = whole.slice(offset, offset + PART_BYTES);
      if (id) await gateway.call(`v1/parts/${id}`, {method: 'PUT', query: {offset}, body});
      else held.push((id = (await gateway.call('v1/parts', {method: 'POST', body})).id));
      progressed((sent += body.size) / total);
    }
    return id;
  }

  for (const one of [file, ...sides.map((side) => side.file)]) {
    // A browser reads a chosen file only as it was then, and reports any other as a failure of the network.
    await one
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(`${one.name} has changed or moved since you chose it. Drop it here again.`);
      });
  }
  try {
    const side = [];
    for (const {file: other, name} of sides) side.push(`${await sendParts(other)}:${name}`);
    const parts = file.size > PART_BYTES ? await sendParts(file) : undefined;
    const query = {...options, filename: file.name, side, parts};
    const reply = await gateway.call(route, {method: 'POST', query, body: parts ? undefined : file});
    stored = !options.dry_run;
    return reply;
  } finally {
    if (!stored) await Promise.allSettled(held.map((id) => gateway.attempt(`v1/parts/${id}`, {method: 'DELETE'})));
  }
}

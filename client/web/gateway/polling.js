// Long polls, for the change feed and for live IDs.

import {hasCode, sleep} from './gateway.js';
import {routeOf} from './ids.js';

/** @import {Gateway} from './gateway.js' */
/** @import {ChangePage, VersionInfo} from './messages.js' */

const MOST_SECONDS_BETWEEN_TRIES = 15;

/**
 * Runs `step` over and over until `stop`, or until it gives false. It rests while the tab is hidden: a browser opens
 * only six connections to a server, so six idle tabs would otherwise leave none for a seventh.
 * @param {(signal: AbortSignal) => Promise<boolean>} step
 * @param {AbortSignal} [stop]
 */
async function repeat(step, stop) {
  for (let failures = 0; !stop?.aborted;) {
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, {once: true}));
      continue;
    }
    const turn = new AbortController();
    document.addEventListener('visibilitychange', () => turn.abort(), {signal: turn.signal});
    stop?.addEventListener('abort', () => turn.abort(), {signal: turn.signal});
    try {
      if (!(await step(turn.signal))) return;
      failures = 0;
    } catch {
      if (!turn.signal.aborted) await sleep(Math.min(2 ** failures++ / 2, MOST_SECONDS_BETWEEN_TRIES));
    } finally {
      turn.abort();
    }
  }
}

/**
 * Reports what happens in the library from `cursor` on. Null stands for changes that may have been missed.
 * @param {Gateway} gateway
 * @param {string} cursor
 * @param {(changes: ChangePage['changes'] | null) => void} changed
 * @param {(connected: boolean) => void} reached
 */
export function followChanges(gateway, cursor, changed, reached) {
  let lost = false;
  return repeat(async (signal) => {
    try {
      const query = {cursor, developers: true, wait: lost ? 0 : undefined};
      /** @type {{page: ChangePage}} */
      const {page} = await gateway.call('v1/changes', {query, signal});
      if (cursor === 'now' || page.changes.length) changed(cursor === 'now' ? null : page.changes);
      cursor = page.cursor;
      lost = false;
    } catch (error) {
      lost = hasCode(error, 0, 502, 503, 504);
      // A store that was restored refuses its old cursors.
      if (hasCode(error, 400, 409)) cursor = 'now';
      throw error;
    } finally {
      reached(!lost);
    }
    return true;
  });
}

/**
 * Calls `replaced` with each later state of a live ID, until `stop` or until the ID ends.
 * @param {Gateway} gateway
 * @param {VersionInfo} info
 * @param {{replaced: (info: VersionInfo) => Promise<void>, ended: () => void, stop: AbortSignal}} listener
 */
export function followLive(gateway, {id, version}, {replaced, ended, stop}) {
  return repeat(async (signal) => {
    try {
      /** @type {{info?: VersionInfo}} */
      const {info} = await gateway.call(routeOf(id, '/watch'), {query: {after: version}, signal});
      if (!info || info.version === version) return true;
      await replaced(info);
      version = info.version;
      return true;
    } catch (error) {
      if (!hasCode(error, 404)) throw error;
      ended();
      return false;
    }
  }, stop);
}

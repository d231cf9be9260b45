// What is open, and all that the server says of it. It touches no element. Panels listen for these:
//
//   "content"    what is shown or compared, or why nothing is
//   "records"    the asset's versions, labels, lock, notes or comments
//   "selection"  the selected joint

import {hasCode, newRequestId} from './gateway/gateway.js';
import {assetOf, isLive, isTemporary, routeOf} from './gateway/ids.js';
import {followLive} from './gateway/polling.js';
import {messageOf} from './notices.js';
import {Take} from './stage/take.js';
import {isApproval} from './words.js';

/** @import {Gateway} from './gateway/gateway.js' */
/** @import {Comment, Difference, Label, Lock, Notes, VersionInfo} from './gateway/messages.js' */

/**
 * @typedef {{info: VersionInfo, take?: Take, problem?: string}} Version With a `problem` if it cannot be played.
 * @typedef {object} Records
 * @property {VersionInfo[]} versions Newest first.
 * @property {Label[]} labels
 * @property {Comment[]} comments
 * @property {Lock} [lock]
 * @property {Notes} [notes]
 */

/** @type {Records} */
const NO_RECORDS = {versions: [], labels: [], comments: []};

export class Review extends EventTarget {
  /**
   * It stays on its version when a newer one comes, so that nobody approves what they have not seen.
   * @type {Version | undefined}
   */
  shown;
  /** What it is compared with. @type {Version | undefined} */
  before;
  /** @type {Difference | undefined} */
  difference;
  records = NO_RECORDS;
  loading = false;
  /** Why the ID could not be opened. */
  problem = '';
  /** Why the comparison could not be made. */
  comparisonProblem = '';
  /** The live ID has expired. */
  ended = false;
  joint = '';
  #gateway;
  #opening = new AbortController();
  #refreshes = 0;

  /** @param {Gateway} gateway */
  constructor(gateway) {
    super();
    this.#gateway = gateway;
  }

  get approval() {
    return this.records.labels.find((label) => isApproval(label.name));
  }

  /** Whether what is shown is a version of an asset, and not a temporary ID. */
  get lasting() {
    return !!this.shown && !isTemporary(this.shown.info.id);
  }

  /**
   * Gives false if a later call overtook it.
   * @param {string} id Empty for nothing.
   * @param {string} beforeId Likewise.
   */
  async open(id, beforeId) {
    this.#opening.abort();
    const {signal} = (this.#opening = new AbortController());
    this.loading = !!id;
    this.#tell('content');
    const [shown, before] = await Promise.allSettled(
      [id, id && beforeId].map((one) => (one ? this.#fetch(one, signal) : undefined)),
    );
    const [main, other] = [shown, before].map((result) => (result.status === 'fulfilled' ? result.value : undefined));
    const compared = await this.#compare(main, other, signal);
    if (signal.aborted) return false;
    if (assetOf(main?.info.id ?? '') !== assetOf(this.shown?.info.id ?? '')) this.records = NO_RECORDS;
    Object.assign(this, {shown: main, loading: false, ended: false}, compared);
    this.problem = shown.status === 'rejected' ? messageOf(shown.reason) : '';
    if (before.status === 'rejected') this.comparisonProblem = messageOf(before.reason);
    if (!main?.take?.joint(this.joint)) this.joint = '';
    this.#tell('content', 'records', 'selection');
    this.#follow('shown', signal);
    this.#follow('before', signal);
    return true;
  }

  /** Fetches the records again. */
  async refresh() {
    if (!this.shown || !this.lasting) return;
    const asset = assetOf(this.shown.info.id);
    const turn = ++this.#refreshes;
    const [versions, comments, {labels}, {notes}] = await Promise.all([
      this.#gateway.list(routeOf(asset, '/versions'), 'versions'),
      this.#gateway.list(routeOf(asset, '/comments'), 'comments'),
      this.#gateway.call(routeOf(asset, '/labels')),
      this.#gateway.call(routeOf(asset, '/notes')),
    ]);
    const {name} = versions[0];
    /** @type {{locks: Lock[]}} */
    const {locks} = await this.#gateway.call('v1/locks', {query: {folder: name, page_size: 1}});
    if (turn !== this.#refreshes || assetOf(this.shown?.info.id ?? '') !== asset) return;
    this.shown.info.name = name;
    this.records = {versions, comments, labels, notes, lock: locks.find((lock) => lock.name === name)};
    this.#tell('records');
  }

  /** @param {string} joint Empty for none. */
  select(joint) {
    this.joint = joint;
    this.#tell('selection');
  }

  /**
   * Fails if the label is not where this page last saw it.
   * @param {VersionInfo} info
   * @param {number} approvedVersion Or 0.
   */
  approve(info, approvedVersion) {
    return this.#write(info, '/labels/approved', 'PUT', {expectedVersion: approvedVersion});
  }

  /** @param {VersionInfo} info */
  withdrawApproval(info) {
    return this.#write(info, '/labels/approved', 'DELETE');
  }

  /** @param {VersionInfo} info @param {{text: string, time?: number, joint: string}} comment */
  comment(info, comment) {
    return this.#write(info, '/comments', 'POST', comment);
  }

  /** @param {VersionInfo} info @param {string} rest @param {string} method @param {object} [json] */
  async #write({id, store}, rest, method, json) {
    try {
      await this.#gateway.call(routeOf(id, rest), {method, json, query: {store, request_id: newRequestId()}});
    } finally {
      // The write's own outcome is what the caller must hear of.
      await this.refresh().catch(() => {});
    }
  }

  /** @param {string} id @param {AbortSignal} signal @returns {Promise<Version>} */
  async #fetch(id, signal) {
    /** @type {{info: VersionInfo}} */
    const {info} = await this.#gateway.call(routeOf(id), {signal});
    const held = [this.shown, this.before].find((one) => one?.info.id === info.id && one.info.digest === info.digest);
    if (held?.take) return {info, take: held.take};
    return this.#load(info, signal).catch((error) => ({info, problem: messageOf(error)}));
  }

  /** @param {VersionInfo} info @param {AbortSignal} signal @returns {Promise<Version>} */
  async #load(info, signal) {
    const download = (/** @type {false | undefined} */ mesh) =>
      this.#gateway.download(routeOf(info.id, '/content'), {format: 'glb', store: info.store, mesh}, signal);
    const {blob, warnings} = await download(undefined);
    const take = await Take.load(await blob.arrayBuffer()).catch(async (error) => {
      warnings.push(`This page cannot show its mesh, so it shows bones. ${messageOf(error)}`);
      return Take.load(await (await download(false)).blob.arrayBuffer());
    });
    take.warnings.push(...warnings);
    return {info, take};
  }

  /** @param {Version | undefined} shown @param {Version | undefined} before @param {AbortSignal} signal */
  async #compare(shown, before, signal) {
    const nothing = {before: undefined, difference: undefined, comparisonProblem: ''};
    if (!shown || !before || before.info.id === shown.info.id) return nothing;
    try {
      const query = {before: before.info.id, after: shown.info.id, store: shown.info.store};
      const {difference} = await this.#gateway.call('v1/diff', {query, signal});
      return {before, difference, comparisonProblem: before.problem ?? ''};
    } catch (error) {
      return {...nothing, before, comparisonProblem: messageOf(error)};
    }
  }

  /** @param {'shown' | 'before'} side @param {AbortSignal} stop */
  #follow(side, stop) {
    const first = this[side]?.info;
    if (!first || !isLive(first.id)) return;
    const replaced = async (/** @type {VersionInfo} */ info) => {
      const version = await this.#load(info, stop).catch((error) => {
        if (stop.aborted || hasCode(error, 0, 404, 429, 502, 503, 504)) throw error;
        return {info, problem: messageOf(error)};
      });
      const pair = () => ({shown: this.shown, before: this.before, [side]: version});
      const {difference, comparisonProblem} = await this.#compare(pair().shown, pair().before, stop);
      if (stop.aborted) return;
      Object.assign(this, pair(), {difference, comparisonProblem});
      this.#tell('content');
    };
    const ended = () => {
      this.ended ||= side === 'shown';
      this.#tell('content');
    };
    followLive(this.#gateway, first, {replaced, ended, stop});
  }

  /** @param {...string} events */
  #tell(...events) {
    for (const event of events) this.dispatchEvent(new Event(event));
  }
}

// One file in the upload dialog: its name in the library, and how sending it went.

import {pointAt} from '../address.js';
import {button, fill, icon, make} from '../elements.js';
import {hasCode, newRequestId} from '../gateway/gateway.js';
import {isTemporary} from '../gateway/ids.js';
import {sendSource} from '../gateway/sending.js';
import {messageOf, notice} from '../notices.js';
import {counted, sizeOf} from '../words.js';
import {extensionOf} from './dropped.js';

/** @import {Gateway} from '../gateway/gateway.js' */
/** @import {Query, Receipt, UploadReply, VersionInfo} from '../gateway/messages.js' */
/** @import {Source} from '../gateway/sending.js' */

/**
 * @typedef {object} Owner
 * @property {Gateway} gateway
 * @property {() => VersionInfo | undefined} open The version that the page shows.
 * @property {(row: UploadRow, options: Query) => void} resend
 * @property {(row: UploadRow) => void} remove
 */

/** @param {string} a @param {string} b */
const isSameName = (a, b) => a.normalize().toLowerCase() === b.normalize().toLowerCase();

/** @param {Receipt} receipt */
function receiptNotices({info, outcome, inherited, warnings, notes}) {
  const link = pointAt(make('a', '', info.name || 'Open the preview'), {id: info.id, compare: ''});
  link.addEventListener('click', () => link.closest('dialog')?.close());
  const words = isTemporary(info.id)
    ? ['It has a temporary ID, and is not in the library. ', link]
    : outcome === 'OUTCOME_UNCHANGED'
      ? [link, ` already has this content, as version ${info.version}.`]
      : ['Published ', link, ` as version ${info.version}.`];
  return [
    notice('good', ...words),
    ...warnings.map((text) => notice('warning', text)),
    inherited.length > 0 && notice('note', `Kept from the previous version: ${inherited.join(', ')}.`),
    ...notes.map((text) => notice('note', text)),
  ];
}

export class UploadRow {
  /** What it was last stored as. @type {UploadReply | undefined} */
  reply;
  published = false;
  #name = make('input', {type: 'text', spellcheck: false, placeholder: 'project/name', autocomplete: 'off'});
  #hint = make('div', 'dim hint');
  #outcome = make('div', 'outcome');
  #timer = 0;
  #owner;

  /** @param {Source & {path: string}} source @param {string} name @param {Owner} owner */
  constructor(source, name, owner) {
    this.source = source;
    this.#owner = owner;
    const {path, file, sides} = source;
    this.#name.value = name;
    this.#name.setAttribute('aria-label', `Name for ${path}`);
    this.#name.oninput = () => {
      this.published = false;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#explainName(), 200);
    };
    const facts = sizeOf(file.size) + (sides.length ? `, with ${counted(sides.length, 'other file')}` : '');
    this.element = make(
      'li',
      'upload-row',
      make(
        'div',
        'line',
        make('strong', {className: 'cut', title: path}, path),
        make('span', {className: 'dim facts', title: sides.map((side) => side.name).join('\n')}, facts),
        button(icon('close'), () => owner.remove(this), {className: 'quiet small', ariaLabel: `Leave out ${path}`}),
      ),
      this.#name,
      this.#hint,
      this.#outcome,
    );
    this.#explainName();
  }

  get name() {
    return this.#name.value.trim();
  }

  get extension() {
    return extensionOf(this.source.path);
  }

  /** Whether the user has anything to read before moving on. */
  get needsReading() {
    return !!this.#outcome.querySelector('.warning, .error');
  }

  /** @param {string} problem */
  refuse(problem) {
    fill(this.#outcome, notice('error', problem));
  }

  /** @param {Query} options */
  preview(options) {
    return this.#send('v1/register', options).catch((error) => this.refuse(messageOf(error)));
  }

  /** @param {Query} options */
  async publish(options) {
    const base = this.#base;
    try {
      await this.#send('v1/upload', {name: this.name, base: base?.id, request_id: newRequestId(), ...options});
      this.published = !this.reply?.failed.length;
      fill(this.#hint);
    } catch (error) {
      // A lock is a 409 too, and no merge gets past that.
      const newest = base && hasCode(error, 409) ? await this.#newest() : undefined;
      if (!newest || newest.id === base?.id) this.refuse(messageOf(error));
      else this.#offerWaysOut(newest, messageOf(error), !!options.merge);
    }
  }

  /** A file that goes over the open asset is taken to start from the version that is shown. */
  get #base() {
    const open = this.#owner.open();
    return open?.name && isSameName(open.name, this.name) ? open : undefined;
  }

  /** @returns {Promise<VersionInfo | undefined>} */
  async #newest() {
    const {name} = this;
    if (!name.includes('/')) return undefined;
    const page = await this.#owner.gateway
      .call('v1/assets', {query: {folder: name, page_size: 1}})
      .catch(() => undefined);
    return page?.assets.find((/** @type {VersionInfo} */ info) => isSameName(info.name, name));
  }

  async #explainName() {
    const {name} = this;
    const newest = await this.#newest();
    if (name !== this.name || this.published) return;
    const from = this.#base ? `, starting from version ${this.#base.version}` : '';
    this.#hint.textContent = newest
      ? `Becomes version ${newest.version + 1} of ${newest.name}${from}.`
      : name.includes('/')
        ? 'A new asset.'
        : 'A name starts with its project, as in hero/walk.';
  }

  /** @param {'v1/upload' | 'v1/register'} route @param {Query} options */
  async #send(route, options) {
    const bar = make('progress', {ariaLabel: `Sending ${this.source.path}`});
    fill(this.#outcome, bar);
    this.reply = undefined;
    const reply = (this.reply = await sendSource(this.#owner.gateway, route, this.source, options, (fraction) => {
      // Once it is all sent, the server converts it, and does not say how far it is.
      if (fraction < 1) bar.value = fraction;
      else bar.removeAttribute('value');
    }));
    fill(
      this.#outcome,
      ...reply.assets.flatMap(receiptNotices),
      ...reply.failed.map(({name, message}) => notice('error', `${name}: ${message}`)),
      ...reply.warnings.map((text) => notice('warning', text)),
      ...reply.notes.map((text) => notice('note', text)),
    );
  }

  /** @param {VersionInfo} newest @param {string} message @param {boolean} merged */
  #offerWaysOut(newest, message, merged) {
    const way = (/** @type {string} */ label, /** @type {Query} */ options) =>
      button(label, () => this.#owner.resend(this, options), {className: 'small'});
    const merges = merged
      ? [way('Merge, mine wins', {merge: true, ours: 'all'}), way('Merge, theirs wins', {merge: true, theirs: 'all'})]
      : [way('Merge the two', {merge: true})];
    fill(
      this.#outcome,
      notice(
        'error',
        make('p', 'prose', message),
        make('div', 'choices', ...merges, way(`Publish over version ${newest.version}`, {base: newest.id})),
      ),
    );
  }
}

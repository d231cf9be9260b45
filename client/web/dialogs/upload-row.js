// One file in the upload dialog: its name in the library, and how sending it went.

import {pointAt} from '../address.js';
import {button, fill, icon, make} from '../elements.js';
import {hasCode, newRequestId} from '../gateway/gateway.js';
import {isTemporary} from '../gateway/ids.js';
import {sendSource} from '../gateway/sending.js';
import {messageOf, notice} from '../notices.js';
import {counted, listed, sizeOf} from '../words.js';
import {forDialog} from './advice.js';
import {ClipPicker, findClips} from './clip-picker.js';
import {extensionOf} from './dropped.js';

/** @import {Gateway} from '../gateway/gateway.js' */
/** @import {Query, Receipt, UploadReply, VersionInfo} from '../gateway/messages.js' */
/** @import {Source} from '../gateway/sending.js' */

/**
 * @typedef {object} Owner
 * @property {Gateway} gateway
 * @property {() => VersionInfo | undefined} open The version that the page shows.
 * @property {(row: UploadRow) => Query} optionsOf The dialog's import options.
 * @property {(row: UploadRow, options: Query) => void} resend
 * @property {(row: UploadRow) => void} remove
 */

/** @param {string} a @param {string} b */
const isSameName = (a, b) => a.normalize().toLowerCase() === b.normalize().toLowerCase();

/** @param {string} path */
export const mayHoldSeveral = (path) => extensionOf(path) !== 'bvh';

/** @param {string} text */
const warning = (text) => notice('warning', forDialog(text));

// The rows of a folder are looked into one after another.
let looking = Promise.resolve();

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
    ...warnings.map(warning),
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
  /** The name that each clip's own starts with, while the name follows the picker. */
  #folder = '';
  /** The search for its clips, and the name that it was made under. */
  #search = {name: '', done: Promise.resolve()};
  #owner;
  #alone;
  #picker;

  /** @param {Source & {path: string}} source @param {string} name @param {Owner} owner @param {boolean} alone */
  constructor(source, name, owner, alone) {
    this.source = source;
    this.#owner = owner;
    this.#alone = alone;
    const {path, file, sides} = source;
    this.#picker = new ClipPicker(path, () => this.#followPick());
    this.#name.value = name;
    this.#name.setAttribute('aria-label', `Name for ${path}`);
    this.#name.oninput = () => {
      this.published = false;
      this.#folder = this.#picker.takesAll ? this.name : '';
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
      this.#picker.element,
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
    fill(this.#outcome, notice('error', forDialog(problem)));
  }

  /** @param {Query} options */
  async preview(options) {
    await this.#search.done;
    try {
      if (!this.#picker.isOpen) return await this.#send('v1/register', options);
    } catch (error) {
      if (hasCode(error, 400)) await this.#findClips();
      if (!this.#picker.isOpen) return this.refuse(messageOf(error));
    }
    this.refuse(`A preview plays one clip, and this file has ${this.#picker.clips.length}. Pick one.`);
  }

  /** @param {Query} options */
  async publish(options) {
    await (this.#base ? this.#findClips() : this.#search.done);
    if (this.#picker.isOpen && !this.#picker.takesAll) return this.refuse(`Pick the clip that goes over ${this.name}.`);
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
    return open?.name && isSameName(open.name, this.name) && !this.#picker.takesAll ? open : undefined;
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

  /** A failure is left for Publish to report, and another name tries again. */
  #findClips() {
    const {name} = this;
    if (name === this.#search.name || !mayHoldSeveral(this.source.path)) return this.#search.done;
    const search = async () => {
      if (this.#picker.clips.length || this.published || name !== this.#search.name) return;
      const clips = await findClips(this.#owner.gateway, this.source, name, this.#owner.optionsOf(this));
      this.#picker.offer(clips, this.#base);
      if (this.#picker.takesAll) this.#folder = this.name;
      this.#explainName();
    };
    this.#search = {name, done: (looking = looking.then(search).catch(() => {}))};
    return this.#search.done;
  }

  #followPick() {
    const {clips, picked} = this.#picker;
    if (!picked && !this.#folder) {
      const own = clips.find(({suffix}) => isSameName(this.name.slice(-suffix.length), suffix));
      const folder = this.name.slice(0, own && -own.suffix.length);
      this.#folder = folder.includes('/') ? folder : this.name;
    }
    if (this.#folder) this.#name.value = this.#folder + (picked?.suffix ?? '');
    this.published = false;
    fill(this.#outcome);
    this.#explainName();
  }

  async #explainName() {
    const {name} = this;
    /** @type {VersionInfo[] | undefined} */
    const present = /.\/./.test(name)
      ? await this.#owner.gateway.list('v1/assets', 'assets', {folder: name}).catch(() => [])
      : undefined;
    if (name !== this.name || this.published) return;
    this.#hint.textContent = present ? this.#effectOn(present) : 'A name starts with its project, as in hero/walk.';
    // It sends the whole file, which each of a folder's new files is spared.
    if (present && (present.length || this.#alone)) this.#findClips();
  }

  /** @param {VersionInfo[]} present What has this name, or is under it. */
  #effectOn(present) {
    const {clips, takesAll, isOpen} = this.#picker;
    const find = (/** @type {string} */ name) => present.find((info) => isSameName(info.name, name));
    if (takesAll) {
      const names = clips.map(({suffix}) => this.name + suffix);
      const [old, added] = [names.filter(find), names.filter((name) => !find(name))];
      return [old.length && `Adds a version to ${listed(old)}.`, added.length && `New: ${listed(added)}.`]
        .filter(Boolean)
        .join(' ');
    }
    if (isOpen) return `Pick the clip that goes over ${this.name}.`;
    const newest = find(this.name);
    const from = this.#base ? `, starting from version ${this.#base.version}` : '';
    const own = newest ? `Becomes version ${newest.version + 1} of ${newest.name}${from}.` : 'A new asset.';
    const under = present.filter((info) => info !== newest).map((info) => info.name);
    const unknown = !clips.length && mayHoldSeveral(this.source.path);
    return unknown && under.length ? `If the file has several clips, they may replace ${listed(under)}.` : own;
  }

  /** @param {'v1/upload' | 'v1/register'} route @param {Query} options */
  async #send(route, options) {
    const bar = make('progress', {ariaLabel: `Sending ${this.source.path}`});
    fill(this.#outcome, bar);
    this.reply = undefined;
    const query = {...options, ...this.#picker.picked?.options};
    const reply = (this.reply = await sendSource(this.#owner.gateway, route, this.source, query, (fraction) => {
      // Once it is all sent, the server converts it, and does not say how far it is.
      if (fraction < 1) bar.value = fraction;
      else bar.removeAttribute('value');
    }));
    fill(
      this.#outcome,
      ...reply.assets.flatMap(receiptNotices),
      ...reply.failed.map(({name, message}) => notice('error', `${name}: ${forDialog(message)}`)),
      ...reply.warnings.map(warning),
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
        make('p', 'prose', forDialog(message)),
        make('div', 'choices', ...merges, way(`Publish over version ${newest.version}`, {base: newest.id})),
      ),
    );
  }
}

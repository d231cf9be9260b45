// The clips of a file that has several, and which of them is to be sent.

import {fill, make} from '../elements.js';
import {newRequestId} from '../gateway/gateway.js';
import {sendSource} from '../gateway/sending.js';

/** @import {Gateway} from '../gateway/gateway.js' */
/** @import {Query, VersionInfo} from '../gateway/messages.js' */
/** @import {Source} from '../gateway/sending.js' */

/**
 * @typedef {object} Clip
 * @property {string} suffix What follows the file's name in the clip's own, such as /Walk.
 * @property {Query} options The import options that pick it.
 */

const ALL = 'all';

/** @param {VersionInfo} info @returns {Query} */
function pickOf({provenance}) {
  const {clip, clipIndex, root} = provenance?.importOptions ?? {};
  return {clip, clip_index: clipIndex, root};
}

/**
 * Asks the server, by a dry run. It goes under an unused name within `name`, which has that folder's import options
 * and nobody's lock.
 * @param {Gateway} gateway @param {Source} source @param {string} name @param {Query} options
 * @returns {Promise<Clip[]>}
 */
export async function findClips(gateway, source, name, options) {
  const unused = newRequestId();
  const query = {...options, name: `${name}/${unused}`, dry_run: true};
  const {assets} = await sendSource(gateway, 'v1/upload', source, query, () => {});
  return assets.map(({info}) => ({suffix: info.name.split(unused)[1], options: pickOf(info)}));
}

export class ClipPicker {
  element = make('select', {hidden: true});
  /** Empty until they are known. @type {Clip[]} */
  clips = [];

  /** @param {string} path @param {() => void} picked */
  constructor(path, picked) {
    this.element.setAttribute('aria-label', `Clip of ${path}`);
    this.element.onchange = picked;
  }

  /** @param {Clip[]} clips @param {VersionInfo | undefined} base One asset, which only one of them can go over. */
  offer(clips, base) {
    this.clips = clips;
    if (clips.length < 2) return;
    fill(
      this.element,
      base && make('option', {value: '', disabled: true}, 'Pick a clip'),
      make('option', {value: ALL}, `All ${clips.length} clips`),
      ...clips.map(({suffix}) => make('option', {value: suffix}, suffix.slice(1))),
    );
    const own =
      base &&
      (clips.find(({options}) => JSON.stringify(options) === JSON.stringify(pickOf(base))) ??
        clips.find(({suffix}) => base.name.toLowerCase().endsWith(suffix.toLowerCase())));
    this.element.value = base ? (own?.suffix ?? '') : ALL;
    this.element.hidden = false;
  }

  /** Undefined unless one of several is picked. */
  get picked() {
    return this.element.hidden ? undefined : this.clips.find(({suffix}) => suffix === this.element.value);
  }

  get takesAll() {
    return this.element.value === ALL;
  }

  /** Whether it has several clips, and no one of them is picked. */
  get isOpen() {
    return this.clips.length > 1 && !this.picked;
  }
}

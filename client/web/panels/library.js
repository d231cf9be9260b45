// Searches the library, and lists what it finds.

import {amend, go, pointAt, readPlace} from '../address.js';
import {byId, fill, icon, make, refill} from '../elements.js';
import {assetOf, folderOf, leafOf, looksLikeId} from '../gateway/ids.js';
import {messageOf, notice} from '../notices.js';
import {TYPE_NAMES, labelChip, rounded, typeName, typeOf} from '../words.js';

/** @import {Place} from '../address.js' */
/** @import {Gateway} from '../gateway/gateway.js' */
/** @import {SearchHit} from '../gateway/messages.js' */
/** @import {Review} from '../review.js' */

const PAGE_SIZE = 50;
const TYPING_MILLISECONDS = 120;

/** @param {SearchHit} hit */
function row({info, labels}) {
  const link = make(
    'a',
    {className: `hit type-${typeOf(info)}`, title: info.name},
    make(
      'span',
      'line',
      make('strong', 'cut', leafOf(info.name)),
      ...labels.map(({name, version}) => labelChip(name, version === info.version ? '' : ` v${version}`)),
    ),
    make(
      'span',
      'line dim',
      make('span', 'cut', folderOf(info.name)),
      make(
        'span',
        'facts',
        [
          typeOf(info) !== 'clip' && typeName(info),
          info.duration > 0 && `${rounded(info.duration, 1)} s`,
          `v${info.version}`,
        ]
          .filter(Boolean)
          .join(' · '),
      ),
    ),
  );
  link.dataset.asset = assetOf(info.id);
  return make('li', '', pointAt(link, {id: info.id, compare: ''}));
}

export class Library {
  #text = byId('search', HTMLInputElement);
  #folder = byId('search-folder', HTMLInputElement);
  #type = byId('search-type', HTMLSelectElement);
  #approved = byId('search-approved', HTMLInputElement);
  #list = byId('hits', HTMLElement);
  #more = byId('more-hits', HTMLButtonElement);
  /** @type {SearchHit[]} */
  #hits = [];
  /** @type {Set<string>} */
  #folders = new Set();
  #nextPage = '';
  /** The filters that the list is for. */
  #searched = '';
  #searching = new AbortController();
  #timer = 0;
  #gateway;
  #review;

  /** @param {Gateway} gateway @param {Review} review */
  constructor(gateway, review) {
    this.#gateway = gateway;
    this.#review = review;
    this.#type.append(...Object.entries(TYPE_NAMES).map(([value, name]) => make('option', {value}, name)));
    const form = byId('search-form', HTMLFormElement);
    form.oninput = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#searchAfresh(), TYPING_MILLISECONDS);
    };
    form.onsubmit = (event) => event.preventDefault();
    this.#text.onkeydown = async (event) => {
      if (event.key !== 'Enter' || event.isComposing) return;
      const id = this.#typedId;
      if (!id) await this.#searchAfresh();
      if (id || this.#hits.length) go({id: id || this.#hits[0].info.id, compare: ''});
    };
    byId('library', HTMLElement).onkeydown = (event) => this.#moveFocus(event);
    this.#more.onclick = () => this.#search(this.#hits, this.#nextPage, this.#hits.length + PAGE_SIZE);
    review.addEventListener('content', () => this.#markOpen());
  }

  /** The folder that the user seems to be working in, or empty. */
  get folder() {
    return this.#filters.folder || folderOf(this.#review.shown?.info.name || this.#hits[0]?.info.name || '');
  }

  /** Takes the search from a link. @param {Place} place */
  adopt({q, folder, type, label}) {
    this.#text.value = q;
    this.#folder.value = folder;
    this.#type.value = type === 'all' || Object.hasOwn(TYPE_NAMES, type) ? type : '';
    this.#approved.checked = label === 'approved';
    if (JSON.stringify(this.#filters) !== this.#searched) this.#search([], '', PAGE_SIZE);
  }

  /** Repeats the search, as far down as it has been listed. */
  refresh() {
    if (this.#searched) this.#search([], '', Math.max(this.#hits.length, PAGE_SIZE));
  }

  get #filters() {
    const folder = this.#folder.value.trim().replace(/^\/+|\/+$/g, '');
    return {
      q: this.#text.value.trim(),
      folder,
      type: this.#type.value,
      label: this.#approved.checked ? 'approved' : '',
    };
  }

  /** The ID, or the ID in a link to this page, that is in the search field. */
  get #typedId() {
    const {q} = this.#filters;
    if (/^https?:\/\/.*#/.test(q)) return readPlace(q.slice(q.indexOf('#'))).id;
    return looksLikeId(q) ? q : '';
  }

  #searchAfresh() {
    clearTimeout(this.#timer);
    amend(this.#filters);
    return this.#search([], '', PAGE_SIZE);
  }

  /** @param {SearchHit[]} kept @param {string} token @param {number} wanted */
  async #search(kept, token, wanted) {
    this.#searching.abort();
    const {signal} = (this.#searching = new AbortController());
    const {q, folder, type, label} = this.#filters;
    this.#searched = JSON.stringify(this.#filters);
    // Any bound on the length leaves out skeletons and meshes, and nothing else.
    const kind = type === '' ? {min_duration: 0} : type === 'all' ? {} : {type: `ASSET_TYPE_${type.toUpperCase()}`};
    const hits = [...kept];
    let problem = '';
    try {
      do {
        const query = {text: q, folder, label, ...kind, page_size: wanted - hits.length, page_token: token};
        const page = await this.#gateway.call('v1/search', {query, signal});
        hits.push(...page.hits);
        token = page.nextPageToken;
      } while (token && hits.length < wanted);
    } catch (error) {
      problem = messageOf(error);
    }
    if (signal.aborted) return;
    this.#hits = hits;
    this.#nextPage = token;
    this.#draw(problem);
  }

  /** @param {string} problem */
  #draw(problem) {
    const id = this.#typedId;
    const opener =
      id &&
      make(
        'li',
        '',
        pointAt(make('a', 'hit', make('span', 'line', icon('link'), make('span', 'cut', `Open ${id}`))), {
          id,
          compare: '',
        }),
      );
    refill(this.#list, [opener, ...this.#hits.map(row)]);
    this.#more.hidden = !this.#nextPage;
    const filtered = Object.values(this.#filters).some(Boolean);
    fill(
      byId('search-outcome', HTMLElement),
      problem
        ? notice('error', problem)
        : !this.#hits.length &&
            !id &&
            make(
              'p',
              'empty',
              filtered ? 'Nothing matches.' : 'There are no animations yet. Drop a file here to add the first.',
            ),
    );
    for (const {info} of this.#hits) {
      for (let folder = folderOf(info.name); folder; folder = folderOf(folder)) this.#folders.add(folder);
    }
    fill(byId('folders', HTMLElement), ...[...this.#folders].sort().map((value) => make('option', {value})));
    this.#markOpen();
  }

  #markOpen() {
    const open = assetOf(this.#review.shown?.info.id ?? '');
    for (const link of this.#list.querySelectorAll('a')) {
      link.setAttribute('aria-current', String(link.dataset.asset === open));
    }
  }

  /** @param {KeyboardEvent} event */
  #moveFocus(event) {
    const stops = [this.#text, ...this.#list.querySelectorAll('a')];
    const place = stops.findIndex((stop) => stop === event.target);
    if (place < 0 || event.shiftKey || !['ArrowUp', 'ArrowDown'].includes(event.key)) return;
    event.preventDefault();
    stops[place + (event.key === 'ArrowUp' ? -1 : 1)]?.focus();
  }
}

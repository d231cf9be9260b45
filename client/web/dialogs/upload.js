// Takes files that are dropped on the page or chosen, and publishes or previews them.

import {go} from '../address.js';
import {byId, fill} from '../elements.js';
import {folderOf, leafOf} from '../gateway/ids.js';
import {complain, notice, toast} from '../notices.js';
import {droppedIn, extensionOf, sortDropped, withoutExtension} from './dropped.js';
import {UploadRow, mayHoldSeveral} from './upload-row.js';

/** @import {Account} from '../account.js' */
/** @import {Gateway} from '../gateway/gateway.js' */
/** @import {Query} from '../gateway/messages.js' */
/** @import {Source} from '../gateway/sending.js' */
/** @import {Library} from '../panels/library.js' */
/** @import {Review} from '../review.js' */
/** @import {Dropped} from './dropped.js' */

const UNUSED_NAMED = 5;

/** @param {UploadRow} row */
const hasUnit = (row) => row.extension === 'bvh';

/** @param {UploadRow} row */
const hasRig = (row) => row.extension.startsWith('rbx');

/** @param {Source} a @param {Source} b */
const isSameSides = (a, b) =>
  a.sides.length === b.sides.length && a.sides.every(({file}, at) => file === b.sides[at].file);

export class UploadDialog {
  #dialog = byId('upload-dialog', HTMLDialogElement);
  #fields = byId('upload-fields', HTMLFieldSetElement);
  #chooser = byId('upload-files', HTMLInputElement);
  #message = byId('upload-message', HTMLInputElement);
  /** @type {Dropped[]} */
  #dropped = [];
  /** @type {UploadRow[]} */
  #rows = [];
  /** The name that a lone file is to have, whatever its own. */
  #target = '';
  #gateway;
  #account;
  #review;
  #library;

  /** @param {Gateway} gateway @param {Account} account @param {Review} review @param {Library} library */
  constructor(gateway, account, review, library) {
    this.#gateway = gateway;
    this.#account = account;
    this.#review = review;
    this.#library = library;
    for (const id of ['upload', 'welcome-upload']) byId(id, HTMLButtonElement).onclick = () => this.#open('');
    byId('upload-choose', HTMLButtonElement).onclick = () => this.#chooser.click();
    this.#chooser.onchange = () => {
      this.#add([...(this.#chooser.files ?? [])].map((file) => ({file, path: file.name}))).catch(complain);
      this.#chooser.value = '';
    };
    const form = byId('upload-form', HTMLFormElement);
    form.oninput = () => this.#drawControls();
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#publish(
        this.#rows.filter((row) => !row.published),
        {},
      );
    };
    byId('upload-preview', HTMLButtonElement).onclick = () =>
      this.#run(this.#rows, (row) => row.preview(this.#optionsOf(row)));
    addEventListener('beforeunload', (event) => this.#fields.disabled && event.preventDefault());
    this.#acceptDrops();
  }

  /** Asks for a file to go over the open asset. */
  chooseNewVersion() {
    this.#open(this.#review.shown?.info.name ?? '');
    this.#chooser.click();
  }

  #acceptDrops() {
    const veil = byId('drop-veil', HTMLElement);
    const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes('Files');
    let depth = 0;
    addEventListener('dragenter', (event) => hasFiles(event) && (veil.hidden = ++depth <= 0));
    addEventListener('dragleave', (event) => hasFiles(event) && (veil.hidden = --depth <= 0));
    addEventListener('dragover', (event) => hasFiles(event) && event.preventDefault());
    addEventListener('drop', (event) => {
      if (!event.dataTransfer || !hasFiles(event)) return;
      event.preventDefault();
      depth = 0;
      veil.hidden = true;
      if (!this.#dialog.open) this.#open('');
      droppedIn(event.dataTransfer)
        .then((files) => this.#add(files))
        .catch(complain);
    });
  }

  /** @param {string} target */
  #open(target) {
    // Files that are on their way stay listed.
    if (!this.#fields.disabled) {
      this.#target = target;
      this.#dropped = [];
      this.#rows = [];
      this.#message.value = '';
      this.#drawRows([]);
    }
    this.#dialog.showModal();
  }

  /** @param {Dropped[]} files */
  async #add(files) {
    if (this.#fields.disabled) throw new Error('An upload is under way. Drop more files once it is done.');
    const {read} = await this.#gateway.formats();
    this.#dropped = [...this.#dropped.filter((old) => !files.some(({path}) => path === old.path)), ...files];
    const {sources, unused} = await sortDropped(this.#dropped, read);
    const paths = sources.map(({path}) => path);
    const owner = {
      gateway: this.#gateway,
      open: () => this.#review.shown?.info,
      optionsOf: (/** @type {UploadRow} */ row) => this.#optionsOf(row),
      resend: (/** @type {UploadRow} */ row, /** @type {Query} */ options) => this.#publish([row], options),
      remove: (/** @type {UploadRow} */ row) => {
        this.#dropped = this.#dropped.filter(({path}) => path !== row.source.path);
        this.#add([]).catch(complain);
      },
    };
    this.#rows = sources.map((source) => {
      const old = this.#rows.find((row) => row.source.path === source.path);
      if (old?.source.file === source.file && (old.published || isSameSides(old.source, source))) return old;
      return new UploadRow(source, old?.name ?? this.#nameFor(source.path, paths), owner, sources.length === 1);
    });
    const named = unused.slice(0, UNUSED_NAMED).join(', ') + (unused.length > UNUSED_NAMED ? ' and others' : '');
    this.#drawRows(unused.length ? [notice('warning', `Left out: ${named}. Keyreel reads .${read.join(', .')}.`)] : []);
    this.#rows[0]?.element.querySelector('input')?.focus();
  }

  /** @param {string} path @param {string[]} paths Of all the files that are sent together. */
  #nameFor(path, paths) {
    const stem = withoutExtension(path);
    const open = this.#review.shown?.info.name ?? '';
    if (paths.length === 1 && this.#target) return this.#target;
    // As `keyreel upload` names the files of a folder.
    const shared = paths.some(
      (other) => other !== path && withoutExtension(other).toLowerCase() === stem.toLowerCase(),
    );
    const name = (shared ? `${stem}_${extensionOf(path)}` : stem).replace(/[@\\]/g, '_');
    if (name.toLowerCase() === leafOf(open).toLowerCase()) return open;
    // The clips of one file are NAME/CLIP.
    const home = folderOf(open);
    const origin = this.#review.shown?.info.provenance?.sourcePath.split(/[/\\]/).pop();
    if (home.includes('/') && name.toLowerCase() === leafOf(home).toLowerCase() && mayHoldSeveral(path)) return home;
    if (open && paths.length === 1 && origin === path) return open;
    return this.#library.folder ? `${this.#library.folder}/${name}` : name.includes('/') ? name : `animations/${name}`;
  }

  /** @param {Node[]} notices */
  #drawRows(notices) {
    fill(byId('upload-rows', HTMLElement), ...this.#rows.map((row) => row.element));
    fill(byId('upload-outcome', HTMLElement), ...notices);
    this.#drawControls();
  }

  #drawControls() {
    const waiting = this.#rows.filter((row) => !row.published);
    this.#dialog.classList.toggle('has-files', this.#rows.length > 0);
    byId('upload-unit-row', HTMLElement).hidden = !waiting.some(hasUnit);
    byId('upload-rig-row', HTMLElement).hidden = !waiting.some(hasRig);
    for (const id of ['upload-message-row', 'upload-preview', 'upload-submit'])
      byId(id, HTMLElement).hidden = !waiting.length;
  }

  /** @param {UploadRow} row @returns {Query} */
  #optionsOf(row) {
    return {
      unit: hasUnit(row) ? byId('upload-unit', HTMLSelectElement).value : undefined,
      rig: hasRig(row) ? byId('upload-rig', HTMLSelectElement).value : undefined,
    };
  }

  /** @param {UploadRow[]} rows @param {Query} options */
  async #publish(rows, options) {
    if (!rows.length || !(await this.#account.introduce())) return;
    await this.#run(rows, async (row) => {
      const first = this.#rows.find((other) => other.name.toLowerCase() === row.name.toLowerCase());
      if (!row.name) row.refuse('Give it a name, such as hero/walk.');
      else if (first !== row) row.refuse(`${first?.source.path} has this name too. Give it another.`);
      else await row.publish({...this.#optionsOf(row), message: this.#message.value.trim(), ...options});
    });
  }

  /**
   * Sends each row, and shows the first result once none has failed.
   * @param {UploadRow[]} rows
   * @param {(row: UploadRow) => Promise<void>} send
   */
  async #run(rows, send) {
    this.#fields.disabled = true;
    for (const row of rows) {
      row.reply = undefined;
      await send(row);
    }
    this.#fields.disabled = false;
    this.#drawControls();
    const receipts = rows.flatMap((row) => row.reply?.assets ?? []);
    // Until then the open version is the base of any file that is sent again.
    if (receipts.length && this.#rows.every((row) => row.reply)) go({id: receipts[0].info.id, compare: ''});
    if (this.#rows.length > 1 || receipts.length !== 1 || rows[0].needsReading) {
      if (!this.#dialog.open) this.#dialog.showModal();
      return;
    }
    this.#dialog.close();
    const [{info, outcome}] = receipts;
    toast(
      'good',
      !info.name
        ? 'This is a preview. It is not in the library, and its link lasts an hour.'
        : outcome === 'OUTCOME_UNCHANGED'
          ? `${info.name} already has this content, as version ${info.version}.`
          : `Published ${info.name} as version ${info.version}.`,
    );
  }
}

// Saves the open version in any format, or a whole folder as one character.

import {button, byId, fill, make} from '../elements.js';
import {leafOf, routeOf} from '../gateway/ids.js';
import {complain, messageOf, notice} from '../notices.js';
import {sizeOf, titleOf, typeOf} from '../words.js';

/** @import {Gateway} from '../gateway/gateway.js' */
/** @import {Query} from '../gateway/messages.js' */
/** @import {Library} from '../panels/library.js' */
/** @import {Review} from '../review.js' */

/** @type {Record<string, string>} */
const FORMAT_NAMES = {
  glb: 'glTF binary, for Blender and Godot',
  gltf: 'glTF text',
  fbx: 'FBX, for Maya, Unity and Unreal',
  bvh: 'BVH motion capture',
  rbxm: 'Roblox model',
  rbxmx: 'Roblox model, as XML',
  keyreel: 'Keyreel, with nothing lost',
  krc: 'Keyreel, compressed for games',
  json: 'Composed asset, as JSON',
};
const WITH_MESH = ['glb', 'gltf', 'fbx', 'keyreel'];
const WITH_MANY_CLIPS = ['glb', 'gltf', 'fbx', 'rbxm', 'rbxmx'];
/** @type {Record<string, string>} */
const FORMAT_OF_ENGINE = {godot: 'glb', unity: 'fbx', unreal: 'fbx'};
const NOT_COMPOSED = ['clip', 'skeleton', 'mesh'];

/** Keeps the choice, if it is still on offer. @param {HTMLSelectElement} select @param {string[]} formats */
function offer(select, formats) {
  const chosen = select.value;
  fill(
    select,
    ...formats.map((value) =>
      make(
        'option',
        {value, selected: value === chosen},
        `.${value}${FORMAT_NAMES[value] ? ` – ${FORMAT_NAMES[value]}` : ''}`,
      ),
    ),
  );
}

/**
 * Fetches a file and hands it to the browser. A plain link could carry no token, and would hide the warnings.
 * @param {Gateway} gateway @param {string} route @param {Query} query @param {string} fallbackName
 */
async function save(gateway, route, query, fallbackName) {
  const {blob, filename, warnings} = await gateway.download(route, query);
  const link = make('a', {href: URL.createObjectURL(blob), download: filename || fallbackName});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return [
    notice('good', `Saved ${link.download} (${sizeOf(blob.size)}).`),
    ...warnings.map((text) => notice('warning', text)),
  ];
}

/**
 * Runs `work` when the form is sent, and shows how it went.
 * @param {string} name
 * @param {() => Promise<Node[]>} work
 */
function onSubmit(name, work) {
  const outcome = byId(`${name}-outcome`, HTMLElement);
  const submit = byId(`${name}-submit`, HTMLButtonElement);
  byId(`${name}-form`, HTMLFormElement).onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    fill(outcome, notice('note', 'Converting…'));
    fill(outcome, ...(await work().catch((error) => [notice('error', messageOf(error))])));
    submit.disabled = false;
  };
}

/** @param {string} name @param {() => Promise<void>} prepare */
function onOpen(name, prepare) {
  byId(name, HTMLButtonElement).onclick = () =>
    prepare().then(() => {
      fill(byId(`${name}-outcome`, HTMLElement));
      byId(`${name}-dialog`, HTMLDialogElement).showModal();
    }, complain);
}

/** @param {Gateway} gateway @param {Review} review */
export function setUpDownload(gateway, review) {
  const format = byId('download-format', HTMLSelectElement);
  const mesh = byId('download-mesh', HTMLInputElement);
  const unit = byId('download-unit', HTMLSelectElement);
  const showOptions = (format.onchange = () => {
    byId('download-mesh-row', HTMLElement).hidden = !WITH_MESH.includes(format.value);
    byId('download-unit-row', HTMLElement).hidden = format.value !== 'bvh';
  });
  onOpen('download', async () => {
    const {write} = await gateway.formats();
    const info = review.shown?.info;
    if (!info) return;
    offer(
      format,
      write.filter((one) => one !== 'json' || !NOT_COMPOSED.includes(typeOf(info))),
    );
    showOptions();
    byId('download-subject', HTMLElement).textContent =
      titleOf(info) + (review.lasting ? `, version ${info.version}` : '');
  });
  onSubmit('download', async () => {
    const info = review.shown?.info;
    if (!info) return [];
    const query = {
      format: format.value,
      store: info.store,
      mesh: WITH_MESH.includes(format.value) && !mesh.checked ? false : undefined,
      unit: format.value === 'bvh' ? unit.value : undefined,
    };
    return save(gateway, routeOf(info.id, '/content'), query, `${leafOf(titleOf(info))}.${format.value}`);
  });
}

/** @param {Gateway} gateway @param {Library} library */
export function setUpExport(gateway, library) {
  const folder = byId('export-folder', HTMLInputElement);
  const format = byId('export-format', HTMLSelectElement);
  const engine = byId('export-engine', HTMLSelectElement);
  engine.onchange = () => (format.value = FORMAT_OF_ENGINE[engine.value] ?? format.value);
  onOpen('export', async () => {
    offer(
      format,
      (await gateway.formats()).write.filter((one) => WITH_MANY_CLIPS.includes(one)),
    );
    folder.value = library.folder;
  });
  onSubmit('export', async () => {
    const name = folder.value.trim().replace(/^\/+|\/+$/g, '');
    const route = `v1/folders/${encodeURIComponent(name)}/content`;
    const query = {
      format: format.value,
      label: byId('export-label', HTMLInputElement).value.trim(),
      for: engine.value,
    };
    const saved = await save(gateway, route, query, `${leafOf(name)}.${format.value}`);
    if (!query.for) return saved;
    // Browsers block a second download that no click asked for.
    const settings = button(
      'Save the settings file',
      async () => {
        const lines = await save(gateway, route, {...query, part: 'settings'}, `${leafOf(name)}.json`).then(
          ([done]) => done,
          (error) => notice('error', messageOf(error)),
        );
        offered.replaceWith(lines);
      },
      {className: 'small'},
    );
    const offered = notice(
      'note',
      make('p', '', 'Events, loops and root motion are in a file that goes beside it.'),
      settings,
    );
    return [...saved, offered];
  });
}

// Sorts the files that the user dropped or chose into animations, each with the files that it refers to.

import {folderOf, leafOf} from '../gateway/ids.js';

/** @import {Source} from '../gateway/sending.js' */

/** @typedef {{file: File, path: string}} Dropped `path` starts at what was dropped, which may be a folder. */

// Nothing short of reading these formats tells which of the images beside them they use.
const WITH_LOOSE_TEXTURES = ['fbx', 'dae', 'x', 'smd', 'md5mesh'];
const IMAGES = ['png', 'jpg', 'jpeg', 'webp', 'tga', 'bmp', 'dds', 'tif', 'tiff', 'ktx2'];

/** In lower case. @param {string} path */
export const extensionOf = (path) => /\.([^./]+)$/.exec(path)?.[1].toLowerCase() ?? '';

/** @param {string} path */
export const withoutExtension = (path) => path.replace(/\.[^./]+$/, '');

/** @param {FileSystemEntry} entry @returns {Promise<Dropped[]>} */
async function filesIn(entry) {
  if (entry.name.startsWith('.')) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{file, path: entry.fullPath.replace(/^\//, '')}];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found;
    for (const child of batch) found.push(...(await filesIn(child)));
  }
}

/** It must be called while the drop is being handled. @param {DataTransfer} transfer @returns {Promise<Dropped[]>} */
export async function droppedIn(transfer) {
  const lists = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [{file, path: file.name}] : [];
  });
  return (await Promise.all(lists)).flat();
}

/**
 * The files that a .gltf names. One that is malformed names none, and the server says what is wrong.
 * @param {File} file
 */
async function namedBy(file) {
  try {
    const {buffers = [], images = []} = JSON.parse(await file.text());
    const uris = [...buffers, ...images].map(({uri}) => uri).filter((uri) => uri && !uri.startsWith('data:'));
    return [...new Set(uris.map((uri) => uri.replace(/(%[0-9a-f]{2})+/gi, decodeURIComponent).replace(/^\.\//, '')))];
  } catch {
    return [];
  }
}

/** @param {Dropped} main @param {Dropped[]} all @returns {Promise<Source['sides']>} */
async function sidesOf(main, all) {
  const prefix = main.path.slice(0, main.path.length - leafOf(main.path).length);
  const beside = all
    .filter((other) => other !== main && other.path.startsWith(prefix))
    .map(({file, path}) => ({file, name: path.slice(prefix.length)}));
  const extension = extensionOf(main.path);
  if (extension === 'gltf') {
    const fold = (/** @type {string} */ name) => name.normalize().toLowerCase();
    return (await namedBy(main.file)).flatMap((name) => {
      // A file chooser gives no folders, so textures/skin.png may have come as skin.png.
      const side = [name, leafOf(name)]
        .map((wanted) => beside.find((one) => fold(one.name) === fold(wanted)))
        .find(Boolean);
      return side ? [{file: side.file, name}] : [];
    });
  }
  return beside.filter(({name}) =>
    extension === 'md5anim'
      ? extensionOf(name) === 'md5mesh' && !folderOf(name)
      : WITH_LOOSE_TEXTURES.includes(extension) && IMAGES.includes(extensionOf(name)),
  );
}

/** @param {Dropped[]} all @param {string[]} readable Extensions. */
export async function sortDropped(all, readable) {
  const mains = all
    .filter(({path}) => readable.includes(extensionOf(path)))
    .sort((a, b) => a.path.localeCompare(b.path));
  const sources = await Promise.all(mains.map(async (main) => ({...main, sides: await sidesOf(main, all)})));
  const used = new Set(sources.flatMap(({file, sides}) => [file, ...sides.map((side) => side.file)]));
  return {sources, unused: all.filter(({file}) => !used.has(file)).map(({path}) => path)};
}

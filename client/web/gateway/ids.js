// The forms of an ID, as far as the page must tell them apart.

const SCHEME = 'keyreel://';

/** @param {string} id */
export const isLive = (id) => id.startsWith(`${SCHEME}live/`);

/** @param {string} id */
export const isTemporary = (id) => isLive(id) || id.startsWith(`${SCHEME}preview/`);

/** The ID without its version or label. @param {string} id */
export const assetOf = (id) => id.split('@')[0];

/** The number in an ID such as keyreel://42@3. @param {string} id */
export const versionOf = (id) => Number(id.split('@')[1]);

/** A name's folder, or empty. @param {string} name */
export const folderOf = (name) => name.slice(0, Math.max(0, name.lastIndexOf('/')));

/** A name without its folder. @param {string} name */
export const leafOf = (name) => name.slice(name.lastIndexOf('/') + 1);

/** Whether typed text is more likely an ID or a whole name than words to search for. @param {string} text */
export const looksLikeId = (text) => /^keyreel:\/\/.|^[^/]+\/[^/]|^\d+@./.test(text);

/** The route of an asset, or of something under it. @param {string} id @param {string} [rest] */
export function routeOf(id, rest = '') {
  return `v1/assets/${encodeURIComponent(id.replace(/^keyreel:\/\/(?=\d)/, '')).replaceAll('%40', '@')}${rest}`;
}

// Values as people read them.

import {make} from './elements.js';
import {isLive, isTemporary} from './gateway/ids.js';

/** @import {VersionInfo} from './gateway/messages.js' */

/** By the ends of the names in AssetType. @type {Record<string, string>} */
export const TYPE_NAMES = {
  clip: 'Clip',
  montage: 'Montage',
  child_montage: 'Child montage',
  composite: 'Composite',
  blend_space_1d: 'Blend space 1D',
  blend_space_2d: 'Blend space 2D',
  aim_offset_1d: 'Aim offset 1D',
  aim_offset_2d: 'Aim offset 2D',
  animation_blueprint: 'Blueprint',
  shot: 'Shot',
  pose_asset: 'Pose asset',
  skeleton: 'Skeleton',
  mesh: 'Mesh',
};

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const SECONDS_IN = [
  ['year', 31557600],
  ['month', 2629800],
  ['day', 86400],
  ['hour', 3600],
  ['minute', 60],
];
const relative = new Intl.RelativeTimeFormat('en');

/** Such as clip. @param {VersionInfo} info */
export const typeOf = (info) => info.type.replace('ASSET_TYPE_', '').toLowerCase();

/** @param {VersionInfo} info */
export const typeName = (info) => TYPE_NAMES[typeOf(info)] ?? 'Asset';

/** @param {VersionInfo} info */
export const titleOf = (info) => (isLive(info.id) ? 'Live preview' : isTemporary(info.id) ? 'Preview' : info.name);

/** Without trailing zeros. @param {number} value @param {number} [places] */
export const rounded = (value, places = 2) => String(Number(value.toFixed(places)));

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Such as "a, b, c and 4 more". @param {string[]} names */
export const listed = (names) =>
  names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');

/** @param {number} bytes */
export const sizeOf = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${rounded(bytes / 1e6, 1)} MB`);

/** @param {string} timestamp */
function fromNow(timestamp) {
  const seconds = (Date.parse(timestamp) - Date.now()) / 1000;
  const [unit, size] = SECONDS_IN.find(([, least]) => Math.abs(seconds) >= least) ?? [];
  if (unit && size) return relative.format(Math.round(seconds / size), unit);
  return seconds > 5 ? 'within a minute' : 'just now';
}

/** Such as "5 minutes ago", with the date as its tooltip. @param {string | undefined} timestamp */
export function moment(timestamp) {
  if (!timestamp) return null;
  return make('time', {dateTime: timestamp, title: new Date(timestamp).toLocaleString()}, fromNow(timestamp));
}

export function refreshMoments() {
  for (const time of document.querySelectorAll('time')) time.textContent = fromNow(time.dateTime);
}

/** @param {string} name */
export const isApproval = (name) => name.toLowerCase() === 'approved';

/** @param {string} name @param {string} [suffix] */
export const labelChip = (name, suffix = '') => make('span', isApproval(name) ? 'chip good' : 'chip', name + suffix);

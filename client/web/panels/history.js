// The asset's versions, with their labels, and its lock.

import {go, pointAt} from '../address.js';
import {button, byId, fill, icon, make, refill, setPressed} from '../elements.js';
import {labelChip, moment} from '../words.js';

/** @import {Account} from '../account.js' */
/** @import {Lock, VersionInfo} from '../gateway/messages.js' */
/** @import {Review} from '../review.js' */

/** @param {Lock} lock */
function lockNotice({owner, message, expireTime}) {
  return make(
    'div',
    'notice warning',
    icon('lock'),
    make(
      'div',
      '',
      `Locked by ${owner}${message && `: ${message}`}`,
      make('div', 'dim', 'The lock ends ', moment(expireTime)),
    ),
  );
}

/** @param {VersionInfo} info @param {Review} review */
function row(info, {shown, before, records}) {
  const [isShown, isBefore] = [shown, before].map((version) => version?.info.id === info.id);
  const labels = records.labels
    .filter((label) => label.version === info.version)
    .map((label) =>
      Object.assign(labelChip(label.name), {title: `By ${label.user}, ${new Date(label.createTime).toLocaleString()}`}),
    );
  const link = make(
    'a',
    '',
    make('span', 'line', make('strong', '', `v${info.version}`), ...labels),
    info.provenance?.message && make('span', 'prose', info.provenance.message),
    make('span', 'dim', info.provenance?.author && `${info.provenance.author} · `, moment(info.createTime)),
  );
  link.setAttribute('aria-current', String(isShown));
  const compare = button('Compare', () => go({id: shown?.info.id, compare: isBefore ? '' : info.id}), {
    className: 'small',
    ariaLabel: `Compare with version ${info.version}`,
  });
  setPressed(compare, isBefore);
  // Choosing the version that it is compared with swaps the two.
  return make(
    'li',
    'version',
    pointAt(link, isBefore ? {id: info.id, compare: shown?.info.id} : {id: info.id}),
    !isShown && compare,
  );
}

/** @param {Review} review @param {Account} account @param {() => void} chooseNewVersion */
export function setUpHistory(review, account, chooseNewVersion) {
  const add = byId('new-version', HTMLButtonElement);
  add.onclick = chooseNewVersion;
  review.addEventListener('records', () => {
    const {versions, lock} = review.records;
    fill(byId('lock', HTMLElement), lock && lockNotice(lock));
    refill(
      byId('versions', HTMLElement),
      versions.map((info) => row(info, review)),
    );
    add.hidden = !account.mayWrite(review.shown?.info.name ?? '');
  });
}

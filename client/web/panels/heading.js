// The open version's name and standing, and what can be done with it.

import {linkTo, pointAt} from '../address.js';
import {byId, fill, icon, make} from '../elements.js';
import {isLive} from '../gateway/ids.js';
import {complain, notice, toast} from '../notices.js';
import {labelChip, moment, titleOf} from '../words.js';

/** @import {Account} from '../account.js' */
/** @import {Player} from '../player.js' */
/** @import {Review} from '../review.js' */

/** @param {Review} review */
function chipsOf({shown, lasting, ended, records}) {
  if (!shown) return [];
  const {id, version, expireTime} = shown.info;
  if (lasting) {
    return [
      make('span', 'chip', `v${version}`),
      ...records.labels.filter((label) => label.version === version).map((label) => labelChip(label.name)),
      records.lock && make('span', 'chip warning', icon('lock'), records.lock.owner),
    ];
  }
  if (!isLive(id)) return [make('span', 'chip', 'Expires ', moment(expireTime))];
  return [
    make('span', ended ? 'chip' : 'chip live', ended ? 'Ended' : 'Live'),
    make('span', 'chip', `Update ${version}`),
  ];
}

/** @param {Review} review */
function bannerOf({
  shown,
  before,
  ended,
  comparisonProblem,
  records: {
    versions: [newest],
  },
}) {
  if (!shown) return null;
  if (comparisonProblem) return notice('warning', `The comparison failed: ${comparisonProblem}`);
  if (ended) return notice('warning', 'This live preview has ended. What you see is its last state.');
  if (before || !newest || newest.version <= shown.info.version) return null;
  return notice(
    'note',
    `Version ${newest.version} is newer. `,
    pointAt(make('a', '', 'Show it'), {id: newest.id}),
    ' or ',
    pointAt(make('a', '', 'see what changed'), {id: newest.id, compare: shown.info.id}),
    '.',
  );
}

/** @param {Review} review @param {Player} player */
async function copyLink({shown, before}, player) {
  const frame = player.playing || !player.length ? '' : String(player.frame);
  const place = {id: shown?.info.id, compare: before?.info.id, frame, q: '', folder: '', type: '', label: ''};
  const link = new URL(linkTo(place), location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    toast('good', frame ? `Copied a link to frame ${frame}.` : 'Copied a link.');
  } catch {
    prompt('Copy this link:', link);
  }
}

/** @param {Review} review @param {Player} player @param {Account} account */
export function setUpHeading(review, player, account) {
  const approve = byId('approve', HTMLButtonElement);
  const isApproved = () => !!review.shown && review.approval?.version === review.shown.info.version;
  let busy = false;

  function draw() {
    const info = review.shown?.info;
    const title = info ? titleOf(info) : '';
    document.title = title ? `${title} · Keyreel` : 'Keyreel';
    document.body.classList.toggle('vacant', !info);
    Object.assign(byId('title', HTMLElement), {textContent: title, title});
    fill(byId('standing', HTMLElement), ...chipsOf(review));
    fill(byId('banner', HTMLElement), bannerOf(review));
    const allowed = !!info && account.mayWrite(info.name);
    approve.hidden = !review.lasting;
    approve.disabled = busy || !allowed || review.loading || !review.records.versions.length;
    approve.classList.toggle('approving', !isApproved());
    fill(approve, !isApproved() && icon('check'), isApproved() ? 'Withdraw approval' : 'Approve');
    approve.title = !allowed
      ? 'Approving needs the writer role in this project'
      : review.approval && !isApproved()
        ? `Moves the approval here from version ${review.approval.version}`
        : '';
  }

  approve.onclick = async () => {
    // These are what the user saw when they decided, whatever the feed brings while they give their name.
    const [info, withdrawing, approvedVersion] = [review.shown?.info, isApproved(), review.approval?.version ?? 0];
    if (!info || !(await account.introduce())) return;
    busy = true;
    draw();
    try {
      await (withdrawing ? review.withdrawApproval(info) : review.approve(info, approvedVersion));
      toast('good', `Version ${info.version} of ${info.name} is ${withdrawing ? 'no longer approved' : 'approved'}.`);
    } catch (error) {
      complain(error);
    }
    busy = false;
    draw();
  };
  byId('copy-link', HTMLButtonElement).onclick = () => copyLink(review, player);
  review.addEventListener('content', draw);
  review.addEventListener('records', draw);
  account.addEventListener('change', draw);
}

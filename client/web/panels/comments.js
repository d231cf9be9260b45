// The comments on every version of the asset, and the form that adds one.

import {go} from '../address.js';
import {button, byId, fill, make, refill} from '../elements.js';
import {assetOf, versionOf} from '../gateway/ids.js';
import {complain} from '../notices.js';
import {moment, rounded} from '../words.js';

/** @import {Account} from '../account.js' */
/** @import {Comment} from '../gateway/messages.js' */
/** @import {Player} from '../player.js' */
/** @import {Review} from '../review.js' */

/**
 * Shows the version, the moment and the joint that a comment is about.
 * @param {Comment} comment
 * @param {Review} review
 * @param {Player} player
 */
export function visit({id, time, joint}, review, player) {
  function point() {
    if (review.shown?.info.id !== id) return;
    if (time !== undefined) player.goTo(time);
    review.select(joint);
  }
  if (review.shown?.info.id === id) {
    point();
    return;
  }
  review.addEventListener('selection', point, {once: true});
  go({id, compare: ''});
}

/** @param {Comment} comment @param {Review} review @param {Player} player */
function row(comment, review, player) {
  const {id, author, createTime, text, time, joint} = comment;
  const current = id === review.shown?.info.id;
  // Another version may number its frames otherwise.
  const frame =
    time !== undefined && (current && player.length ? `Frame ${player.frameAt(time)}` : `${rounded(time)} s`);
  const place = [!current && `v${versionOf(id)}`, frame, joint].filter(Boolean).join(' · ');
  const onclick = () => place && getSelection()?.isCollapsed !== false && visit(comment, review, player);
  return make(
    'li',
    {className: `comment${current ? '' : ' elsewhere'}${place ? ' placed' : ''}`, onclick},
    make('div', 'line', make('strong', 'cut', author), make('span', 'dim facts', moment(createTime))),
    make('p', {className: 'prose', dir: 'auto'}, text),
    place && button(place, () => getSelection()?.removeAllRanges(), {className: 'chip place', title: 'Go there'}),
  );
}

/** @param {Review} review @param {Player} player @param {Account} account */
export function setUpComments(review, player, account) {
  const list = byId('comment-list', HTMLElement);
  const form = byId('comment-form', HTMLFormElement);
  const text = byId('comment-text', HTMLTextAreaElement);
  const timed = byId('comment-timed', HTMLInputElement);
  const joints = byId('comment-joint', HTMLSelectElement);
  const submit = byId('comment-submit', HTMLButtonElement);
  /** What has been typed and not sent, by asset. @type {Map<string, string>} */
  const drafts = new Map();
  const asset = () => assetOf(review.shown?.info.id ?? '');
  // A blueprint plays, but has no length of its own for a comment to fall within.
  const hasTimes = () => !!player.length && !!review.shown?.info.duration;
  let listed = 0;

  function drawList() {
    const {comments} = review.records;
    const mayWrite = review.lasting && account.mayWrite(review.shown?.info.name ?? '');
    const none = review.lasting ? 'No comments yet.' : 'A preview takes no comments. Publish it to have it reviewed.';
    refill(list, [
      ...comments.map((comment) => row(comment, review, player)),
      !comments.length && make('li', 'empty', none),
    ]);
    if (comments.length !== listed) list.scrollTop = list.scrollHeight;
    listed = comments.length;
    byId('comment-count', HTMLElement).textContent = listed ? String(listed) : '';
    form.hidden = !mayWrite;
  }

  review.addEventListener('content', () => {
    const draft = drafts.get(asset()) ?? '';
    if (text.value !== draft) text.value = draft;
    text.placeholder = `Comment on version ${review.shown?.info.version}`;
    byId('comment-when', HTMLElement).hidden = !hasTimes();
    fill(
      joints,
      make('option', {value: ''}, 'No joint'),
      ...(review.shown?.take?.joints ?? []).map(({name}) => make('option', {value: name}, name)),
    );
    joints.value = review.joint;
  });
  review.addEventListener('records', drawList);
  review.addEventListener('selection', () => (joints.value = review.joint));
  account.addEventListener('change', drawList);
  player.addEventListener('time', () => (byId('comment-frame', HTMLElement).textContent = String(player.frame)));
  joints.onchange = () => review.select(joints.value);
  // The frame must hold still while it is written about.
  text.onfocus = () => player.pause();
  text.oninput = () => drafts.set(asset(), text.value);
  text.onkeydown = (event) => {
    if (event.key === 'Escape') text.blur();
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const info = review.shown?.info;
    if (!info || !text.value.trim() || submit.disabled) return;
    const time = timed.checked && hasTimes() ? Math.min(player.seconds, info.duration) : undefined;
    const comment = {text: text.value.trim(), time, joint: review.joint};
    if (!(await account.introduce())) return;
    submit.disabled = text.readOnly = true;
    try {
      await review.comment(info, comment);
      drafts.delete(assetOf(info.id));
      text.value = drafts.get(asset()) ?? '';
    } catch (error) {
      complain(error);
    }
    submit.disabled = text.readOnly = false;
  };
}

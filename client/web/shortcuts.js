// The keys that work anywhere outside a field or a dialog. index.html lists them for the user.

import {byId} from './elements.js';

/** @import {Viewport} from './panels/viewport.js' */
/** @import {Player} from './player.js' */

/** @param {Player} player @param {Viewport} viewport */
export function setUpShortcuts(player, viewport) {
  const press = (/** @type {string} */ id) => () => byId(id, HTMLButtonElement).click();
  /** @type {Record<string, () => void>} */
  const actions = {
    ' ': () => player.toggle(),
    'ArrowLeft': () => player.goToFrame(player.frame - 1),
    'ArrowRight': () => player.goToFrame(player.frame + 1),
    'Home': () => player.goTo(0),
    'End': () => player.goTo(player.length),
    'f': press('frame-view'),
    'b': press('show-bones'),
    'c': () => byId('comment-text', HTMLElement).focus(),
    '/': () => byId('search', HTMLInputElement).select(),
    '?': press('help'),
    '+': () => viewport.nudge(0, 0, 1),
    '=': () => viewport.nudge(0, 0, 1),
    '-': () => viewport.nudge(0, 0, -1),
  };
  /** @type {Record<string, () => void>} */
  const shifted = {
    ArrowLeft: () => viewport.nudge(-1, 0, 0),
    ArrowRight: () => viewport.nudge(1, 0, 0),
    ArrowUp: () => viewport.nudge(0, 1, 0),
    ArrowDown: () => viewport.nudge(0, -1, 0),
  };
  addEventListener('keydown', (event) => {
    const {target, key} = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element))
      return;
    if (target.closest('dialog, textarea, select, input:not([type=range], [type=checkbox])')) return;
    if (key === ' ' && target.closest('button, [type=checkbox]')) return;
    const action = (event.shiftKey && shifted[key]) || actions[key.length === 1 ? key.toLowerCase() : key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  // A button that the mouse has pressed would keep the focus, and Space would press it again instead of playing.
  addEventListener('click', ({detail, target}) => {
    const pressed = detail && target instanceof Element && target.closest('#reviewer button');
    if (pressed instanceof HTMLElement) pressed.blur();
  });
}

// Tells the user how things went.

import {button, byId, icon, make} from './elements.js';

/** @typedef {'good' | 'note' | 'warning' | 'error'} Tone */

const TOAST_SECONDS = 5;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {Tone} tone @param {...import('./elements.js').Child} content */
export function notice(tone, ...content) {
  return make(
    'div',
    {className: `notice ${tone}`, role: tone === 'error' ? 'alert' : null},
    icon({good: 'check', note: 'info', warning: 'warning', error: 'warning'}[tone]),
    make('div', '', ...content),
  );
}

/** An error stays until it is dismissed, or until the next toast. @param {Tone} tone @param {string} text */
export function toast(tone, text) {
  const shown = notice(tone, text);
  shown.append(button(icon('close'), () => shown.remove(), {className: 'quiet', ariaLabel: 'Dismiss'}));
  byId('toasts', HTMLElement).replaceChildren(shown);
  if (tone !== 'error') setTimeout(() => shown.remove(), 1000 * TOAST_SECONDS);
}

/** @param {unknown} error */
export const complain = (error) => toast('error', messageOf(error));

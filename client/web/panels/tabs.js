// Switches between the history, the changes and the details.

import {byId} from '../elements.js';

/** @param {import('../review.js').Review} review */
export function setUpTabs(review) {
  const [history, changes, details] = ['history', 'changes', 'details'].map((id) =>
    byId(`${id}-tab`, HTMLButtonElement),
  );
  const tabs = [history, changes, details];
  let current = history;

  /** @param {HTMLButtonElement} chosen */
  function choose(chosen) {
    current = chosen;
    for (const tab of tabs) {
      tab.setAttribute('aria-selected', String(tab === chosen));
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(tab.getAttribute('aria-controls') ?? '', HTMLElement).hidden = tab !== chosen;
    }
  }

  for (const tab of tabs) {
    tab.onclick = () => choose(tab);
    tab.onkeydown = (event) => {
      if (!['ArrowLeft', 'ArrowRight'].includes(event.key)) return;
      event.preventDefault();
      const offered = tabs.filter((one) => !one.hidden);
      choose(offered[(offered.indexOf(tab) + (event.key === 'ArrowLeft' ? offered.length - 1 : 1)) % offered.length]);
      current.focus();
    };
  }
  review.addEventListener('content', () => {
    const appeared = [changes.hidden && !!review.before && changes, history.hidden && review.lasting && history];
    history.hidden = !review.lasting;
    changes.hidden = !review.before;
    choose(appeared.find((tab) => !!tab) || (current.hidden ? (tabs.find((tab) => !tab.hidden) ?? details) : current));
  });
}

// Puts the page together, and keeps it in step with its address and with the server.

import {Account} from './account.js';
import {readPlace} from './address.js';
import {setUpDownload, setUpExport} from './dialogs/download.js';
import {UploadDialog} from './dialogs/upload.js';
import {byId, icon} from './elements.js';
import {Gateway, hasCode, sleep} from './gateway/gateway.js';
import {assetOf} from './gateway/ids.js';
import {followChanges} from './gateway/polling.js';
import {complain, toast} from './notices.js';
import {setUpChanges} from './panels/changes.js';
import {setUpComments} from './panels/comments.js';
import {setUpDetails} from './panels/details.js';
import {setUpHeading} from './panels/heading.js';
import {setUpHistory} from './panels/history.js';
import {Library} from './panels/library.js';
import {setUpTabs} from './panels/tabs.js';
import {setUpTimeline} from './panels/timeline.js';
import {Viewport} from './panels/viewport.js';
import {Player} from './player.js';
import {Review} from './review.js';
import {setUpShortcuts} from './shortcuts.js';
import {refreshMoments} from './words.js';

for (const element of document.querySelectorAll('[data-icon]')) {
  element.prepend(icon(element.getAttribute('data-icon') ?? ''));
}
for (const element of document.querySelectorAll('[data-opens]')) {
  element.addEventListener('click', () =>
    byId(element.getAttribute('data-opens') ?? '', HTMLDialogElement).showModal(),
  );
}
for (const element of document.querySelectorAll('[data-closes]')) {
  element.addEventListener('click', () => element.closest('dialog')?.close());
}

const gateway = new Gateway();
const account = new Account(gateway);
const review = new Review(gateway);
const player = new Player();
// The panels read the player, so it must hear first.
review.addEventListener('content', () => player.load(review.shown?.take, review.before?.take));

const library = new Library(gateway, review);
const viewport = new Viewport(review, player);
const upload = new UploadDialog(gateway, account, review, library);
setUpHeading(review, player, account);
setUpTimeline(review, player);
setUpTabs(review);
setUpHistory(review, account, () => upload.chooseNewVersion());
setUpChanges(review, player);
setUpDetails(review);
setUpComments(review, player, account);
setUpDownload(gateway, review);
setUpExport(gateway, library);
setUpShortcuts(player, viewport);
setInterval(refreshMoments, 30_000);

/** What the address last asked for. */
let asked = {id: '', compare: ''};

async function arrive() {
  const place = readPlace();
  library.adopt(place);
  viewport.setSideBySide(place.view === 'side');
  if (place.id !== asked.id || place.compare !== asked.compare) {
    asked = place;
    const previous = assetOf(review.shown?.info.id ?? '');
    if (!(await review.open(place.id, place.compare))) return;
    review.refresh().catch(complain);
    if (assetOf(review.shown?.info.id ?? '') !== previous) {
      player.goTo(0);
      viewport.frame();
      scrollTo(0, 0);
      if (!matchMedia('(prefers-reduced-motion: reduce)').matches) player.play();
    }
  }
  if (place.frame && Number.isFinite(Number(place.frame))) player.goToFrame(Number(place.frame));
}

/** @param {import('./gateway/messages.js').ChangePage['changes'] | null} changes */
function catchUp(changes) {
  if (changes?.some((change) => change.action !== 'ACTION_COMMENTED') ?? true) library.refresh();
  const open = assetOf(review.shown?.info.id ?? '');
  if (changes?.some((change) => assetOf(change.id) === open) ?? true) review.refresh().catch(complain);
}

/** Gives the feed's cursor. It is taken before anything is read, so that no change falls between the two. */
async function connect() {
  for (;;) {
    try {
      await account.start();
      return (await gateway.call('v1/changes', {query: {cursor: 'now'}})).page.cursor;
    } catch (error) {
      if (hasCode(error, 0)) toast('warning', 'The server cannot be reached. Trying again.');
      else complain(error);
      await sleep(5);
    }
  }
}

byId('retry', HTMLButtonElement).onclick = () => {
  asked = {id: '', compare: ''};
  arrive();
};
const cursor = await connect();
addEventListener('hashchange', arrive);
account.addEventListener('change', () => library.refresh());
followChanges(gateway, cursor, catchUp, (connected) => (byId('offline', HTMLElement).hidden = connected));
await arrive();

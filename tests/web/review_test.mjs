// Finding, playing, comparing, approving and commenting.
import assert from 'node:assert/strict';
import {
  differing,
  eventually,
  goToFrame,
  illustrate,
  isFigure,
  isGhost,
  linkTo,
  pixels,
  press,
  shows,
  suite,
} from './browser.mjs';
import {RAISED_ARM, bvh} from './samples.mjs';

const MARKUP = '<img src=x onerror=alert(1)> & "+50%" #1';

function setUp(studio) {
  studio.keyreel('upload', studio.write('slide.bvh', bvh()), '--name', 'props/slide');
  studio.addWalk('hero/moves/walk');
  studio.keyreel('edit', 'hero/moves/walk', 'mirror', '--name', 'hero/moves/walk-mirrored');
  studio.keyreel('edit', 'hero/moves/walk', 'retime', 'speed=1.6', '--name', 'hero/moves/hurry');
  studio.keyreel('edit', 'hero/moves/walk', 'reverse', '--name', 'hero/moves/back-away');
  studio.keyreel('label', 'hero/moves/hurry', 'approved');
  studio.keyreel('edit', 'hero/moves/walk', ...RAISED_ARM, '-m', 'Wave while passing the gate');
}

suite('Reviewing', setUp, (studio, test) => {
  const labels = (name) =>
    studio.keyreel('labels', name).labels.map((label) => [label.name, label.version, label.user]);

  test('finds a clip, sees it move, compares two versions, comments and approves one', async (open) => {
    const page = await open('', {user: '', viewport: {width: 1366, height: 768}});
    await shows(page, '#hits strong', 'back-away\nhurry\nwalk-mirrored\nwalk\nslide');
    await page.getByRole('searchbox').fill('wal');
    await shows(page, '#hits strong', 'walk-mirrored\nwalk');
    await page.getByTitle('hero/moves/walk', {exact: true}).click();
    await shows(page, '#summary', '20 joints, 1.07 s at 30 fps');
    await page.getByRole('searchbox').fill('');

    const start = await pixels(page);
    assert(start.filter(isFigure).length > 300);
    assert.equal(differing(start, await pixels(page)), 0);
    await press(page, 'Play');
    await eventually(async () => assert(differing(start, await pixels(page)) > 200));
    await press(page, 'Pause');

    await goToFrame(page, 16);
    const ghosts = async () => (await pixels(page)).filter(isGhost).length;
    // The character's visor is orange too.
    const visor = await ghosts();
    await press(page, 'Compare with version 1');
    await shows(page, '#changes li', /^LeftUpperArm\s+\d+(\.\d)?°\s+Frames 6–26$/);
    assert((await ghosts()) > visor + 30);
    await goToFrame(page, 0);
    assert((await ghosts()) < visor + 15);
    await page.getByRole('button', {name: /^LeftUpperArm/}).click();
    await shows(page, '#playhead-frame', '16');

    await page
      .getByRole('textbox', {name: 'Your comment'})
      .fill('The wave reads well from the side. Keep it this high.');
    await press(page, 'Send');
    await page.getByRole('textbox', {name: 'Your name'}).fill('Supervisor');
    await press(page, 'Continue');
    await shows(page, '.comment .place', 'Frame 16 · LeftUpperArm');
    const [comment] = studio.keyreel('comments', 'hero/moves/walk@2').comments;
    assert.deepEqual(
      [comment.author, comment.joint, Math.round(30_000 * comment.time)],
      ['Supervisor', 'LeftUpperArm', 16_000],
    );
    await illustrate(page, 'review-page');

    await press(page, 'Side by side');
    const figure = (await pixels(page)).filter(isFigure);
    const [left, right] = [figure.filter(({x}) => x < 0.5), figure.filter(({x}) => x > 0.5)];
    const width = (half) => Math.max(...half.map(({x}) => x)) - Math.min(...half.map(({x}) => x));
    assert(left.length > 300 && width(right) > width(left) + 0.02, 'only the right one has its arm out');

    await press(page, 'Approve');
    await shows(page, '#standing', 'v2\napproved');
    assert.deepEqual(labels('hero/moves/walk'), [['approved', 2, 'Supervisor']]);
    await page.getByRole('tab', {name: 'History'}).click();
    await illustrate(page, 'review-page-side-by-side');
    await press(page, 'Withdraw approval');
    await shows(page, '#standing', 'v2');
    assert.deepEqual(labels('hero/moves/walk'), []);
  });

  test('a copied link has the version, the comparison and the frame, and the address has the search', async (open) => {
    const page = await open(
      `${linkTo('hero/moves/walk')}&compare=hero%2Fmoves%2Fwalk%401&view=side&q=hur&label=approved`,
      {permissions: ['clipboard-read', 'clipboard-write']},
    );
    await shows(page, '#hits strong', 'hurry');
    await shows(page, '#captions span', 'Version 1\nVersion 2');
    await goToFrame(page, 9);
    await press(page, 'Copy link');
    await shows(page, '#toasts', 'Copied a link to frame 9.');
    const link = await page.evaluate(() => navigator.clipboard.readText());
    assert.match(decodeURIComponent(link), /#id=keyreel:\/\/\d+@2&compare=keyreel:\/\/\d+@1&view=side&frame=9$/);
    await page.goto(link);
    await page.reload();
    await shows(page, '#playhead-frame', '9');
    assert.equal(await page.getByRole('button', {name: 'Side by side'}).getAttribute('aria-pressed'), 'true');
    await page.getByRole('searchbox').fill('back');
    await page.getByLabel('In folder').fill('hero');
    await page.waitForURL(/&q=back&folder=hero$/);
  });

  test("stays on its version while others' comments, locks and versions arrive", async (open) => {
    studio.keyreel('upload', 'slide.bvh', '--name', 'props/busy');
    const page = await open(linkTo('props/busy'));
    await shows(page, '#versions strong', 'v1');
    studio.keyreel('comment', 'props/busy', 'Too early', '--time', '0.7', '--joint', 'Arm');
    studio.keyreel('upload', studio.write('further.bvh', bvh({reach: 200})), '--name', 'props/busy');
    studio.keyreel('lock', 'props/busy', '-m', 'Polishing');
    await shows(page, '#lock', /^Locked by animator: Polishing/);
    await shows(page, '#standing', 'v1\nanimator');
    await page.getByRole('link', {name: 'Show it'}).click();
    await shows(page, '.comment .place', 'v1 · 0.7 s · Arm');

    await page.getByText('Too early').click();
    await shows(page, '#standing', 'v1\nanimator');
    await shows(page, '#playhead-frame', '7');
    await shows(page, '#joint', 'Arm\n0.700, 1.000, 0.000 m');
  });

  test('refuses to approve when someone else has moved the label meanwhile', async (open) => {
    studio.keyreel('upload', 'slide.bvh', '--name', 'props/race');
    studio.keyreel('upload', studio.write('less.bvh', bvh({reach: 50})), '--name', 'props/race');
    const page = await open(linkTo('props/race@2'), {user: ''});
    await press(page, 'Approve');
    studio.keyreel('label', 'props/race@1', 'approved');
    await page.getByRole('textbox', {name: 'Your name'}).fill('Supervisor');
    await press(page, 'Continue');
    await shows(page, '#toasts .error', /version 1/);
    assert.deepEqual(labels('props/race'), [['approved', 1, 'animator']]);
  });

  test('shows names, messages, labels, joints, events and comments that look like HTML as text', async (open) => {
    const name = `props/${MARKUP}`;
    studio.write('odd.bvh', bvh().replace('JOINT Arm', 'JOINT <b>Arm'));
    studio.keyreelAs('<u>me', 'upload', 'odd.bvh', '--name', name, '-m', MARKUP);
    studio.keyreel('edit', name, 'add-event', 'name=<b>Step', 'time=0.2', 'remove-track', 'joint=<b>Arm');
    studio.keyreel('label', name, '<b>ok');
    studio.keyreelAs('<u>me', 'comment', name, `<script>alert(2)</script>${MARKUP}`, '--time', '0.5');
    const page = await open(`${linkTo(name)}&compare=${encodeURIComponent(`${name}@1`)}`);
    await shows(page, '#title', name);
    await shows(page, '#standing', 'v2\n<b>ok');
    await shows(page, '.comment p', `<script>alert(2)</script>${MARKUP}`);
    await shows(page, '#changes strong', '<b>Arm\n<b>Step');
    await shows(page, '#event-lane', '<b>Step');
    await page.getByRole('tab', {name: 'History'}).click();
    await shows(page, '#versions li:last-child .prose', MARKUP);
    await page.getByTitle(name, {exact: true}).and(page.getByRole('link')).waitFor();
    assert.equal(await page.locator('body :is(b, u, script, img[src=x])').count(), 0);
  });

  test('says why an ID cannot be opened', async (open) => {
    const page = await open(linkTo('hero/nothing'));
    await shows(page, '#failure-text', /hero\/nothing/);
    studio.keyreel('upload', 'slide.bvh', '--name', 'hero/nothing');
    await press(page, 'Try again');
    await shows(page, '#title', 'hero/nothing');
  });

  test('holds no connection while its tab is hidden, and catches up afterwards', async (open) => {
    const page = await open('#q=unseen');
    const polls = new Set();
    page.on('request', (request) => request.url().includes('/changes') && polls.add(request));
    for (const event of ['requestfinished', 'requestfailed']) page.on(event, (request) => polls.delete(request));
    const hide = (hidden) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', {value, configurable: true});
        document.dispatchEvent(new Event('visibilitychange'));
      }, hidden);
    await shows(page, '#search-outcome', 'Nothing matches.');
    await hide(false);
    await eventually(() => assert.equal(polls.size, 1));
    await hide(true);
    await eventually(() => assert.equal(polls.size, 0));
    studio.keyreel('upload', 'slide.bvh', '--name', 'props/unseen');
    await hide(false);
    await shows(page, '#hits strong', 'unseen');
  });

  test('says so in a browser without WebGL, and still shows the history', async (open) => {
    const page = await open();
    await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
    await page.goto(studio.url + linkTo('hero/moves/walk'));
    await page.reload();
    await shows(page, '#failure-text', /cannot draw in 3D/);
    await shows(page, '#versions strong', 'v2\nv1');
  });

  test('lists a library that is longer than a page', async (open) => {
    for (let clip = 0; clip < 53; ++clip) studio.write(`many/clip${clip}.bvh`, bvh({reach: clip + 1, frames: 2}));
    studio.keyreel('upload', 'many', '--name', 'crowd');
    const page = await open('#folder=crowd');
    await eventually(async () => assert.equal(await page.locator('.hit').count(), 50));
    await press(page, 'Show more');
    await eventually(async () => assert.equal(await page.locator('.hit').count(), 53));
    await page.getByLabel('Type').selectOption('Skeleton');
    await shows(page, '.hit .dim', /^crowd\/skeletons\s+Skeleton · v1$/);
  });

  test('works from the keyboard, in a window as narrow as a phone', async (open) => {
    const page = await open('', {viewport: {width: 390, height: 780}});
    await page.locator('.hit').first().waitFor();
    await page.keyboard.press('/');
    await page.keyboard.type('slide');
    await shows(page, '#hits strong', 'slide');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await shows(page, '#versions strong', 'v1');
    for (const key of ['End', 'ArrowLeft', 'ArrowLeft']) await page.keyboard.press(key);
    await shows(page, '#playhead-frame', '8');
    const front = await pixels(page);
    for (let step = 0; step < 4; ++step) await page.keyboard.press('Shift+ArrowLeft');
    assert(differing(front, await pixels(page)) > 30);
    await page.keyboard.press('c');
    await page.keyboard.type('Fine by me');
    await page.keyboard.press('Enter');
    await shows(page, '.comment .place', 'Frame 8');
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    const unnamed = await page.locator('body').ariaSnapshot();
    assert.doesNotMatch(unnamed, /- (button|link|textbox|combobox|checkbox|slider|spinbutton)(:| \[|$)/m);
  });
});

// Headless Chromium, and what the tests do with a page beyond Playwright's own verbs.
import assert from 'node:assert/strict';
import path from 'node:path';
import {after, before, describe, it} from 'node:test';
import {setTimeout as sleep} from 'node:timers/promises';
import {chromium} from 'playwright-core';
import {Studio} from './studio.mjs';

const PATIENCE_MILLISECONDS = 60_000;

/** Repeats `check` until it stops throwing. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits until what `selector` finds has this text, or text that matches. */
export function shows(page, selector, wanted) {
  return eventually(async () => {
    const text = (await page.locator(selector).allInnerTexts()).join('\n');
    (wanted instanceof RegExp ? assert.match : assert.equal)(text, wanted);
  });
}

export const press = (page, name) => page.getByRole('button', {name, exact: true}).click();

export async function goToFrame(page, frame) {
  await page.getByRole('spinbutton', {name: 'Frame'}).fill(String(frame));
  await page.keyboard.press('Enter');
  await page.getByRole('spinbutton', {name: 'Frame'}).blur();
  await shows(page, '#playhead-frame', String(frame));
}

/** Drags files or folders from the disk onto the page, as the system does. */
export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 500,
      y: 300,
      data: {items: [], files, dragOperationsMask: 1},
    });
  }
  await session.detach();
  await page.getByRole('dialog', {name: 'Upload'}).waitFor();
}

/** Gives the file that `act` makes the browser save, under the name that the page gave it. */
export async function saved(page, studio, act) {
  const [download] = await Promise.all([page.waitForEvent('download'), act()]);
  const file = studio.path(path.join('saved', download.suggestedFilename()));
  await download.saveAs(file);
  return file;
}

/** What the screen shows of the 3D view, without the labels over it, as {x, red, green, blue} with x from 0 to 1. */
export async function pixels(page) {
  const showLabels = (opacity) =>
    page.evaluate((value) => {
      for (const label of document.querySelectorAll('#viewport > :not(canvas)')) label.style.opacity = value;
      return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    }, opacity);
  await showLabels('0');
  const png = await page.screenshot({clip: await page.locator('#canvas').boundingBox()});
  await showLabels('');
  const side = 160;
  const bytes = Buffer.from(
    await page.evaluate(
      async ([text, size]) => {
        const picture = await createImageBitmap(await (await fetch(`data:image/png;base64,${text}`)).blob());
        const context = new OffscreenCanvas(size, size).getContext('2d', {willReadFrequently: true});
        context.drawImage(picture, 0, 0, size, size);
        return btoa(
          Array.from(context.getImageData(0, 0, size, size).data, (byte) => String.fromCharCode(byte)).join(''),
        );
      },
      [png.toString('base64'), side],
    ),
    'base64',
  );
  return Array.from({length: side * side}, (_, at) => ({
    x: (at % side) / side,
    red: bytes[4 * at],
    green: bytes[4 * at + 1],
    blue: bytes[4 * at + 2],
  }));
}

/** How many pixels clearly differ. */
export const differing = (a, b) => a.filter(({blue}, at) => Math.abs(blue - b[at].blue) > 40).length;

/** A pixel of the sample character or of a bone, both of which are pale blue and far brighter than the set. */
export const isFigure = ({green, blue}) => green > 130 && blue > 150;

export const isGhost = ({red, blue}) => red > 130 && red > blue + 45;

/** Saves a picture for the manual, if KEYREEL_SCREENSHOTS names a folder. */
export async function illustrate(page, name) {
  const folder = process.env.KEYREEL_SCREENSHOTS;
  if (!folder) return;
  await page.locator('#toasts .notice').waitFor({state: 'detached'});
  await page.screenshot({path: path.join(folder, `${name}.png`)});
}

/**
 * A group of tests that share a server and a browser. `define` gets the studio and a function that declares a test,
 * whose body gets a function that opens the page. A test also fails if a page throws, breaks its security policy, or
 * asks anything of another host.
 */
export function suite(title, setUp, define) {
  describe(title, () => {
    const studio = new Studio();
    let browser;
    before(async () => {
      browser = await chromium.launch({
        executablePath: process.env.KEYREEL_CHROMIUM,
        chromiumSandbox: process.getuid?.() !== 0,
        args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-gpu-compositing', '--disable-quic'],
      });
      await setUp(await studio.start());
    });
    after(() => Promise.all([browser?.close(), studio.close()]));

    define(studio, (name, body, options = {}) =>
      it(name, options, async () => {
        const [contexts, faults] = [[], []];
        // Drawing without a graphics card is slow, so there are few pixels, and clips start by themselves only where a
        // test asks for that.
        async function open(fragment = '', {url = studio.url, user = 'reviewer', ...settings} = {}) {
          const context = await browser.newContext({
            viewport: {width: 1100, height: 640},
            deviceScaleFactor: process.env.KEYREEL_SCREENSHOTS ? 1 : 0.5,
            reducedMotion: 'reduce',
            ...settings,
          });
          contexts.push(context);
          context.setDefaultTimeout(PATIENCE_MILLISECONDS);
          if (user) await context.addInitScript((who) => localStorage.setItem('keyreel.name:/', who), user);
          const page = await context.newPage();
          page.on('pageerror', (error) => faults.push(error.stack));
          page.on(
            'console',
            (line) => /Content Security Policy|THREE\.WebGLProgram/.test(line.text()) && faults.push(line.text()),
          );
          page.on('request', (request) => {
            if (!request.url().startsWith(url) && !/^(data|blob):/.test(request.url())) {
              faults.push(`it asked for ${request.url()}`);
            }
          });
          await page.goto(url + fragment);
          return page;
        }
        try {
          await body(open);
        } finally {
          await Promise.all(contexts.map((context) => context.close()));
          assert.deepEqual(faults, []);
        }
      }),
    );
  });
}

/** The link that `keyreel open` gives, after its address. */
export const linkTo = (id) => `#id=${encodeURIComponent(id)}`;

// Signing in, roles, and reaching the server.
import assert from 'node:assert/strict';
import {once} from 'node:events';
import http from 'node:http';
import {linkTo, press, shows, suite} from './browser.mjs';
import {bvh} from './samples.mjs';

function setUp(studio) {
  studio.keyreel('upload', studio.write('slide.bvh', bvh()), '--name', 'props/slide');
  studio.env.KEYREEL_TOKEN = studio.keyreel('user', 'add', 'lead', '--admin').secret;
}

async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await press(page, 'Sign in');
}

suite('A server with users', setUp, (studio, test) => {
  function member(name, role) {
    const {secret} = studio.keyreel('user', 'add', name);
    studio.keyreel('role', name, 'props', role);
    return secret;
  }

  test('asks for a token, opens the link once it has one that works, and forgets it on signing out', async (open) => {
    const token = member('writer', 'writer');
    const page = await open(linkTo('props/slide'));
    for (const wrong of ['wrong', 'wröng ✓']) {
      await signIn(page, wrong);
      await shows(page, '#sign-in-outcome', /does not accept that token/);
    }
    await page.keyboard.press('Escape');
    await signIn(page, ` ${token} `);
    await press(page, 'Approve');
    await shows(page, '#standing', 'v1\napproved');
    assert.equal(studio.keyreel('labels', 'props/slide').labels[0].user, 'writer');

    const tab = await page.context().newPage();
    await tab.goto(page.url());
    await shows(tab, '#summary', /^3 joints/);
    await press(tab, 'writer');
    await press(tab, 'Sign out');
    await tab.getByLabel('Token').waitFor();
    assert(!(await tab.evaluate(() => JSON.stringify([{...localStorage}, {...sessionStorage}]).includes('token'))));
  });

  test('lets a reader play but not approve or comment, and asks again when their token is revoked', async (open) => {
    const page = await open(linkTo('props/slide'));
    await page.getByLabel('Stay signed in').uncheck();
    await signIn(page, member('reader', 'reader'));
    await shows(page, '#versions strong', 'v1');
    assert(await page.locator('#approve').isDisabled());
    assert(await page.getByLabel('Your comment').isHidden());
    assert(!(await page.evaluate(() => Object.keys(localStorage).join().includes('token'))));

    studio.keyreel('token', 'revoke', studio.keyreel('token', '--user', 'reader').tokens[0].id);
    await shows(page, '#sign-in-outcome', /expired or was revoked/);
    await signIn(page, studio.env.KEYREEL_TOKEN);
    await page.getByLabel('Your comment').waitFor();
  });

  test("works under a proxy's path", async (open) => {
    const proxy = http
      .createServer((request, response) => {
        const {method, headers, url} = request;
        const onward = http.request(studio.url + url.replace('/tools/keyreel/', ''), {method, headers}, (reply) =>
          reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
        );
        onward.on('error', () => response.destroy());
        response.on('close', () => onward.destroy());
        request.pipe(onward);
      })
      .listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    try {
      const page = await open(linkTo('props/slide'), {url: `http://127.0.0.1:${proxy.address().port}/tools/keyreel/`});
      await signIn(page, studio.env.KEYREEL_TOKEN);
      await page.getByLabel('Your comment').fill('Through the proxy');
      await press(page, 'Send');
      await shows(page, '.comment p', 'Through the proxy');
      await shows(page, '#summary', /^3 joints/);
    } finally {
      proxy.close();
      proxy.closeAllConnections();
    }
  });

  test('says when the server is gone, and catches up when it is back', async (open) => {
    const page = await open();
    await signIn(page, studio.env.KEYREEL_TOKEN);
    await shows(page, '#hits strong', 'slide');
    await studio.stop();
    await page.getByText('Reconnecting').waitFor();
    await studio.start(new URL(studio.url).host);
    studio.keyreel('upload', 'slide.bvh', '--name', 'props/later');
    await shows(page, '#hits strong', 'later\nslide');
    assert(await page.getByText('Reconnecting').isHidden());
  });
});

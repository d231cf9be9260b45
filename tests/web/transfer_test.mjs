// Uploads and downloads.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {drop, illustrate, linkTo, press, saved, shows, suite} from './browser.mjs';
import {animation, bvh, gltf} from './samples.mjs';

/** Hips slides `metres` along X. Its keys are in the file `uri`, and it has a camera, which Keyreel leaves out. */
const sliding = (metres, uri) =>
  gltf(
    (accessor) => ({
      nodes: [
        {name: 'Hips', children: [1]},
        {name: 'Lens', camera: 0},
      ],
      cameras: [{type: 'perspective', perspective: {yfov: 1, znear: 0.1}}],
      animations: [
        animation([
          [0, 'translation', 'LINEAR', accessor('SCALAR', [0, 1]), accessor('VEC3', [0, 0, 0, metres, 0, 0])],
        ]),
      ],
    }),
    uri,
  );

/** A clip for each entry, in which Hips slides that many metres along X. */
const several = (reaches) =>
  gltf((accessor) => ({
    nodes: [{name: 'Hips'}],
    animations: Object.entries(reaches).map(([name, metres]) => ({
      ...animation([
        [0, 'translation', 'LINEAR', accessor('SCALAR', [0, 1]), accessor('VEC3', [0, 0, 0, metres, 0, 0])],
      ]),
      name,
    })),
  })).text;

function setUp(studio) {
  studio.addWalk('hero/moves/walk');
  studio.keyreel('upload', studio.write('slide.bvh', bvh()), '--name', 'props/slide');
}

suite('Uploading and downloading', setUp, (studio, test) => {
  const names = (folder) => studio.keyreel('ls', folder, '--type', 'clip').assets.map(({name}) => name);

  test('publishes a dropped file under a name, with a message and a unit, and shows it', async (open) => {
    const page = await open();
    await page.locator('.hit').first().waitFor();
    await drop(page, studio.write('Épée +1.bvh', bvh({reach: 100})));
    assert.equal(await page.getByLabel('Name for').inputValue(), 'props/Épée +1');
    await page.getByLabel('Name for').fill('props/swords/Épée +1');
    await page.getByLabel('Units of BVH files').selectOption('Inches');
    await page.getByLabel('Message').fill('Lunge & return');
    await press(page, 'Publish');
    await shows(page, '#title', 'props/swords/Épée +1');
    await shows(page, '#hits li:first-child strong', 'Épée +1');
    const [{author, message}] = studio.keyreel('log', 'props/swords/Épée +1').versions;
    assert.deepEqual([author, message, studio.reach('props/swords/Épée +1')], ['reviewer', 'Lunge & return', 254]);
  });

  test('publishes a dropped folder, with side files and in parts, and reports each warning and error', async (open) => {
    const {text, buffer} = sliding(7, 'data/the%20keys.bin');
    studio.write('batch/glide.gltf', text);
    studio.write('batch/data/the keys.bin', buffer);
    studio.write('batch/large.bvh', bvh({reach: 300}).replace('MOTION', `${' '.repeat(9 << 20)}\nMOTION`));
    studio.write('batch/broken.bvh', bvh().replace('Frame Time: 0.1', 'Frame Time: soon'));
    studio.write('batch/notes.txt', 'To do');
    const page = await open('#folder=props', {viewport: {width: 1366, height: 768}});
    await page.locator('.hit').first().waitFor();
    const methods = [];
    page.on('request', (request) => request.url().includes('/parts') && methods.push(request.method()));
    await drop(page, studio.path('batch'));
    await shows(page, '#upload-outcome', /^Left out: batch\/notes.txt\./);
    await press(page, 'Publish');
    await shows(page, '.upload-row .good', /glide as version 1.\n.*large as version 1/);
    await shows(page, '.upload-row .error', /^broken.bvh:\d+: /);
    await shows(page, '.upload-row .warning', /camera/);
    assert.deepEqual(names('props/batch'), ['props/batch/glide', 'props/batch/large']);
    assert.deepEqual([studio.reach('props/batch/glide'), studio.reach('props/batch/large')], [700, 300]);
    assert.deepEqual(methods, ['POST', 'POST', 'PUT', 'PUT']);
    await illustrate(page, 'review-page-upload');
  });

  test('previews chosen files without adding to the library', async (open) => {
    const before = names('props');
    const {text, buffer} = sliding(3, 'data/keys.bin');
    const page = await open();
    await press(page, 'Upload');
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByText('choose files').click()]);
    await chooser.setFiles([studio.write('try.gltf', text), studio.write('keys.bin', buffer)]);
    await press(page, 'Preview only');
    await page.getByRole('link', {name: 'Open the preview'}).click();
    await shows(page, '#title', 'Preview');
    assert.equal(studio.reach(decodeURIComponent(new URL(page.url()).hash.replace('#id=', ''))), 300);
    assert.deepEqual(names('props'), before);
  });

  test('offers to merge when the asset has changed since the version that is shown', async (open) => {
    studio.keyreel('upload', 'slide.bvh', '--name', 'props/shared');
    const page = await open(linkTo('props/shared'));
    await shows(page, '#standing', 'v1');
    studio.keyreel('upload', studio.write('theirs.bvh', bvh({reach: 200})), '--name', 'props/shared');
    await drop(page, studio.write('shared.bvh', bvh({turn: 0})));
    await shows(page, '.hint', 'Becomes version 3 of props/shared, starting from version 1.');
    await press(page, 'Publish');
    await shows(page, '.upload-row .error p', /^props\/shared is at version 2 .* started from version 1\.$/);
    await press(page, 'Merge the two');
    await shows(page, '#standing', 'v3');
    assert.deepEqual(
      studio.position('props/shared', 'Arm_End', 1).map((metres) => metres.toFixed(3)),
      ['2.000', '1.500', '0.000'],
    );

    await page.goto(studio.url + linkTo('props/shared@1'));
    await shows(page, '#standing', 'v1');
    await drop(page, studio.write('shared.bvh', bvh({reach: 500})));
    await press(page, 'Publish');
    await press(page, 'Merge the two');
    await shows(page, '.upload-row .error p', /both changed .* Nothing was stored\.$/);
    await press(page, 'Merge, mine wins');
    await shows(page, '#standing', 'v4');
    assert.equal(studio.reach('props/shared'), 500);
  });

  test('says which assets a file of several clips goes over, and which it adds', async (open) => {
    studio.keyreel('upload', studio.write('Fox.gltf', several({Walk: 1, Run: 2})), '--name', 'zoo/fox');
    const page = await open(linkTo('zoo/fox/Walk'));
    await shows(page, '#standing', 'v1');
    await drop(page, studio.write('Fox.gltf', several({Walk: 3, Run: 4, Leap: 5})));
    await shows(page, '.hint', 'Adds a version to zoo/fox/Walk, zoo/fox/Run. New: zoo/fox/Leap.');
    assert.equal(await page.getByLabel('Name for').inputValue(), 'zoo/fox');
    await page.getByLabel('Clip of').selectOption('Run');
    await shows(page, '.hint', 'Becomes version 2 of zoo/fox/Run.');
    await page.getByLabel('Clip of').selectOption('All 3 clips');
    await shows(page, '.hint', /^Adds a version/);
    assert.deepEqual(names('zoo/fox'), ['zoo/fox/Run', 'zoo/fox/Walk']);
    await press(page, 'Publish');
    await shows(page, '.upload-row .good', /Walk as version 2.\n.*Run as version 2.\n.*Leap as version 1/);
    assert.deepEqual(names('zoo/fox').map(studio.reach, studio), [500, 400, 300]);
  });

  test("puts one clip of several over the open asset: that asset's own, or the one that is picked", async (open) => {
    studio.keyreel('upload', studio.write('Cat.gltf', several({Walk: 1, Run: 2})), '--name', 'zoo/cat');
    const page = await open(linkTo('zoo/cat/Run'));
    async function choose(reaches) {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Upload a new version')]);
      await chooser.setFiles(studio.write('Cat.gltf', several(reaches)));
      await press(page, 'Publish');
    }
    await choose({Walk: 3, Run: 4});
    await shows(page, '#standing', 'v2');
    assert.deepEqual(names('zoo/cat').map(studio.reach, studio), [400, 100]);

    await choose({Trot: 5, Sprint: 6});
    await shows(page, '.upload-row .error', 'Pick the clip that goes over zoo/cat/Run.');
    await page.getByLabel('Clip of').selectOption('Sprint');
    await press(page, 'Publish');
    await shows(page, '#standing', 'v3');
    assert.deepEqual(names('zoo/cat').map(studio.reach, studio), [600, 100]);
  });

  test('previews the clip that is picked from a file of several', async (open) => {
    const page = await open('#folder=props');
    await page.locator('.hit').first().waitFor();
    await drop(page, studio.write('Dog.gltf', several({Walk: 1, Run: 2})), studio.write('other.bvh', bvh()));
    await press(page, 'Preview only');
    await shows(page, '.upload-row .error', 'A preview plays one clip, and this file has 2. Pick one.');
    await page.getByLabel('Clip of Dog').selectOption('Run');
    await press(page, 'Leave out other.bvh');
    await press(page, 'Preview only');
    await shows(page, '#title', 'Preview');
    assert.equal(studio.reach(new URLSearchParams(new URL(page.url()).hash.slice(1)).get('id')), 200);
  });

  test("points to its own controls, and not to the command line's flags", async (open) => {
    studio.keyreel('upload', 'slide.bvh', '--name', 'props/tiny');
    const page = await open('#folder=props');
    await page.locator('.hit').first().waitFor();
    await drop(page, studio.write('tiny.bvh', bvh().replace('0 100 0', '0 1 0').replace('0 50 0', '0 0.5 0')));
    await press(page, 'Publish');
    await shows(page, '.upload-row .warning', /choose under Units of BVH files/);
    await shows(page, '.upload-row .warning', /another author's. To keep their changes, open the version/);
    assert.doesNotMatch(await page.locator('.upload-row').innerText(), /--/);
  });

  test("shows another user's lock as the reason for a refusal, and offers no way round it", async (open) => {
    studio.keyreel('upload', 'slide.bvh', '--name', 'props/held');
    studio.keyreel('lock', 'props/held');
    const page = await open(linkTo('props/held'));
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Upload a new version')]);
    await chooser.setFiles(studio.write('anything.bvh', bvh({reach: 5})));
    await press(page, 'Publish');
    await shows(page, '.upload-row .error', /locked by animator/);
    assert.equal(await page.locator('.upload-row .error button').count(), 0);
    assert.equal(studio.reach('props/held'), 100);
  });

  test('downloads every format that a clip has, pinned to its store, with what each drops', async (open) => {
    const page = await open(linkTo('hero/moves/walk'));
    const asked = [];
    page.on('request', (request) => request.url().includes('/content') && asked.push(request.url()));
    await press(page, 'Download');
    const dialog = page.getByRole('dialog', {name: 'Download'});
    await dialog.waitFor();
    const download = () => saved(page, studio, () => dialog.getByRole('button', {name: 'Download'}).click());
    const formats = await dialog.getByLabel('Format').evaluate((select) => [...select.options].map(({value}) => value));
    assert.deepEqual(formats, ['glb', 'gltf', 'fbx', 'bvh', 'rbxm', 'rbxmx', 'keyreel', 'krc']);
    for (const format of formats) {
      await dialog.getByLabel('Format').selectOption(format);
      const file = await download();
      assert.equal(path.basename(file), `walk.${format}`);
      assert.equal(studio.keyreel('inspect', file).clips[0].duration.toFixed(3), (32 / 30).toFixed(3));
      if (format === 'bvh') await shows(page, '#download-outcome .warning', /event/);
    }
    await dialog.getByLabel('Format').selectOption('glb');
    await dialog.getByLabel("With the character's mesh").uncheck();
    assert(!fs.readFileSync(await download()).includes('"meshes"'));
    await dialog.getByLabel('Format').selectOption('bvh');
    await dialog.getByLabel('Units').selectOption('Metres');
    const hips = studio.position('hero/moves/walk', 'Hips', 0)[1];
    assert.equal((100 * studio.position(await download(), 'Hips', 0)[1]).toFixed(2), hips.toFixed(2));
    for (const url of asked) assert.match(url, /\/\d+@1\/content\?.*store=[0-9a-f]+/);
  });

  test('exports the labelled clips of a folder as one character, with its settings file', async (open) => {
    for (const name of ['back', 'draft'])
      studio.keyreel('edit', 'hero/moves/walk', 'reverse', '--name', `hero/moves/${name}`);
    for (const name of ['back', 'walk']) studio.keyreel('label', `hero/moves/${name}`, 'approved');
    const page = await open('#folder=hero%2Fmoves');
    await page.locator('.hit').first().waitFor();
    await press(page, 'Export folder');
    const dialog = page.getByRole('dialog', {name: 'Export a folder'});
    await dialog.getByLabel('Engine').selectOption('Unity');
    await dialog.getByLabel('Label').fill('approved');
    const character = await saved(page, studio, () => press(page, 'Export'));
    assert.deepEqual(
      studio.keyreel('inspect', character).clips.map(({name}) => name),
      ['back', 'walk'],
    );
    await shows(page, '#export-outcome .warning', /draft/);
    const settings = await saved(page, studio, () => press(page, 'Save the settings file'));
    assert.deepEqual(
      [character, settings].map((file) => path.basename(file)),
      ['moves.fbx', 'moves.json'],
    );
    assert.match(JSON.stringify(JSON.parse(fs.readFileSync(settings))), /Footstep/);
  });

  test('gives the plugins', async (open) => {
    const page = await open();
    await press(page, 'Plugins');
    for (const [name, start] of [
      [/^Blender/, /^PK/],
      [/^Roblox/, /<roblox/],
      [/^Python/, /^class /m],
    ]) {
      assert.match(
        fs.readFileSync(await saved(page, studio, () => page.getByRole('link', {name}).click()), 'latin1'),
        start,
      );
    }
  });
});

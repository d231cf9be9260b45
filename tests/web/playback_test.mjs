// The page plays what was authored.
import assert from 'node:assert/strict';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {differing, eventually, goToFrame, isFigure, linkTo, pixels, press, shows, suite} from './browser.mjs';
import {animation, bvh, gltf} from './samples.mjs';

const CORPUS = process.env.KEYREEL_CORPUS ?? fileURLToPath(new URL('../../../shared/corpus', import.meta.url));
const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];
const HALF = Math.SQRT1_2;

/** Names that three.js would alter or confuse, with each kind of key, uneven scale, and a morph on two materials. */
const awkward = () =>
  gltf((accessor) => {
    const ends = accessor('SCALAR', [0, 1]);
    const tenths = Array.from({length: 11}, (_, frame) => frame / 10);
    const primitive = (material) => ({
      material,
      attributes: {POSITION: accessor('VEC3', TRIANGLE)},
      targets: [{POSITION: accessor('VEC3', [0, 0, 0, 0, 0, 0, 0, 1, 0])}],
    });
    return {
      nodes: [
        {name: 'mixamorig:Hips', children: [1, 4]},
        {name: 'arm.L [0]', translation: [0, 1, 0], children: [2]},
        {name: 'armL_0', translation: [0.5, 0, 0], children: [3]},
        {name: 'Тип/tip', translation: [0, 0.3, 0.2]},
        {name: 'Face', mesh: 0},
      ],
      materials: [{name: 'One'}, {name: 'Two'}],
      meshes: [{primitives: [primitive(0), primitive(1)], extras: {targetNames: ['Smile']}}],
      animations: [
        animation([
          [
            0,
            'translation',
            'CUBICSPLINE',
            ends,
            accessor('VEC3', [0, 0, 0, 0, 0, 0, 3, 1, 0, 0, -2, 4, 1, 0, 0, 0, 0, 0]),
          ],
          [
            1,
            'rotation',
            'CUBICSPLINE',
            ends,
            accessor('VEC4', [0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0, HALF, HALF, 0, 0, 0, 0]),
          ],
          [1, 'scale', 'LINEAR', ends, accessor('VEC3', [1, 1, 1, 2, 0.5, 1])],
          [2, 'rotation', 'LINEAR', ends, accessor('VEC4', [0, 0, 0, 1, -HALF, 0, 0, -HALF])],
          [
            3,
            'translation',
            'STEP',
            accessor('SCALAR', tenths),
            accessor(
              'VEC3',
              tenths.flatMap((time) => [time, 0.3, 0.2]),
            ),
          ],
          [4, 'weights', 'CUBICSPLINE', ends, accessor('SCALAR', [0, 0, 2, 0, 1, 0])],
        ]),
      ],
    };
  }).text;

/** A triangle on five joints, of which the last moves 1 m and has most of the weight. */
const heavilySkinned = () =>
  gltf((accessor) => {
    const each = (numbers, Component) => accessor('VEC4', [...numbers, ...numbers, ...numbers], Component);
    const attributes = {
      POSITION: accessor('VEC3', TRIANGLE),
      JOINTS_0: each([0, 1, 2, 3], Uint16Array),
      WEIGHTS_0: each([0.1, 0.1, 0.1, 0.01]),
      JOINTS_1: each([4, 0, 0, 0], Uint16Array),
      WEIGHTS_1: each([0.69, 0, 0, 0]),
    };
    return {
      scenes: [{nodes: [0, 5]}],
      nodes: [
        {name: 'A', children: [1, 2, 3, 4]},
        ...[...'BCDE'].map((name) => ({name})),
        {name: 'Skin', mesh: 0, skin: 0},
      ],
      skins: [{joints: [0, 1, 2, 3, 4]}],
      meshes: [{primitives: [{attributes}]}],
      animations: [
        animation([[4, 'translation', 'LINEAR', accessor('SCALAR', [0, 1]), accessor('VEC3', [0, 0, 0, 1, 0, 0])]]),
      ],
    };
  }).text;

/** A triangle whose only texture is in a form that needs a decoder. */
const withKtx2 = () =>
  gltf((accessor) => ({
    extensionsUsed: ['KHR_texture_basisu'],
    extensionsRequired: ['KHR_texture_basisu'],
    nodes: [
      {name: 'Sign', mesh: 0, children: [1]},
      {name: 'Top', translation: [0, 1, 0]},
    ],
    meshes: [{primitives: [{material: 0, attributes: {POSITION: accessor('VEC3', TRIANGLE)}}]}],
    materials: [{pbrMetallicRoughness: {baseColorTexture: {index: 0}}}],
    textures: [{extensions: {KHR_texture_basisu: {source: 0}}}],
    images: [{uri: `data:application/octet-stream;base64,${btoa('\xABKTX 20\xBB\r\n\x1A\n'.padEnd(80, '\0'))}`}],
  })).text;

/** Poses an ID with the page's own code, and gives its joints, and the last vertex of each part, at each time. */
function posesOf(page, id, times) {
  return page.evaluate(
    async ([route, moments]) => {
      const {Take} = await import('./stage/take.js');
      const take = await Take.load(await (await fetch(route)).arrayBuffer());
      return moments.map((seconds) => {
        take.pose(seconds);
        return {
          joints: take.joints.map(({name, position}) => ({name, position: position.toArray()})),
          vertices: take.parts.map((part) => part.getVertexPosition?.(2, part.position.clone()).toArray()),
        };
      });
    },
    [`v1/assets/${encodeURIComponent(id)}/content?format=glb`, times],
  );
}

function assertNear(found, wanted, metres, what) {
  assert(
    Math.hypot(...found.map((value, axis) => value - wanted[axis])) <= metres,
    `${what}: ${found} is not ${wanted}`,
  );
}

suite(
  'Playing',
  (studio) => studio.addWalk('hero/walk'),
  (studio, test) => {
    async function assertPlaysAsSampled(page, id, times, metres) {
      const {samples} = studio.keyreel('sample', id, '--times', times.join());
      const poses = await posesOf(page, id, times);
      for (const [index, {joints, time}] of samples.entries()) {
        assert.deepEqual(
          poses[index].joints.map(({name}) => name),
          joints.map(({name}) => name),
        );
        for (const [at, {name, position}] of joints.entries()) {
          assertNear(poses[index].joints[at].position, position, metres, `${name} at ${time} s`);
        }
      }
      return {samples, poses};
    }

    test('puts joints and morphs where `keyreel sample` does, on cubic, stepped and scaled tracks', async (open) => {
      const page = await open();
      const {id} = studio.keyreel('register', studio.write('awkward.gltf', awkward()));
      const times = [0, 0.1, 0.2, 0.27, 0.3, 0.4, 0.55, 0.6, 0.8, 0.99, 1];
      const {samples, poses} = await assertPlaysAsSampled(page, id, times, 1e-5);
      for (const [index, {curves}] of samples.entries()) {
        assert.equal(poses[index].vertices.length, 2);
        for (const vertex of poses[index].vertices) assertNear(vertex, [0, 1 + curves.Smile, 0], 1e-5, 'the morph');
      }
      await assertPlaysAsSampled(page, 'hero/walk', times, 1e-5);
    });

    test(
      'plays real files of each format within 0.5 mm of `keyreel sample`',
      async (open) => {
        const page = await open();
        for (const file of [
          'gltf/InterpolationTest.glb',
          'gltf/Fox.glb',
          'fbx/maya_anim_interpolation_7700_ascii.fbx',
          'fbx/huesitos.fbx',
          'cmu/02_01.bvh',
          'collada/CesiumMan.dae',
          'roblox/crunchyroll_wave_5_step.rbxm',
        ]) {
          const {id} = studio.keyreel('register', path.join(CORPUS, file), '--clip-index', 0);
          const [{duration}] = studio.keyreel('inspect', id).clips;
          // Where the export bakes an easing, each joint's small error adds to its parent's.
          await assertPlaysAsSampled(
            page,
            id,
            [0, 0.21, 0.5, 0.83, 1].map((part) => part * duration),
            5e-4,
          );
        }
      },
      {skip: !fs.existsSync(CORPUS) && 'there is no corpus'},
    );

    test('skins a vertex by its strongest four joints, and says so', async (open) => {
      const {id} = studio.keyreel('register', studio.write('heavy.gltf', heavilySkinned()));
      const page = await open(linkTo(id));
      await shows(page, '#details .warning', /strongest four/);
      const [{vertices}] = await posesOf(page, id, [1]);
      assertNear(vertices[0], [0.69 / 0.99, 1, 0], 1e-4, 'the vertex');
    });

    test('lights a metal, which glTF has by default, and shows bones for a mesh that it cannot load', async (open) => {
      const page = await open(linkTo(studio.keyreel('register', studio.write('metal.gltf', awkward())).id));
      await shows(page, '#summary', /^5 joints/);
      assert((await pixels(page)).filter(({green}) => green > 100).length > 300);
      await page.goto(studio.url + linkTo(studio.keyreel('register', studio.write('basis.gltf', withKtx2())).id));
      await shows(page, '#details .warning', /cannot show its mesh/);
      assert((await pixels(page)).filter(isFigure).length > 60);
    });

    test("scrubs in the source's frame numbers, and goes to an event", async (open) => {
      studio.keyreel('edit', 'hero/walk', 'trim', 'from=10f', 'to=30f', '--name', 'hero/part');
      const page = await open(linkTo('hero/part'));
      await shows(page, '#playhead-frame', '10');
      await shows(page, '#last-frame', '/ 30');
      const {width, height} = await page.getByRole('slider').boundingBox();
      await page.getByRole('slider').click({position: {x: 0.75 * width, y: height / 6}});
      await shows(page, '#playhead-frame', '25');
      await page.getByLabel('Joint', {exact: true}).selectOption('LeftFoot');
      await shows(
        page,
        '#joint-position',
        `${studio
          .position('hero/walk', 'LeftFoot', 25 / 30)
          .map((x) => x.toFixed(3))
          .join(', ')} m`,
      );
      const pin = await page.locator('#joint-pin').boundingBox();
      await page.getByLabel('Joint', {exact: true}).selectOption('No joint');
      await page.mouse.click(pin.x, pin.y);
      await shows(page, '#joint-name', 'LeftFoot');
      await press(page, 'Footstep (right) at frame 16');
      await shows(page, '#playhead-frame', '16');
    });

    test('keeps a skinned character in view when it has travelled far', async (open) => {
      studio.keyreel(
        'edit',
        'hero/walk',
        'set-track',
        'joint=Root',
        'channel=translation',
        'times=0,1',
        'values=0,0,0,60,0,0',
        '--name',
        'hero/far',
      );
      const page = await open(linkTo('hero/far'));
      await shows(page, '#playhead-frame', '0');
      const seen = async () => (await pixels(page)).filter(isFigure).length;
      const near = await seen();
      await goToFrame(page, 30);
      assert(near > 300 && (await seen()) > 0.7 * near);
      const skinned = await pixels(page);
      await press(page, 'Bones');
      assert(differing(skinned, await pixels(page)) > 200);
      await press(page, 'Follow the character');
      await goToFrame(page, 0);
      assert.equal(await seen(), 0);
    });

    test('starts by itself, and plays at the chosen speed times the rate scale', async (open) => {
      studio.keyreel('set', studio.write('long.bvh', bvh({frames: 101})), 'rate_scale=2', '--name', 'props/long');
      const page = await open(linkTo('props/long'), {
        reducedMotion: 'no-preference',
        viewport: {width: 720, height: 400},
      });
      await press(page, 'Pause');
      await page.clock.install({time: 0});
      await page.clock.pauseAt(3_600_000);
      await press(page, 'Go to the start');
      await page.getByLabel('Speed').selectOption('4×');
      await press(page, 'Repeat');
      await press(page, 'Play');
      await page.clock.runFor(330);
      const frame = Number(await page.locator('#playhead-frame').innerText());
      assert(frame >= 23 && frame <= 26, `0.33 s at 8 times 10 frames a second is not ${frame}`);
      for (let jump = 0; jump < 3; ++jump) await page.clock.fastForward(400);
      await shows(page, '#playhead-frame', '100');
      await page.getByRole('button', {name: 'Play', exact: true}).waitFor();
    });

    test('plays a composed asset, and shows a skeleton as solid bones', async (open) => {
      studio.keyreel('create', 'composite', 'hero/walk', 'hero/walk', '--name', 'hero/twice');
      const page = await open(linkTo('hero/twice'));
      await shows(page, '#last-frame', '/ 64');
      const {id} = studio.keyreel(
        'register',
        studio.write('bare.bvh', bvh({frames: 2}).replace(/MOTION[^]*/, 'MOTION\nFrames: 0\nFrame Time: 0.1\n')),
      );
      await page.getByRole('searchbox').fill(id);
      await page.keyboard.press('Enter');
      await shows(page, '#summary', '3 joints');
      assert((await pixels(page)).filter(isFigure).length > 60);
      assert(await page.getByRole('slider').isHidden());
    });

    test('follows a live ID as its file is saved, and stays on its frame', async (open) => {
      const live = studio.spawn('keyreel', 'live', studio.write('live.bvh', bvh({reach: 0, turn: 0})));
      const id = String((await once(live.stdout, 'data'))[0]).split('\n')[0];
      const page = await open(linkTo(id));
      await shows(page, '#standing', 'Live\nUpdate 1');
      await goToFrame(page, 10);
      const upright = await pixels(page);
      for (const [update, turn] of [
        [2, 45],
        [3, 90],
      ]) {
        studio.write('live.bvh', bvh({reach: 0, turn}));
        await shows(page, '#standing', `Live\nUpdate ${update}`);
      }
      await eventually(async () => assert(differing(upright, await pixels(page)) > 40));
      await shows(page, '#playhead-frame', '10');
      live.kill();
    });

    test('says when a live ID has ended', async (open) => {
      async function makeBriefId() {
        const headers = {'Keyreel-Live-Key': 'a secret of some length'};
        const reply = await fetch(`${studio.url}v1/live?filename=a.bvh&ttl=2s`, {method: 'POST', body: bvh(), headers});
        return (await reply.json()).assets[0].info.id;
      }
      const page = await open();
      await page.locator('.hit').first().waitFor();
      await eventually(async () => {
        await page.goto(studio.url + linkTo(await makeBriefId()));
        if (await page.getByRole('button', {name: 'Try again'}).isVisible()) await press(page, 'Try again');
        await page.getByText('Update').waitFor({timeout: 3000});
      });
      await shows(page, '#banner', /has ended/);
    });
  },
);

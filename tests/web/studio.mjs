// A server with a gateway, in a folder of its own, and the command line that goes with it.
import assert from 'node:assert/strict';
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';

const program = (name) => path.join(process.env.KEYREEL_BIN, name);

export class Studio {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'keyreel-web-'));
  env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('KEYREEL_'))),
    XDG_CACHE_HOME: this.path('.cache'),
    XDG_CONFIG_HOME: this.path('.config'),
    KEYREEL_USER: 'animator',
  };
  /** Of the review page. */
  url = '';
  #server;
  #processes = [];

  async start(http = '127.0.0.1:0') {
    this.#server = this.spawn('keyreel-server', '--data', '.data', '--listen', '127.0.0.1:0', '--http', http);
    const said = {};
    for await (const line of readline.createInterface(this.#server.stdout)) {
      const [what, address] = line.split(' on ');
      said[what] = address;
      if (said.listening && said.http) break;
    }
    assert(said.http, 'keyreel-server did not start');
    this.env.KEYREEL_SERVER = said.listening;
    this.url = `http://${said.http}/`;
    return this;
  }

  async stop() {
    this.#server.kill();
    await once(this.#server, 'exit');
  }

  async close() {
    const running = this.#processes.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    fs.rmSync(this.folder, {recursive: true});
  }

  spawn(name, ...args) {
    const child = spawn(program(name), args, {cwd: this.folder, env: this.env, stdio: ['ignore', 'pipe', 'ignore']});
    this.#processes.push(child);
    return child;
  }

  run(name, args, env = {}) {
    const options = {cwd: this.folder, env: {...this.env, ...env}, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28};
    return execFileSync(program(name), args.map(String), options).trim();
  }

  /** Runs `keyreel`, and gives its JSON. */
  keyreel(...args) {
    return this.keyreelAs('animator', ...args);
  }

  keyreelAs(user, ...args) {
    return JSON.parse(this.run('keyreel', [...args, '--json'], {KEYREEL_USER: user}) || '{}');
  }

  path(name) {
    return path.resolve(this.folder, name);
  }

  /** Gives the file's whole path. */
  write(name, content) {
    fs.mkdirSync(path.dirname(this.path(name)), {recursive: true});
    fs.writeFileSync(this.path(name), content);
    return this.path(name);
  }

  /** Uploads the sample walk: 32 frames at 30 a second, on a skinned character. */
  addWalk(name) {
    if (!fs.existsSync(this.path('walk.keyreel'))) this.run('keyreel-mannequin', ['walk.keyreel']);
    return this.keyreel('upload', 'walk.keyreel', '--name', name, '-m', 'First pass').assets[0].id;
  }

  /** A joint's place in the world, in metres, as the command line has it. */
  position(source, joint, seconds) {
    const [{joints}] = this.keyreel('sample', source, '--times', seconds).samples;
    return joints.find(({name}) => name === joint).position;
  }

  /** Where the hips of a `bvh` end up along X, in centimetres. */
  reach(source) {
    return Math.round(100 * this.position(source, 'Hips', 1e6)[0]);
  }
}

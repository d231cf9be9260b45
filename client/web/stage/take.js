// One version, loaded from the gateway's .glb: its joints, its meshes and its motion.

import {GLTFLoader} from '../three/loaders/GLTFLoader.js';
import {Line, Mesh, Points, SkinnedMesh, Texture, Vector3} from '../three/three.module.min.js';
import {Channel} from './channel.js';
import {keepStrongestWeights} from './skin.js';

/** @import {Group, Object3D} from '../three/three.module.min.js' */

/**
 * @typedef {object} Joint
 * @property {string} name As authored.
 * @property {Object3D} node
 * @property {Joint | undefined} parent
 * @property {boolean} moves By itself or with its parent.
 * @property {boolean} slides Its own translation is animated.
 * @property {Vector3} position In the world, at the last pose.
 * @typedef {Mesh | Line | Points} Part
 * @typedef {{name: string, time: number, duration: number, value: string}} ClipEvent
 */

/** What draws a node's own mesh. @param {Object3D} node @param {Set<Object3D>} nodes @returns {Part[]} */
function partsOf(node, nodes) {
  const own = node instanceof Mesh || node instanceof Line || node instanceof Points ? [node] : [];
  return [...own, ...node.children.filter((child) => !nodes.has(child)).flatMap((child) => partsOf(child, nodes))];
}

export class Take {
  /** Parents first. @type {Joint[]} */
  joints = [];
  /** @type {Part[]} */
  parts = [];
  /** How this differs from what Keyreel itself plays. @type {string[]} */
  warnings = [];
  /** @type {((seconds: number) => void)[]} */
  #drivers = [];

  /** @param {ArrayBuffer} glb */
  static async load(glb) {
    const loader = new GLTFLoader();
    const {scene, parser} = await loader.parseAsync(glb, '');
    /** @type {Object3D[]} */
    const nodes = await parser.getDependencies('node');
    const animation = parser.json.animations?.[0];
    const take = new Take(scene, animation?.extras?.keyreel ?? {});
    const all = new Set(nodes);
    const parts = nodes.map((node) => partsOf(node, all));
    /** @type {Map<Object3D | null, Joint>} */
    const joints = new Map();
    for (const [index, node] of nodes.entries()) {
      const {name, extras} = parser.json.nodes[index];
      if (extras?.keyreel?.helper) continue;
      joints.set(node, {
        name,
        node,
        parent: joints.get(node.parent),
        moves: false,
        slides: false,
        position: new Vector3(),
      });
    }
    for (const {sampler, target} of animation?.channels ?? []) {
      const {input, output, interpolation = 'LINEAR'} = animation.samplers[sampler];
      const [times, values] = await Promise.all([input, output].map((at) => parser.getDependency('accessor', at)));
      const channel = new Channel(times.array, values.array, interpolation, target.path === 'rotation');
      take.#drive(nodes[target.node], parts[target.node], target.path, channel);
      const joint = joints.get(nodes[target.node]);
      if (!joint || target.path === 'weights' || !channel.moves) continue;
      joint.moves = true;
      joint.slides ||= target.path === 'translation';
    }
    take.joints = [...joints.values()];
    for (const joint of take.joints) joint.moves ||= joint.parent?.moves ?? false;
    take.#adopt(parts.flat());
    take.pose(0);
    return take;
  }

  /**
   * @param {Group} root
   * @param {any} clip A keyreel.v1.Clip without tracks, whose fields have their names in proto/.
   */
  constructor(root, clip) {
    this.root = root;
    /** @type {number} */
    this.length = clip.length ?? 0;
    this.rate = (clip.frame_rate?.numerator || 30) / (clip.frame_rate?.denominator || 1);
    this.firstFrame = Number(clip.first_frame ?? 0);
    /** @type {boolean} */
    this.loops = clip.settings?.loop ?? false;
    /** @type {number} */
    this.rateScale = clip.settings?.rate_scale ?? 1;
    /** @type {ClipEvent[]} */
    this.events = (clip.events ?? []).map((/** @type {Partial<ClipEvent>} */ event) => ({
      name: '',
      time: 0,
      duration: 0,
      value: '',
      ...event,
    }));
  }

  /** A time outside the clip holds its end. @param {number} seconds */
  pose(seconds) {
    for (const drive of this.#drivers) drive(seconds);
    this.root.updateMatrixWorld(true);
    for (const {position, node} of this.joints) position.setFromMatrixPosition(node.matrixWorld);
  }

  /** @param {string} name */
  joint(name) {
    return this.joints.find((joint) => joint.name === name);
  }

  /** Frees what the graphics card holds for it. It can still be drawn again. */
  release() {
    for (const part of this.parts) {
      part.geometry.dispose();
      if (part instanceof SkinnedMesh) part.skeleton.dispose();
      for (const material of [part.material].flat()) {
        for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
        material.dispose();
      }
    }
  }

  /** @param {Object3D} node @param {Part[]} parts @param {string} path @param {Channel} channel */
  #drive(node, parts, path, channel) {
    if (path === 'weights') {
      this.#drivers.push((seconds) => {
        const weights = channel.sample(seconds);
        for (const part of parts) part.morphTargetInfluences = weights;
      });
      return;
    }
    const driven = path === 'rotation' ? node.quaternion : path === 'scale' ? node.scale : node.position;
    this.#drivers.push((seconds) => driven.fromArray(channel.sample(seconds)));
  }

  /** @param {Part[]} parts */
  #adopt(parts) {
    this.parts = parts;
    let thinned = false;
    for (const part of parts) {
      // Its bounds are those of one pose, so it would vanish once it had walked out of them.
      part.frustumCulled = false;
      part.castShadow = true;
      if (part instanceof SkinnedMesh && keepStrongestWeights(part.geometry)) thinned = true;
    }
    if (thinned) this.warnings.push('Some vertices follow more than four joints. This page shows the strongest four.');
  }
}

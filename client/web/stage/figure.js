// How a take is drawn: its character, solid bones, or a ghost of either.

import {
  Color,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  OctahedronGeometry,
  Quaternion,
  SphereGeometry,
  Vector3,
} from '../three/three.module.min.js';
import {footingOf, measure} from './framing.js';

/** @import {Take} from './take.js' */

// These are --accent and --before in styles/theme.css.
const SELECTED = new Color(0x4c9aff);
const BEFORE = new Color(0xffa24a);
const BONE = new Color(0xb9c7d8);
const UP = new Vector3(0, 1, 0);
// How far it may stray before the camera follows, as a part of its size. A walk on the spot then leaves the camera
// still.
const SLACK = 0.12;

/** From the origin to (0, 1, 0), and widest near the origin, as animators know it. */
function boneGeometry() {
  const geometry = new OctahedronGeometry(1).rotateY(Math.PI / 4);
  const positions = geometry.getAttribute('position');
  for (let vertex = 0; vertex < positions.count; ++vertex) {
    const height = positions.getY(vertex);
    positions.setY(vertex, height > 0.5 ? 1 : height < -0.5 ? 0 : 0.18);
  }
  geometry.computeVertexNormals();
  return geometry;
}

export class Figure {
  root = new Group();
  /** The point on the ground that the camera is tied to. */
  focus = new Vector3();
  #solid = new MeshStandardMaterial({roughness: 0.55});
  // It is pushed back a little, so that it shows only where it differs from what it is laid over.
  #ghost = new MeshStandardMaterial({
    color: BEFORE,
    emissive: BEFORE,
    emissiveIntensity: 0.35,
    transparent: true,
    opacity: 0.6,
    polygonOffset: true,
    polygonOffsetFactor: 2,
    polygonOffsetUnits: 8,
  });
  #veil = new MeshStandardMaterial({color: BONE, transparent: true, opacity: 0.22, depthWrite: false});
  #materials;
  #limbs;
  #bones;
  #balls;

  /** @param {Take} take */
  constructor(take) {
    this.take = take;
    const {bounds, size} = measure(take);
    this.bounds = bounds;
    this.size = size;
    /** The way along Z that it faces. Roblox's rigs have their backs to glTF's front. */
    this.front = take.joint('HumanoidRootPart') ? -1 : 1;
    this.#materials = take.parts.map((part) => part.material);
    this.hasMetal = this.#materials.flat().some((one) => one instanceof MeshStandardMaterial && one.metalness > 0.3);
    // What joins a still root to hips that travel is no bone.
    this.#limbs = take.joints.flatMap((joint) =>
      joint.parent && (joint.parent.moves || !joint.slides) ? [[joint.parent, joint]] : [],
    );
    this.#bones = new InstancedMesh(boneGeometry(), this.#solid, this.#limbs.length);
    this.#balls = new InstancedMesh(new SphereGeometry(1, 12, 8), this.#solid, take.joints.length);
    for (const mesh of [this.#bones, this.#balls]) Object.assign(mesh, {frustumCulled: false, castShadow: true});
    this.root.add(take.root, this.#bones, this.#balls);
  }

  /** @param {{ghost: boolean, bones: boolean, selected: string}} look `bones` shows them through a character too. */
  dress({ghost, bones, selected}) {
    const {parts, joints} = this.take;
    for (const [index, part] of parts.entries()) {
      if (!(part instanceof Mesh)) continue;
      part.material = bones ? this.#veil : ghost ? this.#ghost : this.#materials[index];
      part.castShadow = !ghost && !bones;
    }
    for (const mesh of [this.#bones, this.#balls]) {
      Object.assign(mesh, {
        visible: bones || !parts.length,
        material: ghost ? this.#ghost : this.#solid,
        castShadow: !ghost,
      });
      if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    }
    const colourOf = (/** @type {string} */ name) => (name === selected && !ghost ? SELECTED : BONE);
    for (const [index, [parent]] of this.#limbs.entries()) this.#bones.setColorAt(index, colourOf(parent.name));
    for (const [index, {name}] of joints.entries()) this.#balls.setColorAt(index, colourOf(name));
  }

  /** @param {number} seconds */
  pose(seconds) {
    this.take.pose(seconds);
    if (this.#balls.visible) this.#placeBones();
  }

  /** Brings the focus along. @param {boolean} exactly */
  follow(exactly) {
    const away = footingOf(this.take).sub(this.focus);
    this.focus.add(exactly ? away : away.setLength(Math.max(0, away.length() - SLACK * this.size)));
  }

  release() {
    for (const [index, part] of this.take.parts.entries()) part.material = this.#materials[index];
    this.take.release();
    for (const mesh of [this.#bones, this.#balls]) {
      mesh.geometry.dispose();
      mesh.dispose();
    }
    for (const material of [this.#solid, this.#ghost, this.#veil]) material.dispose();
    this.root.removeFromParent();
  }

  #placeBones() {
    const matrix = new Matrix4();
    const turn = new Quaternion();
    const along = new Vector3();
    const scale = new Vector3();
    /** @type {Map<object, number>} */
    const radii = new Map();
    for (const [index, [from, to]] of this.#limbs.entries()) {
      const length = along.subVectors(to.position, from.position).length();
      const width = Math.min(0.16 * length, 0.026 * this.size);
      turn.setFromUnitVectors(UP, length ? along.divideScalar(length) : UP);
      this.#bones.setMatrixAt(index, matrix.compose(from.position, turn, scale.set(width, length, width)));
      for (const end of [from, to]) radii.set(end, Math.max(radii.get(end) ?? 0, 0.5 * width));
    }
    for (const [index, joint] of this.take.joints.entries()) {
      scale.setScalar(radii.get(joint) || 0.012 * this.size);
      this.#balls.setMatrixAt(index, matrix.compose(joint.position, turn.identity(), scale));
    }
    this.#bones.instanceMatrix.needsUpdate = this.#balls.instanceMatrix.needsUpdate = true;
  }
}

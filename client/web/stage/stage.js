// Draws one take, or two together, through a camera that the user orbits.

import {OrbitControls} from '../three/controls/OrbitControls.js';
import {
  MathUtils,
  NeutralToneMapping,
  PerspectiveCamera,
  Spherical,
  Vector2,
  Vector3,
  WebGLRenderer,
} from '../three/three.module.min.js';
import {Figure} from './figure.js';
import {Studio} from './studio.js';

/** @import {Take} from './take.js' */

/**
 * @typedef {object} Look
 * @property {boolean} sideBySide Or else the earlier take is a ghost over the later.
 * @property {boolean} bones
 * @property {boolean} follows
 * @property {string} selected A joint's name.
 */

const FIELD_OF_VIEW = 32;
const FIRST_VIEW = new Vector3(0.62, 0.24, 1).normalize();

export class Stage {
  /** @type {Look} */
  #look = {sideBySide: false, bones: false, follows: true, selected: ''};
  #studio = new Studio();
  /** The user's camera, relative to a figure's focus. */
  #orbit = new PerspectiveCamera(FIELD_OF_VIEW);
  /** That camera in the world, as it last drew. */
  #camera = new PerspectiveCamera(FIELD_OF_VIEW);
  /** @type {Figure | undefined} */
  #figure;
  /** @type {Figure | undefined} */
  #before;
  /** The camera is as `frame` left it, so it may be fitted again when the view's shape changes. */
  #framed = false;
  #centred = false;
  #front = 1;
  #canvas;
  #renderer;
  #controls;
  #stale;

  /**
   * Throws if the browser has no WebGL.
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} stale Asks for a `draw`.
   */
  constructor(canvas, stale) {
    this.#canvas = canvas;
    this.#stale = stale;
    this.#renderer = new WebGLRenderer({canvas, antialias: true, alpha: true});
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#renderer.shadowMap.enabled = true;
    this.#controls = new OrbitControls(this.#orbit, canvas);
    this.#controls.addEventListener('change', stale);
    this.#controls.addEventListener('start', () => (this.#framed = false));
    new ResizeObserver(stale).observe(canvas);
    canvas.addEventListener('webglcontextrestored', stale);
  }

  /** The camera stays as it is, unless the new take is of another size. @param {Take} [take] @param {Take} [before] */
  show(take, before) {
    const old = this.#figure;
    const had = [this.#figure, this.#before];
    for (const figure of had) if (figure && figure.take !== take && figure.take !== before) figure.release();
    [this.#figure, this.#before] = [take, before].map(
      (one) => one && (had.find((figure) => figure?.take === one) ?? new Figure(one)),
    );
    for (const figure of [this.#figure, this.#before]) {
      if (!figure || had.includes(figure)) continue;
      if (old) figure.focus.copy(old.focus);
      this.#studio.scene.add(figure.root);
    }
    this.#studio.lightFor(!!(this.#figure?.hasMetal || this.#before?.hasMetal));
    if (this.#figure && (!old || Math.abs(Math.log(this.#figure.size / old.size)) > 0.4)) this.frame();
    this.restyle({});
  }

  /** @param {Partial<Look>} changes */
  restyle(changes) {
    const {bones, selected, sideBySide} = Object.assign(this.#look, changes);
    this.#figure?.dress({ghost: false, bones, selected});
    this.#before?.dress({ghost: !sideBySide, bones, selected});
    this.#stale();
  }

  /** Brings the whole character into view. */
  frame() {
    this.#framed = true;
    this.#centred = false;
    this.#stale();
  }

  /** Orbits and zooms by steps, for the keyboard. @param {number} right @param {number} up @param {number} closer */
  nudge(right, up, closer) {
    const {target} = this.#controls;
    const place = new Spherical().setFromVector3(this.#orbit.position.clone().sub(target));
    place.set(place.radius * 0.85 ** closer, place.phi - 0.15 * up, place.theta + 0.2 * right).makeSafe();
    this.#orbit.position.setFromSpherical(place).add(target);
    this.#framed = false;
    this.#controls.update();
  }

  /** @param {number} seconds */
  draw(seconds) {
    const {clientWidth: width, clientHeight: height} = this.#canvas;
    if (!width || !height) return;
    const ratio = Math.min(devicePixelRatio, 2);
    if (
      !this.#renderer.getSize(new Vector2()).equals(new Vector2(width, height)) ||
      this.#renderer.getPixelRatio() !== ratio
    ) {
      this.#renderer.setDrawingBufferSize(width, height, ratio);
    }
    this.#renderer.setScissorTest(false);
    this.#renderer.clear();
    const figure = this.#figure;
    if (!figure) return;
    const figures = this.#before ? [this.#before, figure] : [figure];
    for (const one of figures) {
      one.pose(seconds);
      if (this.#look.follows || !this.#centred) one.follow(!this.#centred);
    }
    this.#centred = true;
    const panes = this.#split ? figures : [figure];
    const paneWidth = width / panes.length;
    if (this.#framed) this.#fit(figure, paneWidth / height);
    this.#renderer.setScissorTest(true);
    for (const [index, subject] of panes.entries()) {
      for (const one of figures) one.root.visible = !this.#split || one === subject;
      this.#aim(subject, paneWidth / height);
      this.#renderer.setViewport(index * paneWidth, 0, paneWidth, height);
      this.#renderer.setScissor(index * paneWidth, 0, paneWidth, height);
      this.#renderer.render(this.#studio.scene, this.#camera);
    }
  }

  /**
   * Where a point of the later take was last drawn, in the canvas's CSS pixels, if it was in view.
   * @param {Vector3} point
   */
  locate(point) {
    const {x, y, z} = point.clone().project(this.#camera);
    if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return undefined;
    const across = this.#split ? (x + 3) / 4 : (x + 1) / 2;
    return new Vector2(across * this.#canvas.clientWidth, ((1 - y) / 2) * this.#canvas.clientHeight);
  }

  get #split() {
    return this.#look.sideBySide && !!this.#before;
  }

  /** @param {Figure} figure @param {number} aspect */
  #fit({bounds, front}, aspect) {
    const {x, y, z} = bounds.getSize(new Vector3());
    const across = Math.hypot(x, z);
    const slope = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
    const distance = (0.6 * Math.max(y + 0.2 * across, across / aspect)) / slope + 0.25 * across;
    const turned = this.#orbit.position.clone().sub(this.#controls.target);
    const direction = turned.lengthSq() > 1e-10 ? turned.normalize() : FIRST_VIEW.clone();
    if (front !== this.#front) direction.multiply(new Vector3(-1, 1, -1));
    this.#front = front;
    bounds.getCenter(this.#controls.target);
    this.#orbit.position.copy(this.#controls.target).addScaledVector(direction, distance);
    this.#orbit.lookAt(this.#controls.target);
  }

  /** @param {Figure} subject @param {number} aspect */
  #aim({focus, bounds, size}, aspect) {
    const distance = this.#orbit.position.distanceTo(this.#controls.target);
    this.#camera.position.addVectors(this.#orbit.position, focus);
    this.#camera.quaternion.copy(this.#orbit.quaternion);
    Object.assign(this.#camera, {aspect, near: distance / 50, far: 2 * distance + 100 * size}).updateProjectionMatrix();
    // A Roblox rig has its hips at the origin, and its feet well below.
    const floor = bounds.min.y < -0.15 * size ? bounds.min.y : 0;
    this.#studio.surround(bounds.getCenter(new Vector3()).add(focus), size, floor, this.#front);
  }
}

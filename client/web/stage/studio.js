// The set: lights, and a floor that catches shadows.

import {
  DataTexture,
  DirectionalLight,
  DoubleSide,
  EquirectangularReflectionMapping,
  HemisphereLight,
  LinearFilter,
  Mesh,
  PlaneGeometry,
  Scene,
  ShaderMaterial,
  ShadowMaterial,
  Vector3,
} from '../three/three.module.min.js';

// In the character's sizes.
const FLOOR_RADIUS = 5;

const GRID_VERTICES = `
  uniform float cell;
  varying vec2 cells;
  varying vec2 fromCentre;
  void main() {
    cells = (modelMatrix * vec4(position, 1.0)).xz / cell;
    fromCentre = position.xz;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

const GRID_PIXELS = `
  varying vec2 cells;
  varying vec2 fromCentre;
  void main() {
    vec2 pixel = fwidth(cells);
    vec2 line = 1.0 - min(abs(fract(cells - 0.5) - 0.5) / pixel, 1.0);
    vec2 axis = 1.0 - min(abs(cells) / (1.3 * pixel), 1.0);
    vec4 colour = vec4(0.62, 0.65, 0.7, 0.3 * max(line.x, line.y));
    colour = mix(colour, vec4(0.85, 0.33, 0.33, 0.8), axis.y);
    colour = mix(colour, vec4(0.33, 0.53, 0.9, 0.8), axis.x);
    gl_FragColor = vec4(colour.rgb, colour.a * (1.0 - smoothstep(0.1, 1.0, length(fromCentre))));
  }`;

/** Bright above and dim below. */
function sky() {
  const [width, height] = [64, 32];
  const pixels = new Uint8Array(4 * width * height).map((_, at) =>
    at % 4 === 3 ? 255 : 30 + 210 * (Math.floor(at / 4 / width) / height) ** 1.5,
  );
  return Object.assign(new DataTexture(pixels, width, height), {
    mapping: EquirectangularReflectionMapping,
    magFilter: LinearFilter,
    needsUpdate: true,
  });
}

export class Studio {
  scene = new Scene();
  #key = new DirectionalLight(0xffffff, 2);
  #rim = new DirectionalLight(0xbcd4ff, 1);
  #fill = new HemisphereLight(0xffffff, 0x70707a, 1.7);
  #sky = sky();
  #plane = new PlaneGeometry(2, 2).rotateX(-Math.PI / 2);
  #shadows = new Mesh(this.#plane, new ShadowMaterial({opacity: 0.3, depthWrite: false}));
  #grid = new Mesh(
    this.#plane,
    new ShaderMaterial({
      uniforms: {cell: {value: 1}},
      vertexShader: GRID_VERTICES,
      fragmentShader: GRID_PIXELS,
      transparent: true,
      depthWrite: false,
      side: DoubleSide,
    }),
  );

  constructor() {
    this.#key.castShadow = this.#shadows.receiveShadow = true;
    this.#key.shadow.mapSize.set(1024, 1024);
    this.#key.shadow.radius = 3;
    // Ghosts are transparent too, and must be drawn over the floor.
    this.#grid.renderOrder = -2;
    this.#shadows.renderOrder = -1;
    this.scene.add(this.#key, this.#key.target, this.#rim, this.#fill, this.#grid, this.#shadows);
  }

  /**
   * Metals are black with nothing to reflect. Other materials do without a sky, which is slow to prepare and to draw.
   * @param {boolean} metal
   */
  lightFor(metal) {
    this.scene.environment = metal ? this.#sky : null;
    this.#fill.visible = !metal;
  }

  /**
   * Builds the set around a character.
   * @param {Vector3} centre @param {number} size @param {number} floor Its height.
   * @param {number} front 1 if the character faces +Z, or -1.
   */
  surround(centre, size, floor, front) {
    this.#grid.position.copy(centre).setY(floor);
    this.#grid.scale.setScalar(FLOOR_RADIUS * size);
    this.#grid.material.uniforms.cell.value = 10 ** Math.round(Math.log10(size / 1.8)) / 2;
    this.#shadows.position.copy(this.#grid.position);
    this.#shadows.scale.setScalar(2 * size);
    this.#key.target.position.copy(centre);
    this.#key.position
      .set(1.6 * front, 3, 2 * front)
      .multiplyScalar(size)
      .add(centre);
    this.#rim.position.set(-2 * front, 1.5, -2 * front);
    Object.assign(this.#key.shadow.camera, {
      left: -size,
      right: size,
      top: size,
      bottom: -size,
      near: size,
      far: 9 * size,
    }).updateProjectionMatrix();
  }
}

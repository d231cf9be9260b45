// Samples one channel of a glTF animation.
//
// three.js's own mixer is not used: it binds tracks by names that its loader has altered, and it compares a time with
// float32 key times exactly, so that a stepped clip shows the previous key on about half of its frames.

import {Quaternion} from '../three/three.module.min.js';

// As in the rest of Keyreel, a time this close to a key is that key.
const KEY_TOLERANCE = 1e-6;

export class Channel {
  #times;
  #values;
  #interpolation;
  #isRotation;
  #width;
  /** @type {number[]} */
  #result;

  /**
   * @param {ArrayLike<number>} times
   * @param {ArrayLike<number>} values For CUBICSPLINE, each key has its tangent in, its value and its tangent out.
   * @param {string} interpolation
   * @param {boolean} isRotation
   */
  constructor(times, values, interpolation, isRotation) {
    this.#times = times;
    this.#values = values;
    this.#interpolation = interpolation;
    this.#isRotation = isRotation;
    this.#width = values.length / times.length / (interpolation === 'CUBICSPLINE' ? 3 : 1);
    this.#result = new Array(this.#width).fill(0);
  }

  /** Whether it has more than one value. */
  get moves() {
    return (
      this.#times.length > 1 &&
      Array.prototype.some.call(
        this.#values,
        (value, at) => value !== this.#values[at % (this.#values.length / this.#times.length)],
      )
    );
  }

  /** The result is overwritten by the next call. @param {number} seconds */
  sample(seconds) {
    const times = this.#times;
    const key = this.#lastKeyBy(Math.max(seconds + KEY_TOLERANCE, Math.fround(seconds)));
    const held =
      this.#interpolation === 'STEP' ||
      key === times.length - 1 ||
      Math.min(seconds - KEY_TOLERANCE, Math.fround(seconds)) <= times[key];
    const span = times[key + 1] - times[key];
    const part = held ? 0 : (seconds - times[key]) / span;
    if (this.#interpolation === 'CUBICSPLINE') this.#curve(key, part, span);
    else this.#line(key, part);
    if (this.#isRotation) {
      const length = Math.hypot(...this.#result) || 1;
      for (let at = 0; at < 4; ++at) this.#result[at] /= length;
    }
    return this.#result;
  }

  /** Or the first, if all are later. @param {number} seconds */
  #lastKeyBy(seconds) {
    let low = 0;
    for (let high = this.#times.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.#times[middle] <= seconds) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** @param {number} key @param {number} part */
  #line(key, part) {
    const values = /** @type {number[]} */ (this.#values);
    const from = key * this.#width;
    const to = part ? from + this.#width : from;
    if (this.#isRotation) {
      Quaternion.slerpFlat(this.#result, 0, values, from, values, to, part);
      return;
    }
    for (let at = 0; at < this.#width; ++at) this.#result[at] = values[from + at] * (1 - part) + values[to + at] * part;
  }

  /** @param {number} key @param {number} part @param {number} span */
  #curve(key, part, span) {
    const values = this.#values;
    const width = this.#width;
    const rest = 1 - part;
    const arrived = part * part * (3 - 2 * part);
    for (let at = 0; at < width; ++at) {
      const from = (3 * key + 1) * width + at;
      this.#result[at] = !part
        ? values[from]
        : (1 - arrived) * values[from] +
          arrived * values[from + 3 * width] +
          span * part * rest * (rest * values[from + width] - part * values[from + 2 * width]);
    }
  }
}

// The playhead. It sends "time" when it moves, and "state" when anything else about it changes.

/** @import {Take} from './stage/take.js' */

// A time that is this part of a frame early still has that frame's number.
const FRAME_TOLERANCE = 1e-3;

export class Player extends EventTarget {
  seconds = 0;
  length = 0;
  rate = 30;
  firstFrame = 0;
  playing = false;
  repeats = true;
  speed = 1;
  #rateScale = 1;
  #request = 0;

  /**
   * Takes its frames from `take`, and lasts as long as the longer of the two.
   * @param {Take} [take]
   * @param {Take} [other]
   */
  load(take, other) {
    this.length = Math.max(take?.length ?? 0, other?.length ?? 0);
    this.rate = take?.rate ?? 30;
    this.firstFrame = take?.firstFrame ?? 0;
    this.#rateScale = take?.rateScale ?? 1;
    this.dispatchEvent(new Event('state'));
    this.#moveTo(this.seconds);
    if (!this.length) this.pause();
  }

  /** A clip may end between two frames. Its end is then the later one. */
  get lastFrame() {
    return this.firstFrame + Math.max(0, Math.ceil(this.length * this.rate - FRAME_TOLERANCE));
  }

  get frame() {
    return this.frameAt(this.seconds);
  }

  /** In the source's numbering. @param {number} seconds */
  frameAt(seconds) {
    return seconds >= this.length
      ? this.lastFrame
      : this.firstFrame + Math.floor(seconds * this.rate + FRAME_TOLERANCE);
  }

  play() {
    if (this.playing || !this.length) return;
    const [start, end] = this.#rateScale < 0 ? [this.length, 0] : [0, this.length];
    if (this.seconds === end) this.#moveTo(start);
    this.playing = true;
    this.dispatchEvent(new Event('state'));
    /** @type {number | undefined} */
    let last;
    const tick = (/** @type {number} */ now) => {
      this.#request = requestAnimationFrame(tick);
      // No frames come while the tab is hidden, and that time is not played.
      const elapsed = Math.min((now - (last ?? now)) / 1000, 0.5);
      last = now;
      this.#advance(elapsed * this.speed * this.#rateScale);
    };
    this.#request = requestAnimationFrame(tick);
  }

  /** Stops on a whole frame, so that what is shown is what its number says. */
  pause() {
    if (this.playing) this.goToFrame(this.frame);
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** Stops there. @param {number} seconds */
  goTo(seconds) {
    cancelAnimationFrame(this.#request);
    if (this.playing) {
      this.playing = false;
      this.dispatchEvent(new Event('state'));
    }
    this.#moveTo(seconds);
  }

  /** @param {number} frame */
  goToFrame(frame) {
    this.goTo((frame - this.firstFrame) / this.rate);
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const next = this.seconds + seconds;
    if (next >= 0 && next <= this.length) this.#moveTo(next);
    else if (this.repeats) this.#moveTo(next - this.length * Math.floor(next / this.length));
    else this.goTo(next);
  }

  /** @param {number} seconds */
  #moveTo(seconds) {
    this.seconds = Math.min(Math.max(seconds, 0), this.length);
    this.dispatchEvent(new Event('time'));
  }
}

// The 3D view, with the controls and captions that lie over it.

import {amend, go} from '../address.js';
import {byId, fill, make, setPressed} from '../elements.js';
import {assetOf, isTemporary} from '../gateway/ids.js';
import {Stage} from '../stage/stage.js';
import {counted, rounded, titleOf} from '../words.js';

/** @import {VersionInfo} from '../gateway/messages.js' */
/** @import {Player} from '../player.js' */
/** @import {Review} from '../review.js' */
/** @import {Joint} from '../stage/take.js' */

const PICKING_PIXELS = 24;
const DRAGGING_PIXELS = 4;
const NO_WEBGL =
  'This browser cannot draw in 3D. Turn on its hardware acceleration, or use another. The rest of the page works.';

/** @param {VersionInfo} info @param {VersionInfo} other */
function captionOf(info, other) {
  if (isTemporary(info.id)) return titleOf(info);
  return assetOf(info.id) === assetOf(other.id) ? `Version ${info.version}` : `${info.name} v${info.version}`;
}

export class Viewport {
  #element = byId('viewport', HTMLElement);
  #canvas = byId('canvas', HTMLCanvasElement);
  #pin = byId('joint-pin', HTMLElement);
  /**
   * A dot on each joint that differs.
   * @type {{joint: Joint, ranges: {start: number, end: number}[], dot: HTMLElement}[]}
   */
  #changes = [];
  /** @type {Stage | undefined} */
  #stage;
  #request = 0;
  #review;
  #player;

  /** @param {Review} review @param {Player} player */
  constructor(review, player) {
    this.#review = review;
    this.#player = player;
    try {
      this.#stage = new Stage(this.#canvas, () => this.#drawSoon());
    } catch {
      this.#stage = undefined;
    }
    review.addEventListener('content', () => this.#present());
    review.addEventListener('selection', () => this.#stage?.restyle({selected: review.joint}));
    player.addEventListener('time', () => this.#drawSoon());
    this.#setUpToggle('show-bones', 'bones');
    this.#setUpToggle('follow', 'follows');
    byId('frame-view', HTMLButtonElement).onclick = () => this.frame();
    byId('stop-comparing', HTMLButtonElement).onclick = () => go({id: review.shown?.info.id, compare: ''});
    for (const [id, view] of [
      ['overlaid', ''],
      ['side-by-side', 'side'],
    ]) {
      byId(id, HTMLButtonElement).onclick = () => {
        amend({view});
        this.setSideBySide(!!view);
      };
    }
    this.#canvas.addEventListener('pointerdown', (down) => {
      this.#canvas.onclick = (up) => {
        if (Math.hypot(up.x - down.x, up.y - down.y) < DRAGGING_PIXELS) this.#pick(up.offsetX, up.offsetY);
      };
    });
  }

  frame() {
    this.#stage?.frame();
  }

  /** @param {number} right @param {number} up @param {number} closer */
  nudge(right, up, closer) {
    this.#stage?.nudge(right, up, closer);
  }

  /** @param {boolean} sideBySide */
  setSideBySide(sideBySide) {
    setPressed(byId('overlaid', HTMLElement), !sideBySide);
    setPressed(byId('side-by-side', HTMLElement), sideBySide);
    this.#element.classList.toggle('side-by-side', sideBySide);
    this.#stage?.restyle({sideBySide});
  }

  /** @param {string} id @param {'bones' | 'follows'} setting */
  #setUpToggle(id, setting) {
    const toggle = byId(id, HTMLButtonElement);
    toggle.onclick = () => {
      const on = toggle.getAttribute('aria-pressed') !== 'true';
      setPressed(toggle, on);
      this.#stage?.restyle({[setting]: on});
    };
  }

  #present() {
    const {shown, before, difference, loading} = this.#review;
    const take = shown?.take;
    const problem = loading ? '' : this.#review.problem || shown?.problem || (take && !this.#stage ? NO_WEBGL : '');
    this.#stage?.show(take, before?.take);
    this.#element.setAttribute('aria-busy', String(loading));
    this.#element.classList.toggle('showing', !!take && !!this.#stage);
    this.#element.classList.toggle('comparing', !!before);
    byId('welcome', HTMLElement).hidden = !!shown || loading || !!problem;
    byId('failure', HTMLElement).hidden = !problem;
    byId('failure-text', HTMLElement).textContent = problem;
    byId('retry', HTMLElement).hidden = problem === NO_WEBGL;
    byId('show-bones', HTMLElement).hidden = !take?.parts.length;
    byId('summary', HTMLElement).textContent = !take
      ? ''
      : counted(take.joints.length, 'joint') +
        (take.length ? `, ${rounded(take.length)} s at ${rounded(take.rate)} fps` : '');
    if (shown && before) {
      byId('before-caption', HTMLElement).textContent = captionOf(before.info, shown.info);
      byId('after-caption', HTMLElement).textContent = captionOf(shown.info, before.info);
    }
    this.#changes = (difference?.joints ?? []).flatMap(({name, ranges}) => {
      const joint = take?.joint(name);
      return joint ? [{joint, ranges, dot: make('i', {hidden: true})}] : [];
    });
    fill(byId('changed-joints', HTMLElement), ...this.#changes.map(({dot}) => dot));
  }

  #drawSoon() {
    this.#request ||= requestAnimationFrame(() => {
      this.#request = 0;
      const {seconds} = this.#player;
      this.#stage?.draw(seconds);
      for (const {joint, ranges, dot} of this.#changes) {
        this.#place(dot, ranges.some(({start, end}) => start <= seconds && seconds <= end) ? joint : undefined);
      }
      const joint = this.#review.shown?.take?.joint(this.#review.joint);
      this.#place(this.#pin, joint);
      byId('joint', HTMLElement).hidden = !joint;
      byId('joint-name', HTMLElement).textContent = joint?.name ?? '';
      byId('joint-position', HTMLElement).textContent = joint
        ? `${joint.position
            .toArray()
            .map((metres) => metres.toFixed(3))
            .join(', ')} m`
        : '';
    });
  }

  /** @param {HTMLElement} marker @param {Joint | undefined} joint */
  #place(marker, joint) {
    const point = joint && this.#stage?.locate(joint.position);
    marker.hidden = !point;
    if (point) marker.style.transform = `translate(${point.x}px, ${point.y}px)`;
  }

  /** @param {number} x @param {number} y */
  #pick(x, y) {
    let nearest = {name: '', distance: PICKING_PIXELS};
    for (const {name, position} of this.#review.shown?.take?.joints ?? []) {
      const point = this.#stage?.locate(position);
      const distance = point ? Math.hypot(point.x - x, point.y - y) : Infinity;
      if (distance < nearest.distance) nearest = {name, distance};
    }
    this.#review.select(nearest.name);
  }
}

// The transport and the scrubber, with events, comments and changed stretches along it.

import {button, byId, fill, icon, make, setPressed} from '../elements.js';
import {visit} from './comments.js';

/** @import {TimeRange} from '../gateway/messages.js' */
/** @import {Player} from '../player.js' */
/** @import {Review} from '../review.js' */

const PIXELS_A_NUMBER = 56;
const PIXELS_A_TICK = 7;

/**
 * The least of 1, 2, 5, 10, 20… that is at least `least` and passes `test`.
 * @param {number} least
 * @param {(step: number) => boolean} [test]
 */
function roundStep(least, test = () => true) {
  for (let power = 1; ; power *= 10) {
    const step = [power, 2 * power, 5 * power].find((one) => one >= least && test(one));
    if (step) return step;
  }
}

/** Ranges that overlap, joined. @param {TimeRange[]} ranges */
function joined(ranges) {
  /** @type {TimeRange[]} */
  const result = [];
  for (const {start, end} of [...ranges].sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else result.push({start, end});
  }
  return result;
}

/** @param {Review} review @param {Player} player */
export function setUpTimeline(review, player) {
  const scrubber = byId('scrubber', HTMLInputElement);
  const frameField = byId('frame', HTMLInputElement);
  const ruler = byId('ruler', HTMLElement);
  const playhead = byId('playhead', HTMLElement);
  const play = byId('play', HTMLButtonElement);
  const frames = () => Math.max(1, player.lastFrame - player.firstFrame);
  const percent = (/** @type {number} */ seconds) => `${(100 * seconds * player.rate) / frames()}%`;

  /** @template {HTMLElement} T @param {T} element @param {number} start @param {number} [end] */
  function placed(element, start, end) {
    element.style.left = percent(Math.min(Math.max(start, 0), player.length));
    if (end !== undefined) element.style.width = percent(Math.min(end, player.length) - Math.max(start, 0));
    return element;
  }

  function drawRuler() {
    const framesAPixel = frames() / Math.max(ruler.clientWidth, PIXELS_A_NUMBER);
    const numbered = roundStep(PIXELS_A_NUMBER * framesAPixel);
    const step = roundStep(PIXELS_A_TICK * framesAPixel, (one) => numbered % one === 0);
    const ticks = [];
    for (let frame = Math.ceil(player.firstFrame / step) * step; frame <= player.lastFrame; frame += step) {
      const tick = frame % numbered ? make('i', '') : make('span', '', String(frame));
      tick.style.left = percent((frame - player.firstFrame) / player.rate);
      ticks.push(tick);
    }
    fill(ruler, ...ticks);
  }

  function drawMarks() {
    const {shown, difference, records} = review;
    const events = shown?.take?.events ?? [];
    fill(
      byId('event-lane', HTMLElement),
      ...events.map(({name, time, duration, value}, index) => {
        const title = `${name}${value && ` (${value})`} at frame ${player.frameAt(time)}`;
        const mark = button(make('span', '', name), () => player.goTo(time), {
          className: duration ? 'event lasting' : 'event',
          title,
          ariaLabel: title,
        });
        if (duration) return placed(mark, time, time + duration);
        // Its name has room as far as the next event.
        mark.style.maxWidth = percent((events[index + 1]?.time ?? player.length) - time);
        return placed(mark, time);
      }),
    );
    fill(
      byId('comment-lane', HTMLElement),
      ...records.comments.map((comment) => {
        if (comment.time === undefined || comment.id !== shown?.info.id) return null;
        const title = `${comment.author}: ${comment.text}`;
        return placed(
          button(icon('comment'), () => visit(comment, review, player), {title, ariaLabel: title}),
          comment.time,
        );
      }),
    );
    const changed = [...(difference?.joints ?? []), ...(difference?.curves ?? [])];
    const ofJoint = changed.filter(({name}) => name === review.joint);
    const ranges = joined((ofJoint.length ? ofJoint : changed).flatMap((change) => change.ranges));
    fill(byId('change-lane', HTMLElement), ...ranges.map(({start, end}) => placed(make('i', ''), start, end)));
  }

  function drawState() {
    for (const field of [scrubber, frameField]) Object.assign(field, {min: player.firstFrame, max: player.lastFrame});
    byId('timeline', HTMLElement).hidden = !player.length;
    byId('last-frame', HTMLElement).textContent = `/ ${player.lastFrame}`;
    fill(play, icon(player.playing ? 'pause' : 'play'));
    play.setAttribute('aria-label', player.playing ? 'Pause' : 'Play');
  }

  function drawTime() {
    scrubber.value = String(player.frame);
    if (document.activeElement !== frameField || !player.playing) frameField.value = scrubber.value;
    byId('playhead-frame', HTMLElement).textContent = scrubber.value;
    byId('seconds', HTMLElement).textContent = `${player.seconds.toFixed(2)} s`;
    playhead.style.left = percent(player.seconds);
  }

  play.onclick = () => player.toggle();
  byId('to-start', HTMLButtonElement).onclick = () => player.goTo(0);
  byId('to-end', HTMLButtonElement).onclick = () => player.goTo(player.length);
  byId('step-back', HTMLButtonElement).onclick = () => player.goToFrame(player.frame - 1);
  byId('step-on', HTMLButtonElement).onclick = () => player.goToFrame(player.frame + 1);
  const repeat = byId('repeat', HTMLButtonElement);
  repeat.onclick = () => setPressed(repeat, (player.repeats = !player.repeats));
  const speed = byId('speed', HTMLSelectElement);
  speed.onchange = () => (player.speed = Number(speed.value));
  scrubber.oninput = () => player.goToFrame(scrubber.valueAsNumber);
  scrubber.onpointerdown = frameField.onfocus = () => player.pause();
  frameField.onchange = () => player.goToFrame(frameField.value ? Math.round(frameField.valueAsNumber) : player.frame);
  player.addEventListener('state', drawState);
  player.addEventListener('time', drawTime);
  review.addEventListener('content', drawRuler);
  for (const event of ['content', 'records', 'selection']) review.addEventListener(event, drawMarks);
  new ResizeObserver(drawRuler).observe(ruler);
}

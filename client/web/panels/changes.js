// What differs between the two versions that are compared.

import {button, byId, fill, make, setPressed} from '../elements.js';
import {counted, rounded} from '../words.js';

/** @import {Child} from '../elements.js' */
/** @import {Difference, JointChange, TimeRange} from '../gateway/messages.js' */
/** @import {Player} from '../player.js' */
/** @import {Review} from '../review.js' */

const RANGES_NAMED = 3;

/** "added", "removed", or empty for what both have. @param {{kind: string}} change */
const fateOf = ({kind}) => (kind === 'CHANGE_KIND_CHANGED' ? '' : kind.replace('CHANGE_KIND_', '').toLowerCase());

/** @param {JointChange} change */
function amountOf({degrees, centimetres, scale}) {
  /** @type {[number, string][]} */
  const amounts = [
    [degrees, '°'],
    [centimetres, ' cm'],
    [100 * scale, '% in scale'],
  ];
  return amounts
    .filter(([size]) => size >= 0.005)
    .map(([size, unit]) => rounded(size, size < 1 ? 2 : 1) + unit)
    .join(', ');
}

/** @param {string} name @param {string} amount @param {string} detail */
function lines(name, amount, detail) {
  return make(
    'span',
    'change',
    make('span', 'line', make('strong', 'cut', name), make('span', 'facts', amount)),
    detail && make('span', 'dim prose', detail),
  );
}

/** @param {string} noun @param {Child[]} rows */
function section(noun, rows) {
  return (
    rows.length > 0 &&
    make(
      'section',
      '',
      make('h3', '', counted(rows.length, noun)),
      make('ul', '', ...rows.map((row) => make('li', '', row))),
    )
  );
}

/** @param {Review} review @param {Player} player */
export function setUpChanges(review, player) {
  const panel = byId('changes', HTMLElement);

  /** @param {TimeRange[]} ranges */
  function framesOf(ranges) {
    const named = ranges
      .slice(0, RANGES_NAMED)
      .map(({start, end}) => [...new Set([player.frameAt(start), player.frameAt(end)])].join('–'));
    const others = ranges.length - named.length;
    return ranges.length ? `Frames ${named.join(', ')}${others ? ` and ${others} more` : ''}` : '';
  }

  /** The two agree at a range's ends, so its middle shows more. @param {TimeRange[]} ranges */
  function showNext(ranges) {
    const middles = ranges.map(({start, end}) => player.frameAt((start + end) / 2));
    if (middles.length) player.goToFrame(middles.find((frame) => frame > player.frame) ?? middles[0]);
  }

  /** @param {JointChange} change */
  function jointRow(change) {
    const name = change.layer ? `${change.name} (layer ${change.layer})` : change.name;
    const row = button(lines(name, fateOf(change) || amountOf(change), framesOf(change.ranges)), () => {
      review.select(review.shown?.take?.joint(change.name) ? change.name : '');
      showNext(change.ranges);
    });
    row.dataset.joint = change.name;
    return row;
  }

  /** @param {Difference} difference */
  function sections({joints, curves, events, settings, properties}) {
    return [
      section('joint', joints.map(jointRow)),
      section(
        'curve',
        curves.map((change) =>
          button(lines(change.name, fateOf(change) || `by ${rounded(change.amount, 3)}`, framesOf(change.ranges)), () =>
            showNext(change.ranges),
          ),
        ),
      ),
      section(
        'event',
        events.map((change) => {
          const times = [change.before, change.after].flatMap((event) => (event ? [event.time] : []));
          const frames = [...new Set(times.map((time) => player.frameAt(time)))].join(' → ');
          return button(lines(change.name, fateOf(change) || 'changed', `Frame ${frames}`), () =>
            player.goTo(times.at(-1) ?? 0),
          );
        }),
      ),
      section(
        'setting',
        [...settings, ...properties].map((change) =>
          lines(change.name, fateOf(change), [change.before, change.after].filter(Boolean).join(' → ')),
        ),
      ),
    ];
  }

  function markSelected() {
    for (const row of panel.querySelectorAll('[data-joint]'))
      setPressed(row, row.getAttribute('data-joint') === review.joint);
  }

  review.addEventListener('content', () => {
    const found = review.difference ? sections(review.difference) : [];
    const nothing = review.difference ? 'The two play the same.' : 'What differs between these two cannot be listed.';
    fill(panel, ...found, !found.some(Boolean) && make('p', 'empty', nothing));
    markSelected();
  });
  review.addEventListener('selection', markSelected);
}

// The page's state as a link: what follows the # of its address.

const KEYS = /** @type {const} */ (['id', 'compare', 'view', 'frame', 'q', 'folder', 'type', 'label']);

/** @typedef {Record<typeof KEYS[number], string>} Place Each is empty unless it is given. */

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Not by URLSearchParams, which would take the + in a name for a space. @param {string} [fragment] */
export function readPlace(fragment = location.hash) {
  const pairs = fragment.replace(/^#/, '').split('&');
  const value = (/** @type {string} */ key) => pairs.find((pair) => pair.startsWith(`${key}=`))?.slice(key.length + 1);
  return /** @type {Place} */ (Object.fromEntries(KEYS.map((key) => [key, decode(value(key) ?? '')])));
}

/** A link to where the page is now, with these changes. @param {Partial<Place>} changes */
export function linkTo(changes) {
  const place = {...readPlace(), frame: '', ...changes};
  return `#${KEYS.filter((key) => place[key])
    .map((key) => `${key}=${encodeURIComponent(place[key])}`)
    .join('&')}`;
}

/** Goes there as a link would. @param {Partial<Place>} changes */
export function go(changes) {
  location.hash = linkTo(changes);
}

/**
 * Records a change that has been made already, and adds no step to the browser's history.
 * @param {Partial<Place>} changes
 */
export function amend(changes) {
  history.replaceState(null, '', linkTo(changes));
}

/**
 * Makes an anchor go there. Its address is made afresh before each use, as the search may have changed since it was
 * drawn.
 * @param {HTMLAnchorElement} anchor @param {Partial<Place>} changes
 */
export function pointAt(anchor, changes) {
  const renew = () => void (anchor.href = linkTo(changes));
  for (const event of ['pointerdown', 'click']) anchor.addEventListener(event, renew);
  renew();
  return anchor;
}

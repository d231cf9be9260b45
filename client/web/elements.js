// Finds and makes elements. Text only ever becomes text nodes, so no name or comment can be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @template {Element} T @param {string} id @param {new () => T} type @returns {T} */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`index.html has no ${type.name} #${id}`);
  return found;
}

/** @param {Element} parent @param {...Child} children Those that are false or empty are left out. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => !!child).map((child) => /** @type {Node | string} */ (child)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Or only its classes.
 * @param {...Child} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? {className: properties} : properties);
  fill(element, ...children);
  return element;
}

/** @param {string} name One of icons.svg. */
export function icon(name) {
  const space = 'http://www.w3.org/2000/svg';
  const picture = document.createElementNS(space, 'svg');
  picture.setAttribute('aria-hidden', 'true');
  picture.appendChild(document.createElementNS(space, 'use')).setAttribute('href', `icons.svg#${name}`);
  return picture;
}

/** @param {Child} label @param {() => unknown} onclick @param {Partial<HTMLButtonElement>} [properties] */
export const button = (label, onclick, properties) => make('button', {type: 'button', onclick, ...properties}, label);

/** @param {Element} toggle @param {boolean} on */
export const setPressed = (toggle, on) => toggle.setAttribute('aria-pressed', String(on));

/** Fills a list anew, and keeps the keyboard's place in it. @param {Element} list @param {Child[]} rows */
export function refill(list, rows) {
  const controls = () => [...list.querySelectorAll('a, button')].filter((one) => one instanceof HTMLElement);
  const place = controls().findIndex((control) => control === document.activeElement);
  fill(list, ...rows);
  controls()[place]?.focus({preventScroll: true});
}

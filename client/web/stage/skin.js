// three.js deforms a vertex by the first four of its joints, whatever their weights.

/** @import {BufferGeometry} from '../three/three.module.min.js' */

/**
 * Moves each vertex's four strongest joints to the front. Gives whether any vertex had more.
 * @param {BufferGeometry} geometry
 */
export function keepStrongestWeights(geometry) {
  const {skinIndex, skinWeight} = geometry.attributes;
  const later = [];
  for (let set = 1; geometry.hasAttribute(`weights_${set}`); ++set) {
    later.push([geometry.getAttribute(`joints_${set}`), geometry.getAttribute(`weights_${set}`)]);
  }
  let dropped = false;
  for (let vertex = 0; later.length && vertex < skinWeight.count; ++vertex) {
    const read = (/** @type {(typeof skinIndex)[]} */ [joints, weights]) =>
      [0, 1, 2, 3].map((slot) => ({
        joint: joints.getComponent(vertex, slot),
        weight: weights.getComponent(vertex, slot),
      }));
    const total = (/** @type {{weight: number}[]} */ some) => some.reduce((sum, {weight}) => sum + weight, 0);
    const others = later.flatMap(read);
    // The loader has scaled the first four to add up to 1.
    const share = 1 - total(others);
    const first = read([skinIndex, skinWeight]).map(({joint, weight}) => ({joint, weight: weight * share}));
    const all = [...first, ...others].sort((a, b) => b.weight - a.weight);
    const kept = all.slice(0, 4);
    dropped ||= all[4].weight > 0;
    for (const [slot, {joint, weight}] of kept.entries()) {
      skinIndex.setComponent(vertex, slot, joint);
      skinWeight.setComponent(vertex, slot, weight / total(kept));
    }
  }
  return dropped;
}

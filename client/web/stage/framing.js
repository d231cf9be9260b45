// Where a take is and how large, for the camera.

import {Box3, Mesh, Vector3} from '../three/three.module.min.js';

/** @import {Take} from './take.js' */

const POSES_MEASURED = 12;
const VERTICES_MEASURED = 4000;

/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1] ?? 0;

/**
 * A root that stays at the origin while the hips walk away says nothing of where the character is.
 * @param {Take} take
 */
function bodyOf(take) {
  const moving = take.joints.filter((joint) => joint.moves);
  return (moving.length ? moving : take.joints).map((joint) => joint.position);
}

/** The point on the ground that it is over, in its present pose. @param {Take} take */
export function footingOf(take) {
  const body = bodyOf(take);
  return new Vector3(median(body.map(({x}) => x)), 0, median(body.map(({z}) => z)));
}

/** @param {Take} take */
function boundsOfPose(take) {
  const bounds = new Box3();
  const point = new Vector3();
  for (const part of take.parts) {
    const positions = part.geometry.getAttribute('position');
    const stride = Math.ceil(positions.count / Math.max(24, VERTICES_MEASURED / take.parts.length));
    for (let vertex = 0; vertex < positions.count; vertex += stride) {
      if (part instanceof Mesh) part.getVertexPosition(vertex, point);
      else point.fromBufferAttribute(positions, vertex);
      point.applyMatrix4(part.matrixWorld);
      // A joint that is scaled to nothing has no inverse.
      if (Number.isFinite(point.lengthSq())) bounds.expandByPoint(point);
    }
  }
  return bounds.isEmpty() ? bounds.setFromPoints(bodyOf(take)) : bounds;
}

/**
 * The box that it stays within, about its footing, and the longest side of that box. It leaves the take in any pose.
 * @param {Take} take
 */
export function measure(take) {
  const bounds = new Box3();
  const poses = take.length ? POSES_MEASURED : 0;
  for (let pose = 0; pose <= poses; ++pose) {
    take.pose((take.length * pose) / POSES_MEASURED);
    bounds.union(boundsOfPose(take).translate(footingOf(take).negate()));
  }
  const longest = Math.max(...bounds.getSize(new Vector3()).toArray());
  if (longest > 1e-6) return {bounds, size: longest};
  return {bounds: bounds.expandByScalar(0.5), size: 1};
}

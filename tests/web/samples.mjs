// Small files whose motion is known by construction.

/** Hips slides `reach` centimetres along X, at 10 frames a second, while an arm 1 m above it turns `turn` degrees. */
export function bvh({reach = 100, turn = 80, frames = 11} = {}) {
  const rows = Array.from(
    {length: frames},
    (_, frame) => `${(reach * frame) / (frames - 1)} 0 0 ${(turn * frame) / (frames - 1)} 0 0\n`,
  );
  return (
    'HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n' +
    'JOINT Arm\n{\nOFFSET 0 100 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{\nOFFSET 0 50 0\n}\n}\n}\n' +
    `MOTION\nFrames: ${frames}\nFrame Time: 0.1\n${rows.join('')}`
  );
}

/** `describe` gives the file's JSON, and is handed a function that makes an accessor. Gives its text and its buffer. */
export function gltf(describe, uri) {
  const [accessors, bufferViews, pieces] = [[], [], []];
  let byteLength = 0;
  const accessor = (type, numbers, Component = Float32Array) => {
    const width = {SCALAR: 1, VEC3: 3, VEC4: 4}[type];
    const columns = Array.from({length: width}, (_, column) => numbers.filter((_, at) => at % width === column));
    const piece = Buffer.from(new Component(numbers).buffer);
    bufferViews.push({buffer: 0, byteOffset: byteLength, byteLength: piece.length});
    pieces.push(piece);
    byteLength += piece.length;
    return (
      accessors.push({
        type,
        count: numbers.length / width,
        bufferView: bufferViews.length - 1,
        componentType: Component === Float32Array ? 5126 : 5123,
        min: columns.map((column) => Math.min(...column)),
        max: columns.map((column) => Math.max(...column)),
      }) - 1
    );
  };
  const json = describe(accessor);
  const buffer = Buffer.concat(pieces);
  const buffers = [{byteLength, uri: uri ?? `data:application/octet-stream;base64,${buffer.toString('base64')}`}];
  const rest = {asset: {version: '2.0'}, scene: 0, scenes: [{nodes: [0]}], accessors, bufferViews, buffers};
  return {text: JSON.stringify({...rest, ...json}), buffer};
}

/** A glTF animation, from rows of [node, path, interpolation, input, output]. */
export function animation(rows) {
  return {
    name: 'Motion',
    samplers: rows.map(([, , interpolation, input, output]) => ({interpolation, input, output})),
    channels: rows.map(([node, path], sampler) => ({sampler, target: {node, path}})),
  };
}

/** Raises the sample walk's left arm between frames 6 and 26. It follows `keyreel edit ID`. */
export const RAISED_ARM = [
  'remove-keys',
  'joint=LeftUpperArm',
  'channel=rotation',
  'from=7f',
  'to=25f',
  'set-key',
  'joint=LeftUpperArm',
  'channel=rotation',
  'time=16f',
  'value=-20,0,75',
];

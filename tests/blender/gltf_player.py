"""Plays a .glb by the glTF specification alone, to say where its vertices should be."""
import json
import struct

import numpy

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def rotation_matrix(quaternion):
    x, y, z, w = numpy.array(quaternion) / numpy.linalg.norm(quaternion)
    cross = numpy.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return numpy.identity(3) + 2 * w * cross + 2 * cross @ cross


def slerp(a, b, fraction):
    b = b if a @ b >= 0 else -b
    angle = 2 * numpy.arctan2(numpy.linalg.norm(a - b), numpy.linalg.norm(a + b))
    return a if angle == 0 else numpy.sin((1 - fraction) * angle) * a + numpy.sin(fraction * angle) * b


class Player:
    """Of the file's first animation."""

    def __init__(self, path):
        data = path.read_bytes()
        size = struct.unpack_from("<I", data, 12)[0]
        self.json = json.loads(data[20:20 + size])
        self.buffer = data[28 + size:]

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        shape = (accessor["count"], WIDTHS[accessor["type"]])
        if "bufferView" not in accessor:
            return numpy.zeros(shape)
        view = self.json["bufferViews"][accessor["bufferView"]]
        kind = numpy.dtype(COMPONENTS[accessor["componentType"]])
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", shape[1] * kind.itemsize), kind.itemsize)
        return numpy.ndarray(shape, kind, self.buffer, start, strides).astype(float)

    def sample(self, sampler, path, time):
        times = self.accessor(sampler["input"])[:, 0]
        values = self.accessor(sampler["output"]).reshape(len(times), -1)
        interpolation = sampler.get("interpolation", "LINEAR")
        if interpolation == "CUBICSPLINE":
            arriving, values, leaving = numpy.hsplit(values, 3)
        key = max(numpy.searchsorted(times, time + 1e-6) - 1, 0)
        if interpolation == "STEP" or key == len(times) - 1 or time <= times[key]:
            return values[key]
        fraction = (time - times[key]) / (times[key + 1] - times[key])
        if interpolation == "CUBICSPLINE":
            t, third = fraction, (times[key + 1] - times[key]) / 3
            return ((1 - t) ** 3 * values[key] + 3 * t * (1 - t) ** 2 * (values[key] + third * leaving[key])
                    + 3 * t * t * (1 - t) * (values[key + 1] - third * arriving[key + 1]) + t ** 3 * values[key + 1])
        if path == "rotation":
            return slerp(values[key], values[key + 1], fraction)
        return values[key] + fraction * (values[key + 1] - values[key])

    def nodes(self, time):
        """Each node at that time, with its matrix as "world"."""
        nodes = [dict(node) for node in self.json["nodes"]]
        animation = self.json["animations"][0]
        for channel in animation["channels"]:
            path = channel["target"]["path"]
            nodes[channel["target"]["node"]][path] = self.sample(animation["samplers"][channel["sampler"]], path, time)
        pending = [(index, numpy.identity(4)) for index in self.json["scenes"][0]["nodes"]]
        while pending:
            index, parent = pending.pop()
            node, local = nodes[index], numpy.identity(4)
            local[:3, :3] = rotation_matrix(node.get("rotation", (0, 0, 0, 1))) * node.get("scale", (1, 1, 1))
            local[:3, 3] = node.get("translation", (0, 0, 0))
            node["world"] = parent @ local
            pending += [(child, node["world"]) for child in node.get("children", [])]
        return nodes

    def vertices(self, time):
        nodes = self.nodes(time)
        return numpy.concatenate([self.deformed(primitive, node, nodes) for node in nodes if "mesh" in node
                                  for primitive in self.json["meshes"][node["mesh"]]["primitives"]])

    def deformed(self, primitive, node, nodes):
        attributes = primitive["attributes"]
        points = self.accessor(attributes["POSITION"])
        morph_weights = node.get("weights", self.json["meshes"][node["mesh"]].get("weights", []))
        for weight, target in zip(morph_weights, primitive.get("targets", [])):
            points += weight * self.accessor(target["POSITION"])
        points = numpy.column_stack([points, numpy.ones(len(points))])
        if "skin" not in node:
            return (points @ node["world"].T)[:, :3]
        skin = self.json["skins"][node["skin"]]
        binds = self.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        matrices = numpy.array([nodes[joint]["world"] for joint in skin["joints"]]) @ binds
        joints, weights = (numpy.hstack([self.accessor(attributes[name]) for name in sorted(attributes)
                                         if name.startswith(prefix)]) for prefix in ("JOINTS_", "WEIGHTS_"))
        return numpy.einsum("vj,vjab,vb->va", weights, matrices[joints.astype(int)], points)[:, :3]

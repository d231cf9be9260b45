"""Small glTF characters for the add-on's tests."""
import base64
import json
import math
import struct
import zlib

JOINTS = ("Hips", "Spine", "Arm", "Hand", "Leg")


def turn(axis, degrees):
    half = math.radians(degrees) / 2
    return [part / math.hypot(*axis) * math.sin(half) for part in axis] + [math.cos(half)]


def red_png():
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(b"\0\xff\0\0")) + chunk(b"IEND", b""))


class Character:
    """Five joints with axes of no pattern, in centimetres under a scaled and turned node."""

    def __init__(self):
        self.file = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": [],
                     "scenes": [{"nodes": [5]}], "animations": [{"channels": [], "samplers": []}]}
        self.file["nodes"] = [
            {"name": "Hips", "translation": [0, 0, -100], "rotation": turn((1, 0, 0), -80), "children": [1, 4]},
            {"name": "Spine", "translation": [0, 30, 2], "rotation": turn((0, 1, 0.2), 25), "children": [2]},
            {"name": "Arm", "translation": [20, 15, 0], "rotation": turn((0.1, 0.3, 1), -70), "children": [3]},
            {"name": "Hand", "translation": [18, 25, 4], "rotation": turn((1, 1, 0), 40)},
            {"name": "Leg", "translation": [10, -45, 0], "rotation": turn((0, 0, 1), 170)},
            {"name": "Root", "scale": [0.01] * 3, "rotation": turn((1, 0, 0), 90), "children": [0]}]

    def accessor(self, rows, code="f"):
        rows = [row if isinstance(row, (list, tuple)) else [row] for row in rows]
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        file = self.file
        file["buffers"].append({"byteLength": len(data),
                                "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()})
        file["bufferViews"].append({"buffer": len(file["buffers"]) - 1, "byteLength": len(data)})
        file["accessors"].append({"bufferView": len(file["bufferViews"]) - 1, "count": len(rows),
                                  "componentType": {"f": 5126, "H": 5123}[code],
                                  "type": {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}[len(rows[0])]})
        return len(file["accessors"]) - 1

    def key(self, node, path, times, values, interpolation="LINEAR"):
        animation = self.file["animations"][0]
        index = [it["name"] for it in self.file["nodes"]].index(node)
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": index, "path": path}})
        animation["samplers"].append({"input": self.accessor(times), "output": self.accessor(values),
                                      "interpolation": interpolation})
        return self

    def with_events(self, *events):
        self.file["animations"][0]["extras"] = {"keyreel": {"events": events, "settings": {"loop": True}}}
        return self

    def with_face(self):
        """A red triangle on the hand, whose morph "Smile" goes 0, 1, 0.25."""
        corners = {"POSITION": self.accessor([[0, 0, 0], [10, 0, 0], [0, 10, 0]]),
                   "TEXCOORD_0": self.accessor([[0, 0], [1, 0], [0, 0.25]])}
        targets = [{"POSITION": self.accessor([[0, 0, 5], [0, 0, 0], [0, 0, 0]])}] * 2
        self.file.update(
            meshes=[{"primitives": [{"attributes": corners, "targets": targets, "material": 0}],
                     "extras": {"targetNames": ["Smile", "Blink"]}}],
            materials=[{"name": "Skin", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            textures=[{"source": 0}], images=[{"uri": "data:image/png;base64," + base64.b64encode(red_png()).decode()}])
        self.file["nodes"][3]["mesh"] = 0
        return self.key("Hand", "weights", [0, 0.5, 1], [0, 0, 1, 0.5, 0.25, 1])

    def text(self):
        return json.dumps(self.file)


def dense():
    """A second at 120 Hz, with a tremor too quick for 24 frames a second to hold."""
    character, times = Character(), [index / 120 for index in range(121)]
    for number, joint in enumerate(JOINTS):
        character.key(joint, "rotation", times, [
            turn((1, number - 2, 0.5), 40 * math.sin(4 * t + number) + 2 * math.sin(150 * t)) for t in times])
    character.key("Hips", "translation", times, [[80 * t, -0.0, -100 + math.sin(150 * t)] for t in times])
    return character.key("Arm", "translation", times, [[20 + math.sin(9 * t), 15, 0] for t in times])


def cubic():
    """A second of curves whose keys fall between frames."""
    character, times = Character(), [0, 0.31, 0.7, 1]
    for number, joint in enumerate(JOINTS):
        rows = [([0.3 * key, -0.2, 0.1 * number, 0], turn((number - 1, 1, 0.3), 35 * key - 20 * number),
                 [-0.4, 0.2 * key, 0.3, 0.1]) for key in range(4)]
        character.key(joint, "rotation", times, [row for key in rows for row in key], "CUBICSPLINE")
    rows = [([30, -20, 0], [25 * key, 3 * key * key, -100], [10, 40, -15]) for key in range(4)]
    character.key("Hips", "translation", times, [row for key in rows for row in key], "CUBICSPLINE")
    return character.key("Leg", "scale", [0, 0.45, 1], [[1, 1, 1], [1, 1.5, 0.8], [1, 1, 1]], "STEP")

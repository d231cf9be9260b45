"""Installs the add-on's zip as an animator would, and gives each test a server and an empty 24 fps scene."""
import hashlib
import importlib
import json
import math
import os
import struct
import sys
import unittest
import urllib.parse
import urllib.request
from pathlib import Path

import bpy
import numpy
from mathutils import Quaternion, Vector

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from blender_scene import Z_UP_TO_Y_UP  # noqa: E402
from harness import BIN, ROOT, ProgramTest  # noqa: E402

ADDON = os.environ.get("KEYREEL_BLENDER_ADDON") or str(BIN.parent / "plugins/keyreel-blender.zip")
CORPUS = Path(os.environ.get("KEYREEL_CORPUS") or ROOT.parent / "shared" / "corpus")
# Metres: 0.01 cm.
DISTANCE = 1e-4
DEGREES = 0.02

bpy.ops.preferences.addon_install(filepath=ADDON)
bpy.ops.preferences.addon_enable(module="keyreel_blender")
jobs, live, state = (importlib.import_module("keyreel_blender." + name) for name in ("jobs", "live", "state"))


def settings():
    return bpy.context.preferences.addons["keyreel_blender"].preferences


def go_to(frame):
    frame = round(frame, 5)
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)


def key(bone, frame, **values):
    for name, value in values.items():
        setattr(bone, name, value)
        bone.keyframe_insert(name, frame=frame)


def bend(armature, name, frame, degrees=30):
    """Turns a bone from where it is on that frame, and keys it."""
    go_to(frame)
    bone = armature.pose.bones[name]
    key(bone, frame, rotation_quaternion=bone.rotation_quaternion @ Quaternion((1, 0, 0), math.radians(degrees)))


def new_armature(name, bones):
    """`bones` has a head, a tail, a parent and a roll by name."""
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (head, tail, parent, roll) in bones.items():
        bone = armature.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent, bone.roll = head, tail, armature.data.edit_bones.get(parent), roll
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def new_arm():
    return new_armature("Arm", {"Upper": ((0, 0, 1), (0.3, 0.05, 1), "", 0.3),
                                "Lower": ((0.3, 0.05, 1), (0.6, 0, 1), "Upper", 1),
                                "Hand": ((0.6, 0, 1), (0.7, 0, 1), "Lower", 0)})


def degrees_between(a, b):
    a, b = numpy.array(a.normalized(), float), numpy.array(b.normalized(), float)
    return math.degrees(4 * math.asin(min(numpy.linalg.norm(a - b), numpy.linalg.norm(a + b)) / 2))


class AddOnTest(ProgramTest):
    maxDiff = None

    def setUp(self):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 24
        super().setUp()
        settings().user, settings().certificate = "animator", ""

    def start_server(self, data=".data", *flags, **options):
        server = super().start_server(data, "--http", "127.0.0.1:0", *flags, **options)
        self.url = settings().server = "http://" + server.stdout.readline().removeprefix("http on ").strip()
        return server

    def upload(self, character, name="hero/walk", *flags):
        return self.json("upload", self.write("clip.gltf", character.text()), "--name", name, *flags)["assets"][0]["id"]

    def load(self, id="hero/walk", target="NEW"):
        self.assertEqual(bpy.ops.keyreel.load(id=id, target=target), {"FINISHED"})
        return bpy.context.view_layer.objects.active

    def publish(self, **options):
        self.assertEqual(bpy.ops.keyreel.publish(**options), {"FINISHED"})
        return self.news.id

    @property
    def news(self):
        return state.session.news

    def data(self, id):
        """As the gateway gives it, by a route that shares no code with the add-on."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}/v1/assets/{urllib.parse.quote(id, safe='')}/data") as reply:
            return json.load(reply, parse_int=float)

    def clip(self, id):
        return self.data(id)["content"]["clip"]

    def digests(self, id):
        """Of each track and curve: its times, values, easings and tangents, bit for bit."""
        def digest(keys):
            numbers = keys["values"] + keys["inTangents"] + keys["outTangents"]
            return hashlib.sha256(struct.pack(f"{len(keys['times'])}d{len(numbers)}f", *keys["times"], *numbers)
                                  + " ".join(keys["easings"]).encode()).hexdigest()
        clip = self.clip(id)
        return {it.get("name") or f"{it['layer']}{it['joint']} {it['channel'][8:].lower()}": digest(it["keys"])
                for it in clip["tracks"] + clip["curves"]}

    def changed(self, before, after):
        ours, theirs = self.digests(before), self.digests(after)
        return sorted(name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name))

    def samples(self, id, times):
        return self.json("sample", id, "--times", ",".join(f"{time:.9f}" for time in times))["samples"]

    def rest(self, id):
        places = {}
        for joint in self.data(id)["content"]["skeleton"]["joints"]:
            turned = Quaternion([joint["rest"]["rotation"][axis] for axis in "wxyz"])
            places[joint["name"]] = places.get(joint["parent"], Quaternion()) @ turned
        return places

    def assert_plays(self, armature, id, frames, start=0, space=None, distance=DISTANCE, degrees=DEGREES):
        """Each bone is where Keyreel has its joint, and has turned from its rest as the joint has."""
        rests, compared = self.rest(id), 0
        for frame, sample in zip(frames, self.samples(id, [(frame - start) / 24 for frame in frames])):
            go_to(frame)
            world = Z_UP_TO_Y_UP @ (armature.matrix_world if space is None else space)
            standing = Z_UP_TO_Y_UP if armature.animation_data.action.fcurves.find("location") else world
            for joint in sample["joints"]:
                bone = armature.pose.bones.get(joint["name"])
                if not bone:
                    continue
                where = f"{bone.name} on frame {frame}"
                self.assertLess((world @ bone.head - Vector(joint["position"])).length, distance, where)
                at_rest = (standing @ bone.bone.matrix_local).to_quaternion()
                ours = (world @ bone.matrix).to_quaternion() @ at_rest.inverted()
                theirs = Quaternion(joint["rotation"][3:] + joint["rotation"][:3]) @ rests[bone.name].inverted()
                self.assertLess(degrees_between(ours, theirs), degrees, where)
                compared += 1
        self.assertGreater(compared, 0)


def main():
    tests = sys.argv[sys.argv.index("--") + 2:]
    if not unittest.main(argv=["blender", "-v", *tests], exit=False).result.wasSuccessful():
        raise SystemExit(1)

"""Blender opens what Keyreel exports and finds the joints and vertices where Keyreel put them. Start it with run.sh."""
import base64
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import bpy
import numpy
from mathutils import kdtree

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE))

from blender_scene import Scene  # noqa: E402
from gltf_player import Player  # noqa: E402
from sample_clips import red_png  # noqa: E402

BIN, *TESTS = sys.argv[sys.argv.index("--") + 1:]
CORPUS = Path(os.environ.get("KEYREEL_CORPUS") or HERE.parents[2] / "shared" / "corpus")
# Metres, for a figure of up to 2 m. Blender has single precision, so a larger one gets more in proportion.
DISTANCE = 1e-4
DEGREES = 0.02
MOMENTS = (0, 0.23, 0.5, 0.81, 1)


def run(program, *arguments):
    done = subprocess.run([Path(BIN) / program, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def ask(*arguments):
    return json.loads(run("keyreel", *arguments, "--json"))


def furthest(points, others):
    """How far any of `points` is from the nearest of `others`. Importers may reorder and split vertices."""
    tree = kdtree.KDTree(len(others))
    for index, point in enumerate(others):
        tree.insert(point, index)
    tree.balance()
    return max(tree.find(point)[2] for point in points)


def write_face(path):
    """A textured triangle, skinned under a scaled armature, whose morph "Smile" goes 0, 1, 0.25 as its jaw turns."""
    file = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}

    def uri(data):
        return "data:application/octet-stream;base64," + base64.b64encode(data).decode()

    def add(kind, rows, component=5126):
        data = numpy.array(rows, "<f4" if component == 5126 else "<u2").tobytes()
        index = len(file["accessors"])
        file["buffers"].append({"byteLength": len(data), "uri": uri(data)})
        file["bufferViews"].append({"buffer": index, "byteLength": len(data)})
        file["accessors"].append({"bufferView": index, "componentType": component, "count": len(rows), "type": kind})
        return index

    def lowered(height):
        return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -height, 0, 1]

    attributes = {"POSITION": add("VEC3", [[0, 0, 0], [1, 1, 0], [0, 2, 0]]), "NORMAL": add("VEC3", [[0, 0, 1]] * 3),
                  "TEXCOORD_0": add("VEC2", [[0, 0], [1, 0.25], [0, 1]]),
                  "JOINTS_0": add("VEC4", [[0, 1, 0, 0]] * 3, 5123),
                  "WEIGHTS_0": add("VEC4", [[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 1, 0, 0]])}
    smile = {"POSITION": add("VEC3", [[0, 0, 0], [0.5, 0, 0.25], [0, 0, 0]])}
    times = add("SCALAR", [0, 0.5, 1])
    turns = [[numpy.sin(frame / 40), 0, 0, numpy.cos(frame / 40)] for frame in range(31)]
    file.update(
        scenes=[{"nodes": [0, 3]}],
        nodes=[{"name": "Rig", "scale": [0.5] * 3, "rotation": [0, 0.6, 0, 0.8], "children": [1]},
               {"name": "rig:Head", "children": [2]}, {"name": "Jaw é", "translation": [0, 1, 0]},
               {"name": "Face", "mesh": 0, "skin": 0}],
        skins=[{"joints": [1, 2], "inverseBindMatrices": add("MAT4", [lowered(0), lowered(1)])}],
        meshes=[{"name": "Face", "extras": {"targetNames": ["Smile"]},
                 "primitives": [{"attributes": attributes, "targets": [smile], "material": 0}]}],
        materials=[{"name": "Skin", "pbrMetallicRoughness": {
            "baseColorTexture": {"index": 0}, "metallicFactor": 0.25, "roughnessFactor": 0.75}}],
        textures=[{"source": 0}],
        images=[{"uri": uri(red_png()).replace("application/octet-stream", "image/png")}],
        animations=[{"name": "Grin", "samplers": [
            {"input": times, "output": add("SCALAR", [0, 1, 0.25])},
            {"input": add("SCALAR", [frame / 30 for frame in range(31)]), "output": add("VEC4", turns)}], "channels": [
            {"sampler": 0, "target": {"node": 3, "path": "weights"}},
            {"sampler": 1, "target": {"node": 2, "path": "rotation"}}]}])
    path.write_text(json.dumps(file))
    return path


class Exports(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def export(self, source, extension, *options):
        path = self.scratch / f"export{extension}"
        run("keyreel", "convert", source, *options, "-o", path)
        return path

    def check(self, source, extensions, *options):
        """Compares joints with `keyreel sample`, and vertices with what the exported glTF's own numbers give."""
        native = self.export(source, ".keyreel", *options)
        clip = ask("inspect", native)["clips"][0]
        rate = clip["frame_rate"]["numerator"] / clip["frame_rate"]["denominator"]
        times = [int(moment * clip["duration"] * rate + 1e-3) / rate for moment in MOMENTS]
        samples = ask("sample", native, "--times", ",".join(map(str, times)))["samples"]
        player = Player(self.export(native, ".glb"))
        clouds = [player.vertices(time) for time in times] if "meshes" in player.json else []
        points = numpy.concatenate([[joint["position"] for joint in samples[0]["joints"]], *clouds[:1]])
        distance = DISTANCE * max(1, numpy.abs(points).max() / 2)
        for extension in extensions:
            with self.subTest(source=source.name, extension=extension):
                scene = Scene(self.export(native, extension), rate, clip["first_frame"])
                for index, time in enumerate(times):
                    scene.go_to(time)
                    self.check_joints(scene, samples[index], distance)
                    if clouds and extension != ".bvh":
                        found = scene.vertices()
                        error = max(furthest(found, clouds[index]), furthest(clouds[index], found))
                        self.assertLess(error, distance, f"vertices at {time} s")

    def check_joints(self, scene, sample, distance):
        found = scene.joints()
        for joint in sample["joints"]:
            name = joint["name"]
            # Blender makes no bone of a BVH End Site.
            if scene.kind == ".bvh" and name.endswith("_End"):
                continue
            self.assertIn(name, list(found))
            position, rotation = found[name]
            place = f"{name} at {sample['time']} s"
            self.assertLess(numpy.linalg.norm(numpy.array(position) - joint["position"]), distance, place)
            xyzw = numpy.roll(rotation, -1)
            chord = min(numpy.linalg.norm(sign * xyzw - joint["rotation"]) for sign in (1, -1))
            self.assertLess(numpy.degrees(2 * chord), DEGREES, place)

    def test_the_mannequin_walks_the_same(self):
        source = self.scratch / "mannequin.keyreel"
        run("keyreel-mannequin", source)
        self.check(source, (".fbx", ".glb", ".bvh"))

    def test_a_morphed_skin_under_a_scaled_armature_deforms_the_same(self):
        self.check(write_face(self.scratch / "face.gltf"), (".fbx", ".glb"))

    def test_morph_animation_survives(self):
        source = write_face(self.scratch / "face.gltf")
        for extension in (".fbx", ".glb"):
            with self.subTest(extension=extension):
                scene = Scene(self.export(source, extension), 30, 0)
                for time, weight in ((0, 0), (0.2, 0.4), (0.5, 1), (1, 0.25)):
                    scene.go_to(time)
                    self.assertAlmostEqual(bpy.data.meshes[0].shape_keys.key_blocks["Smile"].value, weight, 5)

    def test_fbx_has_the_material_with_its_image_and_coordinates(self):
        Scene(self.export(write_face(self.scratch / "face.gltf"), ".fbx"), 30, 0)
        mesh = bpy.data.objects["Face"].data
        self.assertEqual([tuple(corner.uv) for corner in mesh.uv_layers[0].data], [(0, 1), (1, 0.75), (0, 0)])
        inputs = mesh.materials["Skin"].node_tree.nodes["Principled BSDF"].inputs
        self.assertAlmostEqual(inputs["Metallic"].default_value, 0.25, 5)
        self.assertAlmostEqual(inputs["Roughness"].default_value, 0.75, 5)
        self.assertEqual(list(inputs["Base Color"].links[0].from_node.image.pixels), [1, 0, 0, 1])

    @unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
    def test_real_files_play_the_same(self):
        self.check(CORPUS / "gltf/CesiumMan.glb", (".fbx", ".glb", ".bvh"))
        self.check(CORPUS / "gltf/Fox.glb", (".fbx", ".glb"), "--clip", "Walk")
        self.check(CORPUS / "gltf/RobotExpressive.glb", (".fbx", ".glb"), "--clip", "Dance")
        self.check(CORPUS / "gltf/AnimatedMorphCube.glb", (".fbx", ".glb"))
        self.check(CORPUS / "gltf/BoxAnimated.glb", (".fbx",))
        self.check(CORPUS / "fbx/huesitos.fbx", (".fbx", ".glb"))
        self.check(CORPUS / "fbx/maya_kenney_character_7700_binary.fbx", (".fbx",))
        self.check(CORPUS / "fbx/ozz_robot.fbx", (".fbx", ".glb"))
        self.check(CORPUS / "cmu/09_01.bvh", (".fbx", ".glb", ".bvh"), "--unit", "0.056444")


if not unittest.main(argv=["exports_test", *TESTS], exit=False, verbosity=2).result.wasSuccessful():
    sys.exit(1)

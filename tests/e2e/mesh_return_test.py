"""A clip that comes back as FBX keeps its mesh, unless that was changed."""
import base64
import json
import struct
import unittest

from harness import ProgramTest

EMBEDDED = "data:application/octet-stream;base64,"


class MeshesThroughFbx(ProgramTest):
    def setUp(self):
        super().setUp()
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("convert", "walk.keyreel", "-o", "walk.gltf")
        gltf = json.loads((self.folder / "walk.gltf").read_text())
        gltf["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] = 0.75
        self.keyreel("upload", self.write("walk.gltf", json.dumps(gltf)), "--name", "hero/walk")

    def meshes(self):
        return {it["name"]: it["version"] for it in self.json("ls", "--type", "mesh")["assets"]}

    def test_a_download_comes_back_unchanged_with_its_own_mesh_or_its_skeletons(self):
        self.keyreel("upload", "walk.gltf", "--name", "hero/bare", "--no-mesh")
        for name in "hero/walk", "hero/bare":
            for _ in range(2):
                self.keyreel("get", name, "-o", "back.FBX")
                outcome = self.json("upload", "back.FBX", "--name", name)["assets"][0]["outcome"]
            self.assertEqual((outcome, self.meshes()), ("unchanged", {"hero/meshes/walk": 1}))
        dry = self.json("upload", "back.FBX", "--name", "hero/walk", "--dry-run")
        self.assertEqual(dry["assets"][0]["outcome"], "unchanged")
        self.keyreel("upload", "back.FBX", "--name", "hero/walk", "--exact")
        self.assertEqual(self.meshes(), {"hero/meshes/walk": 2})

    def prop(self, size=1, bone=1, scale=1):
        """A tinted, textured triangle at the end of two bones."""
        data = struct.pack("<23f", 0, 0, 0, size, 0, 0, 0, size, 0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 0)
        lists = (0, 3, "VEC3"), (36, 3, "VEC2"), (60, 2, "SCALAR"), (68, 2, "VEC3")
        return self.write("prop.gltf", json.dumps({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "Hips", "children": [1]}, {"name": "Arm", "translation": [0, bone, 0], "children": [2]},
                      {"name": "Knife", "translation": [0, bone, 0], "scale": [scale] * 3, "mesh": 0}],
            "buffers": [{"byteLength": len(data), "uri": EMBEDDED + base64.b64encode(data).decode()}],
            "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
            "accessors": [{"bufferView": 0, "byteOffset": at, "componentType": 5126, "count": count, "type": kind}
                          for at, count, kind in lists],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
            "images": [{"uri": "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()}],
            "samplers": [{"wrapS": 33071}], "textures": [{"source": 0, "sampler": 0}],
            "materials": [{"normalTexture": {"index": 0, "scale": 0.5}, "pbrMetallicRoughness": {
                "baseColorTexture": {"index": 0}, "baseColorFactor": [0.8, 0.8, 0.8, 1]}}],
            "animations": [{"samplers": [{"input": 2, "output": 3}],
                            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]}))

    def upload_as_fbx(self, source, name):
        self.keyreel("convert", source, "-o", "prop.fbx")
        return self.keyreel("upload", "prop.fbx", "--name", name)[1]

    def test_what_an_export_loses_of_a_material_is_kept(self):
        self.keyreel("upload", self.prop(), "--name", "props/a")
        self.assertIn("mesh is the stored one", self.upload_as_fbx("prop.gltf", "props/a"))
        self.assertEqual(self.meshes()["props/meshes/a"], 1)

    def test_a_prop_that_is_tiny_at_rest_is_still_compared(self):
        self.keyreel("upload", self.prop(scale=1e-4), "--name", "props/a")
        self.upload_as_fbx(self.prop(size=1.2, scale=1e-4), "props/a")
        self.assertEqual(self.meshes()["props/meshes/a"], 2)

    def test_a_mesh_that_two_builds_share_is_not_lost(self):
        self.keyreel("upload", self.prop(), "--name", "props/a")
        self.keyreel("upload", self.prop(bone=3), "--name", "props/big")
        self.upload_as_fbx("prop.gltf", "props/big")
        self.assertTrue(self.json("log", "props/big")["versions"][0]["mesh"])

    def test_a_change_that_fbx_holds_is_stored(self):
        source = (self.folder / "walk.gltf").read_text()

        def add(accessor_of, offset, amount):
            def change(gltf, data):
                accessor = gltf["accessors"][accessor_of(gltf)]
                at = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
                struct.pack_into("<f", data, at + offset, struct.unpack_from("<f", data, at + offset)[0] + amount)
            return change

        def attribute(name):
            return lambda gltf: gltf["meshes"][0]["primitives"][0]["attributes"][name]

        def reorder(gltf, _):
            parts = [node for node in gltf["nodes"] if "mesh" in node]
            first, last = dict(parts[0]), dict(parts[-1])
            parts[0].update(last)
            parts[-1].update(first)

        def rename(gltf, _):
            gltf["materials"][0]["name"] = "Slot"

        def paint(gltf, _):
            gltf["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [1, 0, 0, 1]

        for what, change, version in (
            ("nothing", lambda *_: None, 1),
            ("the parts' order", reorder, 1),
            ("a vertex, by a millimetre", add(attribute("POSITION"), 0, 0.001), 2),
            ("a normal", add(attribute("NORMAL"), 0, 0.3), 2),
            ("a weight", add(attribute("WEIGHTS_0"), 4, 0.2), 2),
            ("a colour", paint, 2),
            ("a material's name", rename, 2),
        ):
            with self.subTest(what):
                gltf = json.loads(source)
                data = bytearray(base64.b64decode(gltf["buffers"][0]["uri"].partition(",")[2]))
                change(gltf, data)
                gltf["buffers"][0]["uri"] = EMBEDDED + base64.b64encode(data).decode()
                self.keyreel("convert", self.write("other.gltf", json.dumps(gltf)), "-o", "other.fbx")
                name = f"{what.split()[-1]}/walk"
                self.keyreel("upload", "walk.gltf", "--name", name)
                self.keyreel("upload", "other.fbx", "--name", name)
                self.assertEqual(self.meshes()[name.replace("/", "/meshes/")], version)


if __name__ == "__main__":
    unittest.main()

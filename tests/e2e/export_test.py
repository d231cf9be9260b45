"""keyreel export: a folder as one character's file."""
import json
import shutil
import struct
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import ROOT, ProgramTest, bvh

VALIDATOR = ROOT / "tests/gltf_validator"
VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then((report) => console.log(JSON.stringify(report)));"""
CLIPS = ["combat/act", "combat/twice", "grüßen", "walk"]


class ExportTest(ProgramTest):
    def add(self, name, text=bvh()):
        self.keyreel("upload", self.write("clip.bvh", text), "--name", f"hero/moves/{name}")

    def export(self, file, *flags, status=0):
        return self.keyreel("export", "hero/moves", "-o", file, *flags, status=status)[1]

    def gltf(self, file):
        data = (self.folder / file).read_bytes()
        return json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])

    def animations(self, file):
        return [clip["name"] for clip in self.json("inspect", file)["clips"]]

    def pose(self, source, *flags):
        joints = self.json("sample", source, "--times", 0.2, *flags)["samples"][0]["joints"]
        return {joint["name"]: joint["position"] for joint in joints}

    def assert_close(self, found, wanted):
        for name, numbers in wanted.items():
            for one, other in zip(found[name], numbers, strict=True):
                self.assertAlmostEqual(one, other, delta=2e-4, msg=name)


class Mannequin(ExportTest):
    def setUp(self):
        super().setUp()
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("upload", "walk.keyreel", "--name", "hero/moves/walk")
        self.keyreel("edit", "hero/moves/walk", "mirror", "trim", "from=0", "to=0.5", "--name", "hero/moves/grüßen")
        self.keyreel("set", "hero/moves/grüßen", "loop=false")
        self.keyreel("create", "composite", "hero/moves/grüßen", "hero/moves/walk", "--name", "hero/moves/combat/twice")
        self.keyreel("create", "montage", "hero/moves/walk", "hero/moves/grüßen", "--name", "hero/moves/combat/act")
        self.sources = {"walk": "walk", "grüßen": "grüßen", "combat/twice": "grüßen", "combat/act": "walk"}

    def test_each_format_has_every_clip_under_its_path_and_the_same_bytes_each_time(self):
        for file in ("hero.glb", "hero.gltf", "hero.fbx", "hero.rbxm"):
            with self.subTest(file):
                self.export(file)
                self.assertEqual(self.animations(file), CLIPS)
                rig = ["--rig", "walk.keyreel"] if file == "hero.rbxm" else []
                for name, source in self.sources.items():
                    self.assert_close(self.pose(file, "--clip", name, *rig), self.pose(f"hero/moves/{source}"))
                self.export("again" + Path(file).suffix)
                self.assertEqual((self.folder / file).read_bytes(),
                                 (self.folder / file).with_stem("again").read_bytes())
        self.assertFalse((self.folder / "hero.json").exists())

    @unittest.skipUnless(shutil.which("blender"), "there is no blender")
    def test_blender_finds_the_mesh_once_and_every_action_where_keyreel_plays_them(self):
        files = {"hero.glb": [], "hero.fbx": [], "godot.glb": ["--for", "godot"], "unity.fbx": ["--for", "unity"],
                 "unreal.fbx": ["--for", "unreal"]}
        for file, flags in files.items():
            self.export(file, *flags)
        done = subprocess.run(["blender", "--background", "--factory-startup", "-noaudio", "--python-exit-code", "1",
                               "--python", Path(__file__).with_name("character_in_blender.py"), "--", *files],
                              cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        lengths = {asset["name"].removeprefix("hero/moves/"): asset["duration"]
                   for asset in self.json("ls", "hero/moves")["assets"]}
        poses = {source: {name: [x, -z, y] for name, (x, y, z) in self.pose(f"hero/moves/{source}").items()}
                 for source in ("walk", "grüßen")}
        # Its three materials are an object each.
        mesh, boxes = self.json("inspect", "walk.keyreel")["mesh"], {}
        for file in files:
            with self.subTest(file):
                seen = json.loads((self.folder / f"{file}.seen").read_text())
                self.assertEqual((seen["meshes"], seen["vertices"]), (mesh["parts"], mesh["vertices"]))
                self.assertEqual(len(seen["actions"]), len(CLIPS), list(seen["actions"]))
                for name, source in self.sources.items():
                    [action] = [it for key, it in seen["actions"].items() if name.split("/")[-1] in key]
                    self.assertAlmostEqual(action["seconds"], lengths[name], delta=1e-3)
                    self.assert_close(action["joints"], poses[source])
                    self.assert_close({name: action["box"]}, {name: boxes.setdefault(name, action["box"])})

    @unittest.skipUnless(shutil.which("node") and (VALIDATOR / "node_modules").exists(), "there is no gltf-validator")
    def test_the_khronos_validator_passes_it(self):
        for flags in ([], ["--for", "godot"]):
            self.export("hero.glb", *flags)
            report = json.loads(subprocess.run(["node", "-e", VALIDATE, self.folder / "hero.glb"], cwd=VALIDATOR,
                                               capture_output=True, check=True).stdout)
            self.assertEqual(report["issues"]["numErrors"], 0, report["issues"]["messages"])
            self.assertEqual((report["info"]["animationCount"], report["info"]["hasSkins"]), (len(CLIPS), True))

    def test_unreal_gets_centimetres_with_z_up_and_a_root_that_is_not_turned(self):
        self.export("hero.fbx", "--for", "unreal")
        raw = "--clip", "walk", "--no-convert-scene", "--no-convert-scene-unit"
        found = {name: [number / 100 for number in place] for name, place in self.pose("hero.fbx", *raw).items()}
        self.assert_close(found, {name: [x, -z, y] for name, (x, y, z) in self.pose("hero/moves/walk").items()})
        root = self.json("sample", "hero.fbx", "--times", 0, *raw)["samples"][0]["joints"][0]
        self.assert_close({root["name"]: root["rotation"]}, {"Root": [0, 0, 0, 1]})
        settings = json.loads((self.folder / "hero.json").read_text())
        self.assertEqual([settings[key] for key in ("engine", "unit", "up", "front")], ["unreal", 0.01, "+Z", "-Y"])
        self.assert_close({it["name"]: it["translation"] for it in settings["sockets"]}, {"Hat": [0, 0, 18]})

    def test_a_character_that_faces_elsewhere_is_turned_to_the_front(self):
        self.assertNotIn("is turned", self.export("front.glb", "--for", "godot"))
        for degrees in (90, 180):
            self.keyreel("upload", "walk.keyreel", "--import-rotation", f"0,{degrees},0",
                         "--name", f"turned{degrees}/walk")
            self.assertIn("is turned", self.keyreel("export", f"turned{degrees}", "-o", "a.glb", "--for", "godot")[1])
            self.assert_close(self.pose("a.glb"), self.pose("walk.keyreel"))

    def test_the_commonest_mesh_is_kept_and_another_is_warned_of(self):
        self.keyreel("convert", "walk.keyreel", "-o", "a.gltf")
        other = json.loads((self.folder / "a.gltf").read_text())
        other["nodes"] = [{key: value for key, value in node.items() if node["name"] != "Visor" or key == "name"}
                          for node in other["nodes"]]
        self.keyreel("upload", self.write("a.gltf", json.dumps(other)), "--name", "hero/moves/bare")
        self.assertIn('leaves out what came with "bare"', self.export("hero.glb"))
        self.assertEqual(self.json("inspect", "hero.glb")["mesh"], self.json("inspect", "walk.keyreel")["mesh"])

    def test_the_settings_file_has_events_sections_and_settings(self):
        self.keyreel("edit", "hero/moves/grüßen", "add-event", "name=Wave", "time=0.125", 'value=a "b"',
                     "duration=0.25")
        self.keyreel("set", "hero/moves/grüßen", "rate_scale=2", "priority=idle")
        self.keyreel("set", "hero/moves/combat/act", "sections.End.time=0.125", "sections.End.segment=1",
                     "sections.End.next=walk")
        said = self.export("hero.fbx", "--for", "unity")
        self.assertNotIn("event", said)
        clips = {it["name"]: it for it in json.loads((self.folder / "hero.json").read_text())["clips"]}
        self.assertEqual([it["animation"] for it in clips.values()], self.animations("hero.fbx"))
        self.assertEqual(self.animations("hero.fbx"), ["combat_act", "combat_twice", "grüßen", "walk"])
        wave = clips["grüßen"]
        [event] = [it for it in wave["events"] if it["name"] == "Wave"]
        self.assertEqual([event[key] for key in ("time", "normalized_time", "duration", "value")],
                         [0.125, 0.25, 0.25, 'a "b"'])
        self.assertEqual((wave["loop"], clips["walk"]["loop"], wave["settings"]["rate_scale"],
                          wave["settings"]["priority"]), (False, True, 2, "idle"))
        self.assertEqual(clips["combat/act"]["sections"][-1],
                         {"name": "End", "time": clips["walk"]["duration"] + 0.125, "next": "walk"})


class Folders(ExportTest):
    def test_a_label_picks_the_clips_and_their_versions_and_what_has_no_motion_of_its_own_is_left_out(self):
        self.add("walk", bvh(10))
        self.add("draft")
        self.keyreel("label", "hero/moves/walk", "approved")
        self.add("walk", bvh(20))
        self.keyreel("create", "blend-space-1d", "hero/moves/walk", "hero/moves/draft", "--name", "hero/moves/gait")
        self.export("hero.glb", "--label", "approved")
        self.assertEqual((self.animations("hero.glb"), self.reach("hero.glb")), (["walk"], 10))
        self.assertIn('Left out "hero/moves/gait"', self.keyreel("export", "HERO/", "-o", "all.rbxmx")[1])
        names = ElementTree.parse(self.folder / "all.rbxmx").findall("Item/Properties/string[@name='Name']")
        self.assertEqual([name.text for name in names], ["moves/draft", "moves/walk"])

    def test_godot_loops_exactly_the_clips_that_loop(self):
        wanted = {"Loop in": "once-Loop in", "combat/jab: 2": "combat_jab_ 2", "reload_cycle2": "reload_cycle2-once",
                  "run_loop": "run_loop", "walk": "walk-loop"}
        for name in wanted:
            self.add(name)
        for name in ("run_loop", "walk"):
            self.keyreel("set", f"hero/moves/{name}", "loop=true")
        self.export("hero.glb", "--for", "godot")
        self.assertEqual([it["name"] for it in self.gltf("hero.glb")["animations"]], list(wanted.values()))

    def test_clips_on_kindred_skeletons_share_one_and_keep_their_motion(self):
        self.add("plain")
        self.add("taller", bvh().replace("OFFSET 0 100 0", "OFFSET 0 110 0"))
        self.add("armed", bvh().replace("End Site\n{\nOFFSET 0 50 0\n}", "JOINT Axe\n{\nOFFSET 0 50 0\nCHANNELS 0\n}"))
        self.keyreel("edit", "hero/moves/plain", "add-root", "--name", "hero/moves/rooted")
        self.export("hero.glb", "--for", "godot")
        self.assertEqual(len(self.gltf("hero.glb")["skins"]), 1)
        for name in ("plain", "taller", "armed", "rooted"):
            self.assert_close(self.pose("hero.glb", "--clip", name), self.pose(f"hero/moves/{name}"))

    def test_a_root_that_only_one_clip_has_still_carries_the_hips(self):
        staged = bvh().replace("ROOT Hips", "ROOT Stage\n{\nOFFSET 0 0 0\nCHANNELS 0\nJOINT Hips")
        for name in ("idle", "jump", "walk"):
            self.add(name, staged.replace("MOTION", "}\nMOTION"))
        self.keyreel("edit", "hero/moves/walk", "add-root")
        self.export("hero.glb", "--for", "godot")
        joints = self.json("inspect", "hero.glb")["skeleton"]["joints"]
        self.assertEqual({it["name"]: it["parent"] for it in joints}["Hips"], "root")
        for name in ("idle", "walk"):
            self.assert_close(self.pose("hero.glb", "--clip", name), self.pose(f"hero/moves/{name}"))

    def test_unreal_is_warned_of_a_second_root(self):
        hierarchy = bvh().removeprefix("HIERARCHY\n").split("MOTION")[0]
        other = hierarchy.replace("Hips", "Prop").replace("Arm", "Lid")
        self.add("two", f"HIERARCHY\n{hierarchy}{other}MOTION\nFrames: 1\nFrame Time: 0.1\n{'1 ' * 12}\n")
        self.assertIn('one root, and this has "Hips" and "Prop"', self.export("hero.fbx", "--for", "unreal"))

    def test_every_clip_that_cannot_go_in_is_reported_and_the_old_files_stay(self):
        for name in ("a/b", "a_b", "walk"):
            self.add(name)
        for name in ("door", "lid"):
            self.add(name, bvh(joint="Leaf").replace("Hips", name))
        old = [self.write(file, '"keyreel_export"') for file in ("hero.fbx", "hero.json")]
        errors = [line for line in self.export("hero.fbx", "--for", "unreal", status=1).splitlines() if "error" in line]
        self.assertEqual([line.split()[1] for line in errors], ["a_b:", "door:", "lid:", "hero.fbx"])
        self.assertEqual([(self.folder / file).read_text() for file in old], ['"keyreel_export"'] * 2)

    def test_a_games_own_json_is_not_replaced(self):
        self.keyreel("upload", self.write("own.bvh", bvh()), "--name", "hero/moves/own")
        self.write("hero.json", '{"health": 3}')
        self.fails(2, "was not written by an export", "export", "hero/moves", "--for", "godot", "-o", "hero.glb")
        self.assertEqual((self.folder / "hero.json").read_text(), '{"health": 3}')

    def test_slips_are_refused(self):
        self.add("walk")
        self.assertIn(".glb, .gltf, .fbx", self.export("hero.bvh", status=2))
        self.assertIn("godot, unity or unreal", self.export("hero.glb", "--for", "source", status=2))
        self.assertIn("only Roblox reads", self.export("hero.rbxm", "--for", "unity", status=2))
        self.assertIn('has the label "approved"', self.export("hero.glb", "--label", "approved", status=4))
        self.assertIn("nowhere/hero", self.export("nowhere/hero.glb", status=1))
        self.assertEqual(list(self.folder.glob("hero.*")), [])


if __name__ == "__main__":
    unittest.main()

import json
import math
import shlex
import struct
import unittest

from harness import ProgramTest, bvh


def walker():
    """Three seconds at 10 frames a second: Hips, 1 m up and facing +X, goes from x = 1 m to 4 m at z = 2 m."""
    rows = "".join(f"{100 + 10 * frame} 100 200 0 0 90" + " 0 0 0" * 3 + "\n" for frame in range(31))
    limbs = "".join(f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
                    "End Site\n{\nOFFSET 0 10 0\n}\n}\n"
                    for name, offset in [("Head", "0 50 50"), ("LeftArm", "50 0 0"), ("RightArm", "-50 0 0")])
    return ("HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\n"
            f"CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n{limbs}}}\n"
            f"MOTION\nFrames: 31\nFrame Time: 0.1\n{rows}")


class EditTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("walk.bvh", walker())

    def edit(self, words, source="hero/walk"):
        return self.keyreel("edit", source, *shlex.split(words))

    def upload(self):
        self.keyreel("upload", "walk.bvh", "--name", "hero/walk")

    def clip(self, source="hero/walk"):
        return self.json("inspect", source)["clips"][0]

    def assert_at(self, source, joint, time, expected, *args):
        joints = self.json("sample", source, "--times", time, *args)["samples"][0]["joints"]
        position = next(it["position"] for it in joints if it["name"] == joint)
        self.assertLess(math.dist(position, expected), 1e-4, position)

    def upload_mannequin(self):
        self.run_program("keyreel-mannequin", "mannequin.keyreel")
        self.keyreel("upload", "mannequin.keyreel", "--name", "hero/walk")

    def test_several_edits_apply_in_order_and_make_one_version(self):
        self.upload()
        self.edit("trim from=1 to=20f reverse retime speed=0.5 add-event name='Pas à=gauche' time=end value=-1")
        clip = self.clip()
        self.assertEqual(clip["duration"], 2)
        self.assertEqual([(it["name"], it["time"], it["value"]) for it in clip["events"]], [("Pas à=gauche", 2, "-1")])
        self.assert_at("hero/walk", "Hips", 0.5, [2.75, 1, 2])
        self.assert_at("hero/walk@1", "Hips", 0.5, [1.5, 1, 2])
        versions = self.json("log", "hero/walk")["versions"]
        self.assertEqual(len(versions), 2)
        self.assertIn("trim from=1 to=20f reverse", self.keyreel("log", "hero/walk")[0])

    def test_frame_numbers_stay_the_sources_after_a_trim(self):
        self.edit("trim from=10f add-event name=step time=15f resample fps=29.97 -o cut.keyreel", "walk.bvh")
        clip = self.clip("cut.keyreel")
        self.assertEqual(clip["events"][0]["time"], 0.5)
        self.assertEqual(clip["frame_rate"], {"numerator": 30000, "denominator": 1001})
        self.fails(1, "starts on frame 30", "edit", "cut.keyreel", "add-event", "name=a", "time=2f", "-o", "x.keyreel")

    def test_an_edit_that_changes_nothing_makes_no_version(self):
        self.upload()
        self.assertEqual(self.json("edit", "hero/walk", "reverse", "reverse")["assets"][0]["outcome"], "unchanged")

    def test_an_edit_of_an_old_version_is_a_conflict_unless_it_gets_a_name(self):
        self.upload()
        self.edit("reverse")
        self.fails(3, "is at version 2", "edit", "hero/walk@1", "in-place")
        self.edit("in-place --name hero/treadmill", "hero/walk@1")
        self.assert_at("hero/treadmill", "Hips", 3, [1, 1, 2])

    def test_what_is_removed_is_not_inherited_back(self):
        self.upload()
        self.edit("set-track curve=Blink times=0,1 values=0,1 add-event name=step time=1 "
                  "set-attribute joint=Head name=tint numbers=1,0.5,0")
        self.assertEqual(self.json("sample", "hero/walk", "--times", 0.25)["samples"][0]["curves"], {"Blink": 0.25})
        self.assertEqual(self.clip()["attributes"], [{"joint": "Head", "name": "tint", "value": [1, 0.5, 0]}])
        self.edit("remove-track curve=Blink remove-event name=step remove-attribute joint=Head name=tint")
        clip = self.clip()
        self.assertEqual((clip["curves"], clip["events"], clip["attributes"]), ([], [], []))

    def test_root_edits_mirroring_and_loops(self):
        self.upload()
        self.edit("start-at-origin add-root name=Ground turning=true")
        self.assertEqual(self.clip()["root_joint"], "Ground")
        self.assert_at("hero/walk", "Ground", 2, [0, 0, 2])
        self.assert_at("hero/walk", "Head", 2, [0, 1.5, 2.5])
        self.edit("set-key joint=LeftArm channel=translation time=0 value=0.5,0.25,0 mirror")
        self.assert_at("hero/walk", "RightArm", 0, [-0.5, 1.25, 0])
        self.edit("close-loop keep=nothing blend=1")
        self.assertTrue(self.clip()["loop"])
        self.assert_at("hero/walk", "Ground", 2.5, [0, 0, 1])

    def test_a_new_root_gives_its_motion_to_the_game(self):
        self.upload()
        self.edit("start-at-origin add-root")
        self.keyreel("set", "hero/walk", "enable_root_motion=true")
        self.assert_at("hero/walk", "Hips", 2, [0, 1, 0])
        motion = self.json("sample", "hero/walk", "--times", 2)["samples"][0]["root_motion"]
        self.assertLess(math.dist(motion["position"], [0, 0, 2]), 1e-4)

    def test_a_layer_is_stored_muted_and_baked(self):
        self.upload()
        # Hips faces +X, so its own Z is the world's X.
        self.edit("add-layer name=fix set-key layer=fix joint=Hips channel=translation time=0 value=0,0,1")
        self.assert_at("hero/walk", "Hips", 1, [3, 1, 2])
        self.edit("mute-layer name=fix")
        self.assert_at("hero/walk", "Hips", 1, [2, 1, 2])
        self.edit("unmute-layer name=fix bake-layers")
        self.assert_at("hero/walk", "Hips", 1, [3, 1, 2])
        self.fails(1, "no key layer named", "edit", "hero/walk", "remove-layer", "name=fix")

    def test_every_export_plays_the_layers_and_says_so(self):
        self.edit("add-layer name=fix key-pose layer=fix joint=Hips time=0 translation=1,3,2 rotation=0,0,0 "
                  "add-layer name=idea key-pose layer=idea joint=Hips time=0 translation=9,9,9 mute-layer name=idea "
                  "-o layered.keyreel", "walk.bvh")
        for name in ["out.glb", "out.fbx", "out.bvh", "out.rbxmx"]:
            with self.subTest(name):
                warnings = self.keyreel("convert", "layered.keyreel", "-o", name)[1]
                self.assertRegex(warnings, r'baked the key layers.*"fix"')
                self.assertRegex(warnings, r'left out the muted key layers.*"idea"')
                self.assert_at(name, "Head", 1, [2, 3.5, 2.5], *(["--rig", "walk.bvh"] if "rbx" in name else []))

    def test_a_character_keeps_its_mesh_on_a_new_root_and_makes_a_statue(self):
        self.upload_mannequin()
        before = self.json("inspect", "hero/walk")
        self.edit("static-mesh time=0.3 -o before.glb")
        self.edit("add-root name=Ground turning=true")
        after = self.json("inspect", "hero/walk")
        self.assertEqual(after["mesh"], before["mesh"])
        self.assertEqual(len(after["skeleton"]["joints"]), len(before["skeleton"]["joints"]) + 1)
        self.fails(2, "say where the result goes", "edit", "hero/walk", "static-mesh")
        self.edit("static-mesh time=0.3 --name hero/statue")
        self.assertIn("hero/statue", self.names("mesh"))
        self.keyreel("get", "hero/statue", "-o", "after.glb")
        for one, other in zip(self.bounds("before.glb"), self.bounds("after.glb"), strict=True):
            self.assertLess(math.dist(one, other), 1e-3)

    def test_a_composed_asset_can_be_posed_but_not_edited(self):
        self.upload_mannequin()
        self.keyreel("create", "composite", "hero/walk", "hero/walk", "--name", "hero/twice")
        self.edit("static-mesh time=0.3 -o clip.glb")
        self.edit(f"static-mesh time={self.clip()['duration'] + 0.3} -o composite.glb", "hero/twice")
        for one, other in zip(self.bounds("clip.glb"), self.bounds("composite.glb"), strict=True):
            self.assertLess(math.dist(one, other), 1e-5)
        self.fails(1, "keyreel bake", "edit", "hero/twice", "reverse")

    def bounds(self, name):
        data = (self.folder / name).read_bytes()
        gltf = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])
        self.assertFalse({"skins", "animations"} & gltf.keys())
        boxes = [gltf["accessors"][part["attributes"]["POSITION"]]
                 for mesh in gltf["meshes"] for part in mesh["primitives"]]
        return [box["min"] + box["max"] for box in boxes]

    def test_a_pinned_foot_is_stored_without_its_controls(self):
        self.upload_mannequin()
        joints = self.json("sample", "hero/walk", "--times", 0.1)["samples"][0]["joints"]
        foot = next(it["position"] for it in joints if it["name"] == "LeftFoot")
        self.edit("add-rig pin limb=LeftLeg from=3f to=9f -o rigged.keyreel")
        self.assertIn("baked to the joints", self.keyreel("upload", "rigged.keyreel", "--name", "hero/walk")[1])
        self.assertIn("baked to the joints", self.keyreel("convert", "rigged.keyreel", "-o", "pinned.glb")[1])
        for source in ("hero/walk", "pinned.glb"):
            self.assert_at(source, "LeftFoot", 0.3, foot)
            self.assertEqual(len(self.json("sample", source)["samples"][0]["joints"]), len(joints))

    def test_a_shot_holds_two_skeletons_and_bakes_back_to_a_linked_clip(self):
        self.upload_mannequin()
        self.keyreel("upload", "walk.bvh", "--name", "hero/stroll")
        self.keyreel("create", "shot", "hero/walk", "hero/stroll", "--name", "hero/meeting",
                     "--set", "characters.stroll.segments.0.rate=2",
                     "--set", "characters.walk.props.hat.mesh=hero/meshes/walk",
                     "--set", "characters.walk.props.hat.socket=Hat")
        self.assert_at("hero/meeting", "Hips", 1, [3, 1, 2], "--slot", "stroll")
        self.assert_at("hero/meeting", "Hips", 1, [3, 1, 2], "--slot", "stroll", "--platform", "default")
        self.fails(4, "no character named", "sample", "hero/meeting", "--slot", "nobody")
        self.keyreel("bake", "hero/meeting", "--slot", "stroll", "--name", "hero/stroll")
        self.assert_at("hero/stroll@2", "Hips", 1, [3, 1, 2])
        self.keyreel("bake", "hero/meeting", "--slot", "walk", "-o", "short.keyreel")
        self.assertAlmostEqual(self.clip("short.keyreel")["duration"], 32 / 30)
        self.keyreel("get", "hero/meeting", "-o", "meeting.json")
        again = self.json("upload", "meeting.json", "--name", "hero/meeting")
        self.assertEqual(again["assets"][0]["outcome"], "unchanged")
        self.fails(1, "retarget", "set", "hero/meeting", "characters.walk.segments.0.clip=hero/stroll")

    def test_every_example_in_the_help_runs(self):
        self.upload_mannequin()
        self.keyreel("upload", "walk.bvh", "--name", "hero/walk")
        self.write("take.bvh", walker())
        examples = [line.split()[1:] for line in self.keyreel("edit", "--help")[0].splitlines()
                    if line.startswith("  keyreel edit ")]
        self.assertEqual(len(examples), 34)
        for words in examples:
            with self.subTest(words[2]):
                if words[2] == "static-mesh":
                    words[1] += "@1"
                if words[2] == "pin":
                    words = [words[0], words[1] + "@1", *words[2:], "--name", "hero/pinned"]
                if words[2] == "bake-rig":
                    words = [words[0], "rigged.keyreel", *words[2:], "-o", "plain.keyreel"]
                self.keyreel(*words)

    def test_a_mistake_is_explained_and_changes_nothing(self):
        self.upload()
        for status, words, text in [
                (2, "revers", "The nearest is reverse"),
                (2, "trim form=1", "The nearest is from"),
                (2, "trim start=1", "not an argument of it. Its form is: trim [from="),
                (2, "trim 10f 20f", "needs its argument's name and = before it. Its form is: trim [from="),
                (2, "loop=true", "keyreel set"),
                (2, "trim from=soon", "Give seconds"),
                (2, "trim from=nan", "Give seconds"),
                (2, "trim from=1 from=2", "given twice"),
                (2, "retime", "exactly one of length=, speed="),
                (2, "retime speed=-1", "use reverse"),
                (2, "add-event name=step", "it needs time=TIME"),
                (2, "set-key joint=Hips time=0 easing=smooth", "one of linear, step, cubic"),
                (2, "remove-keys joint=Hips", "say which keys"),
                (2, "static-mesh reverse -o x.glb", "Put it last"),
                (1, "resample fps=0", "not usable"),
                (1, "static-mesh -o x.glb", "no mesh"),
                (1, "reverse remove-track joint=Hed", 'remove-track (edit 2): there is no joint named "Hed"'),
                (1, "add-event name=a time=0 add-event name=a time=1 move-event name=a to=2", "Say which")]:
            with self.subTest(words):
                self.fails(status, text, "edit", "hero/walk", *words.split())
        self.assertEqual(len(self.json("log", "hero/walk")["versions"]), 1)
        self.fails(2, "say where the result goes", "edit", self.write("arm.bvh", bvh()), "reverse")
        self.fails(1, "it is a skeleton", "edit", self.names("skeleton")[0], "reverse")
        self.fails(4, "hero/run", "edit", "hero/run", "reverse")


if __name__ == "__main__":
    unittest.main()

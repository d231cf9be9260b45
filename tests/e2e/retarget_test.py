import json
import math
import os
import statistics
import unittest
from pathlib import Path

from harness import ROOT, ProgramTest, bvh

CMU = Path(os.environ.get("KEYREEL_CORPUS", ROOT.parent / "shared/corpus")) / "cmu"
CMU_UNIT = ("--unit", "0.056444")
STUD = 0.28
R15_LEG = 1.748 * STUD
R15_ANKLE = -2.748 * STUD


def wave(prefix="mixamorig:"):
    """A T-posed figure with legs of 80 cm, which in one second raises its left arm and goes 1 m forward."""
    def chain(names, offsets):
        opening = "".join(f"JOINT {prefix}{name}\n{{\nOFFSET {offset}\nCHANNELS 1 Zrotation\n"
                          for name, offset in zip(names, offsets))
        return opening, "End Site\n{\nOFFSET 0 0 0\n}\n" + "}\n" * len(names)

    arms = legs = ""
    for side, x in (("Left", ""), ("Right", "-")):
        arms += "".join(chain([side + "Arm", side + "ForeArm", side + "Hand"],
                              [f"{x}18 40 0", f"{x}28 0 0", f"{x}26 0 0"]))
        legs += "".join(chain([side + "UpLeg", side + "Leg", side + "Foot"], [f"{x}9 0 0", "0 -40 0", "0 -40 0"]))
    head = "".join(chain(["Head"], ["0 50 0"]))
    rows = "".join(f"0 88 {10 * frame} 0 0 {9 * frame}{' 0' * 11}\n" for frame in range(11))
    return (f"HIERARCHY\nROOT {prefix}Hips\n{{\nOFFSET 0 88 0\nCHANNELS 3 Xposition Yposition Zposition\n"
            f"{chain(['Spine'], ['0 10 0'])[0]}{head}{arms}}}\n{legs}}}\nMOTION\nFrames: 11\nFrame Time: 0.1\n{rows}")


def bone(pose, start, end):
    return [b - a for a, b in zip(pose[start]["position"], pose[end]["position"])]


def axis(joint, vector):
    x, y, z, w = joint["rotation"]
    rows = [[1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)]]
    return [sum(a * b for a, b in zip(row, vector)) for row in rows]


def degrees(a, b):
    cosine = sum(x * y for x, y in zip(a, b)) / math.hypot(*a) / math.hypot(*b)
    return math.degrees(math.acos(max(-1, min(1, cosine))))


def turned_round(vector):
    return [-vector[0], vector[1], -vector[2]]


class RetargetTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("wave.bvh", wave())

    def poses(self, source, times, *args):
        samples = self.json("sample", source, "--times", ",".join(map(str, times)), *args)["samples"]
        return [{joint["name"]: joint for joint in sample["joints"]} for sample in samples]

    def assert_waves_on_r15(self, source):
        start, end = self.poses(source, [0, 1])
        self.assertLess(degrees(bone(start, "LeftLowerArm", "LeftHand"), [-1, 0, 0]), 0.1)
        self.assertLess(degrees(bone(start, "RightLowerArm", "RightHand"), [1, 0, 0]), 0.1)
        self.assertLess(degrees(bone(end, "LeftLowerArm", "LeftHand"), [0, 1, 0]), 0.1)
        self.assertLess(math.dist(end["LeftFoot"]["position"], [-STUD / 2, R15_ANKLE, -R15_LEG / 0.8]), 1e-4)

    def test_a_t_posed_clip_plays_on_r15_in_every_format_that_it_is_saved_in(self):
        for output in ("wave.rbxm", "wave.rbxmx", "wave.glb", "wave.keyreel"):
            with self.subTest(output):
                self.assertEqual(self.keyreel("retarget", "wave.bvh", "--to", "R15", "-o", output)[1], "")
                self.assert_waves_on_r15(output)
        self.assertIn(b"BlockyBody", (self.folder / "wave.glb").read_bytes())
        self.keyreel("retarget", "wave.bvh", "--to", "r15", "--no-mesh", "-o", "bare.glb")
        self.assertNotIn(b"BlockyBody", (self.folder / "bare.glb").read_bytes())

    def test_a_clip_comes_back_from_r15_and_goes_on_to_r6(self):
        self.keyreel("retarget", "wave.bvh", "--to", "r15", "-o", "wave.rbxm")
        self.keyreel("retarget", "wave.rbxm", "--to", "wave.bvh", "-o", "back.bvh")
        for back, first in zip(self.poses("back.bvh", [0, 0.5, 1]), self.poses("wave.bvh", [0, 0.5, 1])):
            for name, joint in first.items():
                self.assertLess(math.dist(back[name]["position"], joint["position"]), 1e-3, name)
        self.keyreel("retarget", "wave.rbxm", "--to", "r6", "-o", "r6.rbxm")
        end, = self.poses("r6.rbxm", [1])
        self.assertLess(degrees(axis(end["Left Arm"], [0, -1, 0]), [0, 1, 0]), 0.1)
        self.assertLess(degrees(axis(end["Right Arm"], [0, -1, 0]), [1, 0, 0]), 0.1)

    def test_a_stored_clip_goes_on_a_stored_skeleton_and_leaves_its_source_alone(self):
        self.keyreel("upload", "wave.bvh", "--name", "hero/wave")
        self.keyreel("retarget", "hero/wave", "--to", "r15", "--name", "blocky/wave")
        self.keyreel("retarget", "wave.bvh", "--range", "0:5", "--to", "blocky/wave", "--name", "blocky/half")
        self.keyreel("retarget", "hero/wave", "--to", "blocky/skeletons/wave", "--name", "other/wave")
        self.keyreel("retarget", "hero/wave", "--to", "r6", "--name", "blocky/unsaved", "--dry-run")
        self.assertEqual(self.names(), ["blocky/half", "blocky/wave", "hero/wave", "other/wave"])
        self.assertEqual([name for name in self.names("skeleton") if name.startswith("blocky/")],
                         ["blocky/skeletons/wave"])
        self.assert_waves_on_r15("other/wave")
        self.keyreel("get", "other/wave", "-o", "got.glb")
        self.assertIn(b"BlockyBody", (self.folder / "got.glb").read_bytes())
        self.fails(2, "--name NAME", "retarget", "hero/wave", "--to", "r15")
        self.assertEqual(len(self.json("log", "hero/wave")["versions"]), 1)

    def test_a_map_is_written_edited_in_a_spreadsheet_and_obeyed(self):
        self.assertEqual(self.json("retarget", "wave.bvh", "--to", "r15", "--write-map", "map.csv")["file"], "map.csv")
        text = (self.folder / "map.csv").read_text()
        self.assertIn("left_lower_arm,mixamorig:LeftForeArm,LeftLowerArm\n", text)
        edited = "\ufeff" + text.replace("mixamorig:LeftForeArm", "").replace(",", ";").replace("\n", "\r\n")
        self.write("map.csv", edited.replace("mixamorig:LeftArm", "").replace("mixamorig:LeftHand", ""))
        warnings = self.keyreel("retarget", "wave.bvh", "--to", "r15", "--map", "map.csv", "-o", "out.rbxm")[1]
        self.assertIn("mixamorig:LeftArm", warnings)
        end, = self.poses("out.rbxm", [1])
        self.assertLess(degrees(bone(end, "LeftLowerArm", "LeftHand"), [0, -1, 0]), 0.1)
        self.assertLess(degrees(bone(end, "RightLowerArm", "RightHand"), [1, 0, 0]), 0.1)
        self.fails(1, "Remove it", "retarget", "wave.bvh", "--to", "r15", "--write-map", "map.csv")
        self.assertIn(";", (self.folder / "map.csv").read_text())

    def test_joints_with_unknown_names_are_paired_by_shape_or_else_need_a_map(self):
        self.keyreel("retarget", "wave.bvh", "--to", "r15", "--write-map", "map.csv")
        texts = [wave(""), (self.folder / "map.csv").read_text().replace("mixamorig:", "")]
        for row in texts[1].splitlines()[1:]:
            part, name, target = row.split(",")
            if name:
                secret = f"j{len(texts)}"
                texts[0] = texts[0].replace(f" {name}\n", f" {secret}\n")
                texts.append(f"{part},{secret},{target}\n")
        self.write("odd.bvh", texts[0])
        self.assertIn("its shape was used", self.keyreel("retarget", "odd.bvh", "--to", "r15", "-o", "shape.rbxm")[1])
        self.assert_waves_on_r15("shape.rbxm")
        lying = ("retarget", "odd.bvh", "--import-rotation", "90,0,0", "--to", "r15")
        self.fails(1, "--write-map", *lying, "-o", "odd.rbxm")
        self.assertIn("it pairs none", self.keyreel(*lying, "--write-map", "none.csv")[1])
        self.write("odd.csv", "part,source,target\n" + "".join(texts[2:]))
        self.keyreel("retarget", "odd.bvh", "--to", "r15", "--map", "odd.csv", "-o", "odd.rbxm")
        self.assert_waves_on_r15("odd.rbxm")

    def test_a_target_with_the_same_joints_is_played_by_its_modes_unless_there_is_a_map(self):
        self.write("tall.bvh", wave().replace("OFFSET 0 88 0", "OFFSET 0 176 0").replace("0 -40 0", "0 -60 0"))
        self.keyreel("convert", "tall.bvh", "-o", "tall.gltf")
        gltf = json.loads((self.folder / "tall.gltf").read_text())
        modes = [{"name": "mixamorig:Hips", "value": "RETARGET_MODE_ANIMATION_SCALED"},
                 {"name": "mixamorig:LeftLeg", "value": "RETARGET_MODE_SKELETON"}]
        parents = {child: node["name"] for node in gltf["nodes"] for child in node.get("children", [])}
        joints = [{"name": node["name"], "parent": parents.get(index, ""),
                   "rest": {"translation": dict(zip("xyz", node["translation"]))}}
                  for index, node in enumerate(gltf["nodes"])]
        gltf["scenes"][0]["extras"] = {"keyreel": {"joints": joints, "settings": {"retargetModes": modes}}}
        self.write("tall.gltf", json.dumps(gltf))
        self.assertIn("retarget_modes", self.keyreel("retarget", "wave.bvh", "--to", "tall.gltf", "-o", "a.keyreel")[1])
        end, = self.poses("a.keyreel", [1])
        self.assertLess(math.dist(end["mixamorig:Hips"]["position"], [0, 1.76, 2]), 1e-5)
        self.assertAlmostEqual(bone(end, "mixamorig:LeftUpLeg", "mixamorig:LeftLeg")[1], -0.6, places=5)
        self.keyreel("retarget", "wave.bvh", "--to", "tall.gltf", "--write-map", "map.csv")
        self.keyreel("retarget", "wave.bvh", "--to", "tall.gltf", "--map", "map.csv", "-o", "b.keyreel")
        self.assertAlmostEqual(self.poses("b.keyreel", [1])[0]["mixamorig:Hips"]["position"][2], 1.5, places=5)

    def test_mistakes_are_named_and_write_nothing(self):
        self.write("arm.bvh", bvh())
        self.write("typo.csv", "source,target\nHipz,LowerTorso\n")
        self.write("open.csv", 'source,target\n"Hips,LowerTorso\n')
        for status, text, flags in [(1, 'no joint named "Hipz"', ["--to", "r15", "--map", "typo.csv"]),
                                    (1, "open.csv: line 2", ["--to", "r15", "--map", "open.csv"]),
                                    (4, "none.csv", ["--to", "r15", "--map", "none.csv"]),
                                    (4, "none.glb", ["--to", "none.glb"]),
                                    (2, "r15", ["--to", "r16"]),
                                    (2, "--to", []),
                                    (2, ".csv", ["--to", "r15", "--write-map", "arm.bvh"]),
                                    (2, "Give one", ["--to", "r15", "--map", "typo.csv", "--write-map", "new.csv"])]:
            with self.subTest(text):
                self.fails(status, text, "retarget", "wave.bvh", *flags, "-o", "out.glb")
        self.assertFalse((self.folder / "out.glb").exists())
        self.assertFalse((self.folder / "new.csv").exists())

    @unittest.skipUnless(CMU.is_dir(), "there is no corpus")
    def test_cmu_capture_plays_on_r15(self):
        # A walk, a jump, punches, a dance and a run.
        for name, seconds in (("02_01", 2.8), ("02_04", 4), ("02_05", 8), ("05_02", 8), ("09_01", 1.2)):
            with self.subTest(name):
                source = CMU / f"{name}.bvh"
                self.assertIn("T-pose", self.keyreel("retarget", source, *CMU_UNIT, "--to", "r15", "-o", "out.rbxm")[1])
                times = [step / 20 for step in range(1, int(seconds * 20))]
                actor, blocky = self.poses(source, times, *CMU_UNIT), self.poses("out.rbxm", times)
                self.assert_same_limbs(actor, blocky)
                if name != "09_01":
                    self.assert_feet_stay(name, actor, blocky)

    def assert_same_limbs(self, actor, blocky):
        for a, b in zip(actor, blocky):
            self.assertLess(degrees(bone(b, "LeftUpperLeg", "RightUpperLeg"),
                                    turned_round(bone(a, "LeftUpLeg", "RightUpLeg"))), 1)
            for side in ("Left", "Right"):
                for part, start, end in (("UpperArm", "Arm", "ForeArm"), ("LowerArm", "ForeArm", "Hand"),
                                         ("UpperLeg", "UpLeg", "Leg"), ("LowerLeg", "Leg", "Foot")):
                    wanted = turned_round(bone(a, side + start, side + end))
                    self.assertLess(degrees(axis(b[side + part], [0, -1, 0]), wanted), 0.5, side + part)
                # A knee that is bent shows whether the thigh is twisted: the shin must go behind it.
                shin = bone(b, side + "LowerLeg", side + "Foot")
                self.assertAlmostEqual(degrees(axis(b[side + "UpperLeg"], [1, 0, 0]), shin), 90, delta=2)
                self.assertLess(degrees(axis(b[side + "UpperLeg"], [0, 0, 1]), shin), 92)

    def assert_feet_stay(self, name, actor, blocky):
        speeds, heights, tilts = [], [], []
        for step in range(len(actor) - 1):
            for foot in ("LeftFoot", "RightFoot"):
                now, then = (pose[foot]["position"] for pose in actor[step:step + 2])
                if now[1] < 0.15 and 20 * math.dist(now, then) < 0.1:
                    speeds.append(20 * math.dist(*(pose[foot]["position"] for pose in blocky[step:step + 2])))
                    heights.append(blocky[step][foot]["position"][1] - R15_ANKLE)
                    tilts.append(degrees(axis(blocky[step][foot], [0, 1, 0]), [0, 1, 0]))
        print(f"{name}: a planted foot moves {statistics.mean(speeds):.3f} m/s, is {min(heights):.3f} to "
              f"{max(heights):.3f} m above the floor, and tilts {statistics.median(tilts):.0f} degrees")
        self.assertLess(statistics.mean(speeds), 0.15)
        self.assertGreater(min(heights), -0.01)
        self.assertLess(max(heights), 0.05)
        self.assertLess(statistics.median(tilts), 15)


if __name__ == "__main__":
    unittest.main()

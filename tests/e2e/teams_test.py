"""Two teams, from their files to what they ship, as docs/technical-artist.md has them do."""
import json
import math
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

from export_test import VALIDATE, VALIDATOR
from harness import ProgramTest
from takes import NECKLESS, Poses, figure, marker, outcomes, stage, take


def with_nodes_renamed(glb, rename):
    size = struct.unpack_from("<I", glb, 12)[0]
    scene, rest = json.loads(glb[20:20 + size]), glb[20 + size:]
    for node in scene["nodes"]:
        node["name"] = rename(node["name"])
    text = json.dumps(scene).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest


class MixamoTeam(ProgramTest, Poses):
    """A skinned character, and downloads as FBX without a skin, under whichever namespace Mixamo gave each."""
    NAMESPACES = ["mixamorig:", "mixamorig1:", "mixamorig_"]
    MOVES = [f"{kind}/{move}" for kind in ("combat", "locomotion") for move in ("back", "jog", "run", "strut")]

    def download(self, file, namespace, *edit):
        self.keyreel("edit", "walk.keyreel", *edit, "-o", "plain.glb")
        glb = with_nodes_renamed((self.folder / "plain.glb").read_bytes(), lambda name: namespace + name)
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        self.keyreel("convert", self.write("named.glb", glb), "-o", file, *(["--no-mesh"] if "/" in file else []))

    def test_ships_one_character_with_every_download(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.download("hero.fbx", "mixamorig:", "trim", "to=0")
        for index, move in enumerate(self.MOVES):
            self.download(f"downloads/{move}.fbx", self.NAMESPACES[index % 3], "retime", f"length={20 + index}f")
        self.write("downloads/cut short.fbx", (self.folder / "hero.fbx").read_bytes()[:900])

        self.keyreel("upload", "hero.fbx", "--name", "hero/character")
        self.keyreel("folder", "hero/moves", "--skeleton", "hero/character", "--no-mesh")
        self.fails(1, "cut short.fbx", "upload", "downloads", "--name", "hero/moves")
        (self.folder / "downloads/cut short.fbx").unlink()
        self.keyreel("edit", "hero/moves/locomotion", "in-place")
        self.keyreel("set", "hero/moves/locomotion", "loop=true")
        again = self.json("upload", "downloads", "--name", "hero/moves")
        self.assertEqual(set(outcomes(again).values()), {"unchanged"})
        self.keyreel("label", "hero/moves", "approved")
        self.keyreel("edit", "hero/moves", "reverse")
        (self.folder / "game").mkdir()
        self.keyreel("export", "hero/moves", "--label", "approved", "--for", "godot", "-o", "game/hero.glb")

        self.assertEqual((self.names("skeleton"), self.names("mesh")),
                         (["hero/skeletons/character"], ["hero/meshes/character"]))
        shipped = json.loads((self.folder / "game/hero.json").read_text())["clips"]
        self.assertEqual([(clip["name"], round(30 * clip["duration"])) for clip in shipped],
                         [(move, 20 + index) for index, move in enumerate(self.MOVES)])
        for clip in shipped[4:]:
            self.assertTrue(clip["loop"])
            first, last = (self.pose("game/hero.glb", frame, "--clip", clip["animation"])["mixamorig:Hips"]
                           for frame in (0, 99))
            self.assertLess(math.dist(first[::2], last[::2]), 1e-4)
        for index, clip in enumerate(shipped[:4]):
            self.assert_pose(self.pose("game/hero.glb", 6, "--clip", clip["animation"]),
                             self.pose(f"downloads/{clip['name']}.fbx", 6),
                             lambda joint: "mixamorig:" + joint.removeprefix(self.NAMESPACES[index % 3]))
        with self.subTest("the Khronos validator passes it"):
            self.check_with_validator()
        with self.subTest("Blender finds the mesh once, and every action"):
            self.check_in_blender([clip["animation"] for clip in shipped])

    def check_with_validator(self):
        if not shutil.which("node") or not (VALIDATOR / "node_modules").exists():
            self.skipTest("there is no gltf-validator")
        report = json.loads(subprocess.run(["node", "-e", VALIDATE, self.folder / "game/hero.glb"], cwd=VALIDATOR,
                                           capture_output=True, check=True).stdout)
        self.assertEqual(report["issues"]["numErrors"], 0, report["issues"]["messages"])

    def check_in_blender(self, animations):
        if not shutil.which("blender"):
            self.skipTest("there is no blender")
        done = subprocess.run(["blender", "--background", "--factory-startup", "-noaudio", "--python-exit-code", "1",
                               "--python", Path(__file__).with_name("character_in_blender.py"), "--", "game/hero.glb"],
                              cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        seen = json.loads((self.folder / "game/hero.glb.seen").read_text())
        self.assertEqual(seen["vertices"], self.json("inspect", "hero.fbx")["mesh"]["vertices"])
        self.assertEqual(len(seen["actions"]), len(animations))
        [first] = [action for name, action in seen["actions"].items() if name.startswith(animations[0])]
        x, y, z = self.pose("downloads/combat/back.fbx", 6)["mixamorig:LeftHand"]
        self.assertLess(math.dist(first["joints"]["mixamorig:LeftHand"], (x, -z, y)), 2e-4)


class CaptureTeam(ProgramTest, Poses):
    """A long take of two performers among markers. The rig loses its neck and renames its hips mid-production."""
    SYNC = ("sync", "hero/moves", "game/anims", "--format", "glb", "--label", "approved")

    def solve(self, **options):
        parts = [figure("Ada:", **options), marker("Marker1"), figure("Bo:", speed=-1)]
        self.write("source/day1.bvh", stage(parts, 1801))

    def assert_shipped(self, hips="Hips"):
        """The jab is the take's own frames. The walk is too, from where it starts, and has its event."""
        def ada(frame):
            return {joint[4:].replace("Hips", hips): place
                    for joint, place in self.pose("source/day1.bvh", frame).items()
                    if joint.startswith("Ada:") and (hips == "Hips" or joint != "Ada:Neck")}

        jab, walk = self.pose("game/anims/combat/jab.glb", 10), self.pose("game/anims/walk.glb", 10)
        self.assertEqual(jab.keys(), ada(0).keys())
        self.assert_pose(jab, ada(1510))
        x0, _, z0 = ada(130)[hips]
        self.assert_pose(walk, {joint: (x - x0, y, z - z0) for joint, (x, y, z) in ada(140).items()})
        self.assertEqual(self.events("game/anims/walk.glb"), [("Footstep", 20)])

    def ship(self):
        self.keyreel("label", "hero/moves", "approved")
        self.keyreel(*self.SYNC)

    def test_ships_its_cuts_through_a_new_solve_and_a_new_skeleton(self):
        self.env["KEYREEL_SOURCE_ROOT"] = str(self.folder / "source")
        self.write("source/rig.bvh", take(2))
        self.solve()
        self.write("cuts.csv", "\ufeffDay 1;;\r\nClip;In;Out\r\nwalk;120;180\r\ncombat/jab;00:00:50:00;00:00:51:15\r\n")
        self.keyreel("upload", "source/rig.bvh", "--name", "hero/actor")
        self.keyreel("folder", "hero/takes", "--skeleton", "hero/actor", "--split-characters", "--exclude", "Marker*")
        self.assertEqual(list(outcomes(self.json("upload", "source/day1.bvh", "--name", "hero/takes/day1"))),
                         ["hero/takes/day1/Ada", "hero/takes/day1/Bo"])
        self.keyreel("cut", "hero/takes/day1/Ada", "--list", "cuts.csv", "--name", "hero/moves")
        self.keyreel("edit", "hero/moves/walk", "trim", "from=130f", "start-at-origin", "add-event",
                     "name=Footstep", "time=150f")
        self.ship()
        self.assert_shipped()

        self.solve(speed=2, swing=25)
        self.keyreel("reimport", "hero/takes/day1/Ada")
        self.keyreel("update", "hero/moves")
        self.ship()
        self.assert_shipped()
        old_lock, old_walk = ((self.folder / "game/anims" / name).read_bytes() for name in ("keyreel.lock", "walk.glb"))

        self.write("source/rig2.bvh", take(2, body=NECKLESS, names={"Hips": "Pelvis"}))
        self.keyreel("skeleton", "migrate", "hero/actor", "--to", "source/rig2.bvh", "--rename", "Hips=Pelvis",
                     "--remove", "Neck")
        self.assertEqual(set(outcomes(self.json("update", "hero/moves")).values()), {"unchanged"})
        self.ship()
        self.assert_shipped("Pelvis")

        on_new_rig = {"body": NECKLESS, "names": {"Hips": "Pelvis"}}
        for solve, flags in (({"speed": 3, "swing": 30}, []), ({"speed": 4, **on_new_rig}, ["--root", "Ada:Pelvis"])):
            self.solve(**solve)
            self.keyreel("reimport", "hero/takes/day1/Ada", *flags)
            self.keyreel("update", "hero/moves")
            self.ship()
            self.assert_shipped("Pelvis")
        self.assertEqual(self.names("skeleton"), ["hero/skeletons/actor"])

        self.write("release/keyreel.lock", old_lock)
        self.keyreel("sync", "hero/moves", "release", "--locked")
        self.assertEqual((self.folder / "release/walk.glb").read_bytes(), old_walk)


if __name__ == "__main__":
    unittest.main()

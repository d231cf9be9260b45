"""A team's week, from capture to a game and back from a backup, on one server with users."""
import json
import math
import re
import unittest

from http_harness import GatewayTest, asset
from takes import Poses, outcomes, take

WALK, RUN, GAIT, COMBO = (f"hero/moves/{name}" for name in ("walk", "run", "gait", "combo"))
# The frames in which every joint of a take sways once.
CYCLE = 44
# The takes' centimetres a frame, and their legs in metres.
SPEEDS = {"walk": 4, "run": 10}
ACTORS_LEG = 0.85


def bone(pose, start, end):
    length = math.dist(pose[start], pose[end])
    return [(b - a) / length for a, b in zip(pose[start], pose[end])]


def turn(joint, frame, degrees):
    return "set-key", f"joint={joint}", "channel=rotation", f"time={frame / 30}", f"value=0,{degrees},0"


class Week(GatewayTest, Poses):
    def first_server(self):
        self.tokens = {"lead": re.search(r"krt_\w+", self.operate("token", "--data", ".data", "--admin", "lead")[0])[0]}
        return self.start_server()

    def be(self, user):
        self.env.update(KEYREEL_TOKEN=self.tokens[user], XDG_CACHE_HOME=str(self.folder / ".caches" / user))
        return {"Authorization": "Bearer " + self.tokens[user]}

    def yaw(self, source, joint, frame):
        joints = self.json("sample", source, "--times", frame / 30, "--local")["samples"][0]["joints"]
        _, y, _, w = next(it["rotation"] for it in joints if it["name"] == joint)
        return round(math.degrees(2 * math.atan(y / w)))

    def assert_travels(self, source, metres, *args):
        """In two cycles."""
        played = self.json("play", source, "--duration", 2 * CYCLE / 30, *args)
        self.assertLess(math.dist(played["root_motion"]["position"], [metres, 0, 0]), 0.002, source)

    def stride(self, name):
        return self.scale * SPEEDS[name] / 100 * CYCLE

    def test_capture_becomes_a_shipped_character_and_the_work_outlives_its_store(self):
        self.set_the_studio_up()
        self.retarget_the_capture()
        self.loop_the_cycles()
        self.compose()
        self.edit_side_by_side()
        self.review()
        self.cook()
        self.export()
        self.restore_and_carry_on()

    def set_the_studio_up(self):
        self.be("lead")
        for user, role in (("mika", "writer"), ("ada", "writer"), ("builder", "reader")):
            self.tokens[user] = self.keyreel("user", "add", user)[0].strip()
            self.keyreel("role", user, "hero", role)
        self.be("mika")
        self.run_program("keyreel-mannequin", "hero.keyreel")
        self.keyreel("upload", "hero.keyreel", "--name", "hero/character")
        for name, speed in SPEEDS.items():
            self.write(f"capture/{name}.bvh", take(frames=61, speed=speed))
        self.write("capture/torn.bvh", take()[:200])
        result = self.json("upload", "capture", "--name", "hero/capture", "--range", "1:end", status=1)
        self.assertEqual(outcomes(result), {"hero/capture/run": "new", "hero/capture/walk": "new"})
        self.assertEqual([it["name"] for it in result["failed"]], ["capture/torn.bvh"])

    def retarget_the_capture(self):
        self.keyreel("retarget", "hero/capture", "--to", "hero/character", "--name", "hero/moves")
        actor, hero = self.pose("capture/walk.bvh", 21), self.pose(WALK, 20)
        for theirs, ours in ((("LeftUpLeg", "LeftLeg"), ("LeftUpperLeg", "LeftLowerLeg")),
                             (("RightForeArm", "RightHand"), ("RightLowerArm", "RightHand"))):
            self.assertLess(math.dist(bone(actor, *theirs), bone(hero, *ours)), math.radians(0.5), ours)
        knee = hero["LeftLowerLeg"]
        self.scale = (math.dist(hero["LeftUpperLeg"], knee) + math.dist(knee, hero["LeftFoot"])) / ACTORS_LEG

    def loop_the_cycles(self):
        self.keyreel("edit", "hero/moves", "trim", "from=5f", f"to={5 + CYCLE}f", "start-at-origin", "close-loop",
                     "add-root")
        self.keyreel("set", "hero/moves", "enable_root_motion=true")
        walk = self.clip(WALK)
        self.assertEqual((walk["loop"], walk["root_joint"], round(30 * walk["duration"])), (True, "Root", CYCLE))
        self.assertEqual(walk["skeleton"], self.clip("hero/character")["skeleton"])
        self.assert_pose(self.pose(WALK, CYCLE), self.pose(WALK, 0))
        self.assert_travels(WALK, 2 * self.stride("walk"))

    def compose(self):
        self.keyreel("create", "blend-space-1d", WALK, RUN, "--name", GAIT)
        self.assert_travels(GAIT, self.stride("walk") + self.stride("run"), "--param", "x=0.5")
        self.keyreel("create", "montage", "hero/character", RUN, "--name", COMBO)
        sections = [(it["name"], round(30 * it["time"])) for it in self.json("play", COMBO)["changes"]]
        self.assertEqual(sections, [("character", 0), ("run", 32)])

    def edit_side_by_side(self):
        base = self.versions(WALK)[0]["id"]
        self.keyreel("get", base, "-o", "start.glb")
        self.keyreel("edit", WALK, *turn("Head", 10, 40), "add-event", "name=Step", "time=0.5")
        self.be("ada")
        self.keyreel("edit", "start.glb", *turn("Head", 10, -40), *turn("Head", 30, 25), *turn("Spine", 10, 15),
                     "-o", "ada.glb")
        upload = ("upload", "ada.glb", "--name", WALK, "--base", base)
        self.fails(3, "--merge", *upload)
        self.fails(3, 'both changed joint "Head" at 0.3-0.367 s.', *upload, "--merge")
        self.keyreel(*upload, "--merge", "--theirs", "Head")
        self.assertEqual([self.yaw(WALK, *key) for key in (("Head", 10), ("Head", 30), ("Spine", 10))], [40, 25, 15])
        self.assertEqual(self.events(WALK), [("Step", 15)])
        self.assertEqual([it["author"] for it in self.versions(WALK)[:3]], ["ada", "mika", "mika"])
        self.assertEqual(outcomes(self.json("update", "hero/moves"))[GAIT], "changed")
        self.assertEqual(self.yaw(GAIT, "Spine", 10), 15)

    def review(self):
        """By the requests that the review page makes."""
        merged = self.versions(WALK)[0]["version"]
        approve = ("PUT", asset(f"{WALK}@{merged}", "/labels/approved"), {"expectedVersion": 0})
        self.refused(403, "writer role", *approve, self.be("builder"))
        lead = self.be("lead")
        changes = self.ok("GET", "/v1/diff", None, lead, before=f"{WALK}@{merged - 2}", after=WALK).json["difference"]
        self.assertEqual([it["name"] for it in changes["joints"]], ["Spine", "Head"])
        self.ok("POST", asset(WALK, "/comments"), {"text": "Good", "joint": "Head"}, lead)
        self.ok(*approve, lead)
        self.keyreel("label", COMBO, "approved")
        self.be("mika")
        self.keyreel("edit", WALK, *turn("Spine", 10, 60))
        self.be("builder")
        self.assertEqual(self.yaw(WALK + "@approved", "Spine", 10), 15)

    def cook(self):
        wanted = self.pose(WALK + "@approved", 10)
        for platform in "console", "mobile":
            file = platform + ".krc"
            self.keyreel("get", WALK + "@approved", "--platform", platform, "-o", file)
            self.assert_pose(self.pose(file, 10), wanted)
            self.assert_travels(file, 2 * self.stride("walk"))
        self.assertAlmostEqual(self.clip("mobile.krc")["keys"] / self.clip("console.krc")["keys"], 0.5, delta=0.05)

    def export(self):
        self.keyreel("export", "hero/moves", "--label", "approved", "--for", "godot", "-o", "hero.glb")
        clips = json.loads((self.folder / "hero.json").read_text())["clips"]
        self.assertEqual([(it["animation"], [event["name"] for event in it["events"]]) for it in clips],
                         [("combo", ["Footstep", "Footstep"]), ("walk-loop", ["Step"])])
        self.assert_pose(self.pose("hero.glb", 10, "--clip", "walk-loop"), self.pose(WALK + "@approved", 10))
        self.keyreel("sync", "hero/moves", "game", "--format", "glb", "--label", "approved")

    def restore_and_carry_on(self):
        self.operate("backup", "--data", ".data", "--to", "friday")
        self.be("mika")
        lost = self.json("edit", WALK, *turn("Neck", 10, 20))["assets"][0]["id"]
        self.assertEqual(self.yaw(lost, "Neck", 10), 20)
        self.server.terminate()
        self.assertEqual(self.server.wait(), 0)
        self.operate("restore", "--from", "friday", "--data", ".restored")
        self.start_server(".restored", listen=self.address)
        self.be("ada")
        self.assertEqual(self.json("edit", WALK, *turn("Neck", 10, -20))["assets"][0]["id"], lost)
        # Her cache has the lost version under that ID.
        self.be("mika")
        self.assertEqual(self.yaw(lost, "Neck", 10), -20)
        self.assertEqual([(it["author"], it["text"]) for it in self.json("comments", WALK)["comments"]],
                         [("lead", "Good")])
        self.be("builder")
        shipped = self.folder / "game/walk.glb"
        before = shipped.read_bytes()
        shipped.unlink()
        self.keyreel("sync", "hero/moves", "game", "--locked")
        self.assertEqual(shipped.read_bytes(), before)
        self.operate("check", "--data", ".restored")


if __name__ == "__main__":
    unittest.main()

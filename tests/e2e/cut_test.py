"""Cutting clips from a take, and rebuilding them from a new solve."""
import unittest

from harness import ProgramTest
from protocol_test import PUBLISH, SKELETON, SLIDE, Protocol, request
from takes import BODY, Poses, outcomes, take

CUT = ("cut", "hero/take", "--list", "cuts.csv", "--name", "hero/moves")
WALK = "hero/moves/walk"


class Cuts(ProgramTest, Poses):
    def setUp(self):
        super().setUp()
        self.solve()
        self.write("cuts.csv",
                   "\ufeffClip;In;Out;Notes\r\nwalk;120;150;good\r\n;;;\r\njab/left;00:00:06:00;00:00:06:15;\r\n")
        self.assertEqual(outcomes(self.json(*CUT)), {WALK: "new", "hero/moves/jab/left": "new"})

    def solve(self, **options):
        """The take's own numbering starts on frame 100."""
        self.write("take.bvh", take(241, **options))
        self.keyreel("upload", "take.bvh", "--name", "hero/take", "--range", "100:240")

    def test_a_cut_is_those_frames_of_the_source(self):
        for name, first, last in ((WALK, 120, 150), ("hero/moves/jab/left", 180, 195)):
            clip = self.clip(name)
            self.assertEqual((clip["first_frame"], round(30 * clip["duration"])), (first, last - first))
            self.assert_pose(self.pose(name, 5), self.pose("take.bvh", first + 5))
        self.assertEqual(set(outcomes(self.json(*CUT)).values()), {"unchanged"})
        self.assertEqual(self.names("skeleton"), ["hero/skeletons/take"])
        self.assertIn("hero/take/walk", outcomes(self.json(*CUT[:4], "--dry-run")))
        self.assertNotIn("hero/take/walk", self.names())

    def test_each_bad_row_is_reported_and_the_rest_are_cut(self):
        self.keyreel("upload", "take.bvh", "--name", "hero/moves/keyed")
        self.write("cuts.csv", "name,start,end\nearly,90,120\nrun,200,220\nodd,1.5,9\nkeyed,100,110\n,100,110\n")
        done = self.json(*CUT, status=1)
        self.assertEqual(outcomes(done), {"hero/moves/run": "new"})
        self.assertEqual([it["name"] for it in done["failed"]], [f"cuts.csv:{line}" for line in (2, 4, 5, 6)])
        self.assertIn("the take has frames 100 to 240", done["failed"][0]["message"])
        self.assertEqual(len(self.versions("hero/moves/keyed")), 1)
        self.write("cuts.csv", "name,start,end\nhop,100,110\nHop,120,130\n")
        self.fails(1, "cuts.csv:3: line 2 also makes", *CUT)
        self.fails(2, "Upload it first", "cut", "take.bvh", "--list", "cuts.csv")
        self.assertNotIn("hero/moves/hop", self.names())

    def test_update_repeats_its_steps_on_the_new_solve_and_keeps_its_events_and_settings(self):
        doubled = {joint: (parent, [2 * x for x in offset]) for joint, (parent, offset) in BODY.items()}
        self.write("troll.bvh", take(body=doubled))
        self.keyreel("edit", WALK, "trim", "from=125f", "add-event", "name=Step", "time=130f", "start-at-origin")
        self.keyreel("set", WALK, "loop=true")
        self.keyreel("retarget", WALK, "--to", "troll.bvh", "--name", WALK)
        self.keyreel("edit", WALK, "add-root")
        (self.folder / "troll.bvh").rename(self.folder / "moved.bvh")
        self.assertEqual(outcomes(self.json("update", WALK)), {WALK: "unchanged"})
        self.solve(speed=2, swing=30)
        updated = self.json("update", "hero/moves")
        self.assertEqual(set(outcomes(updated).values()), {"changed"})
        self.assertRegex("; ".join(updated["assets"][1]["recipe"]["steps"]),
                         r"^trim from=125f; start-at-origin; retarget to keyreel://\d+@1; add-root$")
        self.keyreel("edit", "take.bvh", "--range", "125:150", "start-at-origin", "-o", "a.keyreel")
        self.keyreel("retarget", "a.keyreel", "--to", "moved.bvh", "-o", "b.keyreel")
        self.keyreel("edit", "b.keyreel", "add-root", "-o", "wanted.keyreel")
        self.assert_pose(self.pose(WALK, 20), self.pose("wanted.keyreel", 20))
        self.assertEqual((self.events(WALK), self.clip(WALK)["loop"]), ([("Step", 5)], True))
        self.assertEqual(set(outcomes(self.json("update", "hero/moves")).values()), {"unchanged"})

    def test_a_step_that_changes_nothing_yet_is_remembered_and_a_copy_or_fork_follows_too(self):
        self.solve(speed=0)
        self.keyreel("update", WALK)
        self.keyreel("fork", WALK, "hero/moves/fork")
        self.keyreel("retarget", WALK, "--to", "r15", "--name", "hero/moves/blocky")
        self.keyreel("edit", WALK, "in-place")
        self.solve(speed=2)
        self.assertEqual(set(outcomes(self.json("update", "hero/moves")).values()), {"changed"})
        self.assertEqual((self.reach(WALK), self.reach("hero/moves/fork")), (240, 300))
        self.assertIn("LowerTorso", self.pose("hero/moves/blocky", 0))

    def test_keys_that_were_set_by_hand_are_kept_or_are_a_conflict(self):
        self.keyreel("edit", WALK, "set-key", "joint=Head", "channel=rotation", "time=130f", "value=0,0,0",
                     "add-layer", "name=fix", "key-pose", "layer=fix", "joint=Neck", "time=0", "rotation=10,0,0")

        def head_is_level():
            joints = self.json("sample", WALK, "--times", 1 / 3, "--local")["samples"][0]["joints"]
            return abs(next(it["rotation"][3] for it in joints if it["name"] == "Head")) > 0.999999

        self.solve(speed=2)
        self.keyreel("update", WALK)
        self.assertEqual((self.reach(WALK), head_is_level()), (300, True))
        self.solve(speed=3, swing=30)
        self.fails(3, 'joint "Head"', "update", WALK)
        self.assertEqual(self.reach(WALK), 300)
        self.keyreel("update", WALK, "--theirs", "Head")
        self.assertEqual((self.reach(WALK), head_is_level()), (450, True))
        self.solve(speed=4, swing=40)
        self.keyreel("update", WALK, "--ours", "all")
        self.assertEqual((self.reach(WALK), head_is_level()), (600, False))
        self.keyreel("edit", WALK, "mute-layer", "name=fix")
        self.assert_pose(self.pose(WALK, 7), self.pose("take.bvh", 127))

    def test_a_file_that_was_uploaded_over_a_cut_is_not_dropped_in_silence(self):
        self.keyreel("upload", self.write("polished.bvh", take(speed=7)), "--name", WALK)
        self.solve(speed=2)
        self.fails(3, "edited by hand", "update", WALK)
        self.assertEqual(self.reach(WALK), 210)

    def test_a_new_range_keeps_the_steps_and_each_event_on_its_frame(self):
        self.keyreel("edit", WALK, "start-at-origin", "add-event", "name=Step", "time=130f", "add-event", "name=Late",
                     "time=149f")
        self.write("cuts.csv", "walk,110,140\n")
        self.assertIn('outside its new range: "Late"', self.keyreel(*CUT)[1])
        self.assertEqual((self.events(WALK), self.reach(WALK)), ([("Step", 20)], 30))
        self.keyreel(*CUT, "--replace")
        self.assertEqual((self.events(WALK), self.reach(WALK)), ([], 140))

    def test_a_solve_that_is_too_short_leaves_the_cut_as_it_was(self):
        self.keyreel("upload", self.write("take.bvh", take(170, speed=2)), "--name", "hero/take")
        done = self.json("update", "hero/moves", status=1)
        self.assertEqual(outcomes(done), {WALK: "changed"})
        self.assertIn("hero/moves/jab/left: it runs from frame 180", done["failed"][0]["message"])
        self.assertEqual(self.reach("hero/moves/jab/left"), 195)

    def test_a_take_at_another_frame_rate_is_not_cut_by_the_old_numbers(self):
        self.keyreel("reimport", "hero/take", "--custom-sample-rate", 60)
        self.fails(1, "had 30 frames a second and now has 60", "update", WALK)
        self.assertEqual(len(self.versions(WALK)), 1)

    def test_a_new_range_warns_of_the_events_of_a_reversed_cut(self):
        self.keyreel("edit", WALK, "reverse", "add-event", "name=Step", "time=0.5")
        self.write("cuts.csv", "take,name,start,end\nday1,walk,110,150\nday2,run,110,150")
        said = self.keyreel(*CUT)[1]
        self.assertIn("its events may not be on their frames", said)
        self.assertIn("name several takes", said)

    def test_an_edit_of_the_folder_is_made_again_on_a_cut_that_was_started_afresh(self):
        for _ in range(2):
            self.keyreel(*CUT, "--replace")
            self.keyreel("edit", "hero/moves", "start-at-origin")
            self.assertEqual(self.reach(WALK), 30)


class OtherClients(Protocol):
    def store(self, recipe):
        destination = PUBLISH.replace("} }", f"provenance {{ recipe {{ {recipe} }} }} }} }}")
        return self.upload(request(f"{destination} content {{ {SKELETON} clip {{ {SLIDE} }} }}"))

    def test_a_malformed_recipe_is_refused(self):
        for recipe, words in (('take: "hero/take"', "Give a version"), ('take: "keyreel://1@1" first_frame: 5', "Swap"),
                              ('take: "keyreel://1@1" steps {}', "is empty")):
            self.refused(words, self.store, recipe)

    def test_a_step_that_names_a_file_is_not_followed(self):
        self.keyreel("upload", self.write("take.bvh", take()), "--name", "hero/take")
        self.store('take: "keyreel://1@1" last_frame: 5 steps { retarget { to: "take.bvh" } }')
        self.keyreel("edit", "hero/take", "reverse")
        self.fails(1, "which is no ID", "update", "hero/slide")


if __name__ == "__main__":
    unittest.main()

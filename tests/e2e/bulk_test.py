"""Commands that are given a folder."""
import json
import signal
import unittest

from harness import ProgramTest, bvh
from takes import Poses, outcomes, take

NAMES = ["hero/moves/a", "hero/moves/b", "hero/moves/deep/c"]


class Bulk(ProgramTest, Poses):
    def setUp(self):
        super().setUp()
        for speed, name in enumerate(NAMES + ["hero/moves2"], 1):
            self.write(f"in/{name[5:]}.bvh", take(speed=speed))
        self.keyreel("upload", "in", "--name", "hero")

    def frames(self):
        return [round(30 * it["duration"]) for it in self.json("ls", "hero/moves")["assets"]]

    def labelled(self, label):
        return [next((it["version"] for it in self.json("labels", name)["labels"] if it["name"] == label), 0)
                for name in NAMES]

    def test_set_changes_each_clip_under_the_folder_and_a_dry_run_none(self):
        command = ("set", "hero/moves", "loop=true")
        self.assertEqual(outcomes(self.json(*command, "--dry-run")), dict.fromkeys(NAMES, "changed"))
        self.assertFalse(self.clip(NAMES[0])["loop"])
        self.assertIn("3 changed.", self.keyreel(*command)[1])
        self.assertEqual([self.clip(name)["loop"] for name in NAMES + ["hero/moves2"]], [True, True, True, False])
        self.assertIn("3 unchanged.", self.keyreel(*command)[1])
        self.fails(2, "takes no -o", *command, "-o", "out.glb")
        self.fails(4, "hero/nothing", "set", "hero/nothing", "loop=true")

    def test_a_mistake_that_every_clip_would_meet_is_told_once_and_changes_nothing(self):
        for text, *command in (("The nearest is loop", "set", "hero/moves", "priority=idle", "lop=true"),
                               ("fast", "set", "hero/moves", "rate_scale=fast"),
                               ("10:40", "edit", "hero/moves", "reverse", "--range", "1-5")):
            [line] = self.keyreel(*command, status=2)[1].splitlines()
            self.assertIn(text, line)
        self.assertEqual([len(self.versions(name)) for name in NAMES], [1, 1, 1])

    def test_update_moves_the_pins_of_composed_assets_each_after_those_that_it_uses(self):
        self.keyreel("create", "composite", NAMES[0], "--name", "hero/moves/inner")
        self.keyreel("create", "composite", "hero/moves/inner", NAMES[1], "--name", "hero/moves/both")
        self.keyreel("create", "shot", NAMES[0], "--name", "hero/moves/shot")
        self.keyreel("edit", NAMES[0], "trim", "to=10f")
        self.assertEqual(outcomes(self.json("update", "hero/moves")), {
            **dict.fromkeys(NAMES, "unchanged"), "hero/moves/inner": "changed", "hero/moves/both": "changed"})
        self.assertEqual(self.frames(), [10, 30, 40, 30, 10, 30])
        self.assertEqual(set(outcomes(self.json("update", "hero/moves")).values()), {"unchanged"})

    def test_an_asset_wins_over_a_folder_of_its_name_unless_a_slash_follows(self):
        self.keyreel("upload", "in/moves2.bvh", "--name", "hero/moves")
        self.assertEqual(list(outcomes(self.json("set", "hero/moves", "loop=true"))), ["hero/moves"])
        self.assertEqual(list(outcomes(self.json("set", "hero/moves/", "loop=true"))), NAMES)

    def test_an_edit_goes_past_a_locked_clip_and_is_made_once_however_often_it_is_run(self):
        command = ("edit", "hero/moves", "trim", "from=0.2", "-m", "Tighter")
        self.env["KEYREEL_USER"] = "lead"
        self.keyreel("lock", NAMES[1])
        self.env["KEYREEL_USER"] = "animator"
        self.assertRegex(self.keyreel(*command, status=1)[1], r"(?s)error: hero/moves/b.*locked by lead.*1 of 3 failed")
        self.assertEqual(self.frames(), [24, 30, 24])
        self.keyreel("unlock", NAMES[1], "--force")
        self.keyreel("set", "hero/moves", "loop=true")
        self.assertEqual(list(outcomes(self.json(*command)).values()), ["unchanged", "changed", "unchanged"])
        self.assertEqual(self.frames(), [24, 24, 24])
        self.keyreel("revert", NAMES[0] + "@1")
        self.keyreel("upload", self.write("b.bvh", take(speed=9)), "--name", NAMES[1])
        self.assertEqual(list(outcomes(self.json(*command)).values()), ["changed", "changed", "unchanged"])
        self.keyreel(*command[:-1], "Tighter still")
        self.assertEqual(self.frames(), [18, 18, 18])

    def test_results_go_to_another_folder_under_the_same_names(self):
        retarget = ("retarget", "hero/moves", "--to", "r15", "--name", "blocky")
        self.assertEqual(outcomes(self.json(*retarget)),
                         dict.fromkeys(["blocky/a", "blocky/b", "blocky/deep/c"], "new"))
        self.keyreel("retarget", NAMES[2], "--to", "r15", "-o", "alone.keyreel")
        self.assert_pose(self.pose("blocky/deep/c", 9), self.pose("alone.keyreel", 9))
        self.assertEqual(set(outcomes(self.json(*retarget)).values()), {"unchanged"})
        self.fails(2, "--name", *retarget[:4])
        for outcome in ("new", "unchanged"):
            done = self.json("edit", "hero/moves", "reverse", "--name", "hero/moves/back")
            self.assertEqual(list(outcomes(done).values()), [outcome] * 3)
        self.assertEqual((self.reach("hero/moves/back/b"), self.reach(NAMES[1])), (0, 60))

    def test_results_that_were_edited_stay_and_another_asset_is_not_replaced(self):
        retarget = ("retarget", "hero/moves", "--to", "r15", "--name", "blocky")
        self.keyreel("upload", "in/moves2.bvh", "--name", "blocky/b")
        self.fails(1, "blocky/b exists, and was not made from hero/moves/b", *retarget)
        self.assertEqual(len(self.versions("blocky/b")), 1)
        self.keyreel("rm", "blocky/b")
        self.keyreel("edit", "blocky/a", "add-event", "name=Step", "time=5f")
        self.assertEqual(outcomes(self.json(*retarget))["blocky/a"], "unchanged")
        self.assertEqual(self.events("blocky/a"), [("Step", 5)])
        self.keyreel("edit", NAMES[0], "reverse")
        self.assertIn("blocky/a: this replaces what was changed there", self.keyreel(*retarget)[1])

    def test_an_event_that_a_new_file_inherited_is_not_added_twice(self):
        command = ("edit", "hero/moves", "add-event", "name=Step", "time=5f")
        self.keyreel(*command)
        self.keyreel("upload", self.write("b.bvh", take(speed=9)), "--name", NAMES[1])
        self.keyreel(*command)
        self.assertEqual(self.events(NAMES[1]), [("Step", 5)])

    def test_a_label_goes_on_the_newest_versions_or_on_those_with_another(self):
        self.assertIn("3 labelled.", self.keyreel("label", "hero/moves", "approved", "--dry-run")[1])
        self.assertEqual(self.labelled("approved"), [0, 0, 0])
        self.keyreel("label", "hero/moves", "approved")
        self.assertIn("3 unchanged.", self.keyreel("label", "hero/moves", "approved")[1])
        self.keyreel("set", "hero/moves", "loop=true")
        self.keyreel("label", "hero/moves/deep", "approved", "--remove")
        self.assertIn("1 without approved", self.keyreel("label", "hero/moves@approved", "shipped")[1])
        self.assertEqual(self.labelled("shipped"), [1, 1, 0])
        self.assertEqual(len(self.json("label", "hero/moves", "shipped", "--expect", "0", status=1)["failed"]), 2)
        self.assertEqual(self.labelled("shipped"), [1, 1, 2])
        self.fails(4, "Check the label", "label", "hero/moves@aproved", "shipped")


class Stopping(ProgramTest):
    COUNT = 60

    def start_edit(self):
        """Returns once the edit is under way."""
        for index in range(self.COUNT):
            self.write(f"in/{index:02}.bvh", bvh(index + 1, frames=11))
        self.keyreel("upload", "in", "--name", "hero")
        self.command = ("edit", "hero", "trim", "from=0.1", "--json")
        process = self.start("keyreel", *self.command, "-j", "1")
        self.assertIn("done", process.stderr.readline())
        return process

    def finish(self, process, words):
        out, err = process.communicate(timeout=60)
        result = json.loads(out)
        self.assertEqual(process.returncode, 1)
        self.assertRegex(err, f"{words}, so {result['untried']} of {self.COUNT} were not tried")
        self.assertEqual(len(result["assets"]) + len(result["failed"]) + result["untried"], self.COUNT)

    def assert_each_is_trimmed_once_by_another_run(self):
        self.keyreel(*self.command)
        lengths = [round(it["duration"], 3) for it in self.json("ls", "--type", "clip")["assets"]]
        self.assertEqual(lengths, [0.9] * self.COUNT)

    def test_an_interrupt_is_told_of_and_the_next_run_finishes(self):
        process = self.start_edit()
        process.send_signal(signal.SIGINT)
        self.finish(process, "it was interrupted")
        self.assert_each_is_trimmed_once_by_another_run()

    def test_a_lost_server_is_told_of_and_the_next_run_finishes(self):
        process = self.start_edit()
        self.server.kill()
        self.finish(process, "it could not go on")
        self.start_server()
        self.assert_each_is_trimmed_once_by_another_run()


if __name__ == "__main__":
    unittest.main()

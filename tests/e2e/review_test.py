"""Locks, labels, comments, tags and search, as two animators use them."""
import unittest

from harness import ProgramTest, bvh


class ReviewTest(ProgramTest):
    def setUp(self):
        super().setUp()
        for reach in (100, 200):
            self.keyreel("upload", self.write("walk.bvh", bvh(reach)), "--name", "hero/walk")

    def found(self, *args):
        return [asset["name"] for asset in self.json("search", *args)["assets"]]

    def test_a_lock_stops_others_until_it_is_released_or_broken(self):
        self.fails(3, "you have version 1", "lock", "hero/walk@1")
        self.fails(2, "--ttl", "lock", "hero/walk", "--ttl", "31d")
        lock, = self.json("lock", "hero/walk@2", "--ttl", "8h", "-m", "feet")["locks"]
        self.assertEqual(lock["owner"], "animator")
        self.env["KEYREEL_USER"] = "noor"
        self.write("walk.bvh", bvh(300))
        for command in (["upload", "walk.bvh", "--name", "hero/walk"], ["set", "hero/walk", "loop=true"],
                        ["revert", "hero/walk@1"], ["mv", "hero/walk", "hero/b"], ["unlock", "hero/walk"]):
            self.fails(3, "locked by animator", *command)
        self.assertRegex(self.keyreel("locks", "hero")[0], r"hero/walk +animator .* feet")
        self.assertIn("which animator had locked", self.keyreel("unlock", "hero/walk", "--force")[0])
        self.assertEqual(self.json("locks")["locks"], [])
        self.assertEqual(self.json("unlock", "hero/walk")["locks"], [])
        self.keyreel("upload", "walk.bvh", "--name", "hero/walk")

    def test_a_label_stands_for_its_version_in_any_command(self):
        self.keyreel("label", "hero/walk@1", "approved", "--expect", 0)
        first = self.reach("hero/walk@1")
        self.assertEqual(self.reach("hero/walk@approved"), first)
        self.assertEqual([version["labels"] for version in self.json("log", "hero/walk")["versions"]],
                         [[], ["approved"]])
        self.assertRegex(self.keyreel("log", "hero/walk")[0], r"@1 .* approved")
        self.keyreel("create", "composite", "hero/walk@approved", "--name", "hero/tour")
        self.fails(3, "is on version 1", "label", "hero/walk", "approved", "--expect", 2)
        self.keyreel("label", "hero/walk", "approved", "--expect", 1)
        self.assertEqual(self.reach("hero/walk@approved"), 2 * first)
        self.assertIn("keyreel://1@1", [link["pinned"] for link in self.json("deps", "hero/tour")["uses"]])
        self.keyreel("label", "hero/walk", "approved", "--remove")
        self.fails(4, "no label", "get", "hero/walk@approved", "-o", "walk.glb")
        self.assertEqual(self.json("labels", "hero/walk")["labels"], [])
        self.assertEqual([move["version"] for move in self.json("labels", "hero/walk", "--history")["labels"]],
                         [0, 2, 1])

    def test_comments_are_shown_and_not_obeyed(self):
        self.keyreel("comment", "hero/walk@1", "Slides\x1b[2J\nand pops", "--time", "0.1", "--joint", "Arm")
        self.keyreel("comment", "hero/walk", "Better")
        self.fails(1, "no joint", "comment", "hero/walk", "x", "--joint", "Leg")
        self.fails(2, "--time", "comment", "hero/walk", "x", "--time", "soon")
        self.assertRegex(self.keyreel("comments", "hero/walk")[0], r"0\.100 s +Arm +Slides\\x1b\[2J\n +and pops\n")
        comments = self.json("comments", "hero/walk")["comments"]
        self.assertEqual([(comment["id"], comment["time"]) for comment in comments],
                         [("keyreel://1@1", 0.1), ("keyreel://1@2", None)])
        self.assertEqual(len(self.json("comments", "hero/walk@2")["comments"]), 1)

    def test_search_finds_names_tags_and_descriptions(self):
        self.keyreel("upload", self.write("run.bvh", bvh(frames=21)), "--name", "hero/RunFast")
        self.assertEqual(self.json("tag", "hero/walk", "mocap", "rough", "-d", "Fatigué, not fast"),
                         {"tags": ["mocap", "rough"], "description": "Fatigué, not fast"})
        self.keyreel("tag", "hero/walk", "--remove", "rough")
        self.keyreel("label", "hero/walk@1", "approved")
        self.assertEqual(self.keyreel("tag", "hero/walk")[0], "Tags: mocap\nFatigué, not fast\n")
        self.assertEqual(self.found("fast"), ["hero/RunFast", "hero/walk"])
        self.assertEqual(self.found("fatigue", "moc"), ["hero/walk"])
        self.assertEqual(self.found("--min-duration", "1s", "--type", "clip", "--author", "animator"), ["hero/RunFast"])
        page = self.json("search", "fast", "-n", 1)
        self.assertEqual(self.found("fast", "--page-token", page["next_page_token"]), ["hero/walk"])
        self.assertEqual(self.json("search", "--tag", "mocap")["assets"][0]["label_versions"], {"approved": 1})
        self.assertRegex(self.keyreel("search", "--label", "approved")[0], r"hero/walk .* approved@1 +mocap +Fatigué")
        self.assertEqual(self.json("tag", "hero/walk", "-d", "")["description"], "")
        self.assertIn("No assets match", self.keyreel("search", "fatigue")[1])


if __name__ == "__main__":
    unittest.main()

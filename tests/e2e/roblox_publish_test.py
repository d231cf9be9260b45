"""A Roblox team, from .rbxm files to a Luau module. Open Cloud is a mock on loopback."""
import shutil
import signal
import subprocess
import unittest
from xml.etree import ElementTree

from harness import ProgramTest, bvh, wait_until
from open_cloud_mock import KEY, OpenCloud
from roblox_test import cframe, item, model

GROUP = "--group", 7654321
# Runs the module with no globals, so that it can only be data.
LIST_MODULE = """
local chunk = assert(loadfile(os.getenv("MODULE")))
for name, id in pairs(setfenv(chunk, {})()) do io.write(name, "\\0", id, "\\0") end"""


def hop(studs):
    """An R15 clip that lifts the body by `studs` in a second."""
    def keyframe(time):
        torso = item("Pose", "LowerTorso", cframe("CFrame", [0, studs * time, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]))
        root = item("Pose", "HumanoidRootPart", '<float name="Weight">0</float>', torso)
        return item("Keyframe", "Keyframe", f'<float name="Time">{time}</float>', root)
    return model(item("KeyframeSequence", "Untitled", "", keyframe(0) + keyframe(1)))


@unittest.skipUnless(shutil.which("lua5.1"), "there is no lua5.1")
class RobloxPublish(ProgramTest):
    def setUp(self):
        super().setUp()
        self.cloud = self.enterContext(OpenCloud())
        self.env.update(KEYREEL_ROBLOX_ENDPOINT=self.cloud.endpoint, KEYREEL_ROBLOX_API_KEY=KEY)

    def add(self, name, studs=1):
        self.keyreel("upload", self.write("hop.rbxmx", hop(studs)), "--rig", "r15", "--name", f"game/moves/{name}")

    def publish(self, *flags, owner=GROUP, status=0):
        out, err = self.keyreel("roblox", "publish", "game/moves", *owner, *flags, status=status)
        self.assertNotIn(KEY, out + err)
        return out + err

    def module(self, name="Animations.luau"):
        words = subprocess.run(["lua5.1", "-e", LIST_MODULE], env={**self.env, "MODULE": str(self.folder / name)},
                               capture_output=True, check=True, encoding="utf-8").stdout.split("\0")
        return dict(zip(words[::2], words[1::2]))

    def newest_ids(self):
        return {upload.name: f"rbxassetid://{upload.asset}" for upload in self.cloud.uploads}

    def height(self, upload):
        self.keyreel("convert", self.write("sent.rbxm", upload.content), "-o", "sent.rbxmx")
        [sequence] = ElementTree.parse(self.folder / "sent.rbxmx").findall("Item[@class='KeyframeSequence']")
        self.assertEqual(sequence.findtext("*/string[@name='Name']"), upload.name)
        return round(max(float(y.text) for y in sequence.iter("Y")), 3)

    def test_a_team_goes_from_rbxm_files_to_a_module_and_then_sends_only_what_changed(self):
        for name, studs in (("hop", 1), ("combat/leap", 2), ("draft", 3)):
            (self.folder / "saves" / name).parent.mkdir(exist_ok=True)
            self.keyreel("convert", self.write("a.rbxmx", hop(studs)), "--rig", "r15", "-o", f"saves/{name}.rbxm")
        self.keyreel("upload", "saves", "--rig", "r15", "--name", "game/moves")
        for name in ("hop", "combat/leap"):
            self.keyreel("label", f"game/moves/{name}", "approved")
        self.add("hop", 4)
        approved = "--label", "approved"
        self.assertIn("2 changed", self.publish(*approved, "--dry-run"))
        self.assertEqual((self.cloud.requests, list(self.folder.glob("*.luau"))), ([], []))

        self.publish(*approved)
        self.assertEqual([(it.name, it.creator, self.height(it)) for it in self.cloud.uploads],
                         [("combat/leap", {"groupId": 7654321}, 2), ("hop", {"groupId": 7654321}, 1)])
        first = self.module()
        self.assertEqual(first, self.newest_ids())
        self.assertGreaterEqual(min(self.cloud.gaps("POST")), 60 / 120)
        self.assertGreaterEqual(min(self.cloud.gaps("GET")), 60 / 100)

        calls, saved = len(self.cloud.requests), (self.folder / "Animations.luau").stat().st_mtime_ns
        self.assertIn("2 unchanged", self.publish(*approved))
        self.assertEqual(len(self.cloud.requests), calls)
        self.assertEqual((self.folder / "Animations.luau").stat().st_mtime_ns, saved)

        self.keyreel("label", "game/moves/hop@2", "approved")
        self.publish(*approved)
        self.assertEqual([self.height(it) for it in self.cloud.uploads[2:]], [4])
        self.assertEqual(self.module(), self.newest_ids())

        self.keyreel("revert", "game/moves/hop@1")
        self.keyreel("label", "game/moves/hop@3", "approved")
        self.publish(*approved)
        self.assertEqual((self.module(), len(self.cloud.uploads)), (first, 3))
        records = self.json("roblox", "ids", "game/moves/hop")["ids"]
        self.assertEqual([(it["id"][-2:], it["system"], int(it["value"])) for it in records],
                         [(f"@{version}", "roblox/group/7654321", self.cloud.uploads[upload].asset)
                          for version, upload in ((1, 1), (2, 2), (3, 1))])

    def test_each_owner_has_ids_of_its_own(self):
        self.add("hop")
        self.publish()
        self.publish("-o", "Mine.luau", owner=("--user", 55))
        self.assertEqual([it.creator for it in self.cloud.uploads], [{"groupId": 7654321}, {"userId": 55}])
        self.assertEqual([self.module()["hop"], self.module("Mine.luau")["hop"]],
                         [f"rbxassetid://{it.asset}" for it in self.cloud.uploads])

    def test_an_id_that_was_published_by_hand_needs_no_key_until_it_is_forgotten(self):
        self.add("hop")
        del self.env["KEYREEL_ROBLOX_API_KEY"]
        self.keyreel("roblox", "record", "game/moves/hop@1", "rbxassetid://507766388", *GROUP)
        self.publish()
        self.assertEqual(self.module(), {"hop": "rbxassetid://507766388"})
        self.keyreel("roblox", "forget", "game/moves/hop@1", *GROUP)
        self.assertIn("KEYREEL_ROBLOX_API_KEY", self.publish(status=1))
        self.assertEqual(self.cloud.requests, [])
        self.env["KEYREEL_ROBLOX_API_KEY_FILE"] = self.write("key.txt", f"\ufeff{KEY}\r\n")
        self.publish()
        self.assertEqual(self.module(), self.newest_ids())

    def test_names_stay_text_in_the_module(self):
        names = ['"] = os.exit(3), ["', "end", "]] --[[ {x} `ü 走'", "a very long name " * 5 + "ends here"]
        for number, name in enumerate(names):
            self.add(name)
            self.keyreel("roblox", "record", f"game/moves/{name}", number + 1, *GROUP)
        self.publish()
        self.assertEqual(self.module(), {name: f"rbxassetid://{number + 1}" for number, name in enumerate(names)})

    def test_it_waits_as_long_as_a_429_asks_and_gets_past_a_passing_fault(self):
        self.add("hop")
        self.cloud.replies["POST"] = [(429, {}, ("Retry-After", 2)), (500, {})]
        self.cloud.replies["GET"] = [(429, {}, ("x-ratelimit-remaining", 0), ("x-ratelimit-reset", 1)), (429, {})]
        self.publish("--uploads-per-minute", 60)
        self.assertEqual((self.cloud.names(), self.module()), (["hop"], self.newest_ids()))
        for gap, least in zip(self.cloud.gaps("POST") + self.cloud.gaps("GET"), (2, 1, 1, 1), strict=True):
            self.assertGreaterEqual(gap, least)

    def test_a_failure_is_reported_and_keeps_its_old_id_while_the_rest_go_on(self):
        self.add("broken")
        self.publish()
        old = self.module()
        for name in ("bad", "broken", "good", "rude"):
            self.add(name, 2)
        self.cloud.replies["POST"] = [(400, {"code": 400, "message": "Failed to parse the file"})]
        self.cloud.errors["broken"] = "Unreadable\x1b[2J"
        self.cloud.moderation.update(rude="MODERATION_STATE_REJECTED", good="Reviewing")
        said = self.publish(status=1)
        for text in ("bad: Roblox refused it (HTTP 400: Failed to parse", "broken: Roblox made no asset of it: Unread",
                     "rude: Roblox's moderation rejected", "good: Roblox is still reviewing", "3 failed, 1 published"):
            self.assertIn(text, said)
        self.assertNotIn("\x1b", said)
        self.assertEqual(self.module(), {**old, "good": self.newest_ids()["good"]})

        self.cloud.errors.clear()
        self.assertIn("1 failed, 2 published, 1 unchanged", self.publish(status=1))
        self.assertEqual(self.cloud.names(), ["broken", "broken", "good", "rude", "bad", "broken"])

    def test_a_slow_operation_is_collected_later_or_sent_again_if_roblox_forgot_it(self):
        self.add("lost")
        self.add("slow")
        self.cloud.slow.update(("lost", "slow"))
        self.assertIn("slow: Roblox is still working on it", self.publish("--wait", "1s", status=1))
        self.assertEqual((self.module(), self.json("roblox", "ids", "game")["ids"]), ({}, []))
        self.cloud.slow.clear()
        self.cloud.forgotten.add(self.cloud.uploads[0].path)
        self.publish()
        self.assertEqual((self.cloud.names(), self.module()), (["lost", "slow", "lost"], self.newest_ids()))

    def test_after_an_interruption_or_a_kill_nothing_is_uploaded_twice(self):
        names = ["a", "b", "c"]
        for name in names:
            self.add(name)
        self.cloud.slow.update(names)
        for recorded, (stop, status) in enumerate(((signal.SIGINT, 1), (signal.SIGKILL, -signal.SIGKILL)), start=1):
            process = self.start("keyreel", "roblox", "publish", "game/moves", *GROUP, "--uploads-per-minute", 2)
            wait_until(lambda: self.keyreel("changes", "game")[0].count("operations/") == recorded)
            process.send_signal(stop)
            said = "".join(process.communicate(timeout=30))
            self.assertEqual(process.returncode, status, said)
            if stop == signal.SIGINT:
                self.assertIn("3 clips went unpublished", said)
        self.cloud.slow.clear()
        self.publish()
        self.assertEqual((self.cloud.names(), self.module()), (names, self.newest_ids()))

    def test_a_wrong_key_stops_it_at_once_and_is_not_shown(self):
        self.add("a")
        self.add("b")
        self.env["KEYREEL_ROBLOX_API_KEY"] = "another-key"
        said = self.publish(status=1)
        self.assertIn("Roblox refused the key", said)
        self.assertIn("1 failed, 1 untried", said)
        self.assertNotIn("another-key", said)
        self.assertEqual(len(self.cloud.requests), 1)

    def test_the_key_follows_no_redirect_and_no_path_that_a_reply_gives(self):
        self.add("a")
        self.add("b")
        self.cloud.replies["POST"] = [(307, {}, ("Location", self.cloud.endpoint + "/v1/assets")),
                                      (200, {"path": "operations/../assets"})]
        self.assertIn("2 failed", self.publish(status=1))
        self.assertEqual([method for method, _ in self.cloud.requests], ["POST", "POST"])

    def test_a_clip_that_fails_has_its_owners_earlier_id_or_none(self):
        self.add("hop")
        self.publish()
        first = self.module()
        self.add("hop", 2)
        self.env["KEYREEL_ROBLOX_API_KEY"] = "another-key"
        self.publish(owner=("--group", 2), status=1)
        self.assertEqual(self.module(), {})
        self.publish(status=1)
        self.assertEqual(self.module(), first)

    def test_a_clip_that_no_avatar_could_play_is_warned_of(self):
        self.add("hop")
        self.keyreel("upload", self.write("raw.bvh", bvh()), "--name", "game/moves/raw")
        said = self.publish("--dry-run")
        self.assertIn("raw: it is not on a Roblox rig", said)
        self.assertNotIn("hop: it is not", said)

    def test_mistakes_are_refused_before_anything_is_uploaded(self):
        self.add("hop")
        self.assertIn("--user or --group", self.publish(owner=(), status=2))
        self.assertIn("--user or --group", self.publish("--user", 1, status=2))
        self.assertIn("not a Roblox ID", self.publish(owner=("--group", "devs"), status=2))
        self.assertIn("from 1 to 120", self.publish("--uploads-per-minute", 121, status=2))
        self.assertIn('has the label "aproved"', self.publish("--label", "aproved", status=4))
        self.assertIn("nowhere/A.luau", self.publish("-o", "nowhere/A.luau", status=1))
        self.assertIn("not replaced", self.publish("-o", self.write("Game.luau", "print(1)"), status=1))
        self.fails(2, "not a Roblox ID", "roblox", "record", "game/moves/hop", "12x", *GROUP)
        self.env["KEYREEL_TOKEN"] = self.json("user", "add", "root", "--admin")["secret"]
        reader = self.json("user", "add", "reader")["secret"]
        self.keyreel("role", "reader", "game", "reader")
        self.env["KEYREEL_ROBLOX_ENDPOINT"] = self.cloud.endpoint.replace("http:", "ftp:")
        self.assertIn("not an address that a key may go to", self.publish(status=1))
        self.env.update(KEYREEL_ROBLOX_ENDPOINT=self.cloud.endpoint, KEYREEL_TOKEN=reader)
        self.assertIn("could not be recorded", self.publish(status=1))
        self.assertEqual((self.cloud.requests, (self.folder / "Game.luau").read_text()), ([], "print(1)"))


if __name__ == "__main__":
    unittest.main()

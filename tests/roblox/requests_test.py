import math
import os
import random
import unittest
from pathlib import Path

from models import dog, keyframe, node, wag
from studio import DOG, ROOT, SAVES, WAG, PluginTest, lua, main

CORPUS = Path(os.environ.get("KEYREEL_CORPUS", ROOT.parent / "shared/corpus")) / "roblox"


def padded(tail=1):
    """A clip that takes three parts."""
    sequence = wag(tail=tail)
    sequence["children"] += [node("Folder", "Notes", attributes={"Text": "x" * 100_000}) for _ in range(20)]
    return sequence


def poses(sequence):
    return [(round(key["properties"]["Time"] * 30), it["properties"]["Name"], it["properties"]["CFrame"])
            for key in sequence["children"] for it in key["children"][0]["children"]]


class Sizes(PluginTest):
    def test_a_take_of_several_megabytes_goes_in_parts_and_comes_back(self):
        # Long names reach the size with fewer instances, which are slow in the fake.
        numbers, limbs = random.Random(1), {f"Limb{index:090}": index for index in range(40)}

        def pose():
            angle = numbers.uniform(-1, 1)
            cos, sin = math.cos(angle), math.sin(angle)
            return [round(numbers.random(), 4), 0, 0, cos, -sin, 0, sin, cos, 0, 0, 0, 1]
        take = node("KeyframeSequence", "Take", *(keyframe(frame / 30, {limb: pose() for limb in limbs})
                                                  for frame in range(500)))
        self.studio.add(["Workspace"], [dog(take, name="Centipede", limbs=limbs)])
        self.assertIn("Take was saved as zoo/Take@1", self.studio.save(["Workspace", "Centipede", "Take"]))
        sizes = [it["size"] for it in self.studio.requests()]
        self.assertGreater(sum(sizes), 3_000_000)
        self.assertLess(max(sizes), 1_000_000)
        self.studio.fetch("Insert", "zoo/Take")
        back = poses(self.studio.tree(["ServerStorage", "Keyreel", "Take"]))
        self.assertEqual([it[:2] for it in back], [it[:2] for it in poses(take)])
        self.assertLess(max(abs(a - b) for it, sent in zip(back, poses(take)) for a, b in zip(it[2], sent[2])), 1e-4)

    def lose_first_replies(self):
        self.studio.run("local seen = {} function http.meddle(options, send) local reply = send(options) "
                        "local key = options.Url:gsub('parts[/=][^?&]*', '') "
                        "if options.Body and not seen[key] then seen[key] = true error('HttpError: Timedout', 0) end "
                        "return reply end")

    def test_lost_replies_make_one_version_whole_or_in_parts(self):
        self.lose_first_replies()
        self.assertIn("Wag was saved as zoo/Wag@1", self.studio.save(WAG))
        self.studio.run(f"find({lua(WAG)}):Destroy()")
        self.studio.add(SAVES, [padded(tail=2)])
        self.assertIn("Wag was saved as zoo/Wag@2", self.studio.save(WAG))
        self.assertEqual((len(self.versions("zoo/Wag")), self.stored_slides("zoo/Wag")), (2, (2, 0)))

    def test_the_parts_of_a_refused_upload_are_deleted_and_a_merge_sends_them_again(self):
        self.studio.run(f"find({lua(WAG)}):Destroy()")
        self.studio.add(SAVES, [padded()])
        self.studio.save(WAG)
        self.keyreel("set", "zoo/Wag", "loop=false")
        self.studio.slide(WAG, "Ear", 2)
        self.assertIn("Merge the two?", self.studio.save(WAG))
        last = self.studio.requests()[-1]
        self.assertEqual((last["method"], last["code"] // 100), ("DELETE", 2))
        self.assertIn("Wag was merged as zoo/Wag@3", self.studio.press("Merge"))
        self.assertEqual(self.stored_slides("zoo/Wag"), (1, 2))
        self.assertIs(self.studio.tree(WAG)["properties"]["Loop"], False)

    @unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
    def test_files_that_studio_saved_arrive_as_the_command_line_stores_them(self):
        for name in "crunchyroll_walk", "crunchyroll_orange_justice", "roavatar_armSwingCurveAnim":
            path = CORPUS / f"{name}.rbxm"
            self.studio.run(f"engine.saved_bytes = {lua(path.read_bytes())}")
            self.studio.add(SAVES, [wag(name=name)])
            self.assertIn("was saved", self.studio.save(SAVES + [name]))
            (direct,) = self.json("upload", path, "--name", f"direct/{name}", "--clip-index", 0)["assets"]
            self.assertEqual(self.versions(f"zoo/{name}")[0]["digest"], direct["digest"])


class Pace(PluginTest):
    def test_threads_together_send_240_requests_a_minute_and_no_fewer(self):
        times = self.studio.run("""
            local pacer, times, start = engine.require(engine.script.pacer).new(scheduler), {}, scheduler.now()
            for thread = 1, 3 do scheduler.spawn(function()
              for _ = 1, 400 do
                pacer:take()
                table.insert(times, scheduler.now() - start)
                scheduler.sleep(thread / 100)
              end
            end) end
            scheduler.run_until(scheduler.idle)
            return times""")
        self.assertEqual(len(times), 1200)
        self.assertGreater(min(late - early for early, late in zip(times, times[240:])), 59)
        self.assertLess(times[-1], 5 * 60)

    def test_every_request_of_the_panel_is_paced(self):
        self.studio.run("for _ = 1, 520 do assert(press('Connect'):find('^Connected')) end")
        times = [it["time"] for it in self.studio.requests()]
        self.assertGreater(times[500] - times[0], 119)

    def test_a_server_that_limits_its_rate_is_asked_again_when_it_says(self):
        self.studio.fill("Token", self.add_users("--max-rate", "1"))
        self.studio.run("scheduler.skips = false")
        for _ in range(20):
            self.assertIn("Connected", self.studio.press("Connect"))
            log = self.studio.requests()
            if refused := [pair for pair in zip(log, log[1:]) if pair[0]["code"] == 429]:
                break
        self.assertTrue(refused)
        for refusal, retry in refused:
            self.assertGreater(retry["time"] - refusal["time"], int(refusal["retry_after"]) - 0.01)

    def refuse(self, count, seconds):
        busy = {"StatusCode": 503, "Body": '{"error": {"message": "Busy."}}', "Headers": {"Retry-After": str(seconds)}}
        self.studio.run("http.log = {} function http.meddle(options, send) "
                        f"return #http.log > {count} and send(options) or {lua(busy)} end")
        return self.studio.press("Connect"), [it["time"] for it in self.studio.requests()]

    def test_retry_after_is_waited_out_but_not_for_ever(self):
        status, times = self.refuse(2, 40)
        self.assertIn("Connected", status)
        self.assertGreater(times[2] - times[0], 79.9)
        status, times = self.refuse(99, 3600)
        self.assertEqual((status, len(times)), ("Error: Busy. Try again in 3600 seconds.", 1))
        status, times = self.refuse(99, 1)
        self.assertEqual((status, len(times)), ("Error: Busy.", 6))

    def test_studios_own_limit_is_waited_out_and_its_refusal_is_not(self):
        self.studio.run("function http.meddle(options, send) "
                        "return #http.log > 1 and send(options) or error('Number of requests exceeded limit', 0) end")
        self.assertIn("Connected", self.studio.press("Connect"))
        first, second = self.studio.requests()
        self.assertGreater(second["time"] - first["time"], 29.9)
        self.studio.run("function http.meddle() error('permission denied', 0) end")
        self.assertIn("Plugin Management", self.studio.press("Connect"))
        self.assertEqual(len(self.studio.requests()), 3)


class Logins(PluginTest):
    def test_a_token_is_kept_in_the_settings_alone_until_it_is_forgotten(self):
        token = self.add_users()
        self.assertIn("needs a token", self.studio.save(WAG))
        self.studio.fill("Token", f" {token}\r\n")
        self.assertEqual(self.studio.press("Connect"), f"Connected to {self.url} as lead.")
        self.assertEqual(self.studio.text("Token"), "")
        self.studio.restart()
        self.assertIn("Wag was saved as zoo/Wag@1", self.studio.save(WAG))
        self.assertEqual(self.versions("zoo/Wag")[0]["author"], "lead")
        self.assertIn(token, str(self.studio.run("return engine.settings")))
        self.assertNotIn(token, str([self.studio.tree([]), [it["url"] for it in self.studio.requests()]]))
        self.studio.press("Forget token")
        self.assertNotIn(token, str(self.studio.run("return engine.settings")))
        self.assertIn("needs a token", self.studio.press("Connect"))

    def test_a_wrong_token_is_not_kept_and_a_reader_may_insert_but_not_save(self):
        self.upload("zoo/wag", wag(tail=3))
        self.add_users()
        token = self.json("user", "add", "guest")["secret"]
        self.keyreel("role", "guest", "zoo", "reader")
        self.studio.fill("Token", token)
        self.studio.press("Connect")
        for wrong, cause in (token[:-4] + "0000", "did not accept the token"), ("a\nHost: b", "that is not a token"):
            self.studio.fill("Token", wrong)
            self.assertIn(cause, self.studio.press("Connect"))
        self.assertIn("Inserted zoo/wag@1", self.studio.fetch("Insert", "zoo/wag", DOG))
        self.studio.slide(SAVES + ["Wag (2)"], "Ear", 1)
        self.assertRegex(self.studio.save(SAVES + ["Wag (2)"]), r"^Error: Wag \(2\): .*writer")

    def test_a_token_goes_to_no_other_server_and_never_unencrypted(self):
        token = self.add_users()
        self.studio.fill("Token", token)
        self.studio.press("Connect")
        self.start_server(".second")
        self.point(self.studio)
        self.studio.run("http.log = {}")
        self.assertIn("as studio_user", self.studio.press("Connect"))
        self.studio.fill("Server", "http://anim.example:7534")
        self.studio.fill("Token", token)
        self.assertIn("is not encrypted, so the token was not sent", self.studio.press("Connect"))
        self.assertEqual([it.get("authorization") for it in self.studio.requests()], [None])

    def test_an_address_is_taken_as_it_is_typed_or_pasted(self):
        self.studio.run("function http.meddle() return {StatusCode = 200, Headers = {}, Body = '<html>'} end")
        for typed, address in {" 127.0.0.1:7534/ ": "http://127.0.0.1:7534", "[::1]:80": "http://[::1]:80",
                               "Anim.Example:7534": "https://anim.example:7534",
                               "HTTPS://anim.example/Reel/#keyreel://1": "https://anim.example/Reel"}.items():
            self.studio.fill("Server", typed)
            self.assertIn("and not as Keyreel does", self.studio.press("Connect"))
            self.assertEqual(self.studio.requests()[-1]["url"], address + "/v1/me")
        for typed in "", "ftp://anim.example", "localhost:1@anim.example", "two words":
            self.studio.fill("Server", typed)
            self.assertIn("is not a server's address", self.studio.press("Connect"))

    def test_a_server_that_is_down_is_named_and_ends_a_save_of_many(self):
        self.stop_server()
        self.studio.add(SAVES, [wag(name="Second")])
        self.assertRegex(self.studio.save(WAG, SAVES + ["Second"]),
                         rf"^Error: Wag: Studio could not reach {self.url} .*\nThe rest of the selection was not saved")
        self.assertEqual(len(self.studio.requests()), 3)


if __name__ == "__main__":
    main()

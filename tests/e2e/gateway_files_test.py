"""Files through the HTTP gateway, both ways."""
import json
import shutil
import unittest
from urllib.parse import quote, unquote

import harness
from harness import bvh
from http_harness import GatewayTest, asset
from takes import take


class PlainData(GatewayTest):
    def peak(self):
        with open(f"/proc/{self.server.pid}/status") as status:
            return next(1024 * int(line.split()[1]) for line in status if line.startswith("VmHWM"))

    def test_a_long_clip_takes_memory_in_proportion_to_its_json(self):
        self.upload(body=take(frames=6000))
        before = self.peak()
        reply = self.ok("GET", asset("hero/walk", "/data"))
        self.assertLess(self.peak() - before, 8 * len(reply.body))
        tracks = reply.json["content"]["clip"]["tracks"]
        [hips] = [it["keys"] for it in tracks if (it["joint"], it["channel"]) == ("Hips", "CHANNEL_TRANSLATION")]
        self.assertEqual((hips["values"][-3:], hips["inTangents"]), ([59.99, 0.9, 0], []))

    def test_what_is_fetched_goes_back_unchanged_under_a_bare_number(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("upload", "walk.keyreel", "--name", "hero/walk")
        content = self.ok("GET", asset("hero/walk", "/data")).json["content"]
        destination = {"publish": {"name": "hero/walk", "base": "1@1", "exact": True}}
        receipt = self.ok("POST", "/v1/data", {"destination": destination, "content": content}).json["receipt"]
        self.assertEqual(receipt["outcome"], "OUTCOME_UNCHANGED")

    def test_a_list_may_have_commas(self):
        self.upload(body=take(), exclude="LeftArm,RightArm")
        joints = self.ok("GET", asset("hero/walk", "/data")).json["content"]["skeleton"]["joints"]
        self.assertEqual([it["name"] for it in joints if "Arm" in it["name"]], [])


class Downloads(GatewayTest):
    def download(self, name, format, **query):
        return self.write(f"download.{format}", self.ok("GET", asset(name, "/content"), format=format, **query).body)

    def test_every_format_is_the_file_that_the_command_line_writes(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("upload", "walk.keyreel", "--name", "hero/walk")
        self.keyreel("create", "composite", "hero/walk", "hero/walk", "--name", "hero/twice")
        formats = self.ok("GET", "/v1/formats").json["write"]
        self.assertLessEqual({"glb", "gltf", "fbx", "bvh", "rbxm", "rbxmx", "keyreel", "krc", "json"}, set(formats))
        cases = [("hero/twice" if format == "json" else "hero/walk", format, {}, []) for format in formats]
        cases += [("hero/twice", "glb", {}, []), ("hero/twice", "krc", {"platform": "mobile"}, ["--platform=mobile"]),
                  ("hero/walk", "glb", {"mesh": "false"}, ["--no-mesh"]),
                  ("hero/walk", "bvh", {"unit": "0.0254"}, ["--unit=0.0254"]),
                  ("hero/walk", "krc", {"platform": "mobile"}, ["--platform=mobile"])]
        for name, format, query, flags in cases:
            with self.subTest(name=name, format=format, query=query):
                self.keyreel("get", name, "-o", f"own.{format}", *flags)
                self.assertEqual((self.folder / self.download(name, format, **query)).read_bytes(),
                                 (self.folder / f"own.{format}").read_bytes())

    def test_numbers_versions_labels_names_and_previews_all_download(self):
        self.upload(body=bvh(100))
        self.upload(body=bvh(200))
        self.keyreel("label", "hero/walk@1", "approved")
        preview = self.json("register", self.write("p.bvh", bvh(300)))["id"]
        for name, reach in (("1", 200), ("1@1", 100), ("1@approved", 100), ("hero/walk@1", 100), (preview, 300)):
            self.assertEqual(self.reach(self.download(name, "glb")), reach, name)

    def test_an_etag_holds_until_the_content_or_the_label_moves(self):
        self.upload()
        self.keyreel("label", "hero/walk", "approved")
        paths = [asset(name, "/content") for name in ("1", "1@approved", "1@1")]
        replies = [self.ok("GET", path, format="glb") for path in paths]

        def codes():
            return [self.send("GET", path, None, {"If-None-Match": f'"other", W/{reply.headers["ETag"]}'},
                              format="glb").code for path, reply in zip(paths, replies)]

        self.assertEqual(["immutable" in reply.headers["Cache-Control"] for reply in replies], [False, False, True])
        self.assertEqual(codes(), [304, 304, 304])
        self.upload(body=bvh(200))
        self.assertEqual(codes(), [200, 304, 304])
        self.keyreel("label", "hero/walk@2", "approved")
        self.assertEqual(codes(), [200, 200, 304])
        self.keyreel("rm", "hero/walk")
        self.assertEqual(codes()[0], 404)

    def test_a_file_is_converted_once_and_head_gives_only_its_size(self):
        self.upload()
        size = len(self.ok("GET", "/v1/assets/1/content", format="glb").body)
        before = self.metric("keyreel_conversions_total")
        head = self.ok("HEAD", "/v1/assets/1@1/content", format="GLB")
        self.assertEqual((head.body, int(head.headers["Content-Length"])), (b"", size))
        self.assertEqual(self.metric("keyreel_conversions_total"), before)

    def test_a_name_stays_text_in_the_headers_and_losses_are_told(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("upload", "walk.keyreel", "--name", 'hero/grüß "x"; a=b%0d')
        reply = self.ok("GET", "/v1/assets/1/content", format="bvh")
        self.assertEqual(reply.headers["Content-Disposition"],
                         'attachment; filename="gr____ _x__ a=b_0d.bvh"; '
                         "filename*=UTF-8''" + quote("grüß _x_; a=b%0d.bvh", safe=""))
        self.assertEqual(reply.headers["Keyreel-Id"], "keyreel://1@1")
        warnings = json.loads(unquote(reply.headers["Keyreel-Warnings"]))
        self.assertTrue(any("mesh" in warning for warning in warnings), warnings)
        self.assertNotIn("/keyreel-", "".join(warnings))

    def test_mistakes_have_their_status_and_way_out(self):
        store = self.upload()["info"]["store"]
        self.refused(404, "99", "GET", "/v1/assets/99/content", format="glb")
        self.refused(400, "Use one of glb", "GET", "/v1/assets/1/content", format="../dae")
        self.refused(400, "it is missing", "GET", "/v1/assets/1/content")
        self.refused(400, "Did you mean format?", "GET", "/v1/assets/1/content", fromat="glb")
        self.refused(400, "unit", "GET", "/v1/assets/1/content", format="bvh", unit=0)
        self.refused(404, "%2F", "GET", "/v1/assets/hero/walk/content", format="glb")
        self.refused(409, "another store", "GET", "/v1/assets/1/content", format="glb", store="00")
        self.ok("GET", "/v1/assets/1/content", format="glb", store=store)

    def test_a_folder_is_the_character_that_the_command_line_exports(self):
        for name, reach in (("walk", 100), ("combat/jab", 200), ("draft", 300)):
            self.upload(f"hero/moves/{name}", bvh(reach))
        for name in ("walk", "combat/jab"):
            self.keyreel("label", f"hero/moves/{name}", "approved")
        self.keyreel("export", "hero/moves", "--label", "approved", "--for", "godot", "-o", "moves.glb")
        path, query = "/v1/folders/hero%2Fmoves/content", {"format": "glb", "label": "approved", "for": "godot"}
        reply = self.ok("GET", path, **query)
        self.assertEqual(reply.body, (self.folder / "moves.glb").read_bytes())
        self.assertIn("draft", unquote(reply.headers["Keyreel-Warnings"]))
        self.assertEqual(self.ok("GET", path, part="settings", **query).body, (self.folder / "moves.json").read_bytes())
        self.refused(404, "no clips", "GET", path, format="glb", label="final")


class Uploads(GatewayTest):
    def parts(self, data, size=200):
        parts = self.ok("POST", "/v1/parts", data[:size]).json["id"]
        for offset in range(size, len(data), size):
            self.ok("PUT", f"/v1/parts/{parts}", data[offset:offset + size], offset=offset)
        return parts

    def test_every_format_gets_the_digest_that_the_command_line_gives_it(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        shutil.copy(harness.ROOT / "tests/fuzz/arm.dae", self.folder / "walk.dae")
        for format in ("glb", "gltf", "fbx", "bvh", "rbxm", "rbxmx", "keyreel", "krc", "dae"):
            with self.subTest(format):
                file = f"walk.{format}"
                if not (self.folder / file).exists():
                    self.keyreel("convert", "walk.keyreel", "-o", file)
                mesh = format != "dae"
                own = self.json("upload", file, "--name", f"own-{format}/walk", *([] if mesh else ["--no-mesh"]))
                sent = self.ok("POST", "/v1/upload", (self.folder / file).read_bytes(), name=f"sent-{format}/walk",
                               filename=file.upper(), mesh=mesh).json
                self.assertEqual([it["info"]["digest"] for it in sent["assets"]],
                                 [it["digest"] for it in own["assets"]])

    def test_a_composed_asset_uploads_as_json(self):
        self.upload()
        self.keyreel("create", "composite", "hero/walk", "hero/walk", "-o", "twice.json")
        body = (self.folder / "twice.json").read_bytes()
        self.assertAlmostEqual(self.upload("hero/twice", body, "twice.json")["info"]["duration"], 0.4)
        preview = self.ok("POST", "/v1/register", body, filename="twice.json").json["assets"][0]["info"]["id"]
        self.assertEqual(self.reach(preview), 100)

    def test_options_provenance_and_a_folders_memory_are_obeyed(self):
        receipt = self.upload(filename="C:\\takes\\walk.bvh", unit=0.02, message="<b>first</b>",
                              headers={"Keyreel-User": "j%C3%BCrgen"})
        provenance = receipt["info"]["provenance"]
        self.assertEqual([provenance[key] for key in ("author", "message", "sourcePath")],
                         ["jürgen", "<b>first</b>", "walk.bvh"])
        self.assertEqual(self.reach("hero/walk"), 200)
        self.keyreel("folder", "hero/inches", "--unit", 0.03)
        self.upload("hero/inches/walk")
        self.assertEqual(self.reach("hero/inches/walk"), 300)
        bound = self.upload("hero/bound", bvh(joint="rig:Arm"), skeleton="1", unit=0.02)
        self.assertEqual(bound["info"]["skeleton"], receipt["info"]["skeleton"])

    def test_several_clips_go_under_the_name_unless_one_is_picked(self):
        self.upload("old/moves/walk", bvh(100))
        self.upload("old/moves/run", bvh(200))
        self.keyreel("export", "old/moves", "-o", "both.glb")
        body = (self.folder / "both.glb").read_bytes()
        stored = self.ok("POST", "/v1/upload", body, name="hero/moves", filename="both.glb", request_id="once").json
        self.assertEqual([it["info"]["name"] for it in stored["assets"]], ["hero/moves/run", "hero/moves/walk"])
        self.upload("hero/run", body, "both.glb", clip="run")
        self.assertEqual(self.reach("hero/run"), 200)
        self.refused(400, "walk", "POST", "/v1/register", body, filename="both.glb")

        self.keyreel("lock", "hero/moves/run")
        partly = self.ok("POST", "/v1/upload", body, {"Keyreel-User": "other"}, name="hero/moves", filename="both.glb",
                         import_uniform_scale=2).json
        self.assertEqual([it["name"] for it in partly["failed"]], ["hero/moves/run"])

    def test_a_stale_base_is_a_conflict_that_merge_settles_and_a_dry_run_stores_nothing(self):
        self.upload()
        self.keyreel("set", "hero/walk", "loop=true")
        query = {"name": "hero/walk", "filename": "walk.bvh", "base": "1@1"}
        self.refused(409, "version 2", "POST", "/v1/upload", bvh(200), **query)
        self.ok("POST", "/v1/upload", bvh(200), merge="true", dry_run="true", **query)
        self.assertEqual(self.reach("hero/walk"), 100)
        self.ok("POST", "/v1/upload", bvh(200), merge="true", **query)
        self.assertEqual(self.reach("hero/walk"), 200)
        self.assertTrue(self.json("inspect", "hero/walk")["clips"][0]["loop"])

    def test_another_tools_edit_of_a_roblox_clip_returns_to_its_rig(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("retarget", "walk.keyreel", "--to", "r15", "-o", "walk.rbxm")
        first = self.upload(body=(self.folder / "walk.rbxm").read_bytes(), filename="walk.rbxm")
        self.keyreel("get", "hero/walk", "-o", "edit.fbx")
        second = self.upload(body=(self.folder / "edit.fbx").read_bytes(), filename="edit.fbx")
        self.assertEqual(second["info"]["skeleton"], first["info"]["skeleton"])

    def test_parts_are_joined_survive_a_repeat_refuse_a_gap_and_go_when_used(self):
        data = bvh(frames=50).encode()
        parts = self.parts(data[:400])
        self.assertEqual(self.ok("PUT", f"/v1/parts/{parts}", data[200:600], offset=200).json["size"], 600)
        self.refused(409, "only 600 bytes", "PUT", f"/v1/parts/{parts}", data[700:], offset=700)
        self.refused(409, "other bytes", "PUT", f"/v1/parts/{parts}", data[600:], offset=0)
        self.ok("PUT", f"/v1/parts/{parts}", data[600:], offset=600)
        self.refused(400, "not both", "POST", "/v1/register", data, filename="a.bvh", parts=parts)
        self.ok("POST", "/v1/upload", name="hero/walk", filename="a.bvh", parts=parts)
        self.assertEqual(self.reach("hero/walk"), 100)
        self.refused(404, "Send them again", "DELETE", f"/v1/parts/{parts}")

    def test_side_files_are_found_and_no_name_reaches_outside(self):
        self.keyreel("convert", self.write("a.bvh", bvh()), "-o", "a.glb")
        glb = (self.folder / "a.glb").read_bytes()
        size = int.from_bytes(glb[12:16], "little")
        gltf, buffer = json.loads(glb[20:20 + size]), glb[28 + size:]

        def naming(uri):
            gltf["buffers"][0]["uri"] = uri
            return json.dumps(gltf)

        self.upload(body=naming("data/keys.bin"), filename="a.gltf", side=self.parts(buffer) + ":data/keys.bin")
        self.assertEqual(self.reach("hero/walk"), 100)
        outside = self.folder / self.write("outside.bin", buffer)
        for uri in ("keys.bin", str(outside), "../errand"):
            self.refused(400, "a.gltf", "POST", "/v1/register", naming(uri), filename="a.gltf")
        self.refused(400, "not a file's name", "POST", "/v1/register", naming("keys.bin"), filename="a.gltf",
                     side=self.parts(buffer) + ":../keys.bin")
        self.refused(400, "skeleton", "POST", "/v1/register", bvh(), filename="a.bvh", skeleton=self.folder / "a.glb")

    def test_a_bad_file_is_named_and_leaves_nothing_behind(self):
        (self.folder / "work").mkdir()
        self.env["TMPDIR"] = str(self.folder / "work")
        self.start_server(".other")
        reply = self.refused(400, "run.bvh:", "POST", "/v1/upload", bvh().replace("OFFSET 0 100", "OFFSET 0 x"),
                             name="hero/run", filename="run.bvh")
        self.assertTrue(reply.json["error"]["message"].startswith("run.bvh:"))
        self.refused(400, "empty", "POST", "/v1/upload", name="hero/run", filename="run.bvh")
        self.refused(400, ".exe", "POST", "/v1/upload", "MZ", name="hero/run", filename="run.exe")
        self.refused(400, "filename", "POST", "/v1/upload", bvh(), name="hero/run")
        self.assertEqual(self.json("ls")["assets"], [])
        self.assertEqual(list((self.folder / "work").iterdir()), [])

    def test_plain_messages_come_back_as_they_went(self):
        self.upload()
        content = self.ok("GET", "/v1/assets/1/data").json["content"]
        self.assertNotIn("loop", content["clip"].get("settings", {}))
        self.assertNotIn("clipIndex", self.ok("GET", "/v1/assets/1").json["info"]["provenance"]["importOptions"])
        body = json.dumps({"destination": {"publish": {"name": "hero/copy"}}, "content": content}).encode()
        receipt = self.ok("POST", "/v1/data", parts=self.parts(b"\xef\xbb\xbf" + body, 999)).json["receipt"]
        self.assertEqual(receipt["info"]["digest"], self.ok("GET", "/v1/assets/1").json["info"]["digest"])
        self.refused(400, "not a UploadRequest", "POST", "/v1/data", '{"content": ' * 500)


class Converter(GatewayTest):
    def replace_converter(self, script):
        """Serves from a copy of the server that has this beside it as keyreel-convert."""
        shutil.copy(harness.BIN / "keyreel-server", self.folder)
        (self.folder / self.write("keyreel-convert", f"#!/bin/sh\n{script}\n")).chmod(0o755)
        real, harness.BIN = harness.BIN, self.folder
        try:
            return self.start_server(".other", "--convert-time", "1s")
        finally:
            harness.BIN = real

    def test_the_server_outlives_one_that_crashes(self):
        self.replace_converter("kill -SEGV $$")
        self.refused(500, "signal 11", "POST", "/v1/register", bvh(), filename="a.bvh")
        self.ok("GET", "/healthz")

    def test_one_that_hangs_is_stopped(self):
        self.replace_converter("exec /bin/sleep 100")
        self.refused(400, "convert_time", "POST", "/v1/register", bvh(), filename="a.bvh")

    def test_one_that_needs_too_much_memory_is_stopped(self):
        self.start_server(".other", "--convert-memory", "128MiB")
        self.refused(400, "convert_memory", "POST", "/v1/register", bvh(frames=3_000_000), filename="a.bvh")


if __name__ == "__main__":
    unittest.main()

"""The one-file Python client, against a real server, and against stand-ins for what a real one rarely does."""
import ast
import base64
import contextlib
import http.server
import json
import os
import re
import socket
import struct
import sys
import threading
import unittest
import urllib.parse
from unittest import mock

from harness import ROOT, ProgramTest, bvh

sys.path.insert(0, str(ROOT / "client/python"))
import keyreel  # noqa: E402


def slide(reach):
    keys = {"times": [0, 1], "values": [0, -0.0, 0, reach, 0, 0]}
    return {"skeleton": {"joints": [{"name": "Hips"}]},
            "clip": {"tracks": [{"joint": "Hips", "channel": "CHANNEL_TRANSLATION", "keys": keys}]}}


class GatewayTest(ProgramTest):
    def start_server(self, data=".data", *flags, **options):
        server = super().start_server(data, "--http", "127.0.0.1:0", *flags, **options)
        self.http = server.stdout.readline().removeprefix("http on ").strip()
        self.client = keyreel.Client("http://" + self.http, user="Zoë")
        return server

    def file(self, name, content):
        return self.folder / self.write(name, content)

    @contextlib.contextmanager
    def relay(self, treat):
        """An address that passes requests on. `treat(request, forward)` gives a reply, or None to hang up."""
        def answer(request):
            def forward():
                with contextlib.closing(http.client.HTTPConnection(self.http)) as connection:
                    headers = {**request.headers, "Host": self.http}
                    connection.request(request.command, request.path, request.body, headers)
                    reply = connection.getresponse()
                    return reply.status, {}, reply.read()
            return treat(request, forward)
        with stand_in(answer) as (url, requests):
            yield url, requests


@contextlib.contextmanager
def stand_in(answer):
    """Gives a local server's address, and the list of what it has been asked."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def serve(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(self)
            reply = answer(self)
            if reply:
                self.send_response(reply[0])
                for name, value in {**reply[1], "Content-Length": len(reply[2])}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(reply[2])

        do_GET = do_POST = do_PUT = do_DELETE = do_CONNECT = serve

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


class LibraryTest(GatewayTest):
    def test_an_upload_is_what_the_command_line_sees_and_comes_back_as_a_file(self):
        name = "hero/歩く & 100% #1?"
        upload = self.client.upload(self.file("wälk.bvh", bvh(70)), name, message="First & best")
        version = upload.assets[0].version
        self.assertEqual((upload.assets[0].outcome, version.name, version.type, version.number, version.author,
                          version.message), ("new", name, "clip", 1, "Zoë", "First & best"))
        self.assertEqual(self.json("log", name)["versions"][0]["digest"], version.digest)
        download = self.client.save(name, self.folder / "Out.GLB")
        self.assertEqual((download.id, download.digest), (version.id, version.digest))
        self.assertEqual(self.reach("Out.GLB"), 70)
        self.assertEqual(self.client.describe(name + "@1"), version)

    def test_import_options_apply(self):
        self.client.upload(self.file("a.bvh", bvh(10)), "hero/a", unit=0.1)
        self.assertEqual(self.reach("hero/a"), 100)

    def test_a_file_that_is_still_current_is_not_sent_again(self):
        self.client.upload(self.file("a.bvh", bvh(10)), "hero/a")
        first = self.client.fetch("hero/a")
        again = self.client.fetch("hero/a", have=first)
        self.assertEqual(again, first)
        self.assertIs(again.data, first.data)
        self.client.upload(self.file("a.bvh", bvh(20)), "hero/a")
        self.assertNotEqual(self.client.fetch("hero/a", have=first).data, first.data)

    def test_a_file_that_a_revert_brought_back_has_the_new_versions_id(self):
        self.client.upload(self.file("a.bvh", bvh(10)), "hero/a")
        first = self.client.fetch("hero/a")
        self.client.upload(self.file("a.bvh", bvh(20)), "hero/a")
        self.keyreel("revert", "hero/a@1")
        again = self.client.fetch("hero/a", have=first)
        self.assertIs(again.data, first.data)
        self.assertEqual((again.id, again.digest, again.store), (first.id[:-1] + "3", first.digest, first.store))

    def test_edited_data_keeps_its_source_so_that_a_reimport_keeps_the_edit(self):
        self.keyreel("upload", self.write("a.bvh", bvh(10)), "--name", "hero/a", "--unit", "0.1")
        first, content = self.client.fetch_data("hero/a")
        content["clip"]["events"] = [{"name": "Step"}]
        edit = self.client.upload_data(content, "hero/a", base=first.id, message="Step").version
        self.assertEqual((edit.message, edit.info["provenance"]["importVersion"]), ("Step", 1))
        self.write("a.bvh", bvh(20))
        self.keyreel("reimport", "hero/a")
        self.assertEqual(self.reach("hero/a"), 200)

        content["clip"]["events"] = [{"name": "Step"}, {"name": "Hit"}]
        merged = self.client.upload_data(content, "hero/a", base=edit.id, merge=True).version
        self.assertEqual((merged.number, merged.info["provenance"]["importVersion"]), (4, 3))
        self.write("a.bvh", bvh(30))
        self.keyreel("reimport", "hero/a")
        events = self.client.fetch_data("hero/a")[1]["clip"]["events"]
        self.assertEqual((self.reach("hero/a"), {it["name"] for it in events}), (300, {"Step", "Hit"}))

    def test_the_grpc_port_is_an_error_that_says_so(self):
        with self.assertRaisesRegex(keyreel.Invalid, r"^http://[\d.:]+ does not answer in HTTP, and may be the gRPC"):
            keyreel.Client("http://" + self.address).me()

    def test_a_failed_save_leaves_the_old_file(self):
        path = self.file("out/old.glb", "old")
        self.assertRaises(keyreel.NotFound, self.client.save, "hero/none", path)
        self.assertEqual([it.read_text() for it in path.parent.iterdir()], ["old"])

    def test_large_bodies_go_in_parts_no_larger_than_asked(self):
        with self.relay(lambda request, forward: forward()) as (url, requests):
            client = keyreel.Client(url, part_size=100)
            client.upload(self.file("a.bvh", bvh(70, frames=50)), "hero/a")
            client.upload_data(slide(2), "hero/b")
        self.assertEqual(max(len(it.body) for it in requests), 100)
        self.assertEqual((self.reach("hero/a"), self.reach("hero/b")), (70, 200))

    def test_a_refused_upload_takes_its_parts_away(self):
        with self.relay(lambda request, forward: forward()) as (url, requests):
            with self.assertRaisesRegex(keyreel.Invalid, "bad.bvh"):
                keyreel.Client(url, user="Zoë", part_size=100).upload(self.file("bad.bvh", bvh()[:150]), "hero/a")
        part = next(it.path for it in requests if it.command == "PUT").partition("?")[0]
        self.assertRaises(keyreel.NotFound, self.client.call, "PUT", part, {"offset": 150}, {})

    def test_side_files_go_with_a_gltf(self):
        self.keyreel("convert", self.write("a.bvh", bvh(70)), "-o", "a.gltf")
        gltf = json.loads((self.folder / "a.gltf").read_text())
        self.write("keys/a b.bin", base64.b64decode(gltf["buffers"][0]["uri"].partition(",")[2]))
        gltf["buffers"][0]["uri"] = "keys/a%20b.bin"
        self.client.upload(self.file("a.gltf", json.dumps(gltf)), "hero/a", sides=["keys/a b.bin"])
        self.assertEqual(self.reach("hero/a"), 70)

    def test_fetched_data_goes_back_bit_for_bit(self):
        first = self.client.upload_data(slide(0.1), "hero/a").version
        version, content = self.client.fetch_data("hero/a")
        self.assertEqual(version, first)
        self.assertEqual(struct.pack(">f", content["clip"]["tracks"][0]["keys"]["values"][1]), b"\x80\0\0\0")
        self.assertEqual(self.client.upload_data(content, "hero/b", exact=True).version.digest, first.digest)

    def test_a_stale_base_is_a_conflict_until_it_is_merged(self):
        base = self.client.upload(self.file("a.bvh", bvh(10)), "hero/a").assets[0].version.id
        self.keyreel("set", "hero/a", "loop=true")
        path = self.file("a.bvh", bvh(20))
        with self.assertRaisesRegex(keyreel.Conflict, "version 2") as caught:
            self.client.upload(path, "hero/a", base=base)
        self.assertEqual((caught.exception.code, caught.exception.status), (409, "ABORTED"))
        self.client.upload(path, "hero/a", base=base, merge=True)
        self.assertEqual((self.reach("hero/a"), self.json("inspect", "hero/a")["clips"][0]["loop"]), (20, True))
        self.assertEqual([it.number for it in self.client.versions("hero/a")], [3, 2, 1])

    def test_searches_and_lists_follow_their_pages(self):
        for number in range(5):
            self.client.upload_data(slide(number), f"hero/run {number}")
        self.client.upload_data(slide(9), "hero/walk")
        self.keyreel("tag", "hero/run 3", "fast")
        self.assertEqual(sorted(it.name for it in self.client.search("run", type="clip", page_size=2)),
                         [f"hero/run {number}" for number in range(5)])
        self.assertEqual([it.name for it in self.client.search(tags=["fast"])], ["hero/run 3"])
        self.assertEqual([it.name for it in self.client.assets("hero", type="clip")], self.names())

    def test_a_preview_plays_and_makes_no_asset(self):
        for preview in (self.client.register(self.file("a.bvh", bvh(70)), ttl=90).assets[0],
                        self.client.register_data(slide(0.7), ttl=90.5)):
            self.assertRegex(preview.version.id, "^keyreel://preview/")
            self.assertEqual(self.reach(preview.version.id), 70)
        self.assertEqual(self.names(), [])

    def test_a_watcher_sees_each_change_of_a_live_id_and_then_its_end(self):
        key = keyreel.new_live_key()
        id = self.client.register(self.file("a.bvh", bvh(10)), live_key=key, ttl=3).assets[0].version.id
        watch = self.client.watch(id)
        self.assertEqual(next(watch).number, 1)
        later = threading.Timer(0.1, lambda: self.client.register_data(slide(0.2), live_key=key, ttl=1))
        later.start()
        self.assertEqual(next(watch).number, 2)
        later.join()
        self.assertEqual(self.client.fetch_data(id)[1]["clip"]["length"], 1)
        self.assertRaises(keyreel.NotFound, next, watch)

    def test_the_feed_starts_when_it_is_asked_for(self):
        self.client.upload_data(slide(1), "hero/before")
        changes = self.client.changes("hero")
        self.client.upload_data(slide(2), "hero/after")
        self.assertEqual(next(changes)["name"], "hero/after")

    def test_a_lock_keeps_others_out_until_it_is_released(self):
        self.client.upload_data(slide(1), "hero/a")
        lock = self.client.lock("hero/a", ttl=60, message="Feet")
        self.assertEqual((lock.name, lock.owner, lock.message), ("hero/a", "Zoë", "Feet"))
        self.assertEqual(list(self.client.locks("hero")), [lock])
        other = keyreel.Client(self.client.url, user="other")
        self.assertRaisesRegex(keyreel.Conflict, "locked by Zoë", other.upload_data, slide(2), "hero/a")
        self.assertEqual(self.client.unlock("hero/a"), lock)
        self.assertIsNone(self.client.unlock("hero/a"))
        self.assertEqual(other.upload_data(slide(2), "hero/a").outcome, "changed")

    def test_another_stores_id_is_refused(self):
        version = self.client.upload_data(slide(1), "hero/a").version
        self.assertEqual(keyreel.Client(self.client.url, store=version.store).describe(version.id), version)
        self.start_server(".other")
        self.client.upload_data(slide(2), "hero/b")
        self.assertRaises(keyreel.Conflict, keyreel.Client(self.client.url, store=version.store).describe, version.id)

    def test_a_write_whose_answer_was_lost_is_repeated_and_happens_once(self):
        base = self.client.upload_data(slide(1), "hero/a").version.id

        def lose_the_first(request, forward):
            reply = forward()
            if request is not next((it for it in requests if it.command == "POST"), None):
                return reply
            self.client.upload_data(slide(3), "hero/a")

        with self.relay(lose_the_first) as (url, requests):
            receipt = keyreel.Client(url).upload_data(slide(2), "hero/a", base=base)
        self.assertEqual([it.command for it in requests].count("POST"), 2)
        self.assertEqual((receipt.version.number, self.client.describe("hero/a").number), (2, 3))

    def test_a_write_in_parts_whose_answer_was_lost_gets_that_answer(self):
        def lose_the_first_upload(request, forward):
            reply = forward()
            return reply if request is not next((it for it in requests if "/upload" in it.path), None) else None

        with self.relay(lose_the_first_upload) as (url, requests):
            upload = keyreel.Client(url, part_size=100).upload(self.file("a.bvh", bvh(70)), "hero/a")
        self.assertEqual((upload.assets[0].outcome, self.reach("hero/a")), ("new", 70))

    def test_a_studios_server_needs_its_certificate_a_token_and_a_role(self):
        out, _ = self.operate("setup", "--data", ".studio", "--host", "localhost", "--admin", "lead")
        token, certificate = re.search(r"krt_\w+", out)[0], self.folder / ".studio/tls/certificate.pem"
        self.start_server(".studio")
        url = "https://localhost:" + self.http.rpartition(":")[2]
        self.assertRaisesRegex(keyreel.Error, "not trusted", keyreel.Client(url, token).me)
        self.assertRaises(keyreel.Unauthenticated, keyreel.Client(url, certificate=certificate).me)
        self.assertRaises(keyreel.Unauthenticated, keyreel.Client(url, "wrong", certificate=certificate).upload,
                          self.file("big.bvh", b"x" * (4 << 20)), "hero/a")
        self.env.update(KEYREEL_TOKEN=token, KEYREEL_CERTIFICATE=str(certificate),
                        KEYREEL_SERVER="localhost:" + self.address.rpartition(":")[2])
        with stand_in(lambda request: (502, {}, b"")) as (proxy, requests), mock.patch.dict(
                os.environ, https_proxy=proxy, no_proxy=""):
            lead = keyreel.Client(url, token + "\n", certificate=certificate)
            self.assertEqual(lead.upload_data(slide(1), "hero/a").version.author, "lead")
        self.assertEqual(requests, [])
        guest = keyreel.Client(url, re.search(r"krt_\w+", self.keyreel("user", "add", "guest")[0])[0],
                               certificate=certificate)
        self.assertRaises(keyreel.Forbidden, guest.describe, "hero/a")


class TransportTest(unittest.TestCase):
    ME = (200, {}, b'{"user": {"name": "lead"}}')

    def test_a_busy_server_is_asked_again_when_it_says_with_the_same_request_id(self):
        replies = [(429, {"Retry-After": 7}, b""), (503, {}, b""), (200, {}, b"{}")]
        with stand_in(lambda request: replies.pop(0)) as (url, requests), mock.patch("time.sleep") as sleep:
            keyreel.Client(url).unlock("hero/a")
        self.assertEqual(sleep.call_args_list[0], mock.call(7))
        ids = [urllib.parse.parse_qs(it.path.partition("?")[2])["request_id"] for it in requests]
        self.assertEqual(ids, [ids[0]] * 3)

    def test_patience_runs_out(self):
        with stand_in(lambda request: (503, {"Retry-After": 60}, b"")) as (url, requests):
            self.assertRaises(keyreel.Unavailable, keyreel.Client(url).me)
        self.assertEqual(len(requests), 1)
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            client = keyreel.Client(f"http://127.0.0.1:{unheard.getsockname()[1]}", patience=0.2)
            self.assertRaisesRegex(keyreel.Unavailable, "cannot be reached", client.me)

    def test_a_redirect_is_not_followed(self):
        with stand_in(lambda request: self.ME) as (elsewhere, arrived):
            with stand_in(lambda request: (307, {"Location": elsewhere + "/v1/me"}, b"")) as (url, _):
                self.assertRaisesRegex(keyreel.Error, "redirects", keyreel.Client(url, "secret").me)
        self.assertEqual(arrived, [])

    def test_a_proxy_is_passed_by_for_loopback(self):
        with stand_in(lambda request: self.ME) as (proxy, proxied), stand_in(lambda request: self.ME) as (url, direct):
            with mock.patch.dict(os.environ, http_proxy=proxy, no_proxy=""):
                keyreel.Client(url, "secret").me()
        self.assertEqual((proxied, direct[0].headers["Authorization"]), ([], "Bearer secret"))

    def test_a_proxy_is_asked_only_for_a_tunnel(self):
        with stand_in(lambda request: (403, {}, b"")) as (proxy, proxied):
            with mock.patch.dict(os.environ, https_proxy=proxy, no_proxy=""), mock.patch.object(
                    keyreel, "is_loopback", return_value=False):
                port = proxy.rpartition(":")[2]
                client = keyreel.Client(f"https://127.0.0.1:{port}", "secret", patience=0)
                self.assertRaises(keyreel.Unavailable, client.me)
        self.assertEqual([(it.command, it.path) for it in proxied], [("CONNECT", f"127.0.0.1:{port}")])
        self.assertNotIn("secret", str(proxied[0].headers))

    def test_what_is_not_keyreel_is_an_error_that_says_so(self):
        with stand_in(lambda request: (200, {}, b"<html>")) as (url, _):
            self.assertRaisesRegex(keyreel.Error, "Keyreel's HTTP address", keyreel.Client(url).me)

    def test_bad_arguments_are_refused_before_any_connection(self):
        with stand_in(lambda request: self.ME) as (url, requests):
            with mock.patch.object(keyreel, "is_loopback", return_value=False):
                self.assertRaisesRegex(keyreel.Invalid, "not encrypted", keyreel.Client, url, "secret")
            client = keyreel.Client(url)
            for text, attempt in [("address", lambda: keyreel.Client(url.removeprefix("http://"))),
                                  ("address", lambda: keyreel.Client("http://127.0.0.1:port")),
                                  ("token", lambda: keyreel.Client(url, "a\r\nb")),
                                  ("PEM", lambda: keyreel.Client("https" + url[4:], certificate=__file__)),
                                  ("none.fbx", lambda: client.upload(ROOT / "none.fbx", "hero/a")),
                                  ("JSON", lambda: client.upload_data(slide(float("nan")), "hero/a")),
                                  ("empty", lambda: client.describe(""))]:
                self.assertRaisesRegex(keyreel.Invalid, text, attempt)
        self.assertEqual(requests, [])

    def test_only_this_machine_is_loopback(self):
        hosts = ["127.0.0.1", "127.1.2.3", "::1", "LocalHost", "localhost.example", "127.0.0.1.example", "192.0.2.1"]
        self.assertEqual(list(filter(keyreel.is_loopback, hosts)), hosts[:4])

    def test_it_is_python_3_7_on_the_standard_library(self):
        tree = ast.parse((ROOT / "client/python/keyreel.py").read_text(), feature_version=(3, 7))
        modules = [it.name for node in ast.walk(tree) if isinstance(node, ast.Import) for it in node.names]
        modules += [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
        self.assertLessEqual({name.partition(".")[0] for name in modules}, sys.stdlib_module_names)


if __name__ == "__main__":
    unittest.main()

"""The HTTP gateway's calls, long polls, guards and manners."""
import http.client
import json
import re
import select
import signal
import ssl
import time
import unittest
from pathlib import Path
from urllib.parse import quote

from harness import bvh, wait_until
from http_harness import GatewayTest, asset

KEY = {"Keyreel-Live-Key": "a secret of sixteen bytes"}


def read_reply(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return reply.status, json.loads(reply.read())


class Calls(GatewayTest):
    def test_lists_search_and_page_by_parameters_in_either_spelling(self):
        for name in ("hero/walk", "hero/walk fast", "hero/jump"):
            self.upload(name)
        first = self.ok("GET", "/v1/assets", type="clip", pageSize=2).json
        second = self.ok("GET", "/v1/assets", type="ASSET_TYPE_CLIP", page_token=first["nextPageToken"]).json
        self.assertEqual([it["name"] for it in first["assets"] + second["assets"]],
                         ["hero/jump", "hero/walk", "hero/walk fast"])
        self.assertEqual(second["nextPageToken"], "")
        hits = self.ok("GET", "/v1/search", text="walk fa", min_duration=0.1).json["hits"]
        self.assertEqual([hit["info"]["name"] for hit in hits], ["hero/walk fast"])
        self.refused(400, "Did you mean clip?", "GET", "/v1/assets", type="clips")
        self.refused(400, "whole number", "GET", "/v1/assets", page_size=-1)
        self.refused(400, "twice", "GET", "/v1/assets", folder=["a", "b"])
        self.refused(400, "UTF-8", "GET", "/v1/search?text=%FF")

    def test_labels_locks_and_comments_are_the_same_as_through_grpc(self):
        self.upload()
        self.upload(body=bvh(200))
        self.ok("PUT", "/v1/assets/1@1/labels/approved", {"expectedVersion": 0})
        self.refused(409, "version 1", "PUT", "/v1/assets/1@2/labels/approved", expected_version=0)
        self.assertEqual(self.reach("hero/walk@approved"), 100)
        self.ok("POST", "/v1/assets/1/comments", {"text": "<i>foot</i>\r\nslides", "time": 0.1})
        self.assertEqual(self.json("comments", "hero/walk")["comments"][0]["text"], "<i>foot</i>\r\nslides")
        self.ok("PUT", "/v1/assets/1/lock", None, {"Keyreel-User": "rigger"}, ttl="2h")
        self.fails(3, "rigger", "set", "hero/walk", "loop=true")
        self.refused(409, "rigger", "DELETE", "/v1/assets/1/lock")
        self.ok("DELETE", "/v1/assets/1/lock", force="true")
        self.assertEqual(self.ok("GET", "/v1/locks").json["locks"], [])
        joints = self.ok("GET", "/v1/diff", before="1@1", after="1@2").json["difference"]["joints"]
        self.assertEqual([joint["name"] for joint in joints], ["Hips"])
        self.refused(400, "txet", "POST", "/v1/assets/1/comments", {"txet": "x"})

    def test_a_wrong_method_or_route_says_what_there_is(self):
        self.assertEqual(self.refused(405, "PUT, DELETE", "GET", "/v1/assets/1/lock").headers["Allow"], "PUT, DELETE")
        self.refused(404, "openapi.json", "GET", "/v2/assets")
        self.refused(404, "no route", "GET", "/../CMakeLists.txt")

    def test_metrics_count_both_transports_in_prometheus_form(self):
        self.keyreel("ls")
        self.send("GET", "/v1/assets/7")
        text = self.ok("GET", "/metrics").body.decode()
        self.assertIn('keyreel_calls_total{transport="grpc",method="ListAssets",code="OK"} 1\n', text)
        self.assertIn('keyreel_calls_total{transport="http",method="Describe",code="NOT_FOUND"} 1\n', text)
        self.assertIn('keyreel_call_seconds_bucket{transport="http",method="Describe",le="+Inf"} 1\n', text)
        for line in text.splitlines():
            self.assertRegex(line, r'^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="[^"]*",?)+\})? [\d.]+)$')

    def test_the_page_and_the_plugins_are_compiled_in(self):
        page = self.ok("GET", "/")
        self.assertIn("default-src 'self'", page.headers["Content-Security-Policy"])
        self.assertEqual(self.send("GET", "/", None, {"If-None-Match": page.headers["ETag"]}).code, 304)
        for name, start in (("keyreel-blender.zip", b"PK"), ("Keyreel.rbxmx", b"<roblox"), ("keyreel.py", b'"""')):
            self.assertTrue(self.ok("GET", "/plugins/" + name).body.startswith(start), name)

    def test_open_gives_a_link_that_outlasts_a_rename_to_the_browser(self):
        self.upload()
        link = f"http://{self.http}/#id=keyreel%3A%2F%2F1"
        self.assertEqual(self.json("open", "hero/walk@1")["url"], link + "%401")
        browser = self.folder / self.write("browser", '#!/bin/sh\necho "$1" >opening && mv opening opened\n')
        browser.chmod(0o755)
        self.env["BROWSER"] = str(browser)
        self.assertEqual(self.keyreel("open", "hero/walk")[0], link + "\n")
        wait_until((self.folder / "opened").exists)
        self.assertEqual((self.folder / "opened").read_text(), link + "\n")
        self.fails(4, "hero/run", "open", "hero/run")
        super(GatewayTest, self).start_server(".other")
        self.keyreel("upload", self.write("a.bvh", bvh()), "--name", "hero/walk")
        self.fails(1, "--http", "open", "hero/walk")


class Polls(GatewayTest):
    def ask(self, path):
        connection = self.socket()
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: {self.http}\r\n\r\n".encode())
        return connection

    def threads(self):
        return len(list(Path(f"/proc/{self.server.pid}/task").iterdir()))

    def test_hundreds_wait_for_a_change_on_no_thread_and_all_hear_of_it(self):
        cursor = self.ok("GET", "/v1/changes", cursor="now").json["page"]["cursor"]
        before = self.threads()
        waiting = [self.ask(f"/v1/changes?cursor={quote(cursor)}&wait=100") for _ in range(300)]
        wait_until(lambda: self.metric("keyreel_http_connections") > 300)
        self.assertLess(self.threads(), before + 10)
        self.upload()
        for connection in waiting:
            self.assertIn("hero/walk", [change["name"] for change in read_reply(connection)[1]["page"]["changes"]])

    def test_without_news_it_answers_when_its_time_is_up(self):
        cursor = self.ok("GET", "/v1/changes", cursor="now").json["page"]["cursor"]
        self.assertEqual(self.ok("GET", "/v1/changes", cursor=cursor, wait=0.3).json["page"],
                         {"changes": [], "cursor": cursor, "more": False})
        self.refused(400, "wait", "GET", "/v1/changes", wait=1000)
        self.refused(400, "cursor", "GET", "/v1/changes", cursor="nonsense")

    def test_a_live_id_is_followed_until_it_expires(self):
        live = self.ok("POST", "/v1/live", bvh(100), KEY, filename="a.bvh", ttl="3s").json["assets"][0]["info"]["id"]
        self.assertEqual(self.ok("GET", asset(live, "/watch")).json["info"]["version"], 1)
        waiting = self.ask(asset(live, "/watch?after=1"))
        self.ok("POST", "/v1/live", bvh(200), KEY, filename="a.bvh", ttl="3s")
        self.assertEqual(read_reply(waiting)[1]["info"]["version"], 2)
        self.write("a.glb", self.ok("GET", asset(live, "/content"), format="glb").body)
        self.assertEqual(self.reach("a.glb"), 200)
        self.refused(404, "live", "GET", asset(live, "/watch"), after=2)
        self.refused(404, "live", "GET", asset(live, "/content"), format="glb")
        self.refused(400, "Keyreel-Live-Key", "POST", "/v1/live", bvh(), filename="a.bvh")

    def test_one_whose_client_leaves_ends_and_stopping_answers_the_rest(self):
        self.ask("/v1/changes?wait=100").close()
        staying = self.ask("/v1/changes?wait=100")
        wait_until(lambda: self.metric('keyreel_calls_total{transport="http",method="PollChanges"') == 1)
        self.server.send_signal(signal.SIGTERM)
        self.assertEqual(read_reply(staying)[0], 503)
        self.assertEqual(self.server.wait(30), 0)


class LargeUploads(GatewayTest):
    def test_a_bad_name_or_a_missing_role_is_told_before_the_body_is_in(self):
        self.upload()
        self.env["KEYREEL_TOKEN"] = self.json("user", "add", "lead", "--admin")["secret"]
        reader = self.json("user", "add", "guest")["secret"]
        self.keyreel("role", "guest", "hero", "reader")
        for code, name in ((403, "hero/run"), (400, "hero/..")):
            connection = self.socket()
            connection.sendall(f"POST /v1/upload?name={name}&filename=a.bvh HTTP/1.1\r\nHost: localhost\r\n"
                               f"Authorization: Bearer {reader}\r\nContent-Length: 1000000000\r\n\r\n".encode())
            wait_until(lambda: connection.sendall(b" " * 1000) or select.select([connection], [], [], 0)[0])
            self.assertEqual(read_reply(connection)[0], code)
        self.ok("POST", "/v1/upload", bvh() + "\n" * 2_000_000,
                {"Authorization": "Bearer " + self.env["KEYREEL_TOKEN"]}, name="hero/run", filename="a.bvh")


class ForeignPages(GatewayTest):
    flags = ("--http-origins", "https://Tracker.example:443, http://localhost:3000",
             "--http-url", "http://anim.example/k/")

    def test_a_foreign_host_origin_or_embedding_is_refused_and_stores_nothing(self):
        for code, headers in ((421, {"Host": "elsewhere.example"}), (421, {"Host": "127.0.0.1.elsewhere.example"}),
                              (403, {"Origin": "https://elsewhere.example"}), (403, {"Origin": "null"}),
                              (403, {"Origin": "http://127.0.0.1:1"}),
                              (403, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"})):
            with self.subTest(headers):
                reply = self.refused(code, "", "POST", "/v1/upload", bvh(), headers, name="a/b", filename="a.bvh")
                self.assertIsNone(reply.headers["Access-Control-Allow-Origin"])
                self.assertEqual(self.send("OPTIONS", "/v1/upload", None, headers).code, code)
        self.assertEqual(self.json("ls")["assets"], [])

    def test_its_own_page_a_followed_link_and_its_configured_name_are_served(self):
        for headers in ({"Origin": f"http://{self.http}"}, {"Host": "LOCALHOST:80"}, {"Host": "[::1]:7534"},
                        {"Host": "anim.example"}, {"Origin": "http://anim.example"},
                        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}):
            self.assertEqual(self.ok("GET", "/v1/me", None, headers).json["reviewUrl"], "http://anim.example/k")

    def test_a_configured_origin_may_read_replies_and_errors(self):
        origin = {"Origin": "https://tracker.example"}
        asked = self.send("OPTIONS", "/v1/assets/1/lock", None, origin)
        self.assertEqual((asked.code, asked.headers["Access-Control-Allow-Methods"]), (204, "PUT, DELETE"))
        for reply in (asked, self.ok("GET", "/v1/me", None, origin), self.send("GET", "/v1/assets/1", None, origin)):
            self.assertEqual(reply.headers["Access-Control-Allow-Origin"], "https://tracker.example")


class Manners(GatewayTest):
    flags = ("--stall-timeout", "1s", "--max-file", "4KiB")
    UPLOAD = b"POST /v1/upload?name=a/b&filename=a.bvh HTTP/1.1\r\nHost: localhost\r\n"

    def answer(self, request):
        connection = self.socket()
        connection.sendall(request)
        code, body = read_reply(connection)
        self.assertEqual(body["error"]["code"], code)
        self.assertEqual(connection.recv(1), b"")
        return code

    def test_what_is_malformed_oversized_or_stalled_is_refused_and_stores_nothing(self):
        clip = bvh().encode()
        for code, request in (
                (400, b"\x16\x03\x01 nonsense\r\n\r\n"),
                (400, b"GET /v1/me HTTP/1.1\r\n\r\n"),
                (400, self.UPLOAD + b"Content-Length: -1\r\n\r\n"),
                (400, self.UPLOAD + b"Transfer-Encoding: gzip\r\n\r\n"),
                (400, self.UPLOAD + b"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"),
                (400, self.UPLOAD + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n"),
                (413, self.UPLOAD + b"Content-Length: 99999999999\r\nExpect: 100-continue\r\n\r\n"),
                (413, self.UPLOAD + b"Transfer-Encoding: chunked\r\n\r\n" + (b"400\r\n" + b" " * 1024 + b"\r\n") * 5),
                (415, self.UPLOAD + b"Content-Length: 1\r\nContent-Encoding: gzip\r\n\r\nx"),
                (431, self.UPLOAD + b"Padding: " + b"x" * 40000),
                (408, self.UPLOAD),
                (408, self.UPLOAD + b"Content-Length: %d\r\n\r\n" % (len(clip) + 1) + clip)):
            with self.subTest(request[:150]):
                self.assertEqual(self.answer(request), code)
        self.refused(413, "max_file", "POST", "/v1/register", b" " * 30_000_000, filename="a.bvh")
        parts = self.ok("POST", "/v1/parts", b" " * 4000).json["id"]
        self.refused(413, "max_file", "PUT", f"/v1/parts/{parts}", b" " * 4000, offset=4000)
        self.assertEqual(self.json("ls")["assets"], [])

    def test_a_body_that_trickles_is_refused_although_it_never_stalls(self):
        connection = self.socket()
        connection.sendall(self.UPLOAD + b"Content-Length: 4000\r\n\r\n")
        for _ in range(15):
            connection.sendall(b" ")
            time.sleep(0.1)
        connection.sendall(b" " * 3985)
        self.assertEqual(read_reply(connection)[0], 408)

    def test_chunks_a_wait_for_leave_and_pipelined_requests_all_work(self):
        connection, clip = self.socket(), bvh().encode()
        connection.sendall(self.UPLOAD + b"Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n")
        self.assertEqual(connection.recv(100), b"HTTP/1.1 100 Continue\r\n\r\n")
        connection.sendall(b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (clip[:9], clip[9:], b""))
                           + b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
                           + b"GET /v1/assets/9 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        self.assertEqual(re.findall(rb"HTTP/1.1 (\d+)", connection.makefile("rb").read()), [b"200", b"200", b"404"])
        self.assertEqual(self.reach("a/b"), 100)

    def test_the_rate_limit_is_grpcs_and_says_when_to_return(self):
        self.start_server(".other", "--max-rate", 1)
        connection = self.connect()
        self.addCleanup(connection.close)
        for _ in range(200):
            connection.request("GET", "/v1/me")
            reply = connection.getresponse()
            reply.read()
            if reply.status != 200:
                break
        self.assertEqual((reply.status, reply.headers["Retry-After"]), (429, "1"))


class Network(GatewayTest):
    def test_an_address_that_others_can_reach_needs_tls_and_a_taken_port_is_named(self):
        for address, text in (("0.0.0.0:0", "needs TLS and users"), (self.http, "--http")):
            self.assertIn(text, self.operate("--data", "b", "--listen", "127.0.0.1:0", "--http", address, status=1)[1])

    def test_it_has_the_servers_certificate_and_tokens(self):
        token = re.search(r"krt_\w+", self.operate("setup", "--data", "studio", "--host", "localhost", "--http",
                                                   "127.0.0.1")[0])[0]
        self.assertIn("\nhttp = 127.0.0.1:7534\n", (self.folder / "studio/server.conf").read_text())
        self.start_server("studio")
        with self.assertRaises((http.client.HTTPException, ConnectionError)):
            self.send("GET", "/healthz")
        trust = ssl.create_default_context(cafile=self.folder / "studio/tls/certificate.pem")
        self.connect = lambda: http.client.HTTPSConnection(self.http, timeout=60, context=trust)
        self.assertEqual(self.refused(401, "token", "GET", "/v1/me").headers["WWW-Authenticate"], "Bearer")
        signed = {"Authorization": f"Bearer {token}", "Host": "anim.example"}
        self.assertEqual(self.ok("GET", "/v1/me", None, signed).json["reviewUrl"], f"https://{self.http}")
        self.upload(body=bvh(frames=100_000), headers=signed)
        download = self.ok("GET", "/v1/assets/1/content", None, signed, format="glb")
        self.assertEqual(self.reach(self.write("a.glb", download.body)), 100)


if __name__ == "__main__":
    unittest.main()

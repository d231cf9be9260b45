"""Setting a server up for a network, signing in, and operating it."""
import json
import re
import unittest

import grpc

from harness import ProgramTest, bvh, wait_until
from wire import WireTest, pb

TRUST = ("--certificate", "studio/tls/certificate.pem")


class Network(ProgramTest):
    def setUp(self):
        super().setUp()
        out, _ = self.operate("setup", "--data", "studio", "--host", "anim.example", "--admin", "root")
        self.token = re.search(r"krt_\w+", out)[0]
        self.assertIn("keyreel login anim.example:7533", out)
        self.open_address = self.address
        self.server = self.start_server("studio", "--log-level", "debug")
        del self.env["KEYREEL_SERVER"]

    def login(self, token, *args, **options):
        with open(self.folder / self.write("typed", f" {token}\r\n")) as typed:
            return self.keyreel("login", *args, stdin=typed, **options)

    def test_one_command_gives_tls_and_an_admin_who_lets_others_in(self):
        self.assertIn("listen = 0.0.0.0:7533", (self.folder / "studio/server.conf").read_text())
        self.assertIn("unknown here", self.login("krt_0", self.address, *TRUST, status=1)[1])
        self.login(self.token, self.address, *TRUST)
        self.keyreel("upload", self.write("a.bvh", bvh(1)), "--name", "hero/a")
        other = self.keyreel("user", "add", "Zoë")[0].strip()
        self.keyreel("role", "zoë", "hero", "Reader")
        self.login(other)
        self.assertEqual(self.json("whoami")["user"], {"name": "Zoë", "admin": False, "disabled": False,
                                                       "grants": [{"project": "hero", "role": "reader"}]})
        self.assertEqual(self.reach("hero/a"), 1)
        self.assertEqual([(it["user"], it["name"]) for it in self.json("changes", "hero/a")["changes"]],
                         [("root", "hero/a")])
        self.fails(1, "needs the writer role", "upload", "a.bvh", "--name", "hero/b")
        # The login is that server's alone.
        self.assertFalse(self.json("whoami", "--server", self.open_address)["signed_in"])
        private = [self.folder / "studio/tls/key.pem", *self.folder.glob(".config/keyreel/logins/*/login")]
        self.assertEqual([path.stat().st_mode & 0o777 for path in private], [0o600, 0o600])
        self.keyreel("logout", "--revoke")
        self.assertIn("revoked", self.login(other, self.address, *TRUST, status=1)[1])

        self.server.terminate()
        log = self.server.communicate(timeout=30)[1]
        calls = [(it["method"], it.get("user"), it["code"])
                 for it in map(json.loads, log.splitlines()) if it["event"] == "call"]
        self.assertIn(("Push", "Zoë", "PERMISSION_DENIED"), calls)
        self.assertIn(("WhoAmI", None, "UNAUTHENTICATED"), calls)
        for secret in (self.token, other):
            self.assertNotIn(secret[4:], log)
            self.assertNotIn(secret[4:].encode(), (self.folder / "studio/keyreel.db").read_bytes())

    def test_another_servers_certificate_is_not_trusted(self):
        self.operate("setup", "--data", "other", "--host", "anim.example")
        _, err = self.login(self.token, self.address, "--certificate", "other/tls/certificate.pem", status=1)
        self.assertIn("cannot make a TLS connection", err)
        _, err = self.operate("--data", "other", "--listen", "127.0.0.1:0", "--tls-key", "studio/tls/key.pem",
                              status=1)
        self.assertIn("the key is another certificate's", err)

    def test_an_operator_gets_back_in_with_the_data_directory(self):
        self.assertIn("server.conf exists", self.operate("setup", "--data", "studio", "--host", "x", status=1)[1])
        self.server.terminate()
        self.server.wait(30)
        token = self.operate("token", "--data", "studio", "--admin", "root")[0]
        self.start_server("studio")
        self.env.update(KEYREEL_TOKEN=token, KEYREEL_CERTIFICATE="studio/tls/certificate.pem")
        self.assertEqual([it["id"] for it in self.json("token")["tokens"]], [2, 1])


class Operation(WireTest):
    def test_behind_a_proxy_it_still_needs_users(self):
        _, err = self.operate("--data", "other", "--listen", "127.0.0.1:0", "--tls-proxy", status=1)
        self.assertIn("it has no users", err)
        token = self.operate("token", "--data", "other", "--admin", "root")[0]
        self.start_server("other", "--tls-proxy")
        self.fails(1, "needs a token", "ls")
        self.env["KEYREEL_TOKEN"] = token
        self.assertEqual(self.names(), [])

    def test_a_configuration_file_is_read_as_people_save_it_and_flags_win(self):
        self.write("etc/a.conf",
                   '\ufeff# Ours\r\n\r\n  Data = "my store"\r\nmax-request=4 MiB\r\nlisten = 127.0.0.1:1\r\n')
        server = self.start("keyreel-server", "--config", "etc/a.conf", "--listen", "127.0.0.1:0")
        address = server.stdout.readline().split()[-1]
        self.assertNotEqual(address, "127.0.0.1:1")
        self.assertTrue((self.folder / "etc/my store/keyreel.db").exists())
        self.channel = self.enterContext(grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]))
        with self.assertRaises(grpc.RpcError) as caught:
            self.call("AssetService", "Describe", pb.DescribeRequest(id="a" * (5 << 20)))
        self.assertEqual(caught.exception.code(), grpc.StatusCode.RESOURCE_EXHAUSTED)
        _, err = self.operate("--config", self.write("b.conf", "data = x\nmax_rat = 5\n"), status=2)
        self.assertIn("b.conf:2: max_rat: it is not a setting. Did you mean max_rate?", err)

    def test_a_log_that_nobody_reads_holds_up_no_call(self):
        request = pb.UpdateProjectRequest(project={"name": "none"})
        for _ in range(1000):
            with self.assertRaises(grpc.RpcError) as caught:
                self.call("AssetService", "UpdateProject", request)
            self.assertEqual(caught.exception.code(), grpc.StatusCode.NOT_FOUND)
        self.server.terminate()
        self.assertGreater(len(self.server.communicate(timeout=30)[1]), 2 * 65536)

    def test_a_client_that_takes_no_answers_uses_up_only_its_own_places(self):
        self.start_server(".other", "--max-calls", "4")
        self.keyreel("upload", self.write("a.bvh", bvh(frames=2000)), "--name", "hero/a")
        options = [("grpc.enable_http_proxy", 0), ("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
        self.channel = self.enterContext(grpc.insecure_channel(self.address, options))
        batch = pb.FetchBatchRequest(requests=[{"id": "hero/a"}] * 100)
        unread = [self.open("FetchService", "FetchBatch", batch) for _ in range(4)]

        def refused():
            try:
                return not self.call("AccessService", "WhoAmI", pb.WhoAmIRequest())
            except grpc.RpcError as error:
                return "limit of 4 calls" in error.details()

        for call in unread:
            call.initial_metadata()
        self.assertTrue(refused())
        self.assertEqual(self.names(), ["hero/a"])
        self.assertEqual([len(list(call)) for call in unread], [1] * 4)
        wait_until(lambda: not refused())

    def test_changes_are_followed_and_resumed_from_a_cursor(self):
        follower = self.start("keyreel", "changes", "hero/a", "--since", "now", "--follow", "--json")
        self.assertEqual(json.loads(follower.stdout.readline())["changes"], [])
        self.keyreel("upload", self.write("a.bvh", bvh(1)), "--name", "hero/a", "-m", "one")
        first = json.loads(follower.stdout.readline())
        self.assertEqual([(it["user"], it["id"], it["detail"]) for it in first["changes"]],
                         [("animator", "keyreel://1@1", "one")])
        self.keyreel("upload", self.write("a.bvh", bvh(2)), "--name", "hero/a")
        self.assertEqual([it["id"] for it in self.json("changes", "hero/a", "--since", first["cursor"])["changes"]],
                         ["keyreel://1@2"])


if __name__ == "__main__":
    unittest.main()

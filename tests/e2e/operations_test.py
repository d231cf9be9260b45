"""What an operator does with PostgreSQL and S3: starting, stopping, moving, backing up."""
import http.client
import http.server
import itertools
import re
import signal
import subprocess
import threading
import unittest
from contextlib import closing

import grpc

from cluster_harness import ClusterTest, take
from harness import wait_until


class Moody(http.server.BaseHTTPRequestHandler):
    """Passes a request on to S3, unless the server's next mood is to fail in one of S3's documented ways."""

    def answer(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.requests.append(self.command)
        mood = next(self.server.moods)
        if mood in ("pass", "lose the answer"):
            with closing(http.client.HTTPConnection(self.server.target)) as s3:
                s3.request(self.command, self.path, body, dict(self.headers))
                reply = s3.getresponse()
                status, body = reply.status, reply.read()
        else:
            status, body = mood[0], f"<Error><Code>{mood[1]}</Code><Token-0>hunter2</Token-0></Error>".encode()
        if mood != "lose the answer":
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_PUT = do_DELETE = answer

    def log_message(self, *args):
        pass


class Operations(ClusterTest):
    def serve(self, place, *flags):
        return self.start_server(".scratch", "--database", place[0], "--blobs", place[1], *flags,
                                 stderr=subprocess.DEVNULL)

    def upload(self, name, reach, **options):
        return self.keyreel("upload", self.write("take.bvh", take(reach)), "--name", name, **options)

    def stop(self, server):
        server.terminate()
        self.assertEqual(server.wait(), 0)

    def proxy_to_s3(self, *moods):
        proxy = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Moody))
        proxy.target = self.env["AWS_ENDPOINT_URL"].removeprefix("http://")
        proxy.moods, proxy.requests = itertools.cycle(moods), []
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        self.addCleanup(proxy.shutdown)
        return proxy

    def test_a_wrong_setting_stops_start_up_with_its_cause_and_no_secret(self):
        database, blobs = self.new_place()
        here = f"{self.env['PGHOST']}:{self.env['PGPORT']}"
        right = dict(self.env)
        for cause, url, bucket, variables in (
                ("password authentication failed", f"postgresql://keyreel:hunter2@{here}/keyreel", blobs, {}),
                ('database "nothing" does not exist', "postgresql:///nothing", blobs, {}),
                ("%40", f"postgresql://keyreel:a@hunter2@{here}/keyreel", blobs, {}),
                ("%2F", f"postgresql://keyreel:hunter2/a@{here}/keyreel", blobs, {}),
                ("%25", f"postgresql://keyreel:hunter2%@{here}/keyreel", blobs, {}),
                ("not a database's URL", f"mysql://keyreel:hunter2@{here}/keyreel", blobs, {}),
                ("no such bucket", database, "s3://nothing/a", {}),
                ("not a bucket's URL", database, "s3://key:hunter2@keyreel/a", {}),
                ("secret key is wrong", database, blobs, {"AWS_SECRET_ACCESS_KEY": "hunter2"}),
                ("access key is unknown", database, blobs, {"AWS_ACCESS_KEY_ID": "nobody"}),
                ("no credentials", database, blobs, {"AWS_SECRET_ACCESS_KEY": ""})):
            with self.subTest(cause):
                self.env = {**right, **variables}
                said = "".join(self.operate("--database", url, "--blobs", bucket, "--listen", "127.0.0.1:0", status=1))
                self.assertIn(cause, said)
                self.assertNotIn("Try again soon", said)
                for secret in ("hunter2", right["PGPASSWORD"], right["AWS_SECRET_ACCESS_KEY"]):
                    self.assertNotIn(secret, said)

    def test_a_slip_does_not_print_a_password(self):
        url = "postgresql://keyreel:hunter2@127.0.0.1/keyreel?sslmode=require"
        for flags in (("--config", self.write("a.conf", f"database {url}")), ("--data", url, "check"),
                      ("--config", self.write("b.conf", "s3_secret_key: hunter2="))):
            self.assertNotIn("hunter2", self.operate(*flags, status=2)[1])

    def test_servers_that_start_together_make_one_store(self):
        database, blobs = self.new_place()
        servers = [self.start("keyreel-server", "--database", database, "--blobs", blobs, "--listen", "127.0.0.1:0")
                   for _ in range(4)]
        addresses = [server.stdout.readline().split()[-1] for server in servers]
        for reach, address in enumerate(addresses, 1):
            self.env["KEYREEL_SERVER"] = address
            self.upload("hero/walk", reach)
        self.assertEqual([self.reach(f"keyreel://1@{version}") for version in (1, 2, 3, 4)], [1, 2, 3, 4])

    def test_one_login_serves_for_the_same_servers_in_any_order(self):
        place = self.new_place()
        token = self.operate("--database", place[0], "--blobs", place[1], "token", "--admin", "root")[0]
        self.serve(place)
        first = self.address
        self.serve(place)
        with open(self.folder / self.write("token", token)) as typed:
            self.keyreel("login", f"{first},{self.address}", stdin=typed)
        self.assertTrue(self.json("whoami", "--server", f"{self.address}, {first}")["signed_in"])
        self.fails(1, "needs a token", "whoami", "--server", first)

    def test_a_stopping_server_says_that_it_is_unready_and_still_serves(self):
        server = self.serve(self.new_place(), "--http", "127.0.0.1:0", "--drain-delay", "5s")
        gateway = server.stdout.readline().split()[-1]

        def status(path):
            with closing(http.client.HTTPConnection(gateway)) as connection:
                connection.request("GET", path)
                return connection.getresponse().status
        self.assertEqual(status("/healthz"), 200)
        server.terminate()
        wait_until(lambda: status("/healthz") == 503)
        self.assertEqual(status("/v1/assets"), 200)
        self.assertEqual(server.wait(), 0)

    def test_grpc_health_is_not_serving_while_postgres_is_away(self):
        self.serve(self.new_place())
        channel = self.enterContext(grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)]))
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        # As grpc/health/v1/health.proto encodes them: requests for the server and for a service, and the two answers.
        requests = b"", b"\x0a\x17keyreel.v1.AssetService"
        serving, not_serving = b"\x08\x01", b"\x08\x02"

        def answers():
            return {check(request, timeout=30) for request in requests}
        self.assertEqual(answers(), {serving})
        self.cluster("stop", "postgres")
        try:
            wait_until(lambda: answers() == {not_serving})
        finally:
            self.cluster("start", "postgres")
        wait_until(lambda: answers() == {serving})
        self.upload("hero/walk", 10)

    def test_the_metrics_count_the_requests_that_the_bucket_got(self):
        proxy = self.proxy_to_s3("pass")
        server = self.serve(self.new_place(), "--http", "127.0.0.1:0", "--s3-endpoint",
                            f"http://127.0.0.1:{proxy.server_port}")
        gateway = server.stdout.readline().split()[-1]

        def counted():
            with closing(http.client.HTTPConnection(gateway)) as connection:
                connection.request("GET", "/metrics")
                text = connection.getresponse().read().decode()
            self.assertIn("# TYPE keyreel_bucket_requests_total counter\n", text)
            return int(re.search(r"^keyreel_bucket_requests_total (\d+)$", text, re.MULTILINE)[1])
        before = counted()
        self.assertEqual(before, len(proxy.requests))
        self.upload("hero/walk", 10)
        self.assertEqual(proxy.requests[before:], ["PUT"])
        self.assertEqual(counted(), before + 1)

    def test_what_s3_says_may_be_retried_is_and_the_rest_is_an_outage(self):
        proxy = self.proxy_to_s3((503, "SlowDown"), (500, "InternalError"), "lose the answer", (400, "RequestTimeout"),
                                 "pass")
        self.serve(self.new_place(), "--s3-endpoint", f"http://127.0.0.1:{proxy.server_port}")
        self.upload("hero/walk", 10)
        self.assertEqual(self.reach("hero/walk"), 10)
        proxy.moods = itertools.repeat((403, "ExpiredToken"))
        said = self.upload("hero/run", 20, status=1)[1]
        self.assertIn("the session token has expired", said)
        self.assertNotIn("hunter2", said)
        self.assertEqual(self.names(), ["hero/walk"])

    def test_a_store_moves_to_the_cluster_and_back_even_if_the_copy_is_killed(self):
        server = self.start_server()
        for reach in range(1, 9):
            self.upload(f"hero/{reach % 3}", reach)
        self.keyreel("label", "hero/1@1", "approved")
        before = self.json("ls"), self.json("log", "hero/1")
        self.stop(server)
        place = self.new_place()
        there = ("--data", ".data", "copy", "--to-database", place[0], "--to-blobs", place[1])
        # The copy waits for this lock when it comes to the tables.
        self.stop(self.start_server(".scratch", "--database", place[0]))
        self.postgres("psql", "-X", "-c", "DELETE FROM store", place[0])
        with subprocess.Popen(["psql", "-X", "-qAt", place[0]], env=self.env, text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as holder:
            print("BEGIN; LOCK journal; SELECT 1;", file=holder.stdin, flush=True)
            holder.stdout.readline()
            copy = self.start("keyreel-server", *there)
            self.assertIn("Copying the tables\n", copy.stderr)
            copy.send_signal(signal.SIGKILL)
        self.assertIn("unfinished copy", self.operate("--database", place[0], "--blobs", place[1], status=1)[1])
        out, err = self.operate(*there)
        self.assertIn("Copied 0 blobs", err)
        self.assertIn("is whole: 4 assets, 9 versions", out)
        self.operate("--database", place[0], "--blobs", place[1], "copy", "--to-data", "back")
        for start in (lambda: self.serve(place), lambda: self.start_server("back")):
            start()
            self.assertEqual((self.json("ls"), self.json("log", "hero/1")), before)
            self.env["XDG_CACHE_HOME"] += "2"
            self.assertEqual(self.reach("hero/1@approved"), 1)

    def test_a_dump_restores_with_blobs_that_were_collected_since(self):
        place = self.new_place()
        server = self.serve(place)
        self.upload("hero/walk", 10)
        identity = self.json("ls")["assets"][0]["store"]
        self.assertIn("pg_dump", self.operate("--database", place[0], "backup", "--to", "file", status=1)[1])
        self.postgres("pg_dump", "--format", "custom", "--file", "monday.dump", place[0])
        for command in (("rm", "hero/walk"), ("purge", "hero/walk"), ("gc",)):
            self.keyreel(*command)
        self.stop(server)
        restored = self.new_place()[0], place[1]
        self.postgres("pg_restore", "--single-transaction", "--no-owner", "--dbname", restored[0], "monday.dump")
        for command in ("renew", "check"):
            self.operate("--database", restored[0], "--blobs", restored[1], command)
        self.serve(restored)
        self.assertEqual(self.reach("hero/walk"), 10)
        self.assertNotEqual(self.json("ls")["assets"][0]["store"], identity)
        self.upload("hero/run", 20)
        said = self.operate("--database", restored[0], "--blobs", place[1], "renew", status=1)[1]
        self.assertIn("Stop every one", said)


if __name__ == "__main__":
    unittest.main()

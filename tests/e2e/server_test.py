import json
import random
import resource
import select
import shutil
import signal
import socket
import subprocess
import threading
import time
import unittest

from harness import ProgramTest, bvh, limit_file_size


class Server(ProgramTest):
    def test_a_second_one_on_the_same_directory_or_port_is_refused_by_name(self):
        _, err = self.run_program("keyreel-server", "--data", ".data", "--listen", "127.0.0.1:0", status=1)
        self.assertIn(f".data: another keyreel-server (process {self.server.pid})", err)
        _, err = self.run_program("keyreel-server", "--data", "other", "--listen", self.address, status=1)
        self.assertIn(f"cannot listen on {self.address}", err)

    def test_an_address_that_others_can_reach_is_refused_without_tls(self):
        _, err = self.run_program("keyreel-server", "--data", "other", "--listen", "0.0.0.0:0", status=1)
        self.assertIn("keyreel-server setup", err)
        self.assertFalse((self.folder / "other").exists())

    def test_it_stops_cleanly_with_a_watch_open_and_checks_as_whole(self):
        live_id = self.start("keyreel", "live", self.write("a.bvh", bvh())).stdout.readline().strip()
        self.assertIn("Revision 1", self.start("keyreel", "watch", live_id).stdout.readline())
        self.keyreel("upload", "a.bvh", "--name", "hero/a")
        self.assertIn("is whole: 2 assets", self.run_program("keyreel-server", "check", "--data", ".data")[0])
        self.server.terminate()
        self.assertEqual(self.server.wait(30), 0)
        self.assertEqual(sorted(path.name for path in (self.folder / ".data").iterdir()), ["keyreel.db", "lock"])

    def test_a_full_disk_refuses_the_upload_loses_nothing_and_recovers(self):
        server = self.start_server(".small", preexec_fn=limit_file_size(400_000))
        self.keyreel("upload", self.write("a.bvh", bvh(1)), "--name", "hero/a")
        noise = random.Random(1)
        rows = (" ".join(str(noise.random()) for _ in range(6)) for _ in range(30000))
        self.write("big.bvh", bvh(frames=30000).split("0.1\n")[0] + "0.1\n" + "\n".join(rows))
        self.fails(1, "the server's disk is full", "upload", "big.bvh", "--name", "hero/a")
        self.assertEqual(self.reach("hero/a"), 1)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        self.assertEqual(self.json("upload", "big.bvh", "--name", "hero/a")["assets"][0]["id"], "keyreel://1@2")
        self.run_program("keyreel-server", "check", "--data", ".small")

    def test_an_upload_whose_answer_is_lost_is_retried_and_makes_one_version(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        cuts = []

        def relay():
            for _ in range(2):
                with listener.accept()[0] as client, socket.create_connection(self.address.split(":")) as server:
                    while True:
                        source = select.select([client, server], [], [])[0][0]
                        data = source.recv(1 << 16)
                        if source is server and b"keyreel://" in data and not cuts:
                            # Somebody else gets in before the retry.
                            cuts.append(self.json("upload", "b.bvh", "--name", "hero/a")["assets"][0]["id"])
                            break
                        if not data:
                            break
                        (server if source is client else client).sendall(data)

        self.write("b.bvh", bvh(2))
        threading.Thread(target=relay, daemon=True).start()
        result = self.json("upload", self.write("a.bvh", bvh(1)), "--name", "hero/a",
                           "--server", f"127.0.0.1:{listener.getsockname()[1]}")
        self.assertEqual((result["assets"][0]["id"], cuts), ("keyreel://1@1", ["keyreel://1@2"]))
        self.assertEqual(len(self.json("log", "hero/a")["versions"]), 2)

    def test_commands_give_up_on_a_frozen_server_and_use_the_cache(self):
        self.keyreel("upload", self.write("a.bvh", bvh(1)), "--name", "hero/a")
        self.assertEqual(self.reach("hero/a"), 1)
        live_id = self.start("keyreel", "live", "a.bvh").stdout.readline().strip()
        watch = self.start("keyreel", "watch", live_id)
        watch.stdout.readline()
        self.server.send_signal(signal.SIGSTOP)
        started = time.monotonic()
        listing = self.start("keyreel", "ls")
        self.assertIn("is from the cache", self.keyreel("get", "hero/a@1", "-o", "a.glb")[1])
        for command in (listing, watch):
            self.assertIn(f"cannot reach the server at {self.address}", command.communicate(timeout=60)[1])
            self.assertEqual(command.returncode, 1)
        print(f"gave up after {time.monotonic() - started:.0f} s")

    @unittest.skipUnless(shutil.which("grpcurl"), "grpcurl is not installed")
    def test_grpcurl_checks_health_uploads_and_lists_by_reflection(self):
        def call(method, request):
            done = subprocess.run(["grpcurl", "-plaintext", "-d", json.dumps(request), self.address, method],
                                  capture_output=True, text=True, timeout=60,
                                  env={name: value for name, value in self.env.items() if "proxy" not in name.lower()})
            self.assertEqual(done.returncode, 0, done.stderr)
            return json.loads(done.stdout)

        for service in ("", "keyreel.v1.AssetService"):
            self.assertEqual(call("grpc.health.v1.Health/Check", {"service": service}), {"status": "SERVING"})
        poses = [{"time": time, "poses": [{"name": "Hips", "delta": {"translation": {"x": time}}}]} for time in (0, 2)]
        call("keyreel.v1.AssetService/Upload",
             {"destination": {"publish": {"name": "hero/slide"}}, "content": {"keyframes": poses}})
        listed = call("keyreel.v1.AssetService/ListAssets", {"folder": "hero/slide"})
        self.assertEqual(listed["assets"][0]["duration"], 2)
        self.assertEqual(self.reach("hero/slide"), 200)


if __name__ == "__main__":
    unittest.main()

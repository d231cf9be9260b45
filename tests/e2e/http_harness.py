"""A server with its gateway, and plain HTTP to it."""
import http.client
import json
import socket
import subprocess
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from harness import ProgramTest, bvh


@dataclass
class Reply:
    code: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def asset(name, rest=""):
    return f"/v1/assets/{quote(name, safe='@')}{rest}"


class GatewayTest(ProgramTest):
    flags = ()

    def start_server(self, data=".data", *flags, **options):
        options.setdefault("stderr", subprocess.DEVNULL)
        server = super().start_server(data, "--http", "127.0.0.1:0", *self.flags, *flags, **options)
        self.http = server.stdout.readline().removeprefix("http on ").strip()
        self.assertRegex(self.http, r"^127\.0\.0\.1:\d+$")
        return server

    def connect(self):
        return http.client.HTTPConnection(self.http, timeout=60)

    def socket(self):
        host, port = self.http.split(":")
        return self.enterContext(socket.create_connection((host, int(port)), timeout=30))

    def send(self, method, path, body=None, headers=None, **query):
        if isinstance(body, dict):
            body = json.dumps(body)
        with closing(self.connect()) as connection:
            connection.request(method, path + ("?" + urlencode(query, doseq=True) if query else ""),
                               body.encode() if isinstance(body, str) else body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def ok(self, *args, **options):
        reply = self.send(*args, **options)
        self.assertEqual(reply.code, 200, reply.body[:500])
        return reply

    def refused(self, code, text, *args, **options):
        reply = self.send(*args, **options)
        self.assertEqual(reply.code, code, reply.body[:500])
        self.assertEqual(reply.json["error"]["code"], code)
        self.assertIn(text, reply.json["error"]["message"])
        return reply

    def upload(self, name="hero/walk", body=None, filename="walk.bvh", **query):
        """Gives the only receipt."""
        [receipt] = self.ok("POST", "/v1/upload", body or bvh(), name=name, filename=filename, **query).json["assets"]
        return receipt

    def metric(self, name):
        lines = self.ok("GET", "/metrics").body.decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

"""A client in another language, with only the .proto files."""
import importlib
import subprocess
import sys
import tempfile
import types

import grpc

from harness import ROOT, ProgramTest

pb = types.SimpleNamespace()
services = []

with tempfile.TemporaryDirectory() as generated:
    protos = sorted((ROOT / "proto/keyreel/v1").glob("*.proto"))
    subprocess.run(["protoc", "-I", ROOT / "proto", "--python_out", generated, *protos], check=True)
    sys.path.insert(0, generated)
    for proto in protos:
        module = importlib.import_module(f"keyreel.v1.{proto.stem}_pb2")
        vars(pb).update(vars(module))
        services.extend(module.DESCRIPTOR.services_by_name.values())


class WireTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.channel = self.enterContext(grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)]))

    def open(self, service, method, *requests, token=None):
        """On the wire, every kind of call is a stream each way."""
        stream = self.channel.stream_stream(f"/keyreel.v1.{service}/{method}")
        encoded = [it if isinstance(it, bytes) else it.SerializeToString() for it in requests]
        return stream(iter(encoded), timeout=60, metadata=[("authorization", f"Bearer {token}")] if token else [])

    def call(self, service, method, *requests):
        return [getattr(pb, method + "Response").FromString(reply) for reply in self.open(service, method, *requests)]

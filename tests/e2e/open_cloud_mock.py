"""Create Asset and Get Operation on loopback, after Roblox's OpenAPI description of its Assets API v1 and its guide."""
import email.parser
import email.policy
import json
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "a-made-up-key/for+the+mock=="
ASSET_FIELDS = {"assetType", "displayName", "description", "creationContext"}


@dataclass
class Upload:
    name: str
    creator: dict
    content: bytes
    asset: int
    path: str = field(default_factory=lambda: f"operations/{uuid.uuid4()}")


class OpenCloud:
    """What a test may set: `replies`, to be given in place of the next real ones; and, by display name, `slow`
    operations that do not end, `errors` that end them, and `moderation` states."""

    def __init__(self):
        self.uploads, self.requests = [], []
        self.replies = {"POST": [], "GET": []}
        self.slow, self.errors, self.moderation = set(), {}, {}
        self.forgotten = set()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.cloud = self
        self.endpoint = f"http://127.0.0.1:{self.server.server_port}/assets"
        self.thread = threading.Thread(target=self.server.serve_forever, args=(0.02,))

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
        self.thread.join()

    def names(self):
        return [upload.name for upload in self.uploads]

    def gaps(self, method):
        times = [moment for kind, moment in self.requests if kind == method]
        return [later - earlier for earlier, later in zip(times, times[1:])]

    def create(self, content_type, body):
        form = email.parser.BytesParser(policy=email.policy.HTTP).parsebytes(
            f"Content-Type: {content_type}\r\n\r\n".encode() + body)
        parts = {part.get_param("name", header="content-disposition"): part for part in form.iter_parts()}
        if form.get_content_type() != "multipart/form-data" or set(parts) != {"request", "fileContent"}:
            return 400, {"code": 400, "message": "Failed to parse the request"}
        asset, content = json.loads(parts["request"].get_payload(decode=True)), parts["fileContent"]
        creator = asset.get("creationContext", {}).get("creator", {})
        if set(asset) != ASSET_FIELDS or asset["assetType"] != "Animation" or len(asset["description"]) > 1000 or \
                list(creator) not in (["userId"], ["groupId"]) or content.get_content_type() != "model/x-rbxm" or \
                not content.get_payload(decode=True).startswith(b"<roblox"):
            return 400, {"code": 400, "message": "Invalid argument"}
        self.uploads.append(Upload(asset["displayName"], creator, content.get_payload(decode=True),
                                   120000000000001 + len(self.uploads)))
        return 200, {"path": self.uploads[-1].path}

    def operation(self, path):
        upload = next((it for it in self.uploads if it.path == path and path not in self.forgotten), None)
        if upload is None:
            return 400, {"code": 400, "message": "Invalid argument"}
        if upload.name in self.slow:
            return 200, {"path": path, "done": False}
        if upload.name in self.errors:
            return 200, {"path": path, "done": True, "error": {"code": 400, "message": self.errors[upload.name]}}
        state = self.moderation.get(upload.name, "MODERATION_STATE_APPROVED")
        return 200, {"path": path, "done": True, "response": {
            "@type": "type.googleapis.com/roblox.open_cloud.assets.v1.Asset", "path": f"assets/{upload.asset}",
            "revisionId": "1", "assetId": str(upload.asset), "displayName": upload.name,
            "moderationResult": {"moderationState": state}}}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        cloud = self.server.cloud
        cloud.requests.append((self.command, time.monotonic()))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["x-api-key"] != KEY:
            return 401, {"code": 401, "message": f"Invalid API key {self.headers['x-api-key']}"}
        if cloud.replies[self.command]:
            return cloud.replies[self.command].pop(0)
        if (self.command, self.path) == ("POST", "/assets/v1/assets"):
            return cloud.create(self.headers["Content-Type"], body)
        if self.command == "GET" and self.path.startswith("/assets/v1/operations/"):
            return cloud.operation(self.path.removeprefix("/assets/v1/"))
        return 404, {}

    def do_GET(self):
        status, content, *headers = self.answer()
        body = json.dumps(content).encode()
        self.send_response(status)
        for name, value in [("Content-Type", "application/json"), ("Content-Length", len(body)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass

"""Tries every HTTP route with every kind of caller, and holds each reply to the OpenAPI file."""
import json
import os
import re
import unittest
from urllib.parse import quote

from harness import ROOT, bvh
from http_harness import GatewayTest

ANYONE, READER, WRITER = range(3)
DOCUMENT = ROOT / "docs/openapi.json"
CLIP = bvh()
CONTENT = {"skeleton": {"joints": [{"name": "Hips"}]}}

# For each route, requests that would work, each with the least role in project hero that may make it. Where anyone who
# is signed in may, the answer must tell an outsider nothing of that project, whose only clip is hero/secret.
ROUTES = {
    "GetContent": [(READER, "/v1/assets/1/content?format=glb"), (READER, "/v1/assets/1@1/content?format=krc"),
                   (ANYONE, "/v1/assets/LIVE/content?format=glb")],
    "GetFolderContent": [(READER, "/v1/folders/hero/content?format=glb")],
    "GetData": [(READER, "/v1/assets/1/data"), (READER, "/v1/assets/1/data?as_keyframes=true")],
    "ListFormats": [(ANYONE, "/v1/formats")],
    "UploadFile": [(WRITER, "/v1/upload?name=hero/new&filename=a.bvh", CLIP),
                   (WRITER, "/v1/upload?name=1&filename=a.bvh&dry_run=true", CLIP)],
    "RegisterFile": [(ANYONE, "/v1/register?filename=a.bvh", CLIP),
                     (READER, "/v1/register?filename=a.bvh&skeleton=1", CLIP),
                     (READER, "/v1/register?filename=a.bvh&rig=1", CLIP)],
    "SetLiveFile": [(ANYONE, "/v1/live?filename=a.bvh", CLIP)],
    "UploadData": [(WRITER, "/v1/data", {"destination": {"publish": {"name": "hero/rig"}}, "content": CONTENT}),
                   (ANYONE, "/v1/data", {"destination": {"preview": {}}, "content": CONTENT})],
    "StartParts": [(ANYONE, "/v1/parts", "piece")],
    "AddPart": [(ANYONE, "/v1/parts/PARTS?offset=5", "more")],
    "RemoveParts": [(ANYONE, "/v1/parts/PARTS")],
    "PollChanges": [(ANYONE, "/v1/changes?wait=0"), (READER, "/v1/changes?folder=hero")],
    "PollLive": [(ANYONE, "/v1/assets/LIVE/watch")],
    "WhoAmI": [(ANYONE, "/v1/me")],
    "ListAssets": [(ANYONE, "/v1/assets?developers=true"), (READER, "/v1/assets?folder=hero")],
    "Search": [(ANYONE, "/v1/search?text=secret"), (READER, "/v1/search?folder=hero")],
    "Describe": [(READER, "/v1/assets/1")],
    "ListVersions": [(READER, "/v1/assets/1/versions")],
    "ListUses": [(READER, "/v1/assets/1/uses")],
    "ListDependents": [(READER, "/v1/assets/2/dependents")],
    "Blame": [(READER, "/v1/assets/1/blame")],
    "Diff": [(READER, "/v1/diff?before=1&after=LIVE")],
    "Rename": [(WRITER, "/v1/assets/1/rename", {"newName": "hero/secret2"})],
    "Revert": [(WRITER, "/v1/assets/1@1/revert")],
    "Fork": [(WRITER, "/v1/assets/1/fork?name=hero/variant")],
    "Merge": [(WRITER, "/v1/assets/1@1/merge?into=1&base=1@1")],
    "SetLabel": [(WRITER, "/v1/assets/1/labels/secret")],
    "ListLabels": [(READER, "/v1/assets/1/labels")],
    "ListLabelMoves": [(READER, "/v1/assets/1/label-moves")],
    "RemoveLabel": [(WRITER, "/v1/assets/1/labels/secret")],
    "AddComment": [(WRITER, "/v1/assets/1/comments", {"text": "secret"})],
    "ListComments": [(READER, "/v1/assets/1/comments")],
    "UpdateNotes": [(WRITER, "/v1/assets/1/notes?add_tags=secret")],
    "GetNotes": [(READER, "/v1/assets/1/notes")],
    "AcquireLock": [(WRITER, "/v1/assets/1/lock")],
    "ListLocks": [(ANYONE, "/v1/locks"), (READER, "/v1/locks?folder=hero")],
    "ReleaseLock": [(WRITER, "/v1/assets/1/lock")],
    "GetProject": [(READER, "/v1/projects/hero")],
}


class EveryRoute(GatewayTest):
    def setUp(self):
        super().setUp()
        self.api = self.ok("GET", "/openapi.json").json
        self.operations = {operation["operationId"]: (verb.upper(), path, operation)
                           for path, verbs in self.api["paths"].items() for verb, operation in verbs.items()}
        self.upload("hero/secret", message="secret")
        self.live = self.start("keyreel", "live", self.write("a.bvh", bvh(200))).stdout.readline().strip()
        # What is kept ready for one caller must be guarded from the next.
        for name, _, target, body in self.cases():
            if name.endswith("Content"):
                self.attempt(name, target, body, None)
        self.env["KEYREEL_TOKEN"] = self.json("user", "add", "root", "--admin")["secret"]
        self.revoked = self.member("gone", "hero", "admin")
        self.keyreel("token", "revoke", 2)
        self.tokens = [self.member("outsider", "prop", "admin"),
                       *(self.member(role, "hero", role) for role in ("reader", "writer"))]
        self.parts = self.attempt("StartParts", "/v1/parts", "piece", self.tokens[ANYONE]).json["id"]

    def member(self, name, project, role):
        token = self.json("user", "add", name)["secret"]
        self.keyreel("role", name, project, role)
        return token

    def attempt(self, name, target, body, token):
        target = target.replace("LIVE", quote(self.live, safe="")).replace("PARTS", getattr(self, "parts", ""))
        headers = {"Keyreel-Live-Key": "0123456789abcdef", **({"Authorization": f"Bearer {token}"} if token else {})}
        return self.send(self.operations[name][0], target, body, headers)

    def cases(self):
        return [(name, least, target, body[0] if body else None)
                for name in ROUTES for least, target, *body in ROUTES[name]]

    def assert_fits(self, value, schema):
        if "$ref" in schema:
            schema = self.api["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        kinds = {"object": dict, "array": list, "string": str, "boolean": bool, "integer": int, "number": (int, float)}
        self.assertIsInstance(value, kinds[schema["type"]])
        self.assertIn(value, schema.get("enum", [value]))
        if schema["type"] == "array":
            for item in value:
                self.assert_fits(item, schema["items"])
        if schema["type"] == "object":
            for key, item in value.items():
                self.assert_fits(item, schema.get("additionalProperties") or schema["properties"][key])

    def assert_described(self, response, reply):
        if "application/json" in response["content"]:
            self.assert_fits(reply.json, response["content"]["application/json"]["schema"])

    def test_the_table_and_the_committed_file_have_every_route(self):
        if os.environ.get("KEYREEL_UPDATE_OPENAPI"):
            DOCUMENT.write_text(json.dumps(self.api, indent=1) + "\n")
        self.assertTrue(json.loads(DOCUMENT.read_text()) == self.api, "run this with KEYREEL_UPDATE_OPENAPI=1")
        self.assertEqual(sorted(ROUTES), sorted(self.operations))
        for name, _, target, _ in self.cases():
            _, path, operation = self.operations[name]
            self.assertRegex(target, "^" + re.sub(r"\{\w+\}", "[^/]+", path) + r"(\?|$)")
            self.assertLessEqual(set(re.findall(r"[?&](\w+)=", target)),
                                 {it.get("name") for it in operation["parameters"]})

    def test_each_is_refused_without_a_working_token_or_the_role_and_changes_nothing(self):
        before = self.json("audit")
        for name, least, target, body in self.cases():
            with self.subTest(target):
                for token in (None, self.revoked, "krt_" + "0" * 64):
                    self.assertEqual(self.attempt(name, target, body, token).code, 401)
                for role, token in enumerate(self.tokens[:least]):
                    reply = self.attempt(name, target, body, token)
                    self.assertEqual(reply.code, 403, reply.body)
                    self.assert_described(self.api["components"]["responses"]["error"], reply)
                    if role == ANYONE:
                        self.assertNotIn(b"secret", reply.body)
        self.assertEqual(self.send("GET", "/metrics").code, 401)
        self.assertEqual(self.json("audit"), before)

    def test_each_works_with_its_role_as_described_and_tells_an_outsider_nothing(self):
        for name, least, target, body in self.cases():
            with self.subTest(target):
                reply = self.attempt(name, target, body, self.tokens[least])
                self.assertEqual(reply.code, 200, reply.body)
                self.assert_described(self.operations[name][2]["responses"]["200"], reply)
                if least == ANYONE:
                    self.assertNotIn(b"secret", reply.body)
                    self.assertNotIn(b"hero", reply.body)

    def test_parts_are_their_senders_alone(self):
        for name, target in (("AddPart", "/v1/parts/PARTS"), ("RemoveParts", "/v1/parts/PARTS"),
                             ("RegisterFile", "/v1/register?filename=a.bvh&parts=PARTS")):
            self.assertEqual(self.attempt(name, target, None, self.tokens[WRITER]).code, 404)


if __name__ == "__main__":
    unittest.main()

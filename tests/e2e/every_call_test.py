"""Tries every RPC in the service descriptors with every kind of caller, so that a new one cannot be left open."""
import hashlib
import unittest

import grpc
from google.protobuf import text_format

from harness import bvh
from wire import WireTest, pb, services

ANYONE, READER, WRITER, ADMIN, SERVER_ADMIN = range(5)
SECRET = b"secret"
CONTENT = 'skeleton { joints { name: "Hips" } }'
# Of a project named hero that has nothing.
RECORDS = b"KYRLARC\n\1\0\0\0\n\0\0\0\n\x08\n\x06\n\x04hero"
ARCHIVE = "".join(f"\\{byte:03o}" for byte in RECORDS + hashlib.sha256(RECORDS).digest())

# For each RPC, requests that would work, each with the least role in project hero that may make it. Where anyone who
# is signed in may, the answer must tell an outsider nothing of that project, whose only clip is hero/secret.
CALLS = {
    "Upload": [(WRITER, f'destination {{ publish {{ name: "hero/rig" }} }} content {{ {CONTENT} }}'),
               (ANYONE, f'destination {{ preview {{}} }} content {{ {CONTENT} }}'),
               (READER, 'destination { preview {} } content { composition { composite { segments { '
                        'clip { id: "keyreel://1" } } } } }')],
    "Push": [(WRITER, 'header { destination { publish { name: "hero/rig2" } } '
                      f'manifest {{ format_version: 1 skeleton {{ {CONTENT} }} }} }}')],
    "Get": [(READER, 'id: "keyreel://1"'), (ANYONE, 'id: "LIVE"')],
    "Describe": [(READER, 'id: "keyreel://1"')],
    "Resolve": [(READER, 'id: "keyreel://1@1" sources: true')],
    "Pull": [(READER, 'id: "keyreel://1@1"')],
    "Fetch": [(READER, 'id: "keyreel://1"'), (READER, 'id: "keyreel://1" platform: "default"')],
    "FetchBatch": [(ANYONE, 'requests { id: "keyreel://1" } requests { id: "LIVE" held: "keyreel://1@1" }')],
    "ListAssets": [(ANYONE, "developers: true"), (READER, 'folder: "hero"')],
    "ListVersions": [(READER, 'id: "keyreel://1"')],
    "ListUses": [(READER, 'id: "keyreel://1"')],
    "ListDependents": [(READER, 'id: "keyreel://2"')],
    "Rename": [(WRITER, 'id: "keyreel://1" new_name: "hero/secret2"')],
    "Revert": [(WRITER, 'id: "keyreel://1@1"')],
    "GetProject": [(READER, 'name: "hero"')],
    "UpdateProject": [(ADMIN, 'project { name: "hero" }')],
    "WatchLive": [(ANYONE, 'id: "LIVE"')],
    "AcquireLock": [(WRITER, 'id: "keyreel://1"')],
    "ListLocks": [(ANYONE, ""), (READER, 'folder: "hero"')],
    "ReleaseLock": [(WRITER, 'id: "keyreel://1"')],
    "SetLabel": [(WRITER, 'id: "keyreel://1" label: "secret"')],
    "ListLabels": [(READER, 'id: "keyreel://1"')],
    "ListLabelMoves": [(READER, 'id: "keyreel://1"')],
    "RemoveLabel": [(WRITER, 'id: "keyreel://1" label: "secret"')],
    "AddComment": [(WRITER, 'id: "keyreel://1" text: "secret"')],
    "ListComments": [(READER, 'id: "keyreel://1"')],
    "SetExternalId": [(WRITER, 'id: "keyreel://1" system: "secret" value: "secret"')],
    "ListExternalIds": [(ANYONE, ""), (ANYONE, 'system: "secret"'), (READER, 'folder: "hero"')],
    "UpdateNotes": [(WRITER, 'id: "keyreel://1" change { add_tags: "secret" }')],
    "GetNotes": [(READER, 'id: "keyreel://1"')],
    "Search": [(ANYONE, "query { developers: true }"), (ANYONE, 'query { text: "secret" }'),
               (READER, 'query { folder: "hero" }'), (READER, 'query { skeleton: "keyreel://1" }')],
    "Diff": [(READER, 'before: "keyreel://1" after: "LIVE"'), (READER, 'before: "LIVE" after: "keyreel://1"')],
    "Blame": [(READER, 'id: "keyreel://1"')],
    "Fork": [(WRITER, 'id: "keyreel://1" name: "hero/variant"')],
    "Merge": [(WRITER, 'id: "keyreel://1@1" into: "keyreel://1" base: "keyreel://1@1"'),
              (WRITER, 'id: "keyreel://1@1" into: "keyreel://1" base: "keyreel://1@1" dry_run: true')],
    "WhoAmI": [(ANYONE, "")],
    "AddUser": [(SERVER_ADMIN, 'name: "new"')],
    "UpdateUser": [(SERVER_ADMIN, 'name: "gone" admin: true')],
    "ListUsers": [(ANYONE, "")],
    "SetRole": [(ADMIN, 'user: "gone" project: "hero" role: ROLE_READER')],
    "CreateToken": [(ANYONE, ""), (SERVER_ADMIN, 'user: "gone"')],
    "ListTokens": [(ANYONE, ""), (SERVER_ADMIN, 'user: "gone"')],
    "RevokeToken": [(SERVER_ADMIN, "id: 2")],
    "ListChanges": [(ANYONE, ""), (READER, 'filter { folder: "hero" }')],
    "WatchChanges": [(ANYONE, ""), (READER, 'filter { folder: "hero" }')],
    "Delete": [(WRITER, 'id: "hero/spare"')],
    "ListTrash": [(ANYONE, ""), (READER, 'folder: "hero"')],
    "Restore": [(WRITER, 'id: "keyreel://4"')],
    "Purge": [(ADMIN, 'ids: "keyreel://5"')],
    "CollectGarbage": [(SERVER_ADMIN, "")],
    "ArchiveProject": [(ADMIN, 'project: "hero"')],
    "UnarchiveProject": [(ADMIN, f'header {{ project: "hero" }} data: "{ARCHIVE}"'),
                         (SERVER_ADMIN, f'header {{ project: "hero" keep_ids: true }} data: "{ARCHIVE}"'),
                         (SERVER_ADMIN, f'header {{}} data: "{ARCHIVE}"')],
    "ListAuditLog": [(ADMIN, 'filter { folder: "hero" }')],
}


class EveryCall(WireTest):
    def setUp(self):
        super().setUp()
        self.keyreel("upload", self.write("a.bvh", bvh()), "--name", "hero/secret", "-m", "secret")
        for name in ("hero/spare", "hero/deleted/secret", "hero/deleted/secret2"):
            self.keyreel("upload", "a.bvh", "--name", name)
        self.keyreel("rm", "hero/deleted")
        self.live = self.start("keyreel", "live", "a.bvh").stdout.readline().strip()
        root = self.env["KEYREEL_TOKEN"] = self.json("user", "add", "root", "--admin")["secret"]
        self.revoked = self.member("gone", "hero", "admin")
        self.keyreel("token", "revoke", 2)
        self.tokens = [self.member("outsider", "prop", "admin"),
                       *(self.member(role, "hero", role) for role in ("reader", "writer", "admin")), root]
        self.methods = {method.name: method for service in services for method in service.methods}

    def member(self, name, project, role):
        token = self.json("user", "add", name)["secret"]
        self.keyreel("role", name, project, role)
        return token

    def attempt(self, name, text, token):
        """Gives the status, and all that came back."""
        method = self.methods[name]
        request = text_format.Parse(text.replace("LIVE", self.live), getattr(pb, method.input_type.name)())
        replies = self.open(method.containing_service.name, name, request, token=token)
        try:
            return grpc.StatusCode.OK, next(replies) if name.startswith("Watch") else b"".join(replies)
        except grpc.RpcError as error:
            return error.code(), error.details().encode()
        finally:
            replies.cancel()

    def cases(self):
        return [(name, least, text) for name in CALLS for least, text in CALLS[name]]

    def test_the_table_has_every_rpc(self):
        self.assertEqual(sorted(CALLS), sorted(method.name for service in services for method in service.methods))

    def test_each_is_refused_without_a_working_token_or_the_role_and_changes_nothing(self):
        before = self.json("audit")
        for name, least, text in self.cases():
            with self.subTest(name, request=text):
                for token in (None, self.revoked, "krt_" + "0" * 64):
                    self.assertEqual(self.attempt(name, text, token)[0], grpc.StatusCode.UNAUTHENTICATED)
                for role, token in enumerate(self.tokens[:least]):
                    code, answer = self.attempt(name, text, token)
                    self.assertEqual(code, grpc.StatusCode.PERMISSION_DENIED, answer)
                    if role == ANYONE:
                        self.assertNotIn(SECRET, answer)
        self.assertEqual(self.json("audit"), before)

    def test_each_works_with_its_role_and_tells_an_outsider_nothing(self):
        for name, least, text in self.cases():
            with self.subTest(name, request=text):
                code, answer = self.attempt(name, text, self.tokens[least])
                self.assertEqual(code, grpc.StatusCode.OK, answer)
                if least == ANYONE:
                    self.assertNotIn(SECRET, answer)
                    self.assertNotIn(b"hero", answer)


if __name__ == "__main__":
    unittest.main()

"""What a client with only the .proto files can do."""
import unittest

import grpc
from google.protobuf import text_format

from wire import WireTest, pb

SKELETON = 'skeleton { joints { name: "Hips" } joints { name: "Arm" parent: "Hips" rest { translation { y: 1 } } } }'
SLIDE = 'tracks { joint: "Hips" channel: CHANNEL_TRANSLATION keys { times: [0, 2] values: [0, 0, 0, 3, 0, 0] } }'
PUBLISH = 'destination { publish { name: "hero/slide" } }'


def request(text):
    return text_format.Parse(text, pb.UploadRequest())


class Protocol(WireTest):
    def upload(self, *requests):
        return self.call("AssetService", "Upload", *requests)[0].receipt

    def get(self, asset, **options):
        whole = pb.GetResponse()
        for piece in self.call("AssetService", "Get", pb.GetRequest(id=asset, **options)):
            whole.MergeFrom(piece)
        return whole.content

    def refused(self, text, call, *args, code=grpc.StatusCode.INVALID_ARGUMENT):
        with self.assertRaises(grpc.RpcError) as caught:
            call(*args)
        self.assertIn(text, caught.exception.details())
        self.assertEqual(caught.exception.code(), code)


class PlainMessages(Protocol):
    def test_upload_and_fetch_tracks(self):
        receipt = self.upload(request(f"{PUBLISH} content {{ {SKELETON} clip {{ {SLIDE} }} }}"))
        self.assertEqual((receipt.info.id, receipt.info.duration), ("keyreel://1@1", 2))
        self.assertEqual(self.reach("hero/slide"), 300)
        keys = self.get("hero/slide").clip.tracks[0].keys
        self.assertEqual((keys.times, keys.values), ([0, 2], [0, 0, 0, 3, 0, 0]))

    def test_preview_and_fetch_keyframes(self):
        keyframes = "".join(f'keyframes {{ time: {time} markers {{ name: "Step" }} poses {{ name: "Hips" '
                            f'delta {{ translation {{ x: {time} }} }} }} }}' for time in (1, 0))
        preview = self.upload(request(f"destination {{ preview {{}} }} content {{ {keyframes} "
                                      "clip { settings { loop: true } } }")).info.id
        self.assertEqual(self.reach(preview), 100)
        content = self.get(preview, as_keyframes=True)
        self.assertTrue(content.clip.settings.loop)
        self.assertEqual([(it.time, it.poses[0].delta.translation.x, it.markers[0].name) for it in content.keyframes],
                         [(0, 0, "Step"), (1, 1, "Step")])

    def test_a_character_fetched_here_has_the_digest_that_the_sdk_gave_it(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        digest = self.json("upload", "walk.keyreel", "--name", "first/walk")["assets"][0]["digest"]
        again = request(PUBLISH)
        again.content.CopyFrom(self.get("first/walk"))
        self.assertTrue(again.content.mesh.parts[0].geometry.weights)
        self.assertEqual(self.upload(again).info.digest, digest)

    def test_a_large_clip_streams_both_ways_within_the_default_limits(self):
        pieces = [request(f"{PUBLISH} more: true content {{ {SKELETON} clip {{ frame_rate {{ numerator: 120 }} }} }}")]
        for number in range(12):
            pieces.append(pb.UploadRequest(more=number < 11))
            pieces[-1].content.clip.curves.add(name=f"{number:02}").keys.values.extend(range(number, 72001 + number))
        self.assertEqual(self.upload(*pieces).info.duration, 600)
        clip = self.get("hero/slide").clip
        self.assertGreater(clip.ByteSize(), 8 << 20)
        self.assertEqual([curve.keys.values[-1] for curve in clip.curves], list(range(72000, 72012)))

    def test_a_repeated_request_gets_the_first_answer(self):
        first = request(f"{PUBLISH} content {{ {SKELETON} clip {{ {SLIDE} }} }}")
        first.destination.publish.request_id = "once"
        other = request(f"{PUBLISH} content {{ {SKELETON} clip {{ length: 9 }} }}")
        receipt = self.upload(first)
        self.upload(other)
        self.assertEqual(self.upload(first), receipt)
        other.destination.publish.request_id = "once"
        self.refused("was used for another request", self.upload, other)

    def test_bad_content_is_refused_with_the_cause_and_stores_nothing(self):
        good = f"{PUBLISH} content {{ {SKELETON} clip {{ {SLIDE} }} }}"
        for old, new, cause in [
                ("3, 0, 0", "nan, 0, 0", 'joint "Hips": key 1 has a value that is NaN'),
                ("[0, 2]", "[2, 0]", "time order"), ("3, 0, 0", "3", "has 4 values"),
                ('joints { name: "Hips"', 'joints { name: "Hips" parent: "Arm"', "no cycles"),
                ('name: "Arm"', 'name: "Hips"', "two joints"), ('joint: "Hips"', 'joint: "Leg"', "skeleton lacks"),
                (SLIDE, SLIDE + SLIDE, "listed twice"), (SKELETON, "", "no joints"), (PUBLISH, "", "no destination"),
                ("hero/slide", "slide", "needs a project"), ("clip {", "clip { length: -1", "length"),
                ("clip {", "mesh { parts { geometry { positions: [0, 0, 0] indices: [0, 0, 7] } } } clip {",
                 "vertex 7"),
                (SKELETON, 'keyframes { poses { name: "A" } }', "one form or the other"),
                (f"{SKELETON} clip {{ {SLIDE} }}", 'keyframes { poses { name: "Arm" } poses { name: "Arm" } }',
                 '"Arm"'),
                (PUBLISH, PUBLISH + " more: true", "ended before its last message")]:
            with self.subTest(cause):
                self.refused(cause, self.upload, request(good.replace(old, new)))
        self.refused("unreadable", self.upload, request(good + " more: true"), b"\xff\xff")
        self.refused("followed the upload's last", self.upload, request(good), request(""))
        self.refused("Upgrade Keyreel", self.upload, request(good).SerializeToString() + b"\x78\x01",
                     code=grpc.StatusCode.UNIMPLEMENTED)
        self.assertEqual(self.json("ls")["assets"], [])


class Compositions(Protocol):
    def setUp(self):
        super().setUp()
        self.upload(request(f"{PUBLISH} content {{ {SKELETON} clip {{ {SLIDE} }} }}"))

    def compose(self, text):
        return self.upload(request(f'destination {{ publish {{ name: "hero/new" }} }} content {{ {text} }}'))

    def test_one_goes_up_by_name_and_comes_down_with_what_it_needs(self):
        receipt = self.compose('composition { composite { segments { clip { id: "hero/slide" } loops: 2 } } }')
        self.assertEqual((receipt.info.duration, receipt.skeleton_name), (4, "hero/skeletons/slide"))
        own, part = self.call("AssetService", "Get", pb.GetRequest(id="hero/new", dependencies=True))
        self.assertEqual(own.content.composition.composite.segments[0].clip, part.dependency)
        self.assertEqual(list(part.content.clip.tracks[0].keys.values), [0, 0, 0, 3, 0, 0])
        cooked = self.get("hero/slide", platform="default")
        self.assertEqual((len(cooked.clip.tracks), len(cooked.compressed), cooked.clip.length), (0, 1, 2))

    def test_the_server_refuses_a_preview_and_duplicate_samples(self):
        preview = self.upload(request(f"destination {{ preview {{}} }} content {{ {SKELETON} clip {{ {SLIDE} }} }}"))
        self.refused("will expire", self.compose,
                     f'composition {{ composite {{ segments {{ clip {{ id: "{preview.info.id}" }} }} }} }}')
        sample = 'samples { clip { id: "hero/slide" } }'
        self.refused("duplicate", self.compose, f"composition {{ blend_space {{ axes {{}} {sample} {sample} }} }}")

    def test_a_key_layer_goes_up_and_comes_down(self):
        lift = 'tracks { layer: "lift" joint: "Hips" channel: CHANNEL_TRANSLATION keys { values: [1, 0, 0] } }'
        self.compose(f'{SKELETON} clip {{ layers {{ name: "lift" }} {lift} {SLIDE} }}')
        self.assertEqual([track.layer for track in self.get("hero/new").clip.tracks], ["", "lift"])
        self.assertEqual(self.reach("hero/new"), 400)


class Transfers(Protocol):
    def setUp(self):
        super().setUp()
        turn = 'tracks { joint: "Arm" channel: CHANNEL_ROTATION keys { values: [0, 1, 0, 0] } }'
        self.upload(request(f"{PUBLISH} content {{ {SKELETON} clip {{ {SLIDE} {turn} }} }}"))
        self.manifest = self.call("TransferService", "Resolve", pb.ResolveRequest(id="hero/slide"))[0].manifest
        self.hashes = [track.blob.hash for track in self.manifest.clip.tracks]
        self.blobs = [chunk.data for chunk in self.pull("hero/slide", self.hashes)[0].chunks]

    def pull(self, asset, hashes):
        return self.call("TransferService", "Pull", pb.PullRequest(id=asset, hashes=hashes))

    def push(self, name, blobs):
        first = pb.PushRequest()
        first.header.destination.publish.name = name
        first.header.manifest.CopyFrom(self.manifest)
        rest = [pb.PushRequest(chunks=[pb.Chunk(data=blob, last=True)]) for blob in blobs]
        return self.call("TransferService", "Push", first, *rest)

    def test_blobs_must_match_their_digests(self):
        self.refused("does not match its digest", self.push, "other/a", self.blobs[::-1])
        self.refused("blob ", self.push, "other/a", [self.blobs[0][:-1]])
        self.refused("ended before its last blob", self.push, "other/a", self.blobs[:1])
        self.assertEqual(self.names(), ["hero/slide"])
        # The upload that broke off is resumed.
        offer, end = self.push("other/a", self.blobs[1:])
        self.assertEqual(offer.missing, [self.manifest.clip.tracks[1].blob.digest])
        self.assertEqual(end.receipt.outcome, pb.OUTCOME_NEW)

    def test_a_manifest_cannot_misuse_what_the_server_has(self):
        self.manifest.clip.tracks[0].channel = pb.CHANNEL_SCALE
        self.refused("blob of another kind", self.push, "hero/a", [])
        self.manifest.skeleton.skeleton.joints[1].rest.translation.y = 2
        self.refused("does not match its skeleton", self.push, "hero/a", [])
        self.manifest.format_version = 2
        self.refused("format version 2", self.push, "hero/a", [], code=grpc.StatusCode.UNIMPLEMENTED)

    def test_a_blob_is_read_only_through_a_version_that_has_it(self):
        self.refused("no such blob", self.pull, "hero/skeletons/slide", self.hashes, code=grpc.StatusCode.UNAVAILABLE)


if __name__ == "__main__":
    unittest.main()

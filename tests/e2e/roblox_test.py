import json
import unittest
from xml.etree import ElementTree

from harness import ProgramTest, bvh

TAGS = "X Y Z R00 R01 R02 R10 R11 R12 R20 R21 R22".split()
TURNED = [0.5, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0, 1]


def item(kind, name, properties="", children=""):
    return (f'<Item class="{kind}" referent="{name}"><Properties><string name="Name">{name}</string>{properties}'
            f"</Properties>{children}</Item>")


def cframe(name, numbers):
    return f'<CoordinateFrame name="{name}">' + "".join(f"<{t}>{n}</{t}>" for t, n in zip(TAGS, numbers)) + \
        "</CoordinateFrame>"


def model(items):
    return f'<roblox version="4">{items}</roblox>'


def wag():
    tail = item("Pose", "Tail", cframe("CFrame", TURNED))
    root = item("Pose", "HumanoidRootPart", '<float name="Weight">0</float>', tail)
    return item("KeyframeSequence", "Wag", "", item("Keyframe", "Keyframe", '<float name="Time">1</float>', root))


def dog():
    def limb(name):
        ends = f'<Ref name="Part0">HumanoidRootPart</Ref><Ref name="Part1">{name}</Ref>'
        return item("Part", name) + item("Motor6D", "Joint", ends + cframe("C0", [0.1, 1.23, 2] + TURNED[3:]))
    return item("Model", "Dog", "", item("Part", "HumanoidRootPart") + limb("Tail") + limb("Ear"))


class Roblox(ProgramTest):
    def expect_wag(self, *source):
        self.keyreel("convert", *source, "-o", "out.rbxmx")
        keyframe = ElementTree.parse(self.folder / "out.rbxmx").findall("Item/Item")[-1]
        poses = keyframe.findall(".//Item")
        self.assertEqual([pose.findtext("*/string") for pose in poses], ["HumanoidRootPart", "Tail"])
        for tag, wanted in zip(TAGS, TURNED):
            self.assertAlmostEqual(float(poses[1].findtext(f"*/CoordinateFrame/{tag}")), wanted, delta=1e-4)

    def test_a_clip_comes_back_from_the_server_with_any_rig_or_none(self):
        self.write("wag.rbxmx", model(wag()))
        self.write("dog.rbxmx", model(dog()))
        for number, options in enumerate(([], ["--rig", "R15"], ["--rig", "dog.rbxmx"], ["--skeleton", "dog.rbxmx"])):
            self.keyreel("upload", "wag.rbxmx", "--name", f"zoo/wag{number}", *options)
            self.expect_wag(f"zoo/wag{number}")
        self.assertEqual(len(self.json("inspect", "zoo/wag0", "--rig", "dog.rbxmx")["skeleton"]["joints"]), 3)

    def test_a_model_is_recognised_whatever_it_is_called(self):
        self.write("dog.rbxmx", model(dog()))
        self.keyreel("convert", self.write("wag.txt", '\ufeff<?xml version="1.0"?>\n' + model(wag())), "-o", "wag.rbxm")
        for name in "wag.bin", "wag.fbx", "wag":
            self.expect_wag(self.write(name, (self.folder / "wag.rbxm").read_bytes()), "--skeleton", "dog.rbxmx")
        self.assertIn("content of a .rbxm file", self.keyreel("inspect", "wag.fbx")[1])

    def test_a_skeleton_with_no_joint_in_common_is_refused_but_such_a_rig_is_not(self):
        upload = "upload", self.write("wag.rbxmx", model(wag())), "--name", "zoo/wag"
        self.fails(1, "no joint has the same name in both", *upload, "--skeleton", self.write("man.bvh", bvh()))
        self.assertEqual(self.names(), [])
        self.keyreel(*upload, "--rig", "man.bvh")

    def test_steps_come_back_from_fbx_as_they_were(self):
        def keyframe(time):
            easing = f'<token name="EasingStyle">1</token><token name="EasingDirection">{time % 2}</token>'
            tail = item("Pose", "Tail", cframe("CFrame", [time] + TURNED[1:]) + easing)
            root = item("Pose", "HumanoidRootPart", '<float name="Weight">0</float>', tail)
            return item("Keyframe", "Keyframe", f'<float name="Time">{time}</float>', root)
        self.write("wag.rbxmx", model(dog() + item("KeyframeSequence", "Wag", "", "".join(map(keyframe, range(4))))))
        self.keyreel("convert", "wag.rbxmx", "-o", "wag.fbx")
        self.keyreel("convert", "wag.fbx", "--rig", "wag.rbxmx", "-o", "out.rbxmx")
        keyframes = ElementTree.parse(self.folder / "out.rbxmx").findall("Item/Item")
        self.assertEqual([float(it.findtext("*/float[@name='Time']")) for it in keyframes], [0, 1, 2, 3])
        easings = [[it.findtext(f"Item/Item/*/token[@name='Easing{part}']") for part in ("Style", "Direction")]
                   for it in keyframes[:3]]
        self.assertEqual(easings, [["1", "0"], ["1", "1"], ["1", "0"]])

    def test_an_edit_with_an_armature_a_leaf_bone_and_rounded_rests_returns_to_its_rig(self):
        self.keyreel("upload", self.write("wag.rbxmx", model(dog() + wag())), "--name", "zoo/wag")
        self.keyreel("get", "zoo/wag", "-o", "edited.gltf")
        scene = json.loads((self.folder / "edited.gltf").read_text())
        nodes = scene["nodes"]
        for node in nodes:
            node["translation"] = [round(number, 3) for number in node.get("translation", [0, 0, 0])]
        next(node for node in nodes if node["name"] == "Tail")["children"] = [len(nodes)]
        nodes.append({"name": "Tail_end", "translation": [0, 1, 0]})
        nodes.append({"name": "Armature", "children": scene["scenes"][0]["nodes"]})
        scene["scenes"] = [{"nodes": [len(nodes) - 1]}]
        del scene["animations"][0]["extras"]
        self.write("edited.gltf", json.dumps(scene))
        self.expect_wag("edited.gltf", "--rig", "zoo/wag")
        self.expect_wag("edited.gltf", "--skeleton", "zoo/wag")
        self.keyreel("upload", "edited.gltf", "--name", "zoo/wag")
        self.expect_wag("zoo/wag@2")
        self.assertEqual(self.names("skeleton"), ["zoo/skeletons/wag"])


if __name__ == "__main__":
    unittest.main()

"""Capture takes of a small humanoid as BVH text, and ways to compare what became of them."""
import math
import unittest

# Each joint's parent, and its offset in centimetres.
BODY = {"Hips": (None, (0, 0, 0)), "Spine": ("Hips", (0, 10, 0)), "Chest": ("Spine", (0, 25, 0)),
        "Neck": ("Chest", (0, 20, 0)), "Head": ("Neck", (0, 10, 0))}
for _side, _x in (("Left", 1), ("Right", -1)):
    BODY.update({f"{_side}Arm": ("Chest", (18 * _x, 15, 0)), f"{_side}ForeArm": (f"{_side}Arm", (28 * _x, 0, 0)),
                 f"{_side}Hand": (f"{_side}ForeArm", (25 * _x, 0, 0)), f"{_side}UpLeg": ("Hips", (9 * _x, -5, 0)),
                 f"{_side}Leg": (f"{_side}UpLeg", (0, -43, 0)), f"{_side}Foot": (f"{_side}Leg", (0, -42, 0))})
NECKLESS = {**{joint: it for joint, it in BODY.items() if joint != "Neck"}, "Head": ("Chest", (0, 30, 0))}


def figure(prefix="", body=None, names=None, speed=1.0, swing=20.0):
    """A hierarchy, and its row for a frame: the hips go `speed` centimetres along X, and every joint sways."""
    body, joints = body or BODY, []

    def block(joint):
        joints.append(joint)
        parent, offset = body[joint]
        children = "".join(block(child) for child in body if body[child][0] == joint)
        return (f"JOINT {prefix}{(names or {}).get(joint, joint)}\n{{\nOFFSET {' '.join(map(str, offset))}\nCHANNELS "
                f"{'3' if parent else '6 Xposition Yposition Zposition'} Zrotation Xrotation Yrotation\n{children}}}\n")

    def row(frame):
        turns = [f"{swing * math.sin(frame / 7 + len(joint) + axis):.4f}" for joint in joints[1:] for axis in range(3)]
        return f"{speed * frame:g} 90 0 0 0 0 " + " ".join(turns)

    return block("Hips"), row


def marker(name):
    return (f"JOINT {name}\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n}}\n",
            lambda frame: f"0 {frame} 0")


def stage(parts, frames=31):
    """The take of those figures and markers at 30 frames a second. Several stand on a stage, 2 m along Z."""
    text = "".join(hierarchy for hierarchy, _ in parts)
    text = "ROOT" + text[5:] if len(parts) == 1 else f"ROOT Stage\n{{\nOFFSET 0 0 200\nCHANNELS 0\n{text}}}\n"
    rows = "".join(" ".join(row(frame) for _, row in parts) + "\n" for frame in range(frames))
    return f"HIERARCHY\n{text}MOTION\nFrames: {frames}\nFrame Time: 0.0333333\n{rows}"


def take(frames=31, **options):
    return stage([figure(**options)], frames)


def outcomes(result):
    return {asset["name"]: asset["outcome"] for asset in result["assets"]}


class Poses(unittest.TestCase):
    """For a ProgramTest."""

    def pose(self, source, frame, *args):
        """Each joint's place in the world, `frame` thirtieths of a second after the clip's start."""
        joints = self.json("sample", source, "--times", frame / 30, *args)["samples"][0]["joints"]
        return {joint["name"]: joint["position"] for joint in joints}

    def assert_pose(self, pose, wanted, name=lambda joint: joint):
        """Each joint of `wanted` is within 0.1 mm in `pose`, where `name` gives what it is called."""
        self.assertTrue(wanted)
        for joint, position in wanted.items():
            self.assertLess(math.dist(pose[name(joint)], position), 1e-4, joint)

    def clip(self, source, *args):
        return self.json("inspect", source, *args)["clips"][0]

    def events(self, source, *args):
        return [(event["name"], round(30 * event["time"])) for event in self.clip(source, *args)["events"]]

    def versions(self, name):
        return self.json("log", name)["versions"]

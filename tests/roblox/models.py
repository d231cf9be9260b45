"""A dog and its clips, as instances."""
from rbxm import IDENTITY

STUD = 0.28
# How far along X each limb's joint rests from the root, in studs.
LIMBS = {"Tail": 10, "Ear": 20}


def node(kind, name, *children, id=None, attributes=None, **properties):
    return {"class": kind, "id": id, "properties": {"Name": name, **properties}, "attributes": attributes or {},
            "children": list(children)}


def along(studs):
    return [studs] + IDENTITY[1:]


def dog(*children, name="Dog", limbs=LIMBS, controller="Humanoid"):
    parts = [node("Part", "HumanoidRootPart", id=f"{name} root")]
    for limb, studs in limbs.items():
        joint = node("Motor6D", "Joint", Part0={"ref": f"{name} root"}, Part1={"ref": f"{name} {limb}"},
                     C0=along(studs))
        parts.append(node("Part", limb, joint, node("Decal", "Fur"), id=f"{name} {limb}"))
    return node("Model", name, *parts, *([node(controller, controller)] if controller else []), *children, id=name)


def keyframe(time, poses, *children):
    limbs = [node("Pose", limb, CFrame=cframe) for limb, cframe in poses.items()]
    return node("Keyframe", "Keyframe", node("Pose", "HumanoidRootPart", *limbs, Weight=0), *children, Time=time)


def wag(*children, name="Wag", tail=1, ear=0, marker=None):
    """In two seconds, each limb slides that many studs along X."""
    markers = [node("KeyframeMarker", marker, Value="")] if marker else []
    return node("KeyframeSequence", name, keyframe(0, {"Tail": along(0), "Ear": along(0)}),
                keyframe(2, {"Tail": along(tail), "Ear": along(ear)}, *markers), *children)


def walk(tree):
    yield tree
    for child in tree["children"]:
        yield from walk(child)


def slides(sequence):
    """How far the last Keyframe has the tail and the ear along X, in studs."""
    last = max(sequence["children"], key=lambda it: it["properties"].get("Time", 0))
    poses = {it["properties"]["Name"]: it["properties"] for it in walk(last)}
    return tuple(round(poses[limb]["CFrame"][0], 3) for limb in LIMBS)

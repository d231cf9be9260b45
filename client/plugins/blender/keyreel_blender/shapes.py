"""A character's shape keys, and the curves that they stand for."""
import json
from collections import Counter
from dataclasses import dataclass
from typing import Any, Container

import numpy as np

from .curves import Animation, Property
from .rotations import Array

_SETTINGS = "keyreel_morphs"


@dataclass
class Shape:
    mesh: Any
    block: Any
    # Its value when no curve drives it.
    default: float
    keyed: Property
    evaluated: bool
    driven: bool

    def values(self, frames: Array) -> Array:
        block = self.block
        return np.clip(self.keyed.evaluate(frames), block.slider_min, block.slider_max) * (not block.mute)


def remember_morphs(key: Any, morphs: dict[str, tuple[str, float]]) -> None:
    """Records the curve and the default weight of each shape key."""
    key[_SETTINGS] = json.dumps(morphs)


def meshes_of(armature: Any, scene: Any) -> list[Any]:
    children = set(armature.children_recursive)
    return sorted((thing for thing in scene.objects if thing.type == "MESH" and (
        thing in children or any(it.type == "ARMATURE" and it.object == armature for it in thing.modifiers))),
        key=lambda thing: str(thing.name))


def shapes_of(armature: Any, scene: Any, curves: Container[str]) -> dict[str, list[Shape]]:
    """By curve. As in glTF, a name that two meshes use becomes Mesh.Name, unless it is among `curves`."""
    meshes = {mesh.data.shape_keys: mesh for mesh in reversed(meshes_of(armature, scene))
              if mesh.data.shape_keys and mesh.data.shape_keys.use_relative}
    uses = Counter(block.name for key in meshes for block in key.key_blocks)
    shapes: dict[str, list[Shape]] = {}
    for key, mesh in meshes.items():
        animation, morphs = Animation(key), json.loads(key.get(_SETTINGS, "{}"))
        for block in key.key_blocks[1:]:
            whole = f"{mesh.name}.{block.name}"
            qualified = whole in curves or (uses[block.name] > 1 and block.name not in curves)
            name, default = morphs.get(block.name, (whole if qualified else block.name, 0))
            path = block.path_from_id("value")
            keyed = animation.of(path, [block.value])
            shapes.setdefault(name, []).append(Shape(mesh, block, default, keyed, not animation.decides(path, keyed),
                                                     animation.has_driver(path)))
    return shapes

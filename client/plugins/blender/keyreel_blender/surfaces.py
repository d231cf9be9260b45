"""Builds a character's meshes, with their weights, shape keys and materials."""
import base64
from typing import Any

import bpy
import numpy as np

from . import rotations
from .character import to_scene
from .keys import Message
from .problem import listed
from .rotations import Array
from .shapes import remember_morphs
from .skeleton import Joint

_UNSHOWN_MAPS = ("metallicRoughnessTexture", "normalTexture", "occlusionTexture", "emissiveTexture", "extensions")


def _image(message: Message) -> Any:
    data = base64.b64decode(message["data"])
    image = bpy.data.images.new(message.get("name") or "Image", 1, 1)
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    return image


def _material(message: Message, images: dict[int, Any], mesh: Message) -> Any:
    material = bpy.data.materials.new(message.get("name") or "Material")
    material.diffuse_color = colour = message.get("baseColor") or (1, 1, 1, 1)
    material.metallic, material.roughness = message.get("metallic", 0), message.get("roughness", 0)
    material.use_nodes = True
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    for name, value in (("Base Color", colour), ("Metallic", material.metallic), ("Roughness", material.roughness)):
        shader.inputs[name].default_value = value
    if "baseColorTexture" in message:
        index = message["baseColorTexture"].get("image", 0)
        if index not in images:
            images[index] = _image(mesh["images"][index])
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image, node.location = images[index], (-300, 300)
        tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    return material


def _influences(part: Message, mesh: Message, joints: dict[str, Joint],
                count: int) -> tuple[list[str], Array, Array, Array]:
    """The joints that hold a part; each one's matrix to the rest pose; and each vertex's joints and weights."""
    geometry = part["geometry"]
    if "skin" in part and geometry.get("joints"):
        skin = mesh["skins"][part["skin"]]
        binds = np.reshape(skin["inverseBindMatrices"], (-1, 4, 4)).transpose(0, 2, 1)
        weights = np.reshape(geometry["weights"], (count, -1)).astype(float)
        return (skin["joints"], np.array([joints[name].place.matrix for name in skin["joints"]]) @ binds,
                np.reshape(geometry["joints"], (count, -1)), weights / np.maximum(weights.sum(1, keepdims=True), 1e-9))
    holder = part.get("joint")
    return ([holder] if holder else [], np.array([joints[holder].place.matrix if holder else np.eye(4)]),
            np.zeros((count, 1), int), np.ones((count, 1)))


def _build_part(part: Message, mesh: Message, joints: dict[str, Joint], bones: dict[str, str], scene: Any) -> Any:
    geometry = part["geometry"]
    count = len(geometry["positions"]) // 3
    names, matrices, holders, weights = _influences(part, mesh, joints, count)
    placing = to_scene(scene) @ np.einsum("vj,vjab->vab", weights, matrices[holders])

    def turned(linear: Array, vectors: list[float]) -> Array:
        return np.einsum("vab,vb->va", linear[:, :3, :3], np.reshape(vectors, (count, 3)))

    points = turned(placing, geometry["positions"]) + placing[:, :3, 3]
    corners = {"TOPOLOGY_LINES": 2, "TOPOLOGY_POINTS": 1}.get(geometry.get("topology", ""), 3)
    shapes = np.reshape(geometry.get("indices") or np.arange(count), (-1, corners))
    if count and np.linalg.det(placing[0]) < 0:
        shapes = shapes[:, ::-1]
    data = bpy.data.meshes.new(part.get("name") or "Mesh")
    data.from_pydata(points.tolist(), shapes.tolist() if corners == 2 else [], shapes.tolist() if corners == 3 else [])
    data.validate()
    loops = np.empty(len(data.loops), np.int32)
    data.loops.foreach_get("vertex_index", loops)
    for uv in geometry.get("uvSets", [])[:8] if len(loops) else ():
        flipped = np.reshape(uv["values"], (count, 2))[loops] * (1, -1) + (0, 1)
        data.uv_layers.new().data.foreach_set("uv", flipped.astype(np.float32).ravel())
    if geometry.get("colors"):
        data.color_attributes.new("Color", "FLOAT_COLOR", "POINT").data.foreach_set("color", geometry["colors"])
    if geometry.get("normals") and len(loops):
        data.polygons.foreach_set("use_smooth", [True] * len(data.polygons))
        # Before 4.1, custom normals need this.
        if hasattr(data, "use_auto_smooth"):
            data.use_auto_smooth = True
        normals = turned(rotations.inverse(placing[:, :3, :3]).transpose(0, 2, 1), geometry["normals"])
        data.normals_split_custom_set_from_vertices(rotations.unit(normals).tolist())

    thing = bpy.data.objects.new(data.name, data)
    for index in np.unique(holders[weights > 0]).tolist() if names else ():
        group = thing.vertex_groups.get(bones[names[index]]) or thing.vertex_groups.new(name=bones[names[index]])
        shares = np.sum(weights * (holders == index), axis=1)
        for vertex in np.flatnonzero(shares).tolist():
            group.add([vertex], shares[vertex], "ADD")
    if part.get("morphs"):
        thing.shape_key_add(name="Basis")
        morphs = {}
        for morph, deltas in zip(part["morphs"], geometry["morphs"]):
            block = thing.shape_key_add(name=morph.get("name") or morph["curve"], from_mix=False)
            if deltas.get("positions"):
                block.data.foreach_set("co", (points + turned(placing, deltas["positions"])).astype(np.float32).ravel())
            block.value = morph.get("defaultWeight", 0)
            morphs[block.name] = (morph.get("curve") or block.name, block.value)
        remember_morphs(data.shape_keys, morphs)
    return thing


def build_meshes(mesh: Message, armature: Any, joints: dict[str, Joint], bones: dict[str, str],
                 warnings: list[str]) -> None:
    scene = bpy.context.scene
    images: dict[int, Any] = {}
    materials = [_material(it, images, mesh) for it in mesh.get("materials", [])]
    for part in mesh.get("parts", []):
        thing = _build_part(part, mesh, joints, bones, scene)
        if "material" in part:
            thing.data.materials.append(materials[part["material"]])
        thing.parent = armature
        thing.modifiers.new("Armature", "ARMATURE").object = armature
        scene.collection.objects.link(thing)
    plain = [made.name for made, it in zip(materials, mesh.get("materials", [])) if any(map(it.get, _UNSHOWN_MAPS))]
    if plain:
        warnings.append(f"These materials show only their base colour: {listed(plain)}.")

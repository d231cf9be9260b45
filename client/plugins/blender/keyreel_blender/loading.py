"""Puts a fetched asset into the scene, and brings a merge's result into the action that was published."""
from typing import Any, Optional

import bpy
from mathutils import Matrix

from . import faces, markers, payload
from .binding import Binding, bind
from .character import build_armature
from .curves import action_of, start_action
from .keying import Keyer
from .keys import CHANNELS, Message
from .problem import Problem, listed
from .record import Record, keep_binding, keep_record, with_parts
from .rig import Rig
from .skeleton import Clip, joints_of
from .surfaces import build_meshes
from .survey import Survey
from .timing import Timing, rate_of

# Further from 0, Blender's frames are too coarse for keys between them.
_LATEST_START = 10000


def may_be_control_rig(armature: Any) -> bool:
    return Rig(armature).is_control_rig(set())


def _binding_for(armature: Any, skeleton: Message, warnings: list[str]) -> Optional[Binding]:
    """None for a control rig, whose controls cannot be worked out from a clip and whose action is the only copy."""
    if armature.mode == "EDIT" or (armature.animation_data and armature.animation_data.use_tweak_mode):
        raise Problem(f"{armature.name} is in Edit Mode or the NLA's Tweak Mode. Leave that first.")
    rig = Rig(armature)
    if rig.controlled:
        return None
    binding = bind(skeleton, armature, bpy.context.scene, warnings)
    return None if rig.is_control_rig(set(binding.bones.values())) else binding


def load(version: Any, content: Message, armature: Any, warnings: list[str]) -> Any:
    """Onto `armature` or, without one, as a new character. Gives the armature that has it."""
    if "composition" in content or (armature and "clip" not in content):
        raise Problem(f"{version.name or version.id} is a {version.type.replace('_', ' ')}, not a clip. "
                      + ("Bake it to a clip first." if "composition" in content else "Load it as a new character."))
    scene, skeleton, clip = bpy.context.scene, content["skeleton"], Clip(content.get("clip", {}))
    name = version.name.rpartition("/")[2] or clip.message.get("name") or "Preview"
    binding = _binding_for(armature, skeleton, warnings) if armature else None
    if not binding:
        if armature:
            warnings.append(f"{armature.name} is a control rig, and keeps its action. The clip is on a new character.")
        joints = joints_of(skeleton)
        armature, bones = build_armature(name, joints, clip)
        build_meshes(content.get("mesh", {}), armature, joints, bones, warnings)
        binding = bind(skeleton, armature, scene, warnings, bones)
    binding.character, binding.store = version.id, version.store
    keep_binding(armature, binding)
    if "clip" not in content:
        return armature

    fps = rate_of(scene)
    start = round(int(clip.message.get("firstFrame", 0)) / clip.rate * fps)
    timing = Timing(float(start if abs(start) <= _LATEST_START else 0), fps, clip.length)
    action = start_action(armature, name)
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
    survey = Survey(armature, scene, binding, clip)
    keyer = Keyer(survey, timing, warnings)
    keyer.key_bones()
    keyer.key_shapes(name)
    markers.show(action, clip.message.get("events", []), timing, set())
    unshown = {"joints have no bone": {joint for joint, _ in clip.tracks if joint not in survey.links and not all(
                   clip.rests(survey.joints[joint], channel) for channel in CHANNELS)},
               "curves have no shape key": clip.curves.keys() - survey.shapes.keys(),
               "key layers are not shown": {layer["name"] for layer in clip.message.get("layers", [])}}
    warnings += [f"These {what}, and are published as they came: {listed(names)}."
                 for what, names in unshown.items() if names]
    size = payload.size_of(content)
    if size > payload.USUAL_LIMIT:
        warnings.append(f"This clip would be published as about {size / 2 ** 20:.0f} MiB, and a server takes "
                        f"{payload.USUAL_LIMIT >> 20} MiB unless its max_request setting is raised. Ask its admin "
                        "before you edit it, or cut it into shorter clips.")
    keep_record(action, _record(armature, binding, clip, timing, sorted(markers.timeline_of(scene))), version)
    scene.use_preview_range = True
    scene.frame_preview_end = max(round(timing.end), int(timing.start) + 1)
    scene.frame_preview_start = int(timing.start)
    return armature


def _record(armature: Any, binding: Binding, clip: Clip, timing: Timing, ignored: list[markers.Marker]) -> Record:
    """Of an action that has just been keyed, whose shape-key actions are therefore its own."""
    survey = Survey(armature, bpy.context.scene, binding, clip)
    faces.pair(action_of(armature), survey.faces())
    shown = sorted({(it.name, it.frame) for it in action_of(armature).pose_markers})
    return Record(binding, timing, clip.message, survey.signatures(timing), {}, shown, survey.extent(), ignored=ignored)


def catch_up(armature: Any, record: Record, warnings: list[str]) -> Record:
    """Keys what others changed, if the action is as it was published and has nothing but the joints' own keys."""
    scene, action, timing = bpy.context.scene, action_of(armature), record.timing
    survey = Survey(armature, scene, record.binding, Clip(with_parts(record.clip, record.unseen)))
    rig, bones = survey.rig, set(record.binding.bones.values())
    keys_others = any(any(it.curves) for (name, _), it in rig.properties.items() if name not in bones)
    if (rig.evaluated or rig.moves or keys_others or survey.unread or survey.signatures(timing) != record.signatures
            or markers.markers_of(action, scene, timing, record.ignored) != record.markers):
        return record
    clip = Clip(record.clip)
    retimed = abs(clip.length - timing.length) > 1e-5
    timing = Timing(timing.start, timing.fps, clip.length)
    only = None if retimed else set(record.unseen)
    keyer = Keyer(Survey(armature, scene, record.binding, clip), timing, warnings, only)
    keyer.key_bones()
    keyer.key_shapes(action.name)
    on_timeline = set(record.markers) - {(it.name, it.frame) for it in action.pose_markers}
    markers.show(action, clip.message.get("events", []), timing, on_timeline)
    if retimed and action.use_frame_range:
        action.frame_end = timing.end
    caught_up = _record(armature, record.binding, clip, timing, record.ignored)
    caught_up.markers = markers.markers_of(action, scene, timing, record.ignored)
    return caught_up

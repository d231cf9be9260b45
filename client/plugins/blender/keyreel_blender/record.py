"""What an action and an armature remember of the library. It is saved in the .blend file, and holds no secret."""
import base64
import json
import zlib
from dataclasses import dataclass, field
from typing import Any, Optional

from .binding import Binding
from .keys import Message
from .markers import Marker
from .problem import Problem
from .timing import Timing

_FORMAT = 1
CURVE = "curve"


def part_name(channel: str, name: str) -> str:
    """Names a joint's channel or, with CURVE, a curve."""
    return f"{channel}/{name}"


def parts_of(clip: Message) -> dict[str, Message]:
    """A clip's own tracks and its curves, by part_name."""
    return {**{part_name(it["channel"], it["joint"]): it for it in clip.get("tracks", []) if not it.get("layer")},
            **{part_name(CURVE, it["name"]): it for it in clip.get("curves", [])}}


def with_parts(clip: Message, changes: dict[str, Optional[Message]]) -> Message:
    parts = [it for it in (parts_of(clip) | changes).values() if it]
    return {**clip, "curves": [it for it in parts if "joint" not in it],
            "tracks": [it for it in parts if "joint" in it] + [it for it in clip.get("tracks", []) if it.get("layer")]}


@dataclass
class Record:
    """An action as it was when it was last loaded or published."""
    binding: Binding
    timing: Timing
    # The version's clip, exactly as it was fetched.
    clip: Message = field(default_factory=dict)
    # By part: what Blender's curves were. While that holds, the part is sent back as it came.
    signatures: dict[str, str] = field(default_factory=dict)
    # By part: what the action plays, where a merge has since given the version something else.
    unseen: dict[str, Optional[Message]] = field(default_factory=dict)
    markers: list[Marker] = field(default_factory=list)
    # The frames of the first key and the last, or none.
    extent: list[float] = field(default_factory=list)
    # The asset's name.
    name: str = ""
    # The timeline's markers when it was loaded, which are not this clip's.
    ignored: list[Marker] = field(default_factory=list)


def _pack(fields: Message) -> str:
    text = json.dumps({**fields, "format": _FORMAT}, default=vars, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), 1)).decode()


def _unpack(owner: Any) -> Message:
    try:
        fields: Message = json.loads(zlib.decompress(base64.b64decode(owner.keyreel.record)))
    except (ValueError, zlib.error):
        raise Problem(f"What {owner.name} remembers of Keyreel is damaged. Load the asset again.") from None
    if fields.pop("format") != _FORMAT:
        raise Problem(f"{owner.name} was loaded by a newer Keyreel add-on. Update this one.")
    return fields


def record_of(action: Any) -> Optional[Record]:
    if not action.keyreel.record:
        return None
    fields = _unpack(action)
    fields.update(binding=Binding(**fields["binding"]), timing=Timing(**fields["timing"]),
                  **{name: [tuple(it) for it in fields.get(name, [])] for name in ("markers", "ignored")})
    return Record(**fields)


def binding_of(armature: Any) -> Optional[Binding]:
    return Binding(**_unpack(armature)) if armature.keyreel.record else None


def keep_binding(armature: Any, binding: Binding) -> None:
    """So that a new action on this armature goes on the same skeleton."""
    armature.keyreel.record = _pack(vars(binding))


def keep_record(action: Any, record: Record, version: Any) -> None:
    """A temporary ID has no name, and is no base for a publish."""
    record.name = version.name
    state = action.keyreel
    state.record, state.asset, state.owner = _pack(vars(record)), version.name, action.name
    state.id, state.store, state.digest = (version.id, version.store, version.digest) if version.name else ("", "", "")

"""Which shape-key actions go with an armature's action. Blender switches each by itself, and ties none to another."""
import uuid
from typing import Any, Iterable

import bpy


def is_anothers(face: Any, body: Any) -> bool:
    """Whether the shape-key action `face` was loaded or published with other actions than `body`, and only those."""
    mark = face and face.keyreel.mark
    return bool(mark) and mark not in body.keyreel.faces.split() and not _is_copy(face)


def _is_copy(face: Any) -> bool:
    return face.name != face.keyreel.owner and any(
        it != face and it.keyreel.mark == face.keyreel.mark for it in bpy.data.actions)


def pair(body: Any, faces: Iterable[Any]) -> None:
    """Marks are used, since a name may change, and a pointer would keep a deleted clip's actions in the file."""
    marks = set(body.keyreel.faces.split())
    for face in faces:
        if not face.keyreel.mark or _is_copy(face):
            face.keyreel.mark = uuid.uuid4().hex
        face.keyreel.owner = face.name
        marks.add(face.keyreel.mark)
    body.keyreel.faces = " ".join(sorted(marks))

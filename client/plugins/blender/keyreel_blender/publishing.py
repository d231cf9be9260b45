"""Sends a capture to the server. All of this runs off the main thread, and touches none of Blender's data."""
import dataclasses
import functools
from dataclasses import dataclass
from typing import Iterable, Optional

from .capture import CURVE_TOLERANCE, Capture
from .connection import keyreel
from .keys import Keys, Message
from .problem import Problem, listed
from .record import Record, parts_of, with_parts
from .skeleton import Clip, joints_of

NONE, MERGE, OURS, THEIRS = "NONE", "MERGE", "OURS", "THEIRS"


class Disagreement(Problem):
    """Another version is in the way. `choices` are the ways to go on."""

    def __init__(self, message: str, *choices: str) -> None:
        super().__init__(message)
        self.choices = choices


@dataclass
class Published:
    receipt: keyreel.Receipt
    record: Record
    # Whether the version has anything that the action lacks.
    merged: bool


def names_of(parts: Iterable[str]) -> str:
    return listed(part.partition("/")[2] for part in parts)


def _upload(client: keyreel.Client, content: Message, name: str, base: str, message: str,
            choice: str) -> keyreel.Receipt:
    if not base:
        try:
            newest = client.describe(name)
        except keyreel.NotFound:
            return client.upload_data(content, name, message=message, exact=True)
        if choice != OURS:
            raise Disagreement(f"{newest.name} exists, and this action was not loaded from it. Choose another name, "
                               f"or replace version {newest.number} with yours.", OURS)
        return client.upload_data(content, name, message=message, base=newest.id, exact=True)
    # The number still finds an asset that has been renamed.
    asset, _, number = base.rpartition("@")
    try:
        return client.upload_data(content, asset, message=message, base=base, exact=True, merge=choice != NONE,
                                  ours=["all"] * (choice == OURS), theirs=["all"] * (choice == THEIRS))
    except keyreel.Conflict as conflict:
        newest = client.describe(asset)
        locked = any(it.name == newest.name and it.owner != client.me()["name"] for it in client.locks(newest.name))
        if newest.id == base or locked or choice in (OURS, THEIRS):
            raise
        if choice == MERGE:
            raise Disagreement(str(conflict).partition(" Nothing was stored.")[0], OURS, THEIRS) from None
        raise Disagreement(f"{newest.name} is at version {newest.number}, by {newest.author}, but this action started "
                           f"from version {number}.", MERGE) from None


def _unseen(shown: Message, stored: Message, skeleton: Message) -> dict[str, Optional[Message]]:
    """The parts of `shown` that play otherwise in `stored`."""
    ours, theirs, joints, clip = parts_of(shown), parts_of(stored), joints_of(skeleton), Clip(stored)

    def differs(a: Optional[Message], b: Optional[Message]) -> bool:
        part = a or b or {}
        if "joint" not in part:
            return not (a and b and Keys.parse(a["keys"]).plays_as(Keys.parse(b["keys"]), clip.length, CURVE_TOLERANCE))
        joint, channel = joints.get(part["joint"]), part["channel"]
        return bool(joint and not clip.parse(joint, channel, a).plays_as(clip.parse(joint, channel, b), clip.length,
                                                                         joint.tolerance(channel)))

    return {part: ours.get(part) for part in {*ours, *theirs}
            if ours.get(part) != theirs.get(part) and differs(ours.get(part), theirs.get(part))}


def publish(client: keyreel.Client, capture: Capture, name: str, base: str, message: str, choice: str) -> Published:
    record = capture.record
    shown = with_parts(record.clip, {**record.unseen, **capture.changes})
    clashes = capture.changes.keys() & record.unseen.keys()
    if clashes and base and choice not in (OURS, THEIRS):
        raise Disagreement(f"You changed {names_of(clashes)}, where the last merge took keys that this action lacks.",
                           OURS, THEIRS)
    if choice == THEIRS:
        capture = dataclasses.replace(capture, changes={k: v for k, v in capture.changes.items() if k not in clashes})
    receipt = _upload(client, capture.content(), name, base, message, choice)
    try:
        stored = client.fetch_data(receipt.version.id, mesh=False)[1]
    except keyreel.Error as error:
        raise Problem(f"{receipt.version.id} was published, but could not be read back: {error}") from None
    # The server may have put it on a skeleton with more joints, or with other rests than the bones were bound to.
    own = {joint["name"]: joint for joint in record.binding.skeleton["joints"]}
    skeleton = {**stored["skeleton"], "joints": [own.get(it["name"], it) for it in stored["skeleton"]["joints"]]}
    binding = dataclasses.replace(record.binding, skeleton=skeleton, character=receipt.version.id,
                                  store=receipt.version.store)
    unseen = _unseen(shown, stored["clip"], skeleton)
    return Published(receipt, dataclasses.replace(record, binding=binding, clip=stored["clip"], unseen=unseen),
                     choice != NONE)


@functools.lru_cache(maxsize=1)
def _mesh_of(client: keyreel.Client, character: str, store: str) -> Optional[Message]:
    try:
        version, content = client.fetch_data(character)
    except (keyreel.NotFound, keyreel.Forbidden):
        return None
    return content.get("mesh") if version.store == store else None


def register(client: keyreel.Client, capture: Capture, with_mesh: bool, live_key: str = "") -> keyreel.Receipt:
    """A temporary ID has only what it is sent, so the character's mesh is fetched from the library for it."""
    content, binding = capture.content(), capture.record.binding
    mesh = _mesh_of(client, binding.character, binding.store) if with_mesh and binding.character else None
    return client.register_data({**content, "mesh": mesh} if mesh else content, live_key=live_key)

"""Sends a capture to the server. All of this runs off the main thread, and touches none of Blender's data."""
import contextlib
import dataclasses
import functools
from dataclasses import dataclass
from typing import Iterable, Iterator, Optional

from .capture import CURVE_TOLERANCE, Capture
from .connection import keyreel
from .keys import Keys, Message
from .problem import Problem, listed
from .record import Record, parts_of, with_parts
from .skeleton import Clip, joints_of

NONE, MERGE, OURS, THEIRS, NEXT = "NONE", "MERGE", "OURS", "THEIRS", "NEXT"


class Disagreement(Problem):
    """Another version is in the way. `choices` are the ways to go on."""

    def __init__(self, message: str, *choices: str) -> None:
        super().__init__(message)
        self.choices = choices


@dataclass
class Base:
    """The version that an action started from, if any."""
    id: str
    store: str
    # The name of the action that loaded or published it, if this one has another.
    original: str


@dataclass
class Published:
    receipt: keyreel.Receipt
    record: Record
    # Whether the version has anything that the action lacks.
    merged: bool


def names_of(parts: Iterable[str]) -> str:
    return listed(part.partition("/")[2] for part in parts)


@contextlib.contextmanager
def _within_limit(way_out: str) -> Iterator[None]:
    try:
        yield
    except keyreel.Invalid as error:
        if error.code != 413:
            raise
        raise Problem("The clip is more than the server takes at once. Ask its admin to raise the max_request "
                      f"setting, or {way_out}.") from None


def _find(client: keyreel.Client, base: Base) -> Optional[keyreel.Version]:
    """None if it was purged, or if this is another store, where its number may be anything's."""
    try:
        version = client.describe(base.id) if base.id else None
    except (keyreel.NotFound, keyreel.Forbidden):
        return None
    return version if version and version.store == base.store else None


def _upload_anew(client: keyreel.Client, content: Message, name: str, lost: bool, message: str,
                 choice: str) -> keyreel.Receipt:
    """`lost` is whether the action did come from this name, but from a version that is not to be found."""
    try:
        newest = client.describe(name)
    except keyreel.NotFound:
        return client.upload_data(content, name, message=message, exact=True)
    if choice != OURS:
        cause = ("the version that this action started from was purged, or is from another store or before a restore"
                 if lost else "this action was not loaded from it")
        raise Disagreement(f"{newest.name} exists, and {cause}. Choose another name, or replace version "
                           f"{newest.number} with yours.", OURS)
    if lost:
        return client.upload_data(content, name, message=message, base=newest.id, exact=True)
    # It is no edit of the file that the asset was imported from.
    return client.upload_data(content, name, provenance={"message": message}, base=newest.id, exact=True)


def _upload_edit(client: keyreel.Client, content: Message, base: str, message: str, choice: str) -> keyreel.Receipt:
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


def publish(client: keyreel.Client, capture: Capture, name: str, start: Base, message: str, choice: str) -> Published:
    record, found = capture.record, _find(client, start)
    same_name = name.casefold() == record.name.casefold()
    base = found.id if found and (same_name or name.casefold() == found.name.casefold()) else ""
    if base and start.original:
        raise Disagreement(f"This action is a copy of {start.original}, or was renamed. Give it a name of its own in "
                           f"the library, or publish it as the next version of {name}.", NEXT)
    shown = with_parts(record.clip, {**record.unseen, **capture.changes})
    clashes = capture.changes.keys() & record.unseen.keys()
    if clashes and base and choice not in (OURS, THEIRS):
        raise Disagreement(f"You changed {names_of(clashes)}, where the last merge took keys that this action lacks.",
                           OURS, THEIRS)
    if choice == THEIRS:
        capture = dataclasses.replace(capture, changes={k: v for k, v in capture.changes.items() if k not in clashes})
    with _within_limit("cut it into shorter clips"):
        receipt = (_upload_edit(client, capture.content(), base, message, choice) if base
                   else _upload_anew(client, capture.content(), name, same_name, message, choice))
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
    with _within_limit("turn off Mesh in Previews" if mesh else "cut it into shorter clips"):
        return client.register_data({**content, "mesh": mesh} if mesh else content, live_key=live_key)

"""A skeleton and a clip on it, in Keyreel's space."""
from dataclasses import dataclass
from typing import Callable, Iterator, Optional

import numpy as np

from . import rotations
from .keys import CHANNELS, ON_KEY, ROTATION, SCALE, STEP, TRANSLATION, Keys, Message
from .rotations import Array

PLAIN = "SCALE_INHERITANCE_UNSPECIFIED"
COMPONENTWISE = "SCALE_INHERITANCE_COMPONENTWISE"
IGNORE_PARENT = "SCALE_INHERITANCE_IGNORE_PARENT"

# A row for each moment, by channel.
Local = dict[str, Array]


@dataclass
class Place:
    """Where a joint is in the world, at one moment or at many."""
    position: Array
    # Its axes before the scale that applies along them.
    unscaled: Array
    inherited_scale: Array
    own_scale: Array

    @property
    def basis(self) -> Array:
        return self.unscaled * self.own_scale[..., None, :]

    @property
    def matrix(self) -> Array:
        return rotations.affine(self.basis, self.position)

    def handed_down(self, mode: str) -> tuple[Array, Array]:
        """The axes that a child turns in, and the scale that it takes after turning."""
        if mode == PLAIN:
            return self.basis, np.ones(3)
        return self.unscaled, self.own_scale if mode == COMPONENTWISE else self.inherited_scale

    def attach(self, local: Local, mode: str) -> "Place":
        axes, scale = self.handed_down(mode)
        return Place(self.position + (self.basis @ local[TRANSLATION][..., None])[..., 0],
                     axes @ rotations.to_matrix(local[ROTATION]), scale, scale * local[SCALE])

    def solve(self, child: Array, mode: str, signs: Array) -> tuple[Local, float]:
        """The local transform that gives a child these matrices, and the shear that it cannot hold."""
        axes, inherited = self.handed_down(mode)
        rotation, scale, shear = rotations.decompose(rotations.inverse(axes) @ child[..., :3, :3],
                                                     np.where(signs * inherited < 0, -1, 1))
        offset = rotations.inverse(self.basis) @ (child[..., :3, 3] - self.position)[..., None]
        return {TRANSLATION: offset[..., 0], ROTATION: rotation,
                SCALE: scale / np.where(np.abs(inherited) < 1e-12, 1, inherited)}, shear


ORIGIN = Place(np.zeros(3), np.eye(3), np.ones(3), np.ones(3))


@dataclass
class Joint:
    name: str
    parent: Optional["Joint"]
    rest: Local
    mode: str
    # Its place at rest. A scale of zero counts as one here, as a bone needs axes.
    place: Place

    @property
    def above(self) -> Place:
        return self.parent.place if self.parent else ORIGIN

    def ancestors(self) -> Iterator["Joint"]:
        joint = self.parent
        while joint:
            yield joint
            joint = joint.parent

    def tolerance(self, channel: str) -> float:
        """What counts as no difference: 0.01 mm, 0.001 degrees or 0.001%."""
        if channel == TRANSLATION:
            return 1e-5 / rotations.size_of(self.above.basis)
        return 2e-5 if channel == ROTATION else 2e-5 * float(np.abs(self.rest[SCALE]).max() or 1)


def joints_of(skeleton: Message) -> dict[str, Joint]:
    """By name, with parents first."""
    def part(rest: Message, name: str, identity: list[float]) -> Array:
        axes = "xyzw"[:len(identity)]
        return np.array([rest[name].get(axis, 0) for axis in axes] if name in rest else identity, float)

    joints: dict[str, Joint] = {}
    for joint in skeleton["joints"]:
        given = joint.get("rest", {})
        rest = {TRANSLATION: part(given, "translation", [0, 0, 0]), SCALE: part(given, "scale", [1, 1, 1]),
                ROTATION: rotations.unit(part(given, "rotation", [0, 0, 0, 1]))}
        parent, mode = joints.get(joint.get("parent", "")), joint.get("scaleInheritance", PLAIN)
        solid = {**rest, SCALE: np.where(rest[SCALE], rest[SCALE], 1)}
        place = (parent.place if parent else ORIGIN).attach(solid, mode)
        joints[joint["name"]] = Joint(joint["name"], parent, rest, mode, place)
    return joints


def places_of(joints: dict[str, Joint], local_of: Callable[[Joint], Local]) -> dict[str, Place]:
    places: dict[str, Place] = {}
    for name, joint in joints.items():
        places[name] = (places[joint.parent.name] if joint.parent else ORIGIN).attach(local_of(joint), joint.mode)
    return places


class Clip:
    """Reads a Clip message, without its key layers."""

    def __init__(self, message: Message) -> None:
        self.message = message
        self.length = float(message.get("length", 0))
        rate = message.get("frameRate", {})
        self.rate: float = (rate.get("numerator") or 30) / (rate.get("denominator") or 1)
        self.tracks = {(it["joint"], it["channel"]): it for it in message.get("tracks", []) if not it.get("layer")}
        self.curves = {it["name"]: it for it in message.get("curves", [])}
        self._parsed: dict[tuple[str, str], Keys] = {}

    def keys(self, joint: Joint, channel: str) -> Keys:
        """What a channel plays, which is its rest if it has no track."""
        if (joint.name, channel) not in self._parsed:
            self._parsed[joint.name, channel] = self.parse(joint, channel, self.tracks.get((joint.name, channel)))
        return self._parsed[joint.name, channel]

    def parse(self, joint: Joint, channel: str, track: Optional[Message]) -> Keys:
        if not track:
            return Keys.still(joint.rest[channel])
        message = track["keys"]
        if self.message.get("settings", {}).get("interpolation") == "INTERPOLATION_STEP":
            message = {**message, "easings": [STEP], "inTangents": []}
        if self.message.get("tracksStartAtFirstKey") and message["times"][0] > ON_KEY:
            rest, easings = joint.rest[channel].tolist(), message.get("easings") or ["EASING_LINEAR"]
            message = {"times": [0, *message["times"]], "values": rest + message["values"],
                       "easings": [STEP] + (easings * len(message["times"]) if len(easings) == 1 else easings),
                       **{side: [0] * len(rest) + message[side] for side in ("inTangents", "outTangents")
                          if message.get(side)}}
        return Keys.parse(message)

    def local(self, joint: Joint, times: Array) -> Local:
        return {channel: self.keys(joint, channel).sample(times) for channel in CHANNELS}

    def rests(self, joint: Joint, channel: str) -> bool:
        keys = self.keys(joint, channel)
        return keys.plays_as(Keys.still(joint.rest[channel]), self.length, joint.tolerance(channel))

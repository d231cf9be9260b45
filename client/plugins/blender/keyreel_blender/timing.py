"""Where a clip's seconds fall among a scene's frames."""
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from .fitting import distinct, snapped
from .keys import Message
from .rotations import Array


def rate_of(scene: Any) -> float:
    """Frames a second. Blender's 1.001 is a float, so it is rounded back to what was meant."""
    return float(scene.render.fps / Fraction(scene.render.fps_base).limit_denominator(10000))


@dataclass(frozen=True)
class Timing:
    # The frame at the clip's time 0.
    start: float
    fps: float
    # Seconds.
    length: float

    def frames(self, seconds: Array) -> Array:
        return self.start + seconds * self.fps

    def seconds(self, frames: Array) -> Array:
        return (frames - self.start) / self.fps

    @property
    def end(self) -> float:
        return self.start + self.length * self.fps

    @property
    def jitter(self) -> float:
        """The seconds by which a time may be off, as Blender keeps frames in single precision."""
        return 1.2e-7 * max(abs(self.start), abs(self.end), 1) / self.fps

    def grid(self, clip_rate: float, substeps: int = 1) -> Array:
        """The times to bake at: the clip's own frames, the scene's, and the end."""
        own = np.append(np.arange(0, self.length * clip_rate - 1e-3) / clip_rate, self.length)
        scenes = self.seconds(np.arange(np.ceil(self.start * substeps), self.end * substeps) / substeps)
        return distinct(np.concatenate([[0], own, snapped(scenes, own, 1e-4)]), 1e-5)

    def frame_rate(self) -> Message:
        rate = Fraction(self.fps).limit_denominator(10000)
        return {"numerator": rate.numerator, "denominator": rate.denominator}

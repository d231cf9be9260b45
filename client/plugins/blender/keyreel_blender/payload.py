"""How large a clip is as JSON, which is what the server limits, and how it is made smaller without changing a bit."""
import json

import numpy as np

from .keys import Message

# The server's max_request, unless its admin has changed that. It does not tell.
USUAL_LIMIT = 64 << 20
_SAMPLED = 200


def _without_times(keys: Message, rate: Message) -> Message:
    """Times that are the clip's frames, as the server works those out, need not be sent."""
    times = keys["times"]
    frames = np.arange(len(times), dtype=float) * (rate.get("denominator") or 1) / (rate.get("numerator") or 30)
    if not times or not np.array_equal(times[0] + frames, times):
        return keys
    return {**keys, "times": [], "start": times[0]}


def compact(content: Message) -> Message:
    clip = content["clip"]
    rate = clip.get("frameRate", {})
    parts = {name: [{**it, "keys": _without_times(it["keys"], rate)} for it in clip.get(name, [])]
             for name in ("tracks", "curves")}
    return {**content, "clip": {**clip, **parts}}


def size_of(content: Message) -> float:
    """About how many bytes its keys are sent as. Writing them all out would keep Blender waiting."""
    clip, size = compact(content)["clip"], 0.0
    for part in clip["tracks"] + clip["curves"]:
        for items in part["keys"].values():
            if isinstance(items, list) and items:
                # A step that shares no factor with a key's width meets each of its columns.
                sample = items[::len(items) // _SAMPLED // 6 * 6 + 1]
                size += len(json.dumps(sample, separators=(",", ":"))) * len(items) / len(sample)
    return size

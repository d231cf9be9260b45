"""Markers as events. A marker has only a name and a whole frame, so an event keeps the rest while its marker stays."""
from typing import Any

from .binding import short_name
from .keys import Message
from .timing import Timing

Marker = tuple[str, int]


def _marker(event: Message, timing: Timing) -> Marker:
    return short_name(event["name"]), round(timing.frames(event.get("time", 0)))


def timeline_of(scene: Any) -> set[Marker]:
    """Those that do not switch cameras."""
    return {(it.name, it.frame) for it in scene.timeline_markers if not it.camera}


def markers_of(action: Any, scene: Any, timing: Timing, ignored: list[Marker]) -> list[Marker]:
    """The action's pose markers, and those on the timeline within the clip that are not `ignored`."""
    timeline = timeline_of(scene) - set(ignored) if scene.keyreel.timeline_markers else set()
    within = {(name, frame) for name, frame in timeline if timing.start <= frame <= timing.end + 0.5}
    return sorted(it for it in within | {(it.name, it.frame) for it in action.pose_markers} if it[0])


def show(action: Any, events: list[Message], timing: Timing, on_timeline: set[Marker]) -> None:
    for marker in list(action.pose_markers):
        action.pose_markers.remove(marker)
    for name, frame in sorted({_marker(event, timing) for event in events} - on_timeline):
        action.pose_markers.new(name).frame = frame


def events_for(markers: list[Marker], timing: Timing, events: list[Message], before: list[Marker],
               timing_before: Timing) -> list[Message]:
    """Does to `events` what was done to the markers since they were `before`."""
    same_frames = (timing.start, timing.fps) == (timing_before.start, timing_before.fps)
    stayed = set(markers) & set(before) if same_frames else set()
    gone = set(before) - stayed
    result = [event for event in events if _marker(event, timing_before) not in gone]
    loose = [event for event in events if _marker(event, timing_before) in gone]
    for name, frame in sorted(set(markers) - stayed - {_marker(event, timing) for event in result}):
        event = next((it for it in loose if short_name(it["name"]) == name), {"name": name})
        if event in loose:
            loose.remove(event)
        result.append({**event, "time": max(0, timing.seconds(frame))})
    return sorted(result, key=lambda event: float(event.get("time", 0)))

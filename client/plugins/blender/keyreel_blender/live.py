"""Keeps a live ID current while the animator works."""
import time
from typing import Any, Optional

import bpy

from . import connection, jobs, publishing
from .capture import capture
from .connection import keyreel
from .curves import action_of
from .problem import Problem
from .state import News, tell

TITLE = "Sending live"
# Seconds: the pause in the work that an update waits for; the wait after a failure; a third of a live ID's life.
_PAUSE, _RETRY, _RENEW = 0.3, 5, 1200
# By armature, so that going live again gives the same ID. They are secrets, and are never saved.
_keys: dict[str, str] = {}


class Stream:
    def __init__(self, armature: Any, scene: Any) -> None:
        self.armature, self.scene, self.id = str(armature.name), str(scene.name), ""
        self._client = connection.client()
        self._key = _keys.setdefault(self.armature, keyreel.new_live_key())
        self._job: Optional[jobs.Job] = None
        self._settings: Any = None
        self._due = self._earliest = 0.0
        self._reading = self._failing = False

    def touch(self) -> None:
        if not self._reading:
            self._due = time.monotonic() + _PAUSE

    def send(self) -> jobs.Job:
        armature, scene, began = bpy.data.objects[self.armature], bpy.data.scenes[self.scene], time.monotonic()
        self._settings, self._reading = _settings(armature, scene), True
        try:
            taken = capture(armature, scene)
            # Reading is itself reported as a change.
            bpy.context.view_layer.update()
        finally:
            self._reading = False
        now = time.monotonic()
        # However heavy the rig is, reading it takes a fifth of Blender's time at most.
        self._due, self._earliest = now + _RENEW, now + 4 * (now - began)
        with_mesh = scene.keyreel.preview_mesh

        def done(receipt: keyreel.Receipt) -> Optional[News]:
            is_news, self._failing, self.id = self._failing or not self.id, False, receipt.version.id
            return News(f"{self.armature} is live.", warnings=taken.warnings, id=self.id) if is_news else None

        self._job = jobs.Job(TITLE, lambda: publishing.register(self._client, taken, with_mesh, self._key),
                             done, self._failed)
        return self._job

    def _failed(self, error: Exception) -> News:
        self._failing, self._due = True, time.monotonic() + _RETRY
        return jobs.failure(error)

    def tick(self) -> None:
        armature, scene = bpy.data.objects.get(self.armature), bpy.data.scenes.get(self.scene)
        if not armature or not scene:
            raise Problem(f"{self.armature} or its scene was renamed or deleted, so it is no longer live.")
        settings = _settings(armature, scene)
        if settings != self._settings:
            self._settings = settings
            self.touch()
        if self._job not in jobs.running and time.monotonic() >= max(self._due, self._earliest):
            try:
                self.send()
            except Exception as error:
                tell(self._failed(error))


def _settings(armature: Any, scene: Any) -> Any:
    """What changes a clip without the dependency graph's knowing."""
    action = action_of(armature)
    return (action and (action.name, action.use_frame_range, action.frame_start, action.frame_end),
            [(it.name, it.frame) for it in [*scene.timeline_markers, *(action.pose_markers if action else ())]],
            scene.render.fps, scene.render.fps_base, scene.keyreel.timeline_markers, scene.keyreel.substeps,
            scene.keyreel.preview_mesh)


stream: Optional[Stream] = None


def start(armature: Any, scene: Any) -> jobs.Job:
    global stream
    started = Stream(armature, scene)
    job = started.send()
    stream = started
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)
    return job


def stop() -> None:
    global stream
    stream = None


@bpy.app.handlers.persistent
def _leave_file(*_: Any) -> None:
    stop()
    _keys.clear()


def tick() -> Optional[float]:
    """The timer. Blender runs none in the background, where a script calls this itself."""
    if not stream:
        return None
    try:
        with jobs.in_a_window():
            stream.tick()
    except Problem as problem:
        stop()
        tell(jobs.failure(problem))
    return 0.1


@bpy.app.handlers.persistent
def _changed(scene: Any, graph: Any) -> None:
    if stream and any(isinstance(it.id, (bpy.types.Action, bpy.types.Key)) or it.is_updated_transform
                      or it.is_updated_geometry for it in graph.updates):
        stream.touch()


@bpy.app.handlers.persistent
def _undone(*_: Any) -> None:
    if stream:
        stream.touch()


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [(handlers.depsgraph_update_post, _changed), (handlers.undo_post, _undone), (handlers.redo_post, _undone),
            (handlers.load_pre, _leave_file)]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    for handlers, handler in _handlers():
        handlers.remove(handler)
    stop()
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)

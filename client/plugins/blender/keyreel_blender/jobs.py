"""Runs each call to the server on a thread of its own, and hands its result back to Blender's."""
import contextlib
import threading
import traceback
from typing import Any, Callable, Optional

import bpy

from .connection import keyreel
from .problem import Problem
from .state import News, session, tell


def failure(error: Exception) -> News:
    if not isinstance(error, (Problem, keyreel.Error, OSError)):
        traceback.print_exception(error)
        return News(f"The add-on failed: {error!r}. The console has the details.", failed=True)
    return News(str(error), failed=True, choices=getattr(error, "choices", ()))


class Job:
    """`work` may not touch Blender's data. An undo may come before `done`, so that must find its data by name."""

    def __init__(self, title: str, work: Callable[[], Any], done: Callable[[Any], Optional[News]],
                 failed: Callable[[Exception], News] = failure) -> None:
        self.title, self._work, self._done, self._failed = title, work, done, failed
        self._result: Any = None
        self._error: Optional[Exception] = None
        self.thread = threading.Thread(target=self._run, name="Keyreel: " + title, daemon=True)
        running.append(self)
        self.thread.start()
        if not bpy.app.timers.is_registered(poll):
            bpy.app.timers.register(poll)

    def _run(self) -> None:
        try:
            self._result = self._work()
        except Exception as error:
            self._error = error

    def finish(self) -> Optional[News]:
        """Waits for the work, if need be."""
        self.thread.join()
        running.remove(self)
        try:
            with in_a_window():
                news = self._failed(self._error) if self._error else self._done(self._result)
        except Exception as error:
            news = failure(error)
        tell(news or session.news)
        return news


running: list[Job] = []


def in_a_window() -> Any:
    """A timer has no window, and so no active object for an operator to work on."""
    windows = bpy.context.window_manager.windows
    if bpy.context.window or not windows:
        return contextlib.nullcontext()
    return bpy.context.temp_override(window=windows[0])


def poll() -> Optional[float]:
    """The timer. Blender runs none in the background, where a script calls this itself."""
    for job in [job for job in running if not job.thread.is_alive()]:
        job.finish()
    return 0.05 if running else None


@bpy.app.handlers.persistent
def _abandon(*_: Any) -> None:
    """What was asked for one file must not land in the next."""
    running.clear()
    session.news = News()


def register() -> None:
    bpy.app.handlers.load_pre.append(_abandon)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(_abandon)
    _abandon()
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)

"""The add-on's properties, and what the panel has to say."""
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import (BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty,
                       StringProperty)

from . import connection


@dataclass
class News:
    """The outcome of the last thing that was done."""
    text: str = ""
    failed: bool = False
    warnings: list[str] = field(default_factory=list)
    # An ID that was made.
    id: str = ""
    # The ways out of a conflict, and the action that has it.
    choices: tuple[str, ...] = ()
    action: str = ""


@dataclass
class Session:
    """None of it is saved."""
    news: News = field(default_factory=News)
    # The server that last answered, and as whom.
    server: str = ""
    user: str = ""


session = Session()


def tell(news: News) -> None:
    session.news = news
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


class KeyreelAction(bpy.types.PropertyGroup):
    __annotations__ = {
        "asset": StringProperty(name="Name", description="Such as hero/walk. Another name publishes a new asset"),
        "id": StringProperty(name="Base", description="The version that this action started from"),
        "store": StringProperty(options={"HIDDEN"}),
        "digest": StringProperty(options={"HIDDEN"}),
        "record": StringProperty(options={"HIDDEN"}),
        # The action's own name at the time. A copy takes all of these with it, and has another.
        "owner": StringProperty(options={"HIDDEN"}),
        # A shape-key action has a mark, and an armature's lists the marks of those that go with it.
        "mark": StringProperty(options={"HIDDEN"}),
        "faces": StringProperty(options={"HIDDEN"}),
    }


class KeyreelObject(bpy.types.PropertyGroup):
    __annotations__ = {"record": StringProperty(options={"HIDDEN"})}


class KeyreelScene(bpy.types.PropertyGroup):
    __annotations__ = {
        "timeline_markers": BoolProperty(name="Timeline Markers", default=True, options=set(),
                                         description="Publish them as events, as well as the action's pose markers"),
        "substeps": IntProperty(name="Samples per Frame", default=1, min=1, max=16, options=set(),
                                description="How finely bones that constraints or drivers move are baked"),
        "preview_mesh": BoolProperty(name="Mesh in Previews", default=True, options=set(),
                                     description="Send the library's mesh with previews and live IDs, which is slower"),
    }


class KeyreelHit(bpy.types.PropertyGroup):
    __annotations__ = {"version": IntProperty(), "duration": FloatProperty()}


def _pick(window: Any, context: Any) -> None:
    if 0 <= window.hit < len(window.hits):
        window.id = window.hits[window.hit].name


class KeyreelWindow(bpy.types.PropertyGroup):
    __annotations__ = {
        # With a getter and a setter, Blender stores nothing.
        "token": StringProperty(name="Token", subtype="PASSWORD", get=connection.get_token, set=connection.set_token,
                                description="Empty for a server without users. It is never saved in a .blend file"),
        "query": StringProperty(name="Search", description="Words of a clip's name, tags, description or events"),
        "hits": CollectionProperty(type=KeyreelHit),
        "hit": IntProperty(name="Clip", update=_pick),
        "id": StringProperty(name="ID", description="A name or an ID, such as hero/walk@approved"),
        "message": StringProperty(name="Message", description="What changed, and why"),
    }


_OWNERS = {KeyreelAction: bpy.types.Action, KeyreelObject: bpy.types.Object, KeyreelScene: bpy.types.Scene,
           KeyreelWindow: bpy.types.WindowManager}


def register() -> None:
    bpy.utils.register_class(KeyreelHit)
    for group, owner in _OWNERS.items():
        bpy.utils.register_class(group)
        owner.keyreel = PointerProperty(type=group)


def unregister() -> None:
    for group, owner in _OWNERS.items():
        del owner.keyreel
        bpy.utils.unregister_class(group)
    bpy.utils.unregister_class(KeyreelHit)

"""The Keyreel tab in the 3D Viewport's sidebar."""
import textwrap
from typing import Any

import bpy

from . import connection, jobs, live, publishing
from .curves import action_of
from .operators import armature_of
from .state import session

_CHOICES = {publishing.MERGE: "Merge", publishing.OURS: "Keep Mine", publishing.THEIRS: "Keep Theirs",
            publishing.NEXT: "Publish as Next Version"}


def _paragraph(layout: Any, context: Any, text: str, icon: str) -> None:
    """A label has only one line."""
    width = max(16, int((context.region.width / (context.preferences.system.ui_scale or 1) - 75) / 5.8))
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, width)):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def _id_row(layout: Any, id: str) -> None:
    row = layout.row(align=True)
    row.label(text=id, translate=False)
    row.operator("keyreel.copy_id", text="", icon="COPYDOWN").id = id


class KEYREEL_UL_hits(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: int, active_data: Any,
                  active_property: str) -> None:
        row = layout.split(factor=0.68)
        row.label(text=item.name, translate=False)
        row.label(text=f"@{item.version}  {item.duration:.1f} s")


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Keyreel"


class KEYREEL_PT_server(_Panel):
    bl_label = "Server"

    def draw(self, context: Any) -> None:
        layout, news = self.layout, session.news
        layout.prop(connection.preferences(), "server", text="")
        layout.prop(context.window_manager.keyreel, "token")
        if connection.server().startswith("https:"):
            layout.prop(connection.preferences(), "certificate")
        connected = session.server and session.server == connection.server()
        layout.operator("keyreel.connect", text=f"Connected as {session.user}" if connected else "Connect",
                        icon="LINKED" if connected else "UNLINKED")
        for job in jobs.running:
            if job.title != live.TITLE:
                layout.label(text=job.title + "...", icon="SORTTIME")
        if news.text:
            box = layout.box()
            _paragraph(box, context, news.text, "CANCEL" if news.failed else "CHECKMARK")
            for warning in news.warnings:
                _paragraph(box, context, warning, "ERROR")
            if news.id:
                _id_row(box, news.id)
            armature = armature_of(context)
            action = armature and action_of(armature)
            row = box.row(align=True)
            for choice in news.choices if action and action.name == news.action else ():
                row.operator("keyreel.publish", text=_CHOICES[choice]).conflict = choice


class KEYREEL_PT_library(_Panel):
    bl_label = "Library"

    def draw(self, context: Any) -> None:
        layout, window = self.layout, context.window_manager.keyreel
        row = layout.row(align=True)
        row.prop(window, "query", text="")
        row.operator("keyreel.search", text="", icon="VIEWZOOM")
        layout.template_list("KEYREEL_UL_hits", "", window, "hits", window, "hit", rows=3)
        layout.prop(window, "id")
        row = layout.row(align=True)
        onto = row.row(align=True)
        onto.enabled = bool(armature_of(context))
        onto.operator("keyreel.load", text="Onto Armature").target = "ARMATURE"
        row.operator("keyreel.load", text="New Character").target = "NEW"


class KEYREEL_PT_publish(_Panel):
    bl_label = "Publish"

    def draw(self, context: Any) -> None:
        layout, armature = self.layout, armature_of(context)
        action = armature and action_of(armature)
        if action:
            layout.label(text=action.name, icon="ACTION", translate=False)
            layout.prop(action.keyreel, "asset")
            if action.keyreel.id:
                layout.label(text=f"Base: {action.keyreel.id}", translate=False)
            column = layout.column(align=True)
            column.label(text="Message:")
            column.prop(context.window_manager.keyreel, "message", text="")
            layout.operator("keyreel.publish", icon="EXPORT")
        else:
            _paragraph(layout, context, "Select an armature that has an action.", "INFO")
        row = layout.row(align=True)
        if action:
            row.operator("keyreel.preview", icon="HIDE_OFF")
        if action or live.stream:
            is_live = bool(live.stream)
            row.operator("keyreel.stop_live" if is_live else "keyreel.go_live", icon="REC", depress=is_live)
        if live.stream and live.stream.id:
            _id_row(layout, live.stream.id)


class KEYREEL_PT_options(_Panel):
    bl_label, bl_parent_id, bl_options = "Options", "KEYREEL_PT_publish", {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        for name in ("timeline_markers", "preview_mesh", "substeps"):
            self.layout.prop(context.scene.keyreel, name)


register, unregister = bpy.utils.register_classes_factory([
    KEYREEL_UL_hits, KEYREEL_PT_server, KEYREEL_PT_library, KEYREEL_PT_publish, KEYREEL_PT_options])

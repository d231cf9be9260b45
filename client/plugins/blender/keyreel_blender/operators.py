"""What the panel's buttons do. Scripts can call the same operators."""
import dataclasses
from itertools import islice
from typing import Any, Optional

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from . import connection, faces, jobs, live, loading, publishing
from .capture import capture
from .connection import keyreel
from .curves import action_of
from .keys import Message
from .problem import Problem
from .record import keep_binding, keep_record
from .state import News, session, tell

_MOST_HITS = 200


def armature_of(context: Any) -> Any:
    """The active armature, or that of the active mesh."""
    thing = context.view_layer.objects.active
    if thing and thing.type != "ARMATURE":
        thing = thing.find_armature() or thing.parent
    return thing if thing and thing.type == "ARMATURE" else None


def _require_armature(context: Any) -> Any:
    armature = armature_of(context)
    if not armature:
        raise Problem("No armature is selected. Select one first.")
    return armature


def _add_undo_step(name: str) -> None:
    """The operator ended before its result came, so Blender has made no step for that."""
    if not bpy.app.background:
        bpy.ops.ed.undo_push(message=name)


def _properties(**own: Any) -> dict[str, Any]:
    wait = BoolProperty(name="Wait", default=bpy.app.background, options={"HIDDEN", "SKIP_SAVE"},
                        description="Return only when the server has answered, as a script wants")
    return {"wait": wait, **own}


def _text(name: str) -> Any:
    return StringProperty(name=name, options={"SKIP_SAVE"}, description="Empty means what the panel has")


class _Call(bpy.types.Operator):
    """Starts a job."""
    title = ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return all(job.title != cls.title for job in jobs.running)

    def start(self, context: Any) -> jobs.Job:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        tell(News())
        try:
            job = self.start(context)
        except (Problem, keyreel.Error) as error:
            tell(jobs.failure(error))
        else:
            if self.wait:
                job.finish()
        for warning in session.news.warnings:
            self.report({"WARNING"}, warning)
        if session.news.failed:
            self.report({"ERROR"}, session.news.text)
        return {"CANCELLED" if session.news.failed else "FINISHED"}


class KEYREEL_OT_connect(_Call):
    """Check the server and the token"""
    bl_idname, bl_label, title = "keyreel.connect", "Connect", "Connecting"
    __annotations__ = _properties()

    def start(self, context: Any) -> jobs.Job:
        address, session.server = connection.server(), ""

        def done(user: Message) -> News:
            session.server, session.user = address, user["name"]
            connection.save_token(address)
            return News(f"Connected as {user['name']}.")

        return jobs.Job(self.title, connection.client().me, done)


class KEYREEL_OT_search(_Call):
    """Find clips in the library"""
    bl_idname, bl_label, title = "keyreel.search", "Search", "Searching"
    __annotations__ = _properties(query=_text("Search"))

    def start(self, context: Any) -> jobs.Job:
        client, query = connection.client(), self.query or context.window_manager.keyreel.query

        def done(found: list[keyreel.Version]) -> News:
            window = bpy.context.window_manager.keyreel
            window.hits.clear()
            for version in found[:_MOST_HITS]:
                hit = window.hits.add()
                hit.name, hit.version, hit.duration = version.name, version.number, version.duration
            window.hit = 0
            if len(found) > _MOST_HITS:
                return News(f"These are the first {_MOST_HITS} clips. Add a word to find others.")
            return News(f"Found {len(found)} clip{'s' * (len(found) != 1)}.")

        return jobs.Job(self.title, lambda: list(islice(client.search(query, type="clip"), _MOST_HITS + 1)), done)


class KEYREEL_OT_load(_Call):
    """Load an asset as a new action. The armature's present action is kept"""
    bl_idname, bl_label, title = "keyreel.load", "Load", "Loading"
    __annotations__ = _properties(id=_text("ID"), target=EnumProperty(name="Target", options={"SKIP_SAVE"}, items=[
        ("ARMATURE", "Onto Armature", "Onto the selected armature"),
        ("NEW", "New Character", "With an armature and meshes of its own")]))

    def start(self, context: Any) -> jobs.Job:
        client, id = connection.client(), (self.id or context.window_manager.keyreel.id).strip()
        armature = _require_armature(context) if self.target == "ARMATURE" else None
        name = armature.name if armature else ""
        # A control rig's clip goes on a new character, which wants its mesh.
        mesh = not armature or loading.may_be_control_rig(armature)

        def done(fetched: tuple[keyreel.Version, Message]) -> News:
            if name and name not in bpy.data.objects:
                raise Problem(f"{name} was renamed or deleted meanwhile. Load it again.")
            version, warnings = fetched[0], list[str]()
            loaded = loading.load(version, fetched[1], bpy.data.objects.get(name), warnings)
            _add_undo_step("Load from Keyreel")
            what = f"{version.name}@{version.number}" if version.name else "the preview"
            return News(f"Loaded {what} onto {loaded.name}.", warnings=warnings)

        return jobs.Job(self.title, lambda: client.fetch_data(id, mesh=mesh), done)


class KEYREEL_OT_publish(_Call):
    """Store the present action as a new version"""
    bl_idname, bl_label, title = "keyreel.publish", "Publish", "Publishing"
    __annotations__ = _properties(asset=_text("Name"), message=_text("Message"), conflict=EnumProperty(
        name="On a Conflict", options={"SKIP_SAVE"}, items=[
            (publishing.NONE, "Ask", "Store nothing if there is a newer version"),
            (publishing.MERGE, "Merge", "Combine this with the newer versions"),
            (publishing.OURS, "Keep Mine", "Where both changed the same thing, take this action's"),
            (publishing.THEIRS, "Keep Theirs", "Where both changed the same thing, take the library's"),
            (publishing.NEXT, "Next Version", "Let a copied or renamed action be the asset's, and otherwise ask")]))

    def start(self, context: Any) -> jobs.Job:
        armature = _require_armature(context)
        taken, action = capture(armature, context.scene), action_of(armature)
        state = action.keyreel
        state.asset = name = (self.asset or state.asset).strip()
        if not name:
            raise Problem(f"{action.name} has no name in the library yet. Give one, such as hero/walk.")
        client = connection.client()
        message, choice = self.message or context.window_manager.keyreel.message, self.conflict
        if choice == publishing.NEXT:
            state.owner, choice = action.name, publishing.NONE
        base = publishing.Base(state.id, state.store, state.owner if state.owner != action.name else "")
        armature_name, action_name = armature.name, action.name

        def done(published: publishing.Published) -> News:
            receipt, record = published.receipt, published.record
            version, warnings = receipt.version, taken.warnings + receipt.warnings
            armature, action = bpy.data.objects.get(armature_name), bpy.data.actions.get(action_name)
            if action:
                faces.pair(action, filter(None, map(bpy.data.actions.get, taken.faces)))
                if armature and action_of(armature) == action:
                    keep_binding(armature, record.binding)
                    if published.merged:
                        record = loading.catch_up(armature, record, warnings)
                keep_record(action, record, version)
            else:
                warnings.append(f"{action_name} was renamed or deleted meanwhile, so it does not know of this version.")
            if published.merged and record.unseen:
                warnings.append("The version has keys that this action lacks, for "
                                f"{publishing.names_of(record.unseen)}. Load it to see them.")
            bpy.context.window_manager.keyreel.message = ""
            _add_undo_step("Publish to Keyreel")
            text = "Nothing has changed since" if receipt.outcome == "unchanged" else "Published"
            return News(f"{text} {version.name}@{version.number}.", warnings=warnings, id=version.id)

        return jobs.Job(self.title, lambda: publishing.publish(client, taken, name, base, message, choice), done,
                        lambda error: dataclasses.replace(jobs.failure(error), action=action_name))


class KEYREEL_OT_preview(_Call):
    """Give the present action an ID that lasts an hour, without making a version"""
    bl_idname, bl_label, title = "keyreel.preview", "Preview", "Registering"
    __annotations__ = _properties()

    def start(self, context: Any) -> jobs.Job:
        client, with_mesh = connection.client(), context.scene.keyreel.preview_mesh
        taken = capture(_require_armature(context), context.scene)

        def done(receipt: keyreel.Receipt) -> Optional[News]:
            return News("The preview lasts an hour.", warnings=taken.warnings + receipt.warnings, id=receipt.version.id)

        return jobs.Job(self.title, lambda: publishing.register(client, taken, with_mesh), done)


class KEYREEL_OT_go_live(_Call):
    """Keep a live ID current as you work, for others to watch"""
    bl_idname, bl_label, title = "keyreel.go_live", "Go Live", live.TITLE
    __annotations__ = _properties()

    def start(self, context: Any) -> jobs.Job:
        return live.start(_require_armature(context), context.scene)


class KEYREEL_OT_stop_live(bpy.types.Operator):
    """Stop updating the live ID, which then expires within an hour"""
    bl_idname, bl_label = "keyreel.stop_live", "Stop Live"

    def execute(self, context: Any) -> set[str]:
        live.stop()
        tell(News())
        return {"FINISHED"}


class KEYREEL_OT_copy_id(bpy.types.Operator):
    """Copy the ID to the clipboard"""
    bl_idname, bl_label, bl_options = "keyreel.copy_id", "Copy ID", {"INTERNAL"}
    __annotations__ = {"id": StringProperty()}

    def execute(self, context: Any) -> set[str]:
        context.window_manager.clipboard = self.id
        return {"FINISHED"}


register, unregister = bpy.utils.register_classes_factory([
    KEYREEL_OT_connect, KEYREEL_OT_search, KEYREEL_OT_load, KEYREEL_OT_publish, KEYREEL_OT_preview, KEYREEL_OT_go_live,
    KEYREEL_OT_stop_live, KEYREEL_OT_copy_id])

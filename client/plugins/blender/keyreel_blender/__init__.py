"""Loads, previews and publishes animation in a Keyreel library."""
from . import connection, jobs, live, operators, panel, state

bl_info = {
    "name": "Keyreel",
    "description": "Load, preview and publish animation in a Keyreel library",
    "version": (1, 0, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Keyreel",
    "category": "Animation",
}


def register() -> None:
    for module in (connection, state, jobs, live, operators, panel):
        module.register()


def unregister() -> None:
    for module in (panel, operators, live, jobs, state, connection):
        module.unregister()

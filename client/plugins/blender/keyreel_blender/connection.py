"""The server's address and the token. Preferences are saved in a .blend file too, so the token is never among them."""
import contextlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty

from .problem import Problem

# The build copies the client into this folder.
if TYPE_CHECKING:
    import keyreel
else:
    from . import keyreel

__all__ = ["keyreel"]

# By server, so that one server's token is never sent to another.
_tokens: dict[str, str] = {}


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__
    __annotations__ = {
        "server": StringProperty(name="Server", default="http://127.0.0.1:7534",
                                 description="The address of the server's review page"),
        "certificate": StringProperty(name="Certificate", subtype="FILE_PATH",
                                      description="The server's PEM certificate, if this computer does not trust it"),
        "user": StringProperty(name="Name", description="Your name on a server without users. Empty is your login"),
        "remember": BoolProperty(name="Remember Token", default=True,
                                 description="Keep the token in a private file among Blender's settings"),
    }

    def draw(self, context: Any) -> None:
        for name in ("server", "certificate", "user", "remember"):
            self.layout.prop(self, name)


def preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def server() -> str:
    return str(preferences().server).strip().rstrip("/")


def _token_file() -> Path:
    return Path(bpy.utils.user_resource("CONFIG")) / "keyreel-tokens.json"


def _saved_tokens() -> dict[str, str]:
    with contextlib.suppress(OSError, ValueError):
        saved = json.loads(_token_file().read_bytes())
        if isinstance(saved, dict):
            return saved
    return {}


def get_token(owner: Any = None) -> str:
    if server() not in _tokens:
        _tokens[server()] = str(_saved_tokens().get(server(), ""))
    return _tokens[server()]


def set_token(owner: Any, token: str) -> None:
    _tokens[server()] = token.strip()


def save_token(address: str) -> None:
    """Or forgets it, if it is not to be remembered."""
    saved = _saved_tokens()
    wanted = {**saved, address: _tokens.get(address, "") if preferences().remember else ""}
    wanted = {name: token for name, token in wanted.items() if token}
    if wanted == saved:
        return
    path = _token_file()
    partial = path.with_suffix(f".{os.getpid()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        json.dump(wanted, file)
    os.replace(partial, path)


def client() -> keyreel.Client:
    settings = preferences()
    made = keyreel.Client(server(), get_token(), certificate=bpy.path.abspath(settings.certificate) or None,
                          user=settings.user or None, patience=5)
    if not getattr(bpy.app, "online_access", True) and not keyreel.is_loopback(made.host):
        raise Problem("Blender is offline. Turn on Allow Online Access, in Preferences > System.")
    return made


def register() -> None:
    bpy.utils.register_class(Preferences)


def unregister() -> None:
    bpy.utils.unregister_class(Preferences)
    _tokens.clear()

"""Keyreel's Python client: one file on the standard library, for Python 3.7 and later.

    client = keyreel.Client("http://127.0.0.1:7534")
    version = client.upload("walk.fbx", "hero/walk", message="Heavier steps").assets[0].version
    client.save(version.id, "walk.glb")

Every call blocks, and raises a `keyreel.Error` if it fails. A client may be used by many threads at once.
"""
from __future__ import annotations

import base64
import contextlib
import getpass
import http.client
import io
import ipaddress
import json
import os
import ssl
import time
import urllib.parse
import urllib.request
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Dict, Iterator, Mapping, Sequence, Union

# A message in protobuf's JSON mapping.
Message = Dict[str, Any]
FilePath = Union[str, "os.PathLike[str]"]


class Error(Exception):
    """`code` is the HTTP status, or 0 if there was no reply. `status` is gRPC's name for it, such as ABORTED."""

    def __init__(self, message: str, code: int = 0, status: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.status = status


class Invalid(Error):
    """A bad address, request or file."""


class Unauthenticated(Error):
    """No working token."""


class Forbidden(Error):
    """Too low a role."""


class NotFound(Error):
    """An unknown or expired ID."""


class Conflict(Error):
    """A stale base, a merge's conflict, another user's lock, a name in use, or another store."""


class Unavailable(Error):
    """The server could not be reached, or stayed busy."""


_ERRORS = {400: Invalid, 401: Unauthenticated, 403: Forbidden, 404: NotFound, 409: Conflict, 413: Invalid,
           429: Unavailable, 502: Unavailable, 503: Unavailable, 504: Unavailable}
_SOURCE_FIELDS = ("sourcePath", "sourceDigest", "importOptions")


@dataclass(frozen=True)
class Version:
    """A version of an asset, or what is behind a temporary ID. `info` is the whole VersionInfo."""
    id: str
    name: str
    type: str
    number: int
    digest: str
    store: str
    skeleton: str
    duration: float
    author: str
    message: str
    info: Message


@dataclass(frozen=True)
class Receipt:
    """`outcome` is "new", "changed" or "unchanged"."""
    version: Version
    outcome: str
    warnings: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Upload:
    """A file may hold many clips. `failed` has the reason for each that was not stored, by its name."""
    assets: list[Receipt]
    failed: dict[str, str]
    warnings: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Download:
    """A file, the version that it is, and what its format could not hold."""
    data: bytes
    id: str
    digest: str
    store: str
    etag: str
    warnings: list[str]


@dataclass(frozen=True)
class Lock:
    """`expire_time` is an RFC 3339 time."""
    id: str
    name: str
    owner: str
    message: str
    expire_time: str


def _version(info: Message) -> Version:
    made = info.get("provenance") or {}
    return Version(info["id"], info["name"], info["type"].replace("ASSET_TYPE_", "").lower(), info["version"],
                   info["digest"], info["store"], info["skeleton"], float(info["duration"]), made.get("author", ""),
                   made.get("message", ""), info)


def _receipt(receipt: Message) -> Receipt:
    return Receipt(_version(receipt["info"]), receipt["outcome"].replace("OUTCOME_", "").lower(), receipt["warnings"],
                   receipt["notes"])


def _lock(lock: Message) -> Lock:
    return Lock(lock["id"], lock["name"], lock["owner"], lock["message"], lock["expireTime"])


def _asset(id: str, rest: str = "") -> str:
    if not id:
        raise Invalid("the ID is empty. Give a name such as hero/walk, or a number.")
    return "/v1/assets/" + urllib.parse.quote(id, safe="@") + rest


def _duration(seconds: float | None) -> str | None:
    return None if seconds is None else f"{seconds:.3f}s"


def _parse(body: bytes) -> Any:
    # Protobuf writes a negative zero as -0. As an int it would lose its sign, and its track's digest would change.
    return json.loads(body, parse_int=lambda text: -0.0 if text == "-0" else int(text))


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):
        return ""


def is_loopback(host: str) -> bool:
    """Whether a host's name or address means this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().rstrip(".") == "localhost"


class Client:
    """Talks to the HTTP gateway at `url`. It makes no connection until it is asked for something.

    `certificate` is a PEM file to trust in place of the system's issuers. `user` is the author's name on a server
    without users. With `store`, any other store gives Conflict. A server may be silent for `timeout` seconds, and one
    that is busy or unreachable is asked again for `patience` seconds. Bodies over `part_size` bytes go in parts.
    """

    def __init__(self, url: str, token: str = "", *, certificate: FilePath | None = None, user: str | None = None,
                 store: str = "", timeout: float = 120, patience: float = 30, part_size: int = 8 << 20) -> None:
        try:
            parts = urllib.parse.urlsplit(url.strip())
            port = parts.port
        except ValueError as error:
            raise Invalid(f"the server's address cannot be read: {error}.") from None
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query:
            raise Invalid("the server's address must be like https://anim.example:7534 or http://127.0.0.1:7534.")
        if part_size < 1:
            raise Invalid("part_size must be at least 1 byte.")
        self.host: str = parts.hostname
        self.url = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
        self._port = port or (443 if parts.scheme == "https" else 80)
        self._prefix = parts.path.rstrip("/")
        self._store, self._timeout, self._patience, self._part_size = store, timeout, patience, part_size
        self._headers = {"Keyreel-User": urllib.parse.quote(_login_name() if user is None else user, safe="")}
        token = token.strip()
        if token:
            if not (token.isascii() and token.isprintable()):
                raise Invalid("the token has a character that no token has. Copy it again.")
            if parts.scheme == "http" and not is_loopback(self.host):
                raise Invalid(f"{self.url} is not encrypted, so the token would be exposed. Use https.")
            self._headers["Authorization"] = "Bearer " + token
        self._tls: ssl.SSLContext | None = None
        if parts.scheme == "https":
            try:
                self._tls = ssl.create_default_context(cafile=os.fspath(certificate) if certificate else None)
            except OSError as error:
                raise Invalid(f"{certificate} cannot be read as a PEM certificate: {error}.") from None

    def me(self) -> Message:
        """The caller: a User, with `name`, `admin` and `grants`."""
        user: Message = self.call("GET", "/v1/me")["user"]
        return user

    def describe(self, id: str) -> Version:
        return _version(self.call("GET", _asset(id))["info"])

    def assets(self, folder: str = "", *, type: str = "") -> Iterator[Version]:
        """The newest version of each asset, in name order."""
        return map(_version, self._pages("/v1/assets", "assets", {"folder": folder, "type": type}))

    def versions(self, id: str) -> Iterator[Version]:
        """An asset's history, newest first."""
        return map(_version, self._pages(_asset(id, "/versions"), "versions", {}))

    def search(self, text: str = "", **query: Any) -> Iterator[Version]:
        """What matches, best first. `query` has other fields of SearchQuery, such as type="clip" or tags=["run"]."""
        return (_version(hit["info"]) for hit in self._pages("/v1/search", "hits", {"text": text, **query}))

    def fetch(self, id: str, format: str = "glb", *, have: Download | None = None, **options: Any) -> Download:
        """A file in any format that Keyreel writes. If `have` is still current, its data is not sent again."""
        headers = {"If-None-Match": have.etag} if have else {}
        reply, data = self._request("GET", _asset(id, "/content"), {"format": format, **options}, None, headers)
        id, digest, store = (reply.getheader("Keyreel-" + name, "") for name in ("Id", "Digest", "Store"))
        if have and reply.status == 304:
            # Two versions may be one file, as after a revert.
            return Download(have.data, id, digest, store, have.etag, have.warnings)
        return Download(data, id, digest, store, reply.getheader("ETag", ""),
                        json.loads(urllib.parse.unquote(reply.getheader("Keyreel-Warnings", "[]"))))

    def save(self, id: str, path: FilePath, **options: Any) -> Download:
        """Fetches into a file, whose extension picks the format. The file is replaced whole or not at all."""
        target = Path(path)
        if not target.suffix:
            raise Invalid(f"{target} has no extension to pick a format by. Add one, such as .glb.")
        download = self.fetch(id, target.suffix[1:].lower(), **options)
        partial = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            partial.write_bytes(download.data)
            os.replace(partial, target)
        except OSError as error:
            with contextlib.suppress(OSError):
                partial.unlink()
            raise Error(f"{target} cannot be written: {error.strerror}.") from None
        return download

    def fetch_data(self, id: str, *, mesh: bool = True) -> tuple[Version, Message]:
        """The version, and its Content: the skeleton, keys and mesh in plain lists."""
        reply = self.call("GET", _asset(id, "/data"), {"mesh": mesh})
        return _version(reply["info"]), reply["content"]

    def upload(self, path: FilePath, name: str, *, message: str = "", base: str = "", merge: bool = False,
               sides: Sequence[str] = (), **options: Any) -> Upload:
        """Stores a file as a version of `name`. With `base`, a newer version gives Conflict, unless `merge` is set.

        `sides` are the files that it refers to, relative to its folder. `options` are import options and the other
        parameters of POST /v1/upload.
        """
        query = {"name": name, "message": message, "base": base, "merge": merge, "request_id": uuid.uuid4().hex}
        return self._send_file("/v1/upload", path, sides, {**query, **options}, {})

    def register(self, path: FilePath, *, ttl: float | None = None, live_key: str = "", sides: Sequence[str] = (),
                 **options: Any) -> Upload:
        """Gives a file a preview ID for `ttl` seconds. With `live_key`, it goes behind that key's live ID instead."""
        if not (live_key.isascii() and live_key.isprintable()):
            raise Invalid("a live key must be printable ASCII. Make one with keyreel.new_live_key().")
        route, headers = ("/v1/live", {"Keyreel-Live-Key": live_key}) if live_key else ("/v1/register", {})
        return self._send_file(route, path, sides, {"ttl": _duration(ttl), **options}, headers)

    def upload_data(self, content: Message, name: str, *, message: str = "", base: str = "", merge: bool = False,
                    **publish: Any) -> Receipt:
        """Like `upload`, for a Content. `publish` has other fields of Publish, such as exact=True or ours=["all"].

        With `base` it is an edit, which keeps the asset's source file and import options for a reimport.
        """
        provenance = {"message": message}
        if base and "provenance" not in publish:
            # A merge includes the newest version, which may have come from a later file than the base.
            before = self.describe(base.partition("@")[0] if merge else base).info.get("provenance") or {}
            provenance.update({key: before[key] for key in _SOURCE_FIELDS if key in before})
        fields = {"name": name, "base": base, "merge": merge, "provenance": provenance,
                  "request_id": uuid.uuid4().hex, **publish}
        return self._send_data({"publish": fields}, content)

    def register_data(self, content: Message, *, ttl: float | None = None, live_key: str = "") -> Receipt:
        """Like `register`, for a Content."""
        life = {} if ttl is None else {"ttl": _duration(ttl)}
        return self._send_data({"live": {"ownerKey": live_key, **life}} if live_key else {"preview": life}, content)

    def lock(self, id: str, *, ttl: float | None = None, message: str = "") -> Lock:
        """Takes or renews a lock for `ttl` seconds. If `id` has a version, a newer one gives Conflict."""
        query = {"ttl": _duration(ttl), "message": message, "request_id": uuid.uuid4().hex}
        return _lock(self.call("PUT", _asset(id, "/lock"), query)["lock"])

    def unlock(self, id: str, *, force: bool = False) -> Lock | None:
        """Gives the lock that ended, if there was one. `force` lets an admin break another user's."""
        lock = self.call("DELETE", _asset(id, "/lock"), {"force": force, "request_id": uuid.uuid4().hex}).get("lock")
        return _lock(lock) if lock else None

    def locks(self, folder: str = "") -> Iterator[Lock]:
        return map(_lock, self._pages("/v1/locks", "locks", {"folder": folder}))

    def watch(self, id: str) -> Iterator[Version]:
        """A live ID's state now, and after each change. Raises NotFound when the ID expires."""
        version = self.describe(id)
        while True:
            yield version
            seen = version.number
            while version.number == seen:
                info = self.call("GET", _asset(id, "/watch"), {"after": seen, "wait": self._wait()}).get("info")
                version = _version(info) if info else version

    def changes(self, folder: str = "", *, cursor: str = "now") -> Iterator[Message]:
        """Each Change after `cursor`, for ever. "now" is the moment of this call, and "" the store's beginning."""
        def follow(cursor: str) -> Iterator[Message]:
            while True:
                query = {"folder": folder, "cursor": cursor, "wait": self._wait()}
                page = self.call("GET", "/v1/changes", query)["page"]
                yield from page["changes"]
                cursor = page["cursor"] or cursor
        if cursor == "now":
            cursor = self.call("GET", "/v1/changes", {"folder": folder, "cursor": "now"})["page"]["cursor"]
        return follow(cursor)

    def call(self, method: str, route: str, query: Mapping[str, Any] | None = None,
             body: Message | None = None) -> Message:
        """Any route that answers in JSON. It may be repeated, so give a write a `request_id`."""
        if body is None:
            return self._json(method, route, query or {}, None, {})
        return self._json(method, route, query or {}, self._encode(body), {"Content-Type": "application/json"})

    def _wait(self) -> int:
        return max(1, min(30, int(self._timeout / 2)))

    def _pages(self, route: str, field: str, query: Message) -> Iterator[Message]:
        while True:
            page = self.call("GET", route, query)
            yield from page[field]
            if not page["nextPageToken"]:
                return
            query = {**query, "page_token": page["nextPageToken"]}

    @staticmethod
    def _encode(message: Message) -> bytes:
        try:
            return json.dumps(message, separators=(",", ":"), allow_nan=False).encode()
        except (TypeError, ValueError) as error:
            raise Invalid(f"the message cannot be sent as JSON: {error}.") from None

    def _send_data(self, destination: Message, content: Message) -> Receipt:
        body = io.BytesIO(self._encode({"destination": destination, "content": content}))
        return _receipt(self._send("/v1/data", body, {}, {}, {"Content-Type": "application/json"})["receipt"])

    def _send_file(self, route: str, path: FilePath, sides: Sequence[str], query: Message,
                   headers: Mapping[str, str]) -> Upload:
        file = Path(path)
        try:
            with contextlib.ExitStack() as stack:
                body = stack.enter_context(file.open("rb"))
                others = {Path(name).as_posix(): stack.enter_context((file.parent / name).open("rb")) for name in sides}
                reply = self._send(route, body, others, {"filename": file.name, **query}, headers)
        except OSError as error:
            raise Invalid(f"{error.filename or file} cannot be read: {error.strerror}.") from None
        return Upload([_receipt(it) for it in reply["assets"]], {it["name"]: it["message"] for it in reply["failed"]},
                      reply["warnings"], reply["notes"])

    def _send(self, route: str, body: BinaryIO, sides: Mapping[str, BinaryIO], query: Message,
              headers: Mapping[str, str], again: bool = True) -> Message:
        held: list[str] = []
        for file in (body, *sides.values()):
            file.seek(0)
        try:
            query = {**query, "side": [f"{self._send_parts(side, held)}:{name}" for name, side in sides.items()]}
            whole = body.read(self._part_size + 1)
            if len(whole) <= self._part_size:
                return self._json("POST", route, query, whole, headers)
            body.seek(0)
            return self._json("POST", route, {**query, "parts": self._send_parts(body, held)}, b"", headers)
        except Unavailable:
            raise
        except (Error, OSError) as error:
            vanished = [id for id in held if not self._drop_parts(id)]
            # Parts go with a restart, and with a success whose answer was lost. The request's ID is still good.
            if again and vanished and isinstance(error, NotFound):
                return self._send(route, body, sides, query, headers, False)
            raise

    def _drop_parts(self, id: str) -> bool:
        try:
            self._request("DELETE", "/v1/parts/" + id, {}, None, {})
        except Error:
            return False
        return True

    def _send_parts(self, file: BinaryIO, held: list[str]) -> str:
        piece = file.read(self._part_size)
        id: str = self._json("POST", "/v1/parts", {}, piece, {})["id"]
        held.append(id)
        offset = len(piece)
        for piece in iter(lambda: file.read(self._part_size), b""):
            self._request("PUT", "/v1/parts/" + id, {"offset": offset}, piece, {})
            offset += len(piece)
        return id

    def _json(self, method: str, route: str, query: Mapping[str, Any], body: bytes | None,
              headers: Mapping[str, str]) -> Message:
        reply, data = self._request(method, route, query, body, headers)
        with contextlib.suppress(ValueError):
            message = _parse(data)
            if isinstance(message, dict):
                return message
        raise Error(f"{self.url} did not answer in JSON. Check that it is Keyreel's HTTP address.", reply.status)

    def _request(self, method: str, route: str, query: Mapping[str, Any], body: bytes | None,
                 headers: Mapping[str, str]) -> tuple[http.client.HTTPResponse, bytes]:
        pairs = [(name, str(value).lower() if isinstance(value, bool) else str(value))
                 for name, values in {"store": self._store, **query}.items()
                 for value in (values if isinstance(values, (list, tuple)) else [values]) if value not in (None, "")]
        target = self._prefix + route
        if pairs:
            target += "?" + urllib.parse.urlencode(pairs, quote_via=urllib.parse.quote, errors="replace")
        deadline = time.monotonic() + self._patience
        pause = 0.1
        while True:
            asked = 0.0
            try:
                reply, data = self._exchange(method, target, body, {**self._headers, **headers})
            except ssl.SSLCertVerificationError as error:
                raise Error(f"{self.url} is not trusted: {error.verify_message}. Give its certificate.") from None
            except (OSError, http.client.HTTPException) as error:
                if isinstance(error, (http.client.InvalidURL, ssl.SSLError)) and "EOF" not in str(error):
                    raise Invalid(f"{self.url} cannot be used: {error}. Check the address and its scheme.") from None
                if type(error) is http.client.BadStatusLine:
                    raise Invalid(f"{self.url} does not answer in HTTP, and may be the gRPC port. Give the server's "
                                  "HTTP address, which is that of its review page.") from None
                failure: Error = Unavailable(f"{self.url} cannot be reached: {error}. Check its address.")
            else:
                if reply.status < 300 or reply.status == 304:
                    return reply, data
                failure = self._refusal(reply, data)
                if not isinstance(failure, Unavailable):
                    raise failure
                with contextlib.suppress(ValueError):
                    asked = float(reply.getheader("Retry-After", ""))
            if time.monotonic() + max(pause, asked) > deadline:
                raise failure
            time.sleep(max(pause, asked))
            pause = min(2 * pause, 2)

    def _refusal(self, reply: http.client.HTTPResponse, data: bytes) -> Error:
        if reply.status < 400:
            return Error(f"{self.url} redirects to {reply.getheader('Location')!r}, which is not followed. "
                         "Give the server's own address.", reply.status)
        kind = _ERRORS.get(reply.status, Error)
        try:
            error = _parse(data)["error"]
            return kind(error["message"], reply.status, error["status"])
        except (KeyError, TypeError, ValueError):
            return kind(f"{self.url} answered {reply.status} {reply.reason}.", reply.status)

    def _exchange(self, method: str, target: str, body: bytes | None,
                  headers: Mapping[str, str]) -> tuple[http.client.HTTPResponse, bytes]:
        with contextlib.closing(self._connection()) as connection:
            connection.connect()
            connection.sock.settimeout(self._timeout)
            # A server may refuse a request, and close, before it has read the body. Its reply says why.
            with contextlib.suppress(BrokenPipeError, ConnectionAbortedError, ConnectionResetError, ssl.SSLEOFError):
                connection.request(method, target, body, dict(headers))
            reply = connection.getresponse()
            return reply, reply.read()

    def _connection(self) -> http.client.HTTPConnection:
        """Only TLS goes by a proxy, in a tunnel, so a proxy never sees a token."""
        timeout = min(self._timeout, 10)
        if not self._tls:
            return http.client.HTTPConnection(self.host, self._port, timeout=timeout)
        proxy = None if is_loopback(self.host) else urllib.request.getproxies().get("https")
        if not proxy or urllib.request.proxy_bypass(self.host):
            return http.client.HTTPSConnection(self.host, self._port, timeout=timeout, context=self._tls)
        via = urllib.parse.urlsplit(proxy if "//" in proxy else "//" + proxy)
        login = urllib.parse.unquote(f"{via.username}:{via.password or ''}").encode()
        connection = http.client.HTTPSConnection(via.hostname or "", via.port or 80, timeout=timeout, context=self._tls)
        headers = {"Proxy-Authorization": "Basic " + base64.b64encode(login).decode()} if via.username else {}
        connection.set_tunnel(self.host, self._port, headers)
        return connection


def new_live_key() -> str:
    """A secret that makes a live ID. Whoever has it can replace that ID's content."""
    return os.urandom(24).hex()

"""Who may use the service: whoever has a key or, until there is one, this machine's own user."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from casetrace.core.errors import Forbidden, Unauthorized
from casetrace.core.settings import Settings
from casetrace.keys.keyring import Keyring
from casetrace.web.guards import GRANT, Grant
from casetrace.web.urls import is_open


class Authentication:
    """Turns strangers away before their bodies are read."""

    def __init__(self, app: ASGIApp, settings: Settings, keyring: Keyring) -> None:
        self._app, self._settings, self._keyring = app, settings, keyring

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not is_open(scope):
            scope[GRANT] = await _identify(self._settings, self._keyring, Headers(scope=scope))
        await self._app(scope, receive, send)


def is_loopback(host: str) -> bool:
    address = _as_address(host)
    return address.is_loopback if address else host == "localhost"


async def _identify(settings: Settings, keyring: Keyring, headers: Headers) -> Grant:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    secret = secret.strip(" ") if scheme.lower() == "bearer" else ""
    if grant := keyring.setting_grant(secret):
        return grant
    keys = await keyring.current()
    if not keys.has_had_key:
        # Loopback is not enough: any web page can make its visitor's browser call it.
        _check_host(settings, headers.get("host", ""))
        _check_origin(settings, headers)
        return Grant(key_name=None)
    if grant := keys.grant_of(secret):
        return grant
    raise Unauthorized("unauthorized", "Send a valid key as Authorization: Bearer KEY.")


def _check_host(settings: Settings, host: str) -> None:
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    # A page can point a name of its own at this service, but not an address.
    is_allowed_address = settings.allow_no_key and _as_address(name)
    if not (is_loopback(name) or is_allowed_address or name in settings.allowed_hosts):
        raise Forbidden(
            "host_not_allowed",
            "With no key, the service does not answer under this host name. "
            "Create a key, or list the name in CASETRACE_ALLOWED_HOSTS.",
        )


def _check_origin(settings: Settings, headers: Headers) -> None:
    """`*` in the setting counts for nothing here: it would hand the service to every page."""
    host = headers["host"]
    named = set(settings.cors_origins) - {"*"}
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}", *named):
        raise Forbidden(
            "origin_not_allowed",
            "With no key, the service refuses pages from another origin. "
            "Call it from a server, or name the origin in CASETRACE_CORS_ORIGINS.",
        )


def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None

"""Who may use the service: whoever has the key or, when there is none, this machine's own user."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from casetrace.errors import Forbidden, Unauthorized
from casetrace.settings import Settings

_OPEN_PATHS = {"/", "/healthz", "/readyz", "/openapi.json", "/docs"}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_access(settings: Settings, path: str, headers: Headers) -> None:
    if path in _OPEN_PATHS or path.startswith(("/docs/", "/console/")):
        return
    if settings.api_key is None:
        _check_is_local(headers)
    else:
        _check_key(headers, settings.api_key.get_secret_value())


def _check_key(headers: Headers, key: str) -> None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    matches = secrets.compare_digest(given.strip(" ").encode("latin-1"), key.encode())
    if scheme.lower() != "bearer" or not matches:
        raise Unauthorized("unauthorized", "Send a valid key as Authorization: Bearer KEY.")


def _check_is_local(headers: Headers) -> None:
    """Loopback is not enough: any web page can make its visitor's browser call it."""
    host = headers.get("host", "")
    try:
        hostname = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        hostname = ""
    if not is_loopback(hostname):
        raise Forbidden(
            "host_not_allowed",
            "With no key, the service answers only as localhost or a loopback address. "
            "Set CASETRACE_API_KEY to reach it by another name.",
        )
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        raise Forbidden(
            "origin_not_allowed",
            "With no key, the service refuses pages from another origin. "
            "Call it from a server, or set CASETRACE_API_KEY.",
        )

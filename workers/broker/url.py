"""The broker's URL, read once. redis-py and Kombu get its parts, as each reads the text its own way."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec import convert

from kernel.errors import UsageError

EXAMPLE = "redis://:PASSWORD@HOST:6379/0"

_TLS_OPTIONS: dict[str, Callable[[str], object]] = {
    "ssl_ca_certs": str,
    "ssl_certfile": str,
    "ssl_keyfile": str,
    "ssl_cert_reqs": lambda text: text.lower().removeprefix("cert_"),
    "ssl_check_hostname": lambda text: convert(text, bool, strict=False),
}
_TIMEOUTS = ("socket_timeout", "socket_connect_timeout")
_OPTIONS = ("db", "username", "password", *_TIMEOUTS, *_TLS_OPTIONS)


@dataclass(frozen=True, slots=True)
class Server:
    """A Redis database, and how to get in."""

    host: str
    port: int
    database: int
    username: str | None
    password: str | None = field(repr=False)
    tls: dict[str, Any]
    """Empty without TLS."""
    timeouts: dict[str, float]

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"


def read_url(url: str) -> Server:
    """The server that a broker's URL names.

    Raises UsageError, which never shows any part of the URL that could be the password.
    """
    try:
        return _server(url.strip())
    except ValueError:
        raise UsageError(
            f"cannot read the broker's URL; write it like {EXAMPLE}, with the password percent-encoded"
        ) from None


def _server(url: str) -> Server:
    parts = urlsplit(url)
    # An unescaped / ? or # in a password ends the host early, and the rest would be shown as one.
    if parts.scheme not in ("redis", "rediss") or "@" in parts.path + parts.query + parts.fragment:
        raise ValueError
    if not parts.hostname or not re.fullmatch(r"[\w.:%-]+", parts.hostname):
        raise ValueError
    options = dict(parse_qsl(parts.query))
    if not options.keys() <= set(_OPTIONS):
        raise UsageError(f"the broker's URL has an unknown option; it may have {', '.join(_OPTIONS)}")
    database = options.get("db") or parts.path.strip("/") or "0"
    if not database.isdigit():
        raise ValueError
    tls = {name: read(options[name]) for name, read in _TLS_OPTIONS.items() if name in options}
    if parts.scheme == "rediss":
        tls.setdefault("ssl_cert_reqs", "required")
    elif tls:
        raise UsageError("the broker's URL has options for TLS, so it must begin with rediss://")
    return Server(
        parts.hostname,
        parts.port or 6379,
        int(database),
        unquote(parts.username or "") or options.get("username"),
        unquote(parts.password or "") or options.get("password"),
        tls,
        {name: float(options[name]) for name in _TIMEOUTS if name in options},
    )

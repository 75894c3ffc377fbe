"""What both ends agree on: the names in Redis, the heartbeat, and how to connect."""

import socket
from typing import Any
from urllib.parse import unquote, urlsplit

import redis
from celery import Celery
from msgspec import Struct, field
from redis.backoff import NoBackoff
from redis.retry import Retry

from kernel.errors import UsageError
from workers.messages import Fingerprint, Jobs, digest

REPLIES = "ldsfarm:replies"
"""A stream. The coordinator deletes an entry once it is committed."""
HEARTBEATS = "ldsfarm:heartbeats"
"""A hash by worker, so it does not grow while no coordinator reads it."""
DROPPED = "ldsfarm:dropped"
"""A count of the messages that workers could not read."""
OWNER = "ldsfarm:campaign"
BATCH_TASK = "ldsfarm.batch"
TRIAGE_TASK = "ldsfarm.triage"

BEAT_SECONDS = 1.0
LEASE_SECONDS = 8
_SOCKET_SECONDS = 10
_KEEPALIVE = {
    socket.TCP_KEEPIDLE: 5,
    socket.TCP_KEEPINTVL: 2,
    socket.TCP_USER_TIMEOUT: 1000 * _SOCKET_SECONDS,
}
"""A worker that was cut off would otherwise wait for hours on a connection that no longer exists."""
_EXAMPLE = "redis://:PASSWORD@HOST:6379/0"


class Heartbeat(Struct, frozen=True):
    """Workers of other versions must stay readable, so that `status` can say why they take no work."""

    jobs: Jobs
    fingerprint: Fingerprint = field(name="equipment")
    waiting: tuple[str, ...] = ()
    running: tuple[str, ...] = ()
    refusal: str = ""


def queue_for(fingerprint: Fingerprint) -> str:
    """Only workers that would give the same verdicts listen on this queue."""
    alike = (fingerprint.ldsfarm, fingerprint.hypothesis, sorted(fingerprint.compilers), fingerprint.flags)
    return f"ldsfarm:tasks:{digest(alike)}"


class Broker:
    def __init__(self, url: str) -> None:
        """Raises UsageError unless the server answers."""
        self._url = url.strip()
        try:
            parts = urlsplit(self._url)
            self.address = f"{parts.hostname}:{parts.port or 6379}"
            # An unescaped / ? or # in a password ends the host early, and the rest would be shown as one.
            if parts.scheme not in ("redis", "rediss") or "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
            if not parts.hostname or not (parts.path.strip("/") or "0").isdigit():
                raise ValueError
            self._password = parts.password or ""
            self._tls = parts.scheme == "rediss"
            self.redis = redis.Redis.from_url(
                self._url,
                socket_timeout=_SOCKET_SECONDS,
                socket_connect_timeout=_SOCKET_SECONDS / 2,
                retry=Retry(NoBackoff(), 0),
            )
            self.redis.ping()
        except (ValueError, TypeError):
            raise UsageError(
                f"cannot read the broker's URL; write it like {_EXAMPLE}, with the password percent-encoded"
            ) from None
        except redis.AuthenticationError:
            raise UsageError(
                f"the broker at {self.address} wants another password; give it in the URL, like {_EXAMPLE}"
            ) from None
        except redis.RedisError as error:
            raise UsageError(f"{self.describe(error)}; check that Redis runs there, and the URL") from None

    def describe(self, error: Exception) -> str:
        cause = str(error).rstrip(".")
        for secret in filter(None, (self._password, unquote(self._password))):
            cause = cause.replace(secret, "***")
        return f"cannot reach the broker at {self.address} ({cause})"

    def celery(self) -> "Celery[Any]":
        app: Celery[Any] = Celery("ldsfarm", set_as_current=False)
        url = self._url
        # Kombu checks no certificate unless it is told to.
        if self._tls and "ssl_cert_reqs" not in url:
            url += f"{'&' if '?' in url else '?'}ssl_cert_reqs=required"
        app.conf.update(
            broker_read_url=url,
            broker_write_url=url,
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_publish_retry=False,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_redirect_stdouts=False,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_transport_options={
                "socket_timeout": _SOCKET_SECONDS,
                "socket_connect_timeout": _SOCKET_SECONDS / 2,
                "socket_keepalive": True,
                "socket_keepalive_options": _KEEPALIVE,
                "priority_steps": [0],
            },
        )
        return app

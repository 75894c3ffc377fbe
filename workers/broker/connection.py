"""What both ends agree on: the names in Redis, the heartbeat, and how to connect."""

import socket
from typing import Any

import redis
from celery import Celery
from kombu import Connection
from msgspec import Struct, field
from redis.backoff import NoBackoff
from redis.retry import Retry

from kernel.errors import UsageError
from workers.broker.url import EXAMPLE, Server, read_url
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
_TIMEOUTS = {"socket_timeout": _SOCKET_SECONDS, "socket_connect_timeout": _SOCKET_SECONDS / 2}
_KEEPALIVE = {
    socket.TCP_KEEPIDLE: 5,
    socket.TCP_KEEPINTVL: 2,
    socket.TCP_USER_TIMEOUT: 1000 * _SOCKET_SECONDS,
}
"""A worker that was cut off would otherwise wait for hours on a connection that no longer exists."""


class Heartbeat(Struct, frozen=True):
    """What a worker is and holds. Every version must read it, so that `status` can name a misfit."""

    jobs: Jobs
    fingerprint: Fingerprint = field(name="equipment")
    waiting: tuple[str, ...] = ()
    running: tuple[str, ...] = ()
    refusal: str = ""


def queue_for(fingerprint: Fingerprint) -> str:
    """The name of the queue for tasks with this fingerprint.

    Only workers that would give the same verdicts listen on this queue.
    """
    alike = (fingerprint.ldsfarm, fingerprint.hypothesis, sorted(fingerprint.compilers), fingerprint.flags)
    return f"ldsfarm:tasks:{digest(alike)}"


class _CeleryOnServer(Celery):
    """Celery that connects to one given server, whatever its variables such as CELERY_BROKER_URL say."""

    server: Server

    def connection_for_read(self, url: str | None = None, **_: Any) -> Connection:
        server = self.server
        return Connection(
            server.host,
            server.username,
            server.password,
            str(server.database),
            server.port,
            ssl=server.tls,
            transport="redis",
            transport_options={
                **_TIMEOUTS,
                **server.timeouts,
                "socket_keepalive": True,
                "socket_keepalive_options": _KEEPALIVE,
                "priority_steps": [0],
            },
        )

    connection_for_write = connection_for_read


class Broker:
    """A Redis server that has answered, with a client of its own and Celery on it."""

    def __init__(self, url: str) -> None:
        """Raises UsageError unless the server answers."""
        self._server = server = read_url(url)
        self.address = server.address
        options: dict[str, Any] = {**_TIMEOUTS, **server.timeouts, **server.tls}
        try:
            self.redis = redis.Redis(
                host=server.host,
                port=server.port,
                db=server.database,
                username=server.username,
                password=server.password,
                ssl=bool(server.tls),
                retry=Retry(NoBackoff(), 0),
                **options,
            )
            self.redis.ping()
        except redis.AuthenticationError:
            raise UsageError(
                f"the broker at {self.address} wants another password; give it in the URL, like {EXAMPLE}"
            ) from None
        except (redis.RedisError, ValueError) as error:
            raise UsageError(f"{self.describe(error)}; check that Redis runs there, and the URL") from None

    def describe(self, error: Exception) -> str:
        """An outage in words, without the password."""
        cause = str(error).rstrip(".")
        if self._server.password:
            cause = cause.replace(self._server.password, "***")
        return f"cannot reach the broker at {self.address} ({cause})"

    def celery(self) -> "Celery[Any]":
        """An app that only delivers tasks: it keeps no results and obeys no remote control."""
        app = _CeleryOnServer("ldsfarm", set_as_current=False)
        app.server = self._server
        app.conf.update(
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_publish_retry=False,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_redirect_stdouts=False,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
        )
        return app

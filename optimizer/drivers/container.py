"""The llc in a Docker image: one container for as long as this process needs it, and one exec a batch.

The container's only process reads a socket that this process holds. However this process dies, the socket
closes, the container ends, and the engine removes it.
"""

import io
import os
import re
import tarfile
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

import docker
from docker.errors import DockerException, ImageNotFound, NotFound

from kernel.errors import UsageError
from optimizer.cache import digest, remembered
from optimizer.calls import IDLE_FACTOR, MAX_MEMORY_BYTES, MAX_OUTPUT_BYTES, Call, Outcome, exit_status
from optimizer.drivers.base import Driver
from optimizer.results import CompilerTrouble

LABEL = "ldsfarm.compiler"

_WORK = "/ldsfarm"
_USUAL_PLACES = ("llc", "/opt/rocm/llvm/bin/llc")
_ABANDONED_SECONDS = 300

# The scripts are constant: whatever varies arrives as arguments.
_FIND = 'for name; do command -v "$name" && exit; done'
_BATCH = """
count=$1 cpu=$2 clock=$3 blocks=$4 kib=$5; shift 5
i=0
while [ $i -lt $count ]; do
  (
    ulimit -c 0; ulimit -f $blocks; ulimit -S -d $kib; ulimit -S -t $cpu; ulimit -H -t $((cpu + 2))
    timeout -s KILL $clock "$@" <$i.in >$i.out 2>$i.err
    echo $?; times
  ) >$i.end 2>/dev/null
  i=$((i + 1))
done
tar -cf - *.out *.err *.end
rm -f -- *.in *.out *.err *.end
"""


class Container(Driver):
    """A compiler that runs in a Docker container."""

    def __init__(self, spec: str, image: str, path: str) -> None:
        self._image = image
        self._session: _Session | None = None
        self._lock = threading.RLock()
        self._image_id = self._current_image_id()
        llc = self._find(*([path] if path else _USUAL_PLACES))
        if not llc:
            self.close()
            raise UsageError(
                f"the image {image} has no {path or 'llc'}; name it as docker:{image}#/path/to/llc"
            )
        beside = PurePosixPath(llc).with_name(PurePosixPath(llc).name.replace("llc", "opt"))
        self._tools = {"llc": llc, "opt": self._find(str(beside)) if str(beside) != llc else ""}
        self.has_opt = bool(self._tools["opt"])
        super().__init__(spec)

    def current_hash(self) -> str:
        """An image's id is a hash of all its files."""
        return digest(self._current_image_id(), self._tools["llc"])

    def run(self, call: Call, texts: Sequence[str]) -> list[Outcome]:
        seconds = (call.cpu_seconds, call.cpu_seconds * IDLE_FACTOR)
        limits = (len(texts), *seconds, MAX_OUTPUT_BYTES // 512, MAX_MEMORY_BYTES // 1024)
        arguments = [*map(str, limits), self._tools[call.tool], *call.arguments]
        try:
            return self._run_batch(arguments, call, texts)
        except CompilerTrouble:
            # Someone removed the container, or the engine restarted.
            return self._run_batch(arguments, call, texts)

    def close(self) -> None:
        with self._lock:
            session, self._session = self._session, None
            if session:
                session.end()

    def _run_batch(self, arguments: list[str], call: Call, texts: Sequence[str]) -> list[Outcome]:
        with self._running() as session:
            session.put(texts)
            with tarfile.open(fileobj=io.BytesIO(session.execute(_BATCH, arguments))) as archive:
                files = {member.name: _text_of(archive, member) for member in archive}
            return [_outcome(files, number, call.cpu_seconds) for number in range(len(texts))]

    def _find(self, *names: str) -> str:
        def look() -> str:
            with self._running() as session:
                return session.execute(_FIND, names).decode().strip()

        try:
            return remembered(("find", self._image_id, *names), look)
        except CompilerTrouble as error:
            raise UsageError(f"{error}; the image needs sh, cat, tar and timeout") from error

    @contextmanager
    def _running(self) -> Iterator["_Session"]:
        with self._lock:
            try:
                if self._session is None or self._session.owner != os.getpid():
                    self._session = _Session(self._image_id)
                yield self._session
            except (DockerException, OSError, tarfile.TarError, LookupError, ValueError) as error:
                self.close()
                raise CompilerTrouble(f"the container of {self._image} failed: {_cause(error)}") from error
            except BaseException:
                # The batch would run on, and get in the way of the next.
                self.close()
                raise

    def _current_image_id(self) -> str:
        try:
            with _client() as api:
                try:
                    return str(api.inspect_image(self._image)["Id"])
                except ImageNotFound as error:
                    raise UsageError(
                        f"Docker has no image {self._image}; fetch it with `docker pull {self._image}`"
                    ) from error
        except (DockerException, OSError) as error:
            raise UsageError(
                f"cannot ask Docker for {self._image} ({_cause(error)}); "
                "check the image's name, and that `docker info` works for this user"
            ) from error


def _client() -> Any:
    return docker.from_env().api


class _Session:
    def __init__(self, image_id: str) -> None:
        self.owner = os.getpid()
        self._api = api = _client()
        _remove_abandoned(api)
        self._id = api.create_container(
            image_id,
            entrypoint=["cat"],
            command=[],
            stdin_open=True,
            labels={LABEL: str(self.owner)},
            environment={"LLVM_DISABLE_SYMBOLIZATION": "1"},
            working_dir=_WORK,
            host_config=api.create_host_config(
                auto_remove=True, network_mode="none", cap_drop=["ALL"], security_opt=["no-new-privileges"]
            ),
        )["Id"]
        self.end = weakref.finalize(self, _remove, api, self._id, self.owner)
        self._lifeline = api.attach_socket(self._id, params={"stdin": 1, "stream": 1})
        api.start(self._id)
        _SESSIONS.add(self)

    def put(self, texts: Sequence[str]) -> None:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            for number, text in enumerate(texts):
                data = text.encode()
                member = tarfile.TarInfo(f"{number}.in")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        self._api.put_archive(self._id, _WORK, packed.getvalue())

    def execute(self, script: str, arguments: Sequence[str]) -> bytes:
        command = ["sh", "-c", script, "sh", *arguments]
        return bytes(self._api.exec_start(self._api.exec_create(self._id, command, stderr=False, user="0")))

    def disown(self) -> None:
        """A fork must not keep its parent's container alive."""
        with Path(os.devnull).open() as nowhere:
            os.dup2(nowhere.fileno(), self._lifeline.fileno())


_SESSIONS: weakref.WeakSet[_Session] = weakref.WeakSet()


def _disown_all() -> None:
    for session in _SESSIONS:
        session.disown()


os.register_at_fork(after_in_child=_disown_all)


def _remove(api: Any, container_id: str, owner: int) -> None:
    if owner == os.getpid():
        with suppress(DockerException, OSError):
            api.remove_container(container_id, force=True)


def _remove_abandoned(api: Any) -> None:
    """A kill between making a container and starting it leaves one that nothing would ever end."""
    for container in api.containers(all=True, filters={"label": LABEL, "status": "created"}):
        if time.time() - container["Created"] > _ABANDONED_SECONDS:
            with suppress(NotFound):
                api.remove_container(container["Id"])


def _text_of(archive: tarfile.TarFile, member: tarfile.TarInfo) -> str:
    stream = archive.extractfile(member)
    return stream.read().decode(errors="replace") if stream else ""


def _outcome(files: dict[str, str], number: int, limit: int) -> Outcome:
    status, _, times = files[f"{number}.end"].partition("\n")
    spent = sum(
        60 * int(minutes) + float(seconds) for minutes, seconds in re.findall(r"(\d+)m([\d.]+)s", times)
    )
    return Outcome(
        exit_status(int(status), spent, limit), files[f"{number}.out"], files[f"{number}.err"], spent
    )


def _cause(error: Exception) -> str:
    return str(getattr(error, "explanation", None) or error).strip().partition("\n")[0]

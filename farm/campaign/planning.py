"""From the options of `run` to a campaign's settings, and whether they fit the campaign that is there."""

import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import json

from farm.options import DEFAULT_COMPILER
from farm.store.records import CompilerRecord, Progress, Settings
from generators.policy import Profile, load_profile
from kernel.errors import UsageError
from kernel.targets import GCN_FAMILIES, R600_FAMILIES, Target, target_named
from optimizer.compilers import Compiler
from workers.messages import Plan, Setup
from workers.toolchain import Toolchain

DEFAULT_PROFILE = "default"


@dataclass(frozen=True, slots=True)
class Request:
    """The options that define a campaign. None or empty means that the user said nothing."""

    compilers: Sequence[str] = ()
    mcpus: Sequence[str] = ()
    profile: str | None = None
    seed: int | None = None
    builds: Sequence[str] = ()
    flags: tuple[str, ...] | None = None
    before_flags: tuple[str, ...] | None = None

    def setup(self, earlier: Setup | None = None) -> Setup:
        earlier = earlier or Setup((DEFAULT_COMPILER,))
        return Setup(
            tuple(dict.fromkeys(map(_anchored, self.compilers))) or earlier.compilers,
            earlier.flags if self.flags is None else self.flags,
            earlier.before_flags if self.before_flags is None else self.before_flags,
        )


def _anchored(spec: str) -> str:
    """A campaign is also read and resumed from other directories."""
    spec = spec.strip()
    is_relative_path = "/" in spec and not spec.lower().startswith(("docker:", "~"))
    return str(Path(spec).absolute()) if is_relative_path else spec


def _names(typed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for text in typed for name in text.split(",")))


def _plain(profile: Profile) -> dict[str, Any]:
    return json.decode(json.encode(profile), type=dict[str, Any])


def wanted_targets(mcpus: Sequence[str], profile: Profile) -> list[Target]:
    if mcpus:
        return [target_named(name) for name in _names(mcpus)]
    return list(R600_FAMILIES if profile.name == "r600" else GCN_FAMILIES)


def new_settings(request: Request, toolchain: Toolchain) -> Settings:
    identities = toolchain.fingerprint.compilers
    if len(set(identities)) < len(identities):
        raise UsageError("two of the --compiler options name the same compiler; give it once")
    profile_name = request.profile or DEFAULT_PROFILE
    profile = load_profile(profile_name)
    builds = tuple(_names(request.builds))
    targets = _usable(
        wanted_targets(request.mcpus, profile), toolchain, builds, all_needed=bool(request.mcpus)
    )
    plan = Plan(
        campaign=secrets.token_hex(8),
        fingerprint=toolchain.fingerprint,
        seed=secrets.randbelow(1_000_000_000) if request.seed is None else request.seed,
        profile=_plain(profile),
        targets=tuple(target.name for target in targets),
        builds=builds,
    )
    records = tuple(_record(compiler, toolchain, targets, builds) for compiler in toolchain.compilers)
    return Settings(plan, toolchain.setup, records, profile_name, time.time())


def _usable(
    targets: list[Target], toolchain: Toolchain, builds: tuple[str, ...], *, all_needed: bool
) -> list[Target]:
    """A target that the user did not ask for is left out if the compilers or the builds do not have it."""
    usable, objections = [], []
    for target in targets:
        having = [compiler for compiler in toolchain.compilers if compiler.supports(target)]
        try:
            for compiler in having or toolchain.compilers:
                toolchain.table(compiler, target, builds)
            usable.append(target)
        except UsageError as objection:
            objections.append(objection)
    if objections and (all_needed or not usable):
        raise objections[0]
    return usable


def _record(
    compiler: Compiler, toolchain: Toolchain, targets: list[Target], builds: tuple[str, ...]
) -> CompilerRecord:
    own = [target for target in targets if compiler.supports(target)]
    if not own:
        raise UsageError(f"{compiler.spec} has none of the campaign's targets; choose another --mcpu")
    left_out = dict.fromkeys(
        name for target in own for name in toolchain.table(compiler, target, builds).left_out
    )
    names = tuple(target.name for target in own)
    return CompilerRecord(
        compiler.spec, compiler.version, compiler.identity, compiler.weak, names, (*left_out,)
    )


def require_same(request: Request, toolchain: Toolchain, settings: Settings, folder: Path) -> None:
    """Counts from other cases or another compiler must never be added to a campaign's."""
    plan, here = settings.plan, toolchain.fingerprint
    remedy = "start a new campaign with another --dir"
    if (here.ldsfarm, here.hypothesis) != (plan.fingerprint.ldsfarm, plan.fingerprint.hypothesis):
        raise UsageError(
            f"{folder} was started by ldsfarm {plan.fingerprint.ldsfarm} with Hypothesis "
            f"{plan.fingerprint.hypothesis}, whose cases differ from this version's; {remedy}"
        )
    same_compilers = set(here.compilers) == set(plan.fingerprint.compilers)
    if not same_compilers and set(toolchain.setup.compilers) == set(settings.setup.compilers):
        changed = next(one.spec for one in settings.compilers if one.identity not in here.compilers)
        raise UsageError(f"{changed} has changed since the campaign in {folder} began; {remedy}")
    agrees = {
        "--compiler": same_compilers,
        "--seed": request.seed in (None, plan.seed),
        "--mcpu": not request.mcpus or set(_names(request.mcpus)) == set(plan.targets),
        "--profile": request.profile is None or _plain(load_profile(request.profile)) == plan.profile,
        "--build": not request.builds or set(_names(request.builds)) == set(plan.builds),
        "--flags": toolchain.setup.flags == settings.setup.flags,
        "--before-flags": toolchain.setup.before_flags == settings.setup.before_flags,
    }
    for option, same in agrees.items():
        if not same:
            raise UsageError(
                f"the campaign in {folder} has another {option}; leave it out to resume, or {remedy}"
            )


def set_limits(progress: Progress, cases: int | None, seconds: float | None) -> None:
    """Giving an interrupted run's command again, or no limit at all, finishes that run."""
    if cases is None and seconds is None:
        return
    if progress.ended or seconds != progress.time_limit:
        progress.deadline = None if seconds is None else progress.elapsed + seconds
    progress.case_limit, progress.time_limit = cases, seconds

"""Profiles: every weight that steers the generator, built in or read from a user's TOML file."""

import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from kernel.errors import UsageError
from kernel.spelling import did_you_mean
from kernel.targets import target_named

FORMAT_VERSION = 1
MAX_FILE_BYTES = 64 * 1024
MAX_SIZE = 100
MAX_WEIGHT = 1_000_000

_BUILT_IN = files("generators") / "profiles"
_SETTINGS = ("version", "base", "size", "targets", "builds", "mix", "chances", "swarm")


class Policy(Struct, frozen=True):
    """One complete set of weights."""

    name: str
    share: float
    """Its weight among the policies of a profile."""
    size: float
    """Multiplies the number of statements."""
    weights: dict[str, dict[str, float]]
    """For each kind of choice, the relative weight of each option."""
    chances: dict[str, float]
    """For each yes-or-no decision, the probability of yes."""
    swarm: dict[str, float]
    """For an option or decision, the share of cases in which it is switched on at all; else 1."""


class Profile(Struct, frozen=True):
    """A mix of policies, and where to aim it. Campaigns store it as data, so a new field needs a default."""

    name: str
    policies: tuple[Policy, ...]
    """Each case follows one of them."""
    version: int = FORMAT_VERSION
    targets: tuple[str, ...] = ()
    """What `--mcpu` defaults to. Empty stands for every GCN family."""
    builds: tuple[str, ...] = ()
    """What `--build` defaults to. Empty stands for the usual mix."""
    left_out: tuple[str, ...] = ()
    """Keys that are never drawn, whatever their weights: the place for what a compiler is found to lack."""


def built_in_profiles() -> list[str]:
    """The names of the profiles that ship with ldsfarm."""
    return sorted(entry.name.removesuffix(".toml") for entry in _BUILT_IN.iterdir())


def load_profile(name_or_path: str | Path) -> Profile:
    """A built-in profile by its name, or a user's by the path of its file."""
    name = str(name_or_path).strip().lower()
    if name in built_in_profiles():
        return _built_in(name)
    path = Path(name_or_path)
    if path.suffix.lower() != ".toml" and not path.exists():
        names = built_in_profiles()
        raise UsageError(
            f"there is no profile '{name_or_path}'{did_you_mean(name, names)}; "
            f"use one of {', '.join(names)} or the path of a TOML file"
        )
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise UsageError(f"it is larger than {MAX_FILE_BYTES // 1024} KiB; list only what you change")
        return _profile(path.stem, tomllib.loads(data.decode("utf-8-sig")))
    except OSError as error:
        raise UsageError(f"cannot read the profile {path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise UsageError(f"profile {path} is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise UsageError(f"profile {path} is nested too deeply; use tables of numbers") from None
    except ValueError as error:
        raise UsageError(f"profile {path} is not valid TOML: {error}") from None
    except UsageError as error:
        raise UsageError(f"profile {path}: {error}") from None


@cache
def general_policy() -> Policy:
    """The policy that names every option and decision there is, in the order that picks count them."""
    document = _document("general")
    weights = {key: table for key, table in document.items() if key not in _SETTINGS}
    return Policy("general", 1, document["size"], weights, document["chances"], document["swarm"])


def _document(name: str) -> dict[str, Any]:
    return tomllib.loads((_BUILT_IN / f"{name}.toml").read_text("utf-8"))


@cache
def _built_in(name: str) -> Profile:
    return Profile(name, (general_policy(),)) if name == "general" else _profile(name, _document(name))


def _profile(name: str, document: Mapping[str, Any]) -> Profile:
    version = document.get("version")
    if type(version) is int and version > FORMAT_VERSION:
        raise UsageError(f"its version is {version} and this ldsfarm reads {FORMAT_VERSION}; upgrade ldsfarm")
    for key in document:
        _check_name(key, (*_SETTINGS, *general_policy().weights), "key")
    if type(version) is not int or version < 1:
        raise UsageError(f"it must start with 'version = {FORMAT_VERSION}'")
    base = _mixed(name, document) if "mix" in document else _base(name, document)
    targets = _names(document, "targets", base.targets)
    return Profile(
        name,
        tuple(_changed(policy, document) for policy in base.policies),
        targets=tuple(dict.fromkeys(target_named(mcpu).name for mcpu in targets)),
        builds=_names(document, "builds", base.builds),
    )


def _names(document: Mapping[str, Any], key: str, inherited: tuple[str, ...]) -> tuple[str, ...]:
    names = document.get(key, list(inherited))
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UsageError(f'\'{key}\' must be a list of names; write {key} = ["first", "second"]')
    return tuple(dict.fromkeys(name.strip().lower() for name in names))


def _base(name: str, document: Mapping[str, Any]) -> Profile:
    base_name = str(document.get("base", "default")).lower()
    _check_name(base_name, built_in_profiles(), "base")
    base = _built_in(base_name)
    return (
        replace(base, policies=(replace(base.policies[0], name=name),)) if len(base.policies) == 1 else base
    )


def _mixed(name: str, document: Mapping[str, Any]) -> Profile:
    """The policies of the profiles in [mix]. Their targets and builds may disagree, and are not taken."""
    if "base" in document:
        raise UsageError("it has both 'base' and [mix]; keep one")
    shares = _table(document, "mix", built_in_profiles(), MAX_WEIGHT)
    if not any(shares.values()):
        raise UsageError("[mix] has no weight above 0; give one profile a weight")
    policies = [
        replace(policy, share=share * policy.share / sum(p.share for p in _built_in(part).policies))
        for part, share in sorted(shares.items())
        if share
        for policy in _built_in(part).policies
    ]
    return Profile(name, tuple(policies))


def _changed(policy: Policy, document: Mapping[str, Any]) -> Policy:
    weights = {
        group: table | _table(document, group, table, MAX_WEIGHT) for group, table in policy.weights.items()
    }
    for group, table in weights.items():
        if not any(table.values()):
            raise UsageError(f"[{group}] has no weight above 0; give one of its keys a weight")
    switchable = [*policy.chances, *(name for table in weights.values() for name in table)]
    return replace(
        policy,
        size=policy.size * _number(document.get("size", 1), "size", 0.1, MAX_SIZE),
        weights=weights,
        chances=policy.chances | _table(document, "chances", policy.chances, 1),
        swarm=policy.swarm | _table(document, "swarm", switchable, 1),
    )


def _table(document: Mapping[str, Any], title: str, names: Collection[str], most: float) -> dict[str, float]:
    """The entries of one table. Its key `others` stands for every name that it does not list."""
    table = document.get(title, {})
    if not isinstance(table, dict):
        raise UsageError(f"'{title}' must be a table; write [{title}] and one 'name = number' a line")
    for key in table:
        _check_name(key, (*names, "others"), f"[{title}] key")
    listed = {key: _number(value, f"{title}.{key}", 0, most) for key, value in table.items()}
    others = listed.pop("others", None)
    return listed if others is None else dict.fromkeys(names, others) | listed


def _number(value: Any, key: str, least: float, most: float) -> float:
    if type(value) not in (int, float) or not least <= value <= most:
        raise UsageError(f"{key} is {value!r:.40}; use a number from {least} to {most}")
    return float(value)


def _check_name(name: str, names: Collection[str], role: str) -> None:
    if name not in names:
        raise UsageError(f"unknown {role} {name!r:.60}{did_you_mean(name.lower(), names, 0)}")

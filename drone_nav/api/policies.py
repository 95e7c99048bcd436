"""Resolves the `policy` and `model` arguments, which every command that flies shares."""

import inspect
import pkgutil
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from importlib import invalidate_caches
from pathlib import Path

from drone_nav.api.vehicles import uses_real_encoder
from drone_nav.errors import InputError
from drone_nav.evaluation.setup import PolicySource
from drone_nav.policies.baselines import create_average_policy, create_stop_policy
from drone_nav.policies.hostile import HostilePolicy
from drone_nav.policies.loading import open_model
from drone_nav.policies.model import FlyableModel
from drone_nav.task.episode import Episode
from drone_nav.task.protocols import Policy

type ModelSource = FlyableModel | str | Path | None
type PolicyFactory = Callable[[Sequence[Episode]], Policy]


def _create_oracle_policy(episodes: Sequence[Episode]) -> Policy:
    from drone_nav.policies.oracle import OraclePolicy

    if not episodes:
        raise InputError("policy = 'oracle': it needs reference paths, so use it with `evaluate`")
    return OraclePolicy(episodes)


BASELINE_POLICIES: dict[str, PolicyFactory] = {
    "oracle": _create_oracle_policy,
    "average": lambda _: create_average_policy(),
    "stop": lambda _: create_stop_policy(),
}
HOSTILE_POLICIES: dict[str, PolicyFactory] = {
    "charge": lambda _: HostilePolicy("charge"),
    "random": lambda _: HostilePolicy("random"),
}


def resolve_model(
    model: ModelSource, vehicle: str = "builtin", local_rank: int = 0
) -> FlyableModel:
    """Load `model` if it is a path or None, and select its image encoder for `vehicle`."""
    loaded = open_model(model, local_rank) if isinstance(model, str | Path | None) else model
    return loaded.for_real_images() if uses_real_encoder(vehicle) else loaded


def _import_policy(name: str) -> tuple[Policy, bytes]:
    """Call `package.module:Class` with no arguments. Return the result and the module's source."""
    if (directory := str(Path.cwd())) not in sys.path:
        sys.path.append(directory)  # last, so that no file there shadows an installed package
    invalidate_caches()
    module_name = name.partition(":")[0]
    if module_name.endswith(".py") or not all(map(str.isidentifier, module_name.split("."))):
        raise InputError(f"policy = {name!r}: expected package.module:Class, not a file's path")
    try:
        policy = pkgutil.resolve_name(name)()
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        is_library = frame.filename in (__file__, pkgutil.__file__) or frame.filename[0] == "<"
        is_library |= "importlib" in Path(frame.filename).parts
        location = "" if is_library else f"{frame.filename}, line {frame.lineno}: "
        raise InputError(f"policy = {name!r}: {location}{type(error).__name__}: {error}") from error
    modules = sys.modules[module_name], inspect.getmodule(type(policy))
    paths = filter(None, (getattr(module, "__file__", None) for module in modules))
    return policy, b"".join(Path(path).read_bytes() for path in paths)


def resolve_policy(
    policy: Policy | str,
    model: ModelSource = None,
    vehicle: str = "builtin",
    local_rank: int = 0,
    factories: Mapping[str, PolicyFactory] = BASELINE_POLICIES,
) -> PolicySource:
    """`policy` is an object, `learned`, a key of `factories` or `package.module:Class`."""
    if policy == "learned":
        directory = str(Path(model).resolve()) if isinstance(model, str | Path) else None
        loaded = resolve_model(model, vehicle, local_rank)
        return PolicySource("learned", model=loaded, model_directory=directory)
    name = policy if isinstance(policy, str) else type(policy).__name__
    if isinstance(policy, str) and policy not in factories and ":" not in policy:
        raise InputError(
            f"policy = {policy!r}: not one of learned, {', '.join(factories)}, "
            "or package.module:Class"
        )
    if model is not None:
        raise InputError(f"a model was given, but the policy {name!r} uses none")
    if isinstance(policy, str) and policy in factories:
        return PolicySource(name, factory=factories[policy])
    if isinstance(policy, type):
        raise InputError(f"policy = {policy.__name__}: expected an instance, not a class")
    instance, code = _import_policy(policy) if isinstance(policy, str) else (policy, b"")
    if missing := [each for each in ("reset", "act") if not callable(getattr(instance, each, 0))]:
        raise InputError(f"policy = {name!r}: it has no method {' or '.join(missing)}")
    return PolicySource(name, custom_policy=instance, code=code)

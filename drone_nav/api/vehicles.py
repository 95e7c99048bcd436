"""Resolves a vehicle's name, URL or YAML file to its factories or its cage configuration."""

from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from drone_nav.api.landmarks import get_catalogue
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.errors import InputError
from drone_nav.io.validation import validate_input
from drone_nav.io.yaml_files import read_yaml
from drone_nav.real.config import CageConfig, parse_cage
from drone_nav.sim.airsim.config import SCHEME, AirSimConfig
from drone_nav.sim.builtin.dynamics import AIRSIM_DYNAMICS, DynamicsParameters
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.protocols import Vehicle, VehicleFactories
from drone_nav.task.world import World

AIRFRAMES = {"builtin": None, "builtin:airsim": AIRSIM_DYNAMICS, "builtin:varied": None}
"""The built-in vehicles, and their dynamics. None samples them for each flight."""
MUJOCO_VEHICLE = "mujoco"


class _VehicleFileHeader(BaseModel):
    type: Literal["airsim", "mavlink"]


def _open_builtin(
    dynamics: DynamicsParameters | None,
    randomized_fraction: float,
    world: World,
    capacity: int,
    *,
    blind: bool,
) -> Vehicle:
    return Simulator(world, capacity, dynamics, blind, randomized_fraction)


def _open_mujoco(world: World, capacity: int, *, blind: bool) -> Vehicle:
    from drone_nav.sim.mujoco.vehicle import MujocoSimulator

    return MujocoSimulator(world, capacity, blind=blind)


def _open_airsim(
    config: AirSimConfig, address: str, world: World, capacity: int, *, blind: bool
) -> Vehicle:
    from drone_nav.sim.airsim.vehicle import AirSimVehicle

    return AirSimVehicle(config, address, world, blind=blind)


def _load_vehicle_config(name: str, catalogue: Catalogue) -> AirSimConfig | CageConfig:
    if name.lower().startswith(SCHEME):
        return validate_input(AirSimConfig, {"instances": name.lower().split(",")}, "the vehicle")
    if Path(name).suffix.lower() not in (".yaml", ".yml"):
        raise InputError(
            f"vehicle = {name!r}: expected {', '.join(AIRFRAMES)}, {MUJOCO_VEHICLE}, "
            f"{SCHEME}HOST:PORT or a YAML file"
        )
    data, locate_field = read_yaml(Path(name))
    header = {"type": data["type"].lower()} if isinstance(data.get("type"), str) else data
    if validate_input(_VehicleFileHeader, header, locate_field).type == "airsim":
        return validate_input(AirSimConfig, data, locate_field, catalogue)
    return parse_cage(data, locate_field, Path(name).parent)


def load_airsim_config(name: str) -> AirSimConfig:
    """Return the AirSim configuration of a URL or a vehicle file."""
    if not isinstance(config := _load_vehicle_config(name, get_catalogue()), AirSimConfig):
        raise InputError(f"vehicle = {name!r}: a real drone, not AirSim")
    return config


def get_vehicle_identity(name: str, catalogue: Catalogue) -> object:
    """Return what identifies the vehicle `name` in a content hash.

    A cage's connections, battery limits and landing sites are left out, since an operator may
    have to change them after a fault.
    """
    if name in (*AIRFRAMES, MUJOCO_VEHICLE):
        return name
    if isinstance(config := _load_vehicle_config(name, catalogue), AirSimConfig):
        return config
    excluded = dict.fromkeys(("link", "battery", "landing_spots"), True)
    return config.model_dump_json(
        exclude={**excluded, "pose": {"options"}, "camera": {"source"}}, exclude_none=True
    )


def resolve_vehicle(
    name: str, randomized_fraction: float = 0.0, catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> VehicleFactories | CageConfig:
    """Return the factories of simulators, or the configuration of a real drone. It opens nothing.

    `randomized_fraction` of the built-in simulator's flights use domain randomisation.
    """
    if name == MUJOCO_VEHICLE:
        return VehicleFactories(_open_mujoco, {})
    open_builtin = partial(
        _open_builtin, AIRFRAMES.get(name), 1.0 if name == "builtin:varied" else randomized_fraction
    )
    if name in AIRFRAMES:
        return VehicleFactories(open_builtin, {})
    if isinstance(config := _load_vehicle_config(name, get_catalogue(catalogue)), CageConfig):
        return config
    instances = {
        f"AirSim at {address}": partial(_open_airsim, config, address)
        for address in config.instances
    }
    return VehicleFactories(open_builtin, instances)


def uses_real_encoder(name: str) -> bool:
    """Whether a two-domain model encodes the images of the vehicle `name` with its real ResNet."""
    return name not in AIRFRAMES


def resolve_simulators(
    name: str, randomized_fraction: float = 0.0, catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> VehicleFactories:
    """Call `resolve_vehicle`, and raise `InputError` for a real drone, which needs an operator."""
    vehicles = resolve_vehicle(name, randomized_fraction, catalogue)
    if not isinstance(vehicles, VehicleFactories):
        raise InputError(
            f"vehicle = {name!r}: training never flies a real drone; collect flights with "
            "`drone-nav record`"
        )
    return vehicles


def load_world_config(model: Path | None) -> World:
    """Return the arena size, height and camera of `model`, or the defaults, without torch."""
    if model is None:
        return World()
    from drone_nav.policies.loading import open_model

    return open_model(model).config.world


def load_catalogue(model: Path | None) -> Catalogue:
    """Return the default catalogue, with the custom classes of `model` if it is given."""
    if model is None:
        return get_catalogue()
    from drone_nav.policies.loading import open_model

    return get_catalogue(open_model(model).catalogue)

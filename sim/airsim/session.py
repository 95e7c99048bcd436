"""Takes control of an AirSim instance, and restores it afterwards."""

from contextlib import ExitStack, suppress

import numpy as np
from pydantic import ValidationError

from drone_nav.errors import InputError, VehicleFault
from drone_nav.sim.airsim.config import AirSimConfig, parse_address
from drone_nav.sim.airsim.flight_control import FlightController
from drone_nav.sim.airsim.rpc import RpcClient, RpcError
from drone_nav.sim.airsim.scene_builder import SceneBuilder, destroy_spawned_actors
from drone_nav.sim.airsim.settings import AirSimSettings
from drone_nav.sim.airsim.wire import Pose

FLOOR_CLEARANCE_M = 0.05
"""The height of the arena's floor above the vehicle's resting position on the map's ground."""


class AirSimSession:
    """A paused instance whose default vehicle rests on the ground. `close` undoes every change."""

    def __init__(self, config: AirSimConfig, address: str) -> None:
        self.config, self.exit_stack = config, ExitStack()
        self.client = client = RpcClient(*parse_address(address), config.timeout_s)
        self.exit_stack.callback(client.close)
        try:
            self.settings = self._read_settings()
            self.exit_stack.callback(
                client.call, "simPause", client.call_typed(bool, "simIsPaused")
            )
            self.controller = FlightController(client, self.settings.clock_speed)
            self.exit_stack.callback(self.controller.reset_vehicle)
            self.assets = self._list_assets()
            if self.assets:
                destroy_spawned_actors(client)
                self.exit_stack.callback(destroy_spawned_actors, client)
            self.floor = self.controller.find_ground() + np.array([0, 0, FLOOR_CLEARANCE_M])
            """(3,): the centre of the arena's floor, relative to the spawn point."""
        except BaseException:
            self.close()
            raise

    @property
    def camera_name(self) -> str:
        _, vehicle = self.settings.default_vehicle
        return self.config.camera or next(iter(vehicle.cameras), "front_center")

    def create_scene_builder(self) -> SceneBuilder:
        """Create a builder. The vehicle must be at rest: its pose locates the object frame."""
        client, (name, _) = self.client, self.settings.default_vehicle
        if name not in (names := client.call_typed(list[str], "listVehicles")):
            name = next(iter(names), name)
        pose = client.call_typed(Pose, "simGetObjectPose", name, *[True] * client.dialect.is_cosys)
        spawn_point = np.nan_to_num(pose.position.z_up - self.controller.state.position)
        builder = SceneBuilder(client, self.config, self.assets, self.floor + spawn_point)
        self.exit_stack.callback(builder.close)
        return builder

    def close(self) -> None:
        with suppress(VehicleFault):  # If the server has failed, the next session cleans up.
            self.exit_stack.close()

    def _read_settings(self) -> AirSimSettings:
        text = self.client.call_typed(str, "getSettingsString").lstrip("\ufeff")
        try:
            settings = AirSimSettings.model_validate_json(text or "{}")
        except ValidationError as error:
            detail = error.errors()[0]
            raise InputError(
                f"AirSim at {self.client.address}, settings {detail['loc']}: {detail['msg']}"
            ) from None
        vehicle_type = settings.default_vehicle[1].vehicle_type
        if vehicle_type.lower() != "simpleflight":  # PX4 and ArduCopter may be real hardware.
            raise InputError(
                f"AirSim at {self.client.address}, VehicleType = {vehicle_type!r}: only "
                "SimpleFlight is supported"
            )
        return settings

    def _list_assets(self) -> list[str]:
        try:
            return self.client.call_typed(list[str], "simListAssets")
        except RpcError:
            return []

"""Flies one task, from preflight to disarming, through the MAVLink code and a mock autopilot."""

import itertools
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from drone_nav.errors import VehicleFault
from drone_nav.geometry.frames import compute_xy_norm, vector_to_angle
from drone_nav.real.config import CageConfig, LandingSite
from drone_nav.real.mavlink.vehicle import MavlinkVehicle
from drone_nav.real.mock.faults import FaultInjector, InjectedInterrupt
from drone_nav.real.mock.firmware import Firmware
from drone_nav.real.mock.lockstep import LockstepHost
from drone_nav.real.mock.safety_record import SafetyRecord, measure_safety
from drone_nav.real.mock.sensors import (
    TICK_PERIOD_S,
    MockSensors,
    RenderFunction,
    create_rehearsal_config,
)
from drone_nav.task.episode import Task
from drone_nav.task.flight import Flight
from drone_nav.task.protocols import Policy
from drone_nav.task.scene import Arena, Scene
from drone_nav.task.world import PERIOD_S, World

SITE_INSET_M, SITE_CLEARANCE_M, SITE_GRID_SIZE = 0.35, 0.8, 25
DISARM_TIMEOUT_S = 40.0

type RendererFactory = Callable[[Arena], RenderFunction]


class MockOperator:
    """Sets up each layout in the renderer, and confirms every arming of the mock drone."""

    def __init__(self, sensors: MockSensors, create_renderer: RendererFactory) -> None:
        self._sensors = sensors
        self._create_renderer = create_renderer
        self.messages: list[str] = []

    def show_message(self, text: str) -> None:
        self.messages.append(text)

    def request_layout(self, arena: Arena, site: LandingSite) -> None:
        self._sensors.render = self._create_renderer(arena)

    def confirm_arming(self) -> bool:
        return True


def select_landing_site(scene: Scene) -> LandingSite:
    """Return the clear point nearest to the start or, if no point is clear, the clearest."""
    high = scene.arena.extent_m - SITE_INSET_M
    grid = itertools.product(*np.linspace(SITE_INSET_M, high, SITE_GRID_SIZE).T)
    points = np.array([scene.start.xy.clip(SITE_INSET_M, high), *grid])
    distances = compute_xy_norm(points[:, None] - scene.arena.positions)
    clearances = distances.min(axis=1, initial=SITE_CLEARANCE_M)
    x, y = points[np.lexsort((compute_xy_norm(points - scene.start.xy), -clearances))[0]]
    return LandingSite(x=x, y=y, yaw_deg=scene.start.yaw_deg)


def create_scene_config(firmware: Firmware, scene: Scene) -> CageConfig:
    return create_rehearsal_config(firmware.autopilot, scene.arena, select_landing_site(scene))


def open_mock_vehicle(
    config: CageConfig,
    firmware: Firmware,
    world: World,
    arena: Arena,
    create_renderer: RendererFactory,
    directory: Path,
    seed: int,
) -> tuple[MavlinkVehicle, LockstepHost]:
    """Open a vehicle on a mock drone that stands in `arena`. `directory` gets the black box."""
    sensors = MockSensors(config, firmware, create_renderer(arena), seed)
    host = LockstepHost(config, world, directory, sensors)
    operator = MockOperator(sensors, create_renderer)
    return MavlinkVehicle(config, world, host, sensors, operator, directory), host


def rehearse_task(
    vehicle: MavlinkVehicle,
    host: LockstepHost,
    policy: Policy,
    task: Task,
    fault: str | None = None,
    fault_delay_s: float = 0.0,
) -> tuple[Flight, SafetyRecord]:
    """Fly `task`, land and close `vehicle`. The flight has the true poses, not measured ones."""
    injector, sensors = FaultInjector(policy, host, fault, fault_delay_s), host.sensors
    with closing(vehicle):
        flight = vehicle.fly_task(injector, task)
        error = vehicle.flight_error
        if isinstance(error, KeyboardInterrupt) and not isinstance(error, InjectedInterrupt):
            raise error
        injector.is_enabled = False
        deadline_s = sensors.time_s + DISARM_TIMEOUT_S
        try:
            vehicle.land()
            flight = replace(flight, fault=vehicle.get_status().fault or None)
        except VehicleFault as landing_fault:
            flight = replace(flight, fault=flight.fault or str(landing_fault))
        while sensors.autopilot.is_armed and sensors.time_s < deadline_s:
            host.sleep(PERIOD_S)
    injected_fault = None if injector.injection_time_s is None else fault
    record = measure_safety(task, vehicle.config, sensors, injected_fault)
    if vehicle.decisions:
        flight = _replace_with_true_poses(flight, vehicle, sensors)
    return flight, record


def _replace_with_true_poses(
    flight: Flight, vehicle: MavlinkVehicle, sensors: MockSensors
) -> Flight:
    """Sample the trajectory at each decision and, after a fault, onwards to the touchdown."""
    positions = np.array([pose.position for pose in sensors.trajectory])
    is_airborne = positions[:, 2] > positions[0, 2] + 1e-6
    ticks = [round(decision.time_s / TICK_PERIOD_S) for decision in vehicle.decisions]
    if flight.fault:
        stride = round(PERIOD_S / TICK_PERIOD_S)
        end_tick = min(int(np.flatnonzero(is_airborne).max(initial=0)) + stride + 1, len(positions))
        ticks += range(ticks[-1] + stride, end_tick, stride)
    heights = np.where(is_airborne, positions[:, 2] + vehicle.config.camera.position[2], 0)
    headings = np.array([sensors.trajectory[tick].world_from_body[:, 0] for tick in ticks])
    return replace(
        flight,
        positions=positions[ticks, :2],
        heights=heights[ticks],
        yaws=vector_to_angle(headings),
        stopped=flight.stopped and not flight.fault,
        observations=None,
    )

"""Controls AirSim's default vehicle in lockstep with the simulation clock.

Positions are relative to the vehicle's spawn point, z up.
"""

import time
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, euler_to_matrix, vector_to_angle, wrap_angle
from drone_nav.sim.airsim.rpc import RpcClient
from drone_nav.sim.airsim.wire import (
    CollisionInfo,
    Kinematics,
    MultirotorState,
    Pose,
    Vector3r,
    YawMode,
)

MOVE_DURATION_S = 10.0
"""Longer than any step. When a move ends, SimpleFlight holds its position, even if teleported."""
UNDERRUN_TOLERANCE_S, OVERRUN_TOLERANCE_S = 0.008, 0.12
PHYSICS_TICK_S = 0.003
MAX_CLOCK_STALLS = 200
FALL_TIMEOUT_S, SETTLE_S = 10.0, 0.3
MAX_TELEPORTS = 6
POSITION_TOLERANCE_M, YAW_TOLERANCE_RAD, REST_SPEED = 0.03, 0.03, 0.05
DROP_POSITION = np.array([0, 0, 0.5])
"""Above the spawn point, which is the bottom of the vehicle's mesh and may be on the ground."""


class DroneState(NamedTuple):
    time_s: float
    position: Array
    """(3,)"""
    world_from_body: Array
    velocity: Array
    """(3,)"""
    yaw_rate: float

    @property
    def yaw(self) -> float:
        return float(vector_to_angle(self.world_from_body[:, 0]))


class FlightController:
    """Pauses the simulation on construction. Time then advances only in `advance_time`."""

    def __init__(self, client: RpcClient, clock_speed: float) -> None:
        self._client, self._clock_speed = client, clock_speed
        self._move_id: int | None = None
        client.call("simPause", True)
        client.call("cancelLastTask", "")
        self.state = self._read_state()
        self._parking_position, self._parking_yaw = DROP_POSITION, self.state.yaw

    def find_ground(self) -> Array:
        """Drop the vehicle from its spawn point, and return the position (3,) where it rests."""
        self.reset_vehicle()
        self.state, rest_count = self._read_state(), 0
        for _ in range(int(FALL_TIMEOUT_S / 0.1)):
            is_at_rest = np.abs(self.advance_time(0.1).velocity).max() < REST_SPEED
            rest_count = rest_count + 1 if is_at_rest else 0
            if rest_count == 3:
                self._parking_position = self.state.position
                return self.state.position
        raise self._client.create_fault(
            f"has no ground: its drone was still moving after {FALL_TIMEOUT_S:g} s"
        )

    def reset_vehicle(self) -> None:
        """Return the vehicle to its spawn point, disarmed, without affecting other vehicles.

        The `reset` call also clears stuck physics, but it resets every vehicle in the world."""
        client = self._client
        self._cancel_move()
        if len(client.call_typed(list[str], "listVehicles")) <= 1:
            client.call("reset")
            return
        client.call("enableApiControl", True, "")  # SimpleFlight requires it to disarm.
        client.call("armDisarm", False, "")
        client.call("enableApiControl", False, "")
        self._set_pose_at_rest(self._parking_position, self._parking_yaw)

    def teleport_to_hover(self, position: Array, yaw: float, settle_s: float = SETTLE_S) -> None:
        """Hover at `position` (3,) and `yaw`, with zero velocity and no recorded collision."""
        client = self._client
        if not self.has_api_control():
            client.call("enableApiControl", True, "")
            client.call("armDisarm", True, "")
        self.send_velocity(np.zeros(3), 0, hold_z=position[2])
        # Long waits let the motors settle. Short ones only let the renderer update the pose.
        for attempt in range(MAX_TELEPORTS):
            self._set_pose_at_rest(position, yaw)
            state = self.advance_time(0.04 if attempt % 2 else settle_s)
            error_m, speed = np.abs(state.position - position).max(), np.abs(state.velocity).max()
            if (
                attempt
                and error_m < POSITION_TOLERANCE_M
                and abs(wrap_angle(state.yaw - yaw)) < YAW_TOLERANCE_RAD
                and speed < REST_SPEED
            ):
                self.pop_collision()
                return
        raise client.create_fault(
            f"did not hover at the start: the error is {error_m:.2f} m, at {speed:.2f} m/s"
        )

    def send_velocity(self, velocity: Array, yaw_rate: float, hold_z: float | None = None) -> None:
        """Command world `velocity` (3,). If `hold_z` is given, it replaces the vertical velocity.

        At most one move is pending, because overlapping moves can deadlock a paused server."""
        self._cancel_move()
        method = "moveByVelocity" if hold_z is None else "moveByVelocityZ"
        target = Vector3r.from_z_up(velocity if hold_z is None else np.append(velocity[:2], hold_z))
        yaw_mode = YawMode(True, -float(np.degrees(yaw_rate)))
        self._move_id = self._client.send_request(method, *target, MOVE_DURATION_S, 0, yaw_mode, "")

    def has_api_control(self) -> bool:
        return self._client.call_typed(bool, "isApiControlEnabled", "")

    def pop_collision(self) -> CollisionInfo | None:
        """Return the latest collision since the previous call. AirSim clears it when it is read."""
        collision = self._client.call_typed(CollisionInfo, "simGetCollisionInfo", "")
        return collision if collision.has_collided else None

    def advance_time(self, duration_s: float) -> DroneState:
        """Advance simulated time by `duration_s`, and update `state`.

        AirSim unpauses for a wall-clock interval and falls short under load, hence the loop."""
        end_s, stall_count = self.state.time_s + duration_s, 0
        while (remaining_s := end_s - self.state.time_s) > UNDERRUN_TOLERANCE_S:
            previous_s = self.state.time_s
            self._continue_for_time(
                max(remaining_s - PHYSICS_TICK_S, PHYSICS_TICK_S) / self._clock_speed
            )
            self.state = self._read_state()
            stall_count += self.state.time_s <= previous_s
            if stall_count > MAX_CLOCK_STALLS:
                raise self._client.create_fault("does not advance its simulation clock")
        if remaining_s < -OVERRUN_TOLERANCE_S:
            raise self._client.create_fault(
                f"overran a step by {-remaining_s:.2f} s; try a lower ClockSpeed"
            )
        return self.state

    def _set_pose_at_rest(self, position: Array, yaw: float) -> None:
        kinematics = Kinematics(*Pose.from_z_up(position, euler_to_matrix(0, 0, yaw)))
        self._client.call("simSetKinematics", kinematics, True, "")

    def _continue_for_time(self, wall_time_s: float) -> None:
        client, deadline = self._client, time.monotonic() + wall_time_s + 0.01
        client.call("simContinueForTime", wall_time_s)
        while not client.call_typed(bool, "simIsPaused"):
            if time.monotonic() > deadline:
                client.call("simPause", True)
                return
            time.sleep(0.002)

    def _cancel_move(self) -> None:
        move_id, self._move_id = self._move_id, None
        if move_id is not None:
            for _ in range(5):  # AirSim ignores a cancellation that it handles before the move.
                self._client.call("cancelLastTask", "")
                if self._client.wait_for_reply(move_id, 0.2):
                    break
            self._client.get_result(move_id)

    def _read_state(self) -> DroneState:
        state = self._client.call_typed(MultirotorState, "getMultirotorState", "")
        kinematics = state.kinematics_estimated
        if not np.isfinite(np.concatenate(kinematics[:4])).all() or not any(kinematics.orientation):
            raise self._client.create_fault("reported a pose that is not finite")
        world_from_body = kinematics.orientation.z_up
        return DroneState(
            state.timestamp / 1e9,
            kinematics.position.z_up,
            world_from_body,
            kinematics.linear_velocity.z_up,
            float((world_from_body @ kinematics.angular_velocity.z_up)[2]),
        )

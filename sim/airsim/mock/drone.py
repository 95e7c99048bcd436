"""A SimpleFlight drone on the built-in dynamics. Positions are from its spawn point, z up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from drone_nav.geometry.frames import Array, vector_to_angle, wrap_angle
from drone_nav.sim.airsim.mock.scene import Contact
from drone_nav.sim.airsim.wire import CollisionInfo, Kinematics, Pose, Vector3r
from drone_nav.sim.builtin.dynamics import (
    AIRSIM_DYNAMICS,
    GRAVITY,
    MotionState,
    step_world_velocity,
)
from drone_nav.task.world import DRONE_RADIUS_M

POSITION_GAIN, HEIGHT_GAIN, YAW_GAIN = 0.25, 1.5, 2.0
GOAL_TIMEOUT_S = 0.06
"""SimpleFlight holds its position this long after the last command."""
MAX_SUBSTEP_S = 0.1
MAX_FALL_SPEED = 1.5
"""Keeps a substep's fall within `DRONE_RADIUS_M`, so that the drone cannot pass through a box."""


class ControlGoal(NamedTuple):
    velocity: Array
    """(3,), in the world frame."""
    z: float | None = None
    """If set, it replaces the vertical velocity."""
    yaw_rate: float = 0.0
    yaw: float | None = None
    """If set, it replaces `yaw_rate`."""
    position: Array | None = None
    """(2,). If set, it replaces the horizontal velocity."""


class MockDrone:
    """`find_contact(position)` returns the contact of a drone at `position` (3,), if any."""

    def __init__(self, find_contact: Callable[[Array], Contact | None]) -> None:
        self.motion = MotionState.at_rest(np.zeros((1, 3)), np.zeros(1))
        self.is_armed = self.has_api_control = self.is_frozen = self.is_landed = False
        self.collision = CollisionInfo()
        self._find_contact = find_contact
        self._goal: ControlGoal | None = None
        self._goal_remaining_s = self._delay_remaining_s = 0.0

    @property
    def position(self) -> Array:
        return np.append(self.motion.position[0], self.motion.height)

    @property
    def velocity(self) -> Array:
        return np.append(self.motion.velocity[0], self.motion.vertical_velocity)

    @property
    def kinematics(self) -> Kinematics:
        world_from_body = self.motion.world_from_body[0]
        return Kinematics(
            *Pose.from_z_up(self.position, world_from_body),
            Vector3r.from_z_up(self.velocity),
            Vector3r.from_z_up(world_from_body[2] * self.motion.yaw_rate[0]),
        )

    def set_kinematics(self, kinematics: Kinematics) -> None:
        self._set_translation(kinematics.position.z_up, kinematics.linear_velocity.z_up)
        self.motion = self.motion._replace(
            yaw=vector_to_angle(kinematics.orientation.z_up[None, :, 0]),
            yaw_rate=kinematics.angular_velocity.z_up[2:],
            tilt_acceleration=np.zeros((1, 2)),
        )

    def start_move(self, goal: ControlGoal, duration_s: float) -> None:
        self._goal, self._goal_remaining_s = goal, duration_s + GOAL_TIMEOUT_S
        self._delay_remaining_s = float(AIRSIM_DYNAMICS.delay_s)

    def cancel_move(self) -> None:
        """End the move. As in SimpleFlight, its goal stays active for `GOAL_TIMEOUT_S`."""
        self._goal_remaining_s = min(self._goal_remaining_s, GOAL_TIMEOUT_S)

    def advance_time(self, duration_s: float) -> None:
        substep_count = int(np.ceil(duration_s / MAX_SUBSTEP_S))
        for _ in range(0 if self.is_frozen else substep_count):
            substep_s = duration_s / substep_count
            if self.is_armed and self._goal:
                self._track_goal(self._goal, substep_s)
            else:
                climb = max(self.velocity[2] - GRAVITY * substep_s, -MAX_FALL_SPEED)
                velocity = np.array([0, 0, climb])
                self._set_translation(self.position + substep_s * velocity, velocity)
            self._resolve_contact()

    def _set_translation(self, position: Array, velocity: Array) -> None:
        self.motion = self.motion._replace(
            position=position[None, :2],
            height=position[2:],
            velocity=velocity[None, :2],
            vertical_velocity=velocity[2:],
        )

    def _resolve_contact(self) -> None:
        """Record any contact and move out of it. As in AirSim, resting contact also counts."""
        contact = self._find_contact(self.position)
        self.is_landed = contact is not None and contact.normal[2] > 0.9
        if contact is None:
            return
        position = self.position + contact.depth_m * contact.normal
        self.collision = CollisionInfo(
            has_collided=True,
            penetration_depth=contact.depth_m,
            normal=Vector3r.from_z_up(contact.normal),
            impact_point=Vector3r.from_z_up(position - DRONE_RADIUS_M * contact.normal),
            position=Vector3r.from_z_up(position),
            object_name=contact.object_name,
        )
        if self.is_landed:
            self.motion = MotionState.at_rest(position[None], self.motion.yaw)
        else:
            inward_speed = min(self.velocity @ contact.normal, 0)
            self._set_translation(position, self.velocity - inward_speed * contact.normal)

    def _track_goal(self, goal: ControlGoal, duration_s: float) -> None:
        previous, position, velocity = self.motion, self.position, goal.velocity.copy()
        if goal.position is None and (self._goal_remaining_s <= 0 or not self.has_api_control):
            goal = self._goal = ControlGoal(np.zeros(3), position[2], position=position[:2])
        if goal.position is not None:
            velocity[:2] = POSITION_GAIN * (goal.position - position[:2])
        if goal.z is not None:
            velocity[2] = HEIGHT_GAIN * (goal.z - position[2])
        yaw_rate = np.array([goal.yaw_rate])
        if goal.yaw is not None:
            yaw_rate = YAW_GAIN * wrap_angle(goal.yaw - previous.yaw)
        delay_s = min(self._delay_remaining_s, duration_s)
        dynamics = AIRSIM_DYNAMICS._replace(delay_s=np.array(delay_s))
        self.motion = step_world_velocity(previous, dynamics, velocity[None], yaw_rate, duration_s)
        self._delay_remaining_s -= delay_s
        self._goal_remaining_s -= duration_s
        if self._delay_remaining_s > 0:
            self.motion = self.motion._replace(setpoint=previous.setpoint)

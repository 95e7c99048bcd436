"""A real drone that a pilot flies while its observations are recorded."""

import math
from typing import override

from drone_nav.geometry.frames import Array
from drone_nav.real.mavlink.vehicle import MavlinkVehicle
from drone_nav.real.safety.state import Status
from drone_nav.task.scene import Scene

START_TOLERANCE_M, START_TOLERANCE_RAD, START_TOLERANCE_M_S = 0.3, 0.4, 0.3


class PilotedVehicle(MavlinkVehicle):
    """Never arms or commands the drone. A flight begins when the pilot hovers at its start."""

    @override
    def _move_to_start(self, scene: Scene) -> None:
        start = scene.start
        height_m = start.get_height(self.world.height_m) - self.config.camera.position[2]
        if self.get_status().is_disarmed:
            self._require_preflight()
        self.operator.show_message(
            f"Pilot: hover {height_m:.2f} m over ({start.x:g}, {start.y:g}), facing "
            f"{start.yaw_deg:g} degrees."
        )

        def is_at_start(status: Status) -> bool:
            if (pose := status.pose) is None:
                return False
            yaw_error = math.remainder(pose.yaw - math.radians(start.yaw_deg), math.tau)
            return (
                math.dist(pose.position, (start.x, start.y, height_m)) < START_TOLERANCE_M
                and abs(yaw_error) < START_TOLERANCE_RAD
                and math.hypot(*pose.velocity) < START_TOLERANCE_M_S
            )

        self._wait_until(is_at_start)
        self.operator.show_message(f"Recording. Fly: {getattr(scene, 'instruction', '')}")

    @override
    def _apply_command(self, command: Array) -> None:
        """Ignore `command`: only the pilot controls the drone."""

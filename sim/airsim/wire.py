"""AirSim's RPC structs and their encoding in three dialects.

Field order matters, because Colosseum encodes structs as arrays.
"""

from functools import cache
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np
from scipy.spatial.transform import Rotation

from drone_nav.geometry.frames import FLU_TO_FRD, Array, quaternion_to_matrix


class Dialect(NamedTuple):
    name: str
    version: int
    uses_arrays: bool
    """Whether structs are encoded as arrays rather than maps."""
    is_cosys: bool
    """RGB pixels, no `external` argument on camera calls, and a `ned` one on simGetObjectPose."""
    omitted_fields: tuple[str, ...]


_READINESS_FIELDS = ("ready", "ready_message", "can_arm")
DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("airsim", 1, False, False, (*_READINESS_FIELDS, "annotation_name")),
        Dialect("colosseum", 1, True, False, ("annotation_name",)),
        Dialect("cosys", 4, False, True, _READINESS_FIELDS),
    )
}


class Vector3r(NamedTuple):
    x_val: float = 0.0
    y_val: float = 0.0
    z_val: float = 0.0

    @staticmethod
    def from_z_up(z_up: Array) -> Vector3r:
        return Vector3r(*(z_up * FLU_TO_FRD).tolist())

    @property
    def z_up(self) -> Array:
        return np.asarray(np.array(self) * FLU_TO_FRD)


class Quaternionr(NamedTuple):
    w_val: float = 1.0
    x_val: float = 0.0
    y_val: float = 0.0
    z_val: float = 0.0

    @staticmethod
    def from_z_up(z_up: Array) -> Quaternionr:
        """Convert a rotation matrix (3, 3) in a z-up frame to a quaternion in NED."""
        quaternion = Rotation.from_matrix(z_up).as_quat()
        return Quaternionr(float(quaternion[3]), *(quaternion[:3] * FLU_TO_FRD).tolist())

    @property
    def z_up(self) -> Array:
        return quaternion_to_matrix(self.w_val, *(self[1:] * FLU_TO_FRD))


class Pose(NamedTuple):
    position: Vector3r = Vector3r()
    orientation: Quaternionr = Quaternionr()

    @staticmethod
    def from_z_up(position: Array, rotation: Array) -> Pose:
        return Pose(Vector3r.from_z_up(position), Quaternionr.from_z_up(rotation))


class YawMode(NamedTuple):
    is_rate: bool = True
    yaw_or_rate: float = 0.0
    """In degrees or degrees per second, clockwise from above."""


class Kinematics(NamedTuple):
    position: Vector3r = Vector3r()
    orientation: Quaternionr = Quaternionr()
    linear_velocity: Vector3r = Vector3r()
    angular_velocity: Vector3r = Vector3r()
    linear_acceleration: Vector3r = Vector3r()
    angular_acceleration: Vector3r = Vector3r()


class CollisionInfo(NamedTuple):
    has_collided: bool = False
    penetration_depth: float = 0.0
    time_stamp: int = 0
    normal: Vector3r = Vector3r()
    impact_point: Vector3r = Vector3r()
    position: Vector3r = Vector3r()
    object_name: str = ""
    object_id: int = -1


class GeoPoint(NamedTuple):
    latitude: float = 0.0
    longitude: float = 0.0
    altitude: float = 0.0


class RCData(NamedTuple):
    timestamp: int = 0
    pitch: float = 0.0
    roll: float = 0.0
    throttle: float = 0.0
    yaw: float = 0.0
    left_z: float = 0.0
    right_z: float = 0.0
    switches: int = 0
    vendor_id: str = ""
    is_initialized: bool = False
    is_valid: bool = False


class MultirotorState(NamedTuple):
    collision: CollisionInfo = CollisionInfo()
    kinematics_estimated: Kinematics = Kinematics()
    gps_location: GeoPoint = GeoPoint()
    timestamp: int = 0
    """Simulated nanoseconds."""
    landed_state: int = 0
    rc_data: RCData = RCData()
    ready: bool = True
    ready_message: str = ""
    can_arm: bool = True


class ImageRequest(NamedTuple):
    camera_name: str = ""
    image_type: int = 0
    pixels_as_float: bool = False
    compress: bool = False
    annotation_name: str = ""


class ImageResponse(NamedTuple):
    image_data_uint8: Any = b""
    image_data_float: Any = ()
    camera_position: Vector3r = Vector3r()
    camera_name: str = ""
    camera_orientation: Quaternionr = Quaternionr()
    time_stamp: int = 0
    message: str = ""
    pixels_as_float: bool = False
    compress: bool = False
    width: int = 0
    height: int = 0
    image_type: int = 0
    annotation_name: str = ""


class ProjectionMatrix(NamedTuple):
    matrix: Any = ((0.0,) * 4,) * 4


class CameraInfo(NamedTuple):
    pose: Pose = Pose()
    fov: float = 0.0
    proj_mat: ProjectionMatrix = ProjectionMatrix()


@cache
def _get_field_types(struct: Any, dialect: Dialect) -> dict[str, Any]:
    return {
        name: value_type
        for name, value_type in get_type_hints(struct).items()
        if name not in dialect.omitted_fields
    }


def encode_value(value: Any, dialect: Dialect) -> Any:
    """Convert the structs in `value` to lists or dicts, for msgpack."""
    if hasattr(value, "_fields"):
        value_type: Any = type(value)
        fields = {
            name: encode_value(getattr(value, name), dialect)
            for name in _get_field_types(value_type, dialect)
        }
        return list(fields.values()) if dialect.uses_arrays else fields
    return (
        [encode_value(item, dialect) for item in value]
        if isinstance(value, list | tuple)
        else value
    )


def decode_value(value_type: Any, data: Any, dialect: Dialect) -> Any:
    """Convert msgpack `data` to `value_type`, or raise `TypeError`.

    As in AirSim, a missing key keeps its default, an extra one is ignored, and the only conversion
    is from an integer to a float.
    """
    if value_type is Any:
        return data
    if hasattr(value_type, "_fields") and isinstance(data, list if dialect.uses_arrays else dict):
        fields = _get_field_types(value_type, dialect)
        items = data.items() if isinstance(data, dict) else zip(fields, data, strict=False)
        return value_type(
            **{
                key: decode_value(fields[key], item, dialect)
                for key, item in items
                if key in fields
            }
        )
    if get_origin(value_type) is list and isinstance(data, list):
        return [decode_value(get_args(value_type)[0], item, dialect) for item in data]
    if type(data) is value_type or (value_type is float and type(data) is int):
        return value_type(data)
    raise TypeError(f"std::bad_cast: expected {value_type.__name__}, got {type(data).__name__}")

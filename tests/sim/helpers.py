import numpy as np

ONE_SLOT = np.arange(1)


def hold_command(vehicle, step_count, forward=0.0, yaw_rate=0.0, left=0.0, up=0.0):
    """Return the observations after each of `step_count` identical commands to slot 0."""
    command = np.array([[forward, yaw_rate, left, up]])
    return [vehicle.step(ONE_SLOT, command) for _ in range(step_count)]


def set_start_height(scene, z):
    return scene.model_copy(update={"start": scene.start.model_copy(update={"z": z})})


def compute_centroid(mask):
    """Return the mean (u, v) of the pixel centres in `mask`."""
    rows, columns = np.nonzero(mask)
    return np.array([columns.mean(), rows.mean()]) + 0.5


def project_point(camera, position, world_from_camera, point):
    u, v, depth = camera.compute_projection_matrix(np.array(position), world_from_camera) @ (
        *point,
        1,
    )
    return np.array([u, v]) / depth

"""Renders a `SceneSpec` with MuJoCo."""

import copy
import math
import threading
from contextlib import ExitStack

import mujoco
import numpy as np

from drone_nav.assets.catalogue import LandmarkClass
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array, quaternion_to_matrix
from drone_nav.sim.mujoco.model import compile_model
from drone_nav.sim.mujoco.scene import FIRST_FENCE_MESH, MAX_GEOMS, SceneSpec

CAMERA_FROM_GL = np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])
VISIBLE_GROUP, HIDDEN_GROUP = 0, 5
"""Geom groups that MuJoCo's default options render and skip."""
NEAR_PLANE = 0.05
"""In units of `SceneSpec.scale`."""
CULLING_MARGIN_M = 0.2
"""A mesh this far outside the view frustum can still cast a shadow into it."""
CUBE_CORNERS = 2 * np.array(list(np.ndindex(2, 2, 2))) - 1

_context_creation_lock = threading.Lock()


class MujocoRenderer:
    """Owns an OpenGL context. One thread, with no other context, creates, uses and closes it."""

    def __init__(self, camera: Camera, classes: tuple[LandmarkClass, ...]) -> None:
        self._camera, self._exit_stack = camera, ExitStack()
        with _context_creation_lock:
            self._gl = mujoco.GLContext(camera.width, camera.height)
            self._exit_stack.callback(self._gl.free)
            self._gl.make_current()
            self._model = model = copy.copy(compile_model(classes))
            model.vis.global_.offwidth, model.vis.global_.offheight = camera.width, camera.height
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
            self._exit_stack.callback(self._context.free)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        model.cam_fovy[0] = math.degrees(2 * math.atan(camera.height / 2 / camera.focal_px))
        model.geom_type[:] = mujoco.mjtGeom.mjGEOM_MESH
        self._data, self._scene = mujoco.MjData(model), mujoco.MjvScene(model, MAX_GEOMS)
        self._options, self._view = mujoco.MjvOption(), mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        # MuJoCo stores each mesh relative to its centroid and principal axes.
        self._mesh_axes = np.array([quaternion_to_matrix(*quat) for quat in model.mesh_quat])
        meshes = np.split(model.mesh_vert, model.mesh_vertadr[1:])
        self._bounding_boxes = np.array(
            [np.where(CUBE_CORNERS > 0, vertices.max(0), vertices.min(0)) for vertices in meshes]
        )
        u, v, depth = camera.intrinsics
        planes = np.array([u, v, camera.width * depth - u, camera.height * depth - v])
        self._frustum_normals = (planes / np.linalg.norm(planes, axis=1, keepdims=True)).T

    def render_frame(self, scene: SceneSpec, position: Array, world_from_camera: Array) -> Array:
        """Render RGB bytes (H, W, 3) from `position` (3,) and `world_from_camera` (3, 3)."""
        model, data = self._model, self._data
        mesh_indices = self._assign_geoms(scene, position, world_from_camera)
        model.stat.extent = scene.scale
        # The near plane must not clip the floor in front of a landed drone.
        model.vis.map.znear = min(NEAR_PLANE, 0.5 * position[2] / scene.scale)
        model.light_diffuse[:] = scene.lamp_colour, scene.window_colour
        model.light_ambient[1] = scene.ambient_colour
        data.light_xpos[:] = scene.lamp_position
        data.light_xdir[:] = (0, 0, -1), scene.window_direction
        data.cam_xpos[0], data.cam_xmat[0] = position, (world_from_camera @ CAMERA_FROM_GL).ravel()
        mujoco.mjv_updateScene(
            model, data, self._options, None, self._view, mujoco.mjtCatBit.mjCAT_ALL, self._scene
        )
        for geom in np.flatnonzero(mesh_indices < FIRST_FENCE_MESH):  # The room casts no shadows.
            self._scene.geoms[geom].category = mujoco.mjtCatBit.mjCAT_DECOR
        image = np.empty((self._camera.height, self._camera.width, 3), np.uint8)
        viewport = mujoco.MjrRect(0, 0, self._camera.width, self._camera.height)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(image, None, viewport, self._context)
        return image[::-1]

    def _assign_geoms(self, scene: SceneSpec, position: Array, world_from_camera: Array) -> Array:
        """Assign a geom to each asset that passes frustum culling. Return their mesh indices."""
        model, data, assets = self._model, self._data, scene.assets
        axes = assets.transform @ self._mesh_axes[assets.mesh]
        centres = assets.position + np.einsum(
            "nij,nj->ni", assets.transform, model.mesh_pos[assets.mesh]
        )
        corners = self._bounding_boxes[assets.mesh] @ axes.swapaxes(1, 2)
        corners += (centres - position)[:, None]
        inside_m = (corners @ (world_from_camera @ self._frustum_normals)).max(axis=1).min(axis=1)
        visible = np.flatnonzero(inside_m > -CULLING_MARGIN_M)
        geoms = slice(len(visible))
        model.geom_group[:] = HIDDEN_GROUP
        model.geom_group[geoms] = VISIBLE_GROUP
        model.geom_dataid[geoms] = assets.mesh[visible]
        model.geom_matid[geoms] = assets.material[visible]
        model.geom_rgba[geoms, :3] = assets.tint[visible]
        data.geom_xpos[geoms] = centres[visible]
        data.geom_xmat[geoms] = axes[visible].reshape(-1, 9)
        return np.asarray(assets.mesh[visible])

    def close(self) -> None:
        self._exit_stack.close()

    __del__ = close

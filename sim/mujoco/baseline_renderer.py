"""Renders the built-in simulator's scene with MuJoCo, as the rendering benchmark's baseline."""

import math

import mujoco
import numpy as np

from drone_nav.assets.meshes import assemble_parts, build_mesh
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array
from drone_nav.sim.builtin.meshes import build_fence_parts
from drone_nav.sim.builtin.renderer import generate_grass_texture
from drone_nav.sim.mujoco.model import add_coloured_meshes, add_material
from drone_nav.sim.mujoco.renderer import CAMERA_FROM_GL
from drone_nav.sim.mujoco.scene import PALETTE_COUNT
from drone_nav.task.scene import Arena

BASE_XML = """
<mujoco>
  <visual>
    <headlight active="0"/>
    <quality shadowsize="0" offsamples="0" numquads="1"/>
    <map znear="0.05" zfar="40"/>
  </visual>
  <statistic extent="1"/>
  <worldbody>
    <camera/>
    <light type="directional" dir="1 1 -2" ambient="0.6 0.6 0.6" castshadow="false"/>
  </worldbody>
</mujoco>
"""


class BaselineRenderer:
    """Omits shadows, sky, lakes and antialiasing for speed. The caller closes `renderer`."""

    def __init__(self, arena: Arena, camera: Camera) -> None:
        spec = mujoco.MjSpec.from_string(BASE_XML)
        meshes = [build_mesh(arena.catalogue[landmark.kind]) for landmark in arena.landmarks]
        add_coloured_meshes(spec, [*meshes, assemble_parts(build_fence_parts(arena.extent_m))])
        add_material(spec, generate_grass_texture(1.0)[..., None].view(np.uint8)[..., :3], 0)
        grass = spec.materials[PALETTE_COUNT]
        grass.texrepeat = 10, 10
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_PLANE, size=(20, 20, 40), material=grass.name
        )
        poses = [(landmark.x, landmark.y, landmark.yaw_deg) for landmark in arena.landmarks]
        poses.append((arena.extent_m[0] / 2, arena.extent_m[1] / 2, 0))
        for mesh, (x, y, yaw_deg) in zip(spec.meshes, poses, strict=True):
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH,
                meshname=mesh.name,
                material=spec.materials[0].name,
                pos=(x, y, 0),
                euler=(0, 0, yaw_deg),
                contype=0,
                conaffinity=0,
            )
        model = spec.compile()
        model.vis.global_.offwidth, model.vis.global_.offheight = camera.width, camera.height
        model.cam_fovy[0] = math.degrees(2 * math.atan(camera.height / 2 / camera.focal_px))
        self._data = mujoco.MjData(model)
        mujoco.mj_forward(model, self._data)
        self.renderer = mujoco.Renderer(model, camera.height, camera.width, max_geom=256)

    def render_frame(self, position: Array, world_from_camera: Array) -> Array:
        """Render RGB bytes (H, W, 3) from `position` (3,) and `world_from_camera` (3, 3)."""
        self._data.cam_xpos[0] = position
        self._data.cam_xmat[0] = (world_from_camera @ CAMERA_FROM_GL).ravel()
        self.renderer.update_scene(self._data, 0)
        return np.asarray(self.renderer.render())

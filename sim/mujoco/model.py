"""One MuJoCo model with every mesh and texture, and a pool of geoms to instantiate them."""

import math
from functools import lru_cache

import mujoco
import numpy as np

from drone_nav.assets.catalogue import LandmarkClass
from drone_nav.assets.meshes import Mesh, build_mesh
from drone_nav.geometry.frames import Array, angle_to_vector
from drone_nav.sim.mujoco import lab
from drone_nav.sim.mujoco.scene import MAX_GEOMS, PALETTE_COUNT
from drone_nav.task.world import FENCES

SWATCH_PX = 16
COLOUR_STEP = 15
"""Colours are quantised to this step, which bounds the palette's size for custom meshes."""
SMOOTH_COSINE = 0.6
BASE_XML = f"""
<mujoco>
  <visual>
    <headlight active="0"/>
    <quality shadowsize="256" offsamples="0"/>
    <map znear="0.05" zfar="40" shadowscale="0.6"/>
  </visual>
  <statistic extent="1"/>
  <worldbody>
    <camera/>
    <light cutoff="85" exponent="0.5" specular="0.15 0.15 0.15"/>
    <light type="directional" castshadow="false" specular="0 0 0"/>
    {'<geom size="1" contype="0" conaffinity="0"/>' * MAX_GEOMS}
  </worldbody>
</mujoco>
"""


def _add_mesh(spec: mujoco.MjSpec, corners: Array, normals: Array, uv: Array) -> None:
    """Add triangles `corners` (F, 3, 3) with `normals` (F, 3, 3) and `uv` (F, 3, 2)."""
    spec.add_mesh(
        name=f"mesh{len(spec.meshes)}",
        uservert=corners.ravel().tolist(),
        usernormal=normals.ravel().tolist(),
        usertexcoord=uv.ravel().tolist(),
        userface=list(range(3 * len(corners))),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )


def _add_planar_mesh(spec: mujoco.MjSpec, corners: Array, half_extent_m: float) -> None:
    """Add horizontal triangles (F, 3, 2), textured over `half_extent_m` from the origin."""
    flat = np.pad(corners, ((0, 0), (0, 0), (0, 1)))
    _add_mesh(
        spec, flat, np.broadcast_to([0, 0, 1], flat.shape), 0.5 + corners / (2 * half_extent_m)
    )


def add_material(spec: mujoco.MjSpec, image: Array, specular: float) -> None:
    name, (height, width, _) = f"material{len(spec.materials)}", image.shape
    texture = spec.add_texture(
        name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3
    )
    texture.data = np.clip(image, 0, 255).astype(np.uint8).tobytes()
    material = spec.add_material(name=name, specular=specular)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name


def _compute_vertex_normals(mesh: Mesh) -> Array:
    """Return normals (F, 3, 3), averaged over adjacent faces cell_uv `SMOOTH_COSINE`."""
    corners = mesh.vertices[mesh.faces]
    flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    flat /= np.linalg.norm(flat, axis=1, keepdims=True)
    is_adjacent = np.zeros((len(mesh.vertices), len(flat)), bool)
    is_adjacent[mesh.faces, np.arange(len(flat))[:, None]] = True
    summed = (is_adjacent[mesh.faces] & (flat @ flat.T > SMOOTH_COSINE)[:, None]) @ flat
    return np.asarray(summed / np.linalg.norm(summed, axis=2, keepdims=True))


def _build_palette_texture(colours: Array, side: int, palette: int) -> Array:
    """Return a `side` x `side` grid of swatches. Each depends only on its colour and `palette`."""
    squares = np.zeros((side * side, SWATCH_PX, SWATCH_PX, 3))
    for square, colour in zip(squares, colours, strict=False):
        rng = np.random.default_rng([palette, *colour])
        desaturation, shade = rng.uniform((0, 0.85), (0.15, 1.15)) if palette else (0, 1)
        desaturated = colour + desaturation * (colour.mean() - colour)
        square[:] = (
            desaturated
            * shade
            * (1 + (0.07 if palette else 0.02) * lab.generate_smooth_noise(rng, 12, SWATCH_PX))
        )
    rows = squares.reshape(side, side, SWATCH_PX, SWATCH_PX, 3).swapaxes(1, 2)
    return rows.reshape(side * SWATCH_PX, side * SWATCH_PX, 3)


def add_coloured_meshes(spec: mujoco.MjSpec, meshes: list[Mesh]) -> None:
    """Add `meshes` and the palette materials that colour them, for one draw call per mesh."""
    quantised = np.concatenate([mesh.colours for mesh in meshes]) / COLOUR_STEP
    colours, colour_indices = np.unique(
        quantised.round().astype(int) * COLOUR_STEP, axis=0, return_inverse=True
    )
    side = math.isqrt(len(colours)) + 1
    cells = np.column_stack(np.divmod(colour_indices.ravel(), side)[::-1])
    ends = np.cumsum([len(mesh.faces) for mesh in meshes])
    for mesh, mesh_cells in zip(meshes, np.split(cells, ends[:-1]), strict=True):
        corners = mesh.vertices[mesh.faces]
        projected = corners @ np.array([[1, 0.3], [0.6, -0.5], [0.2, 1]])
        cell_uv = 0.25 + 0.5 * (projected - projected.min()) / np.ptp(projected)
        _add_mesh(
            spec, corners, _compute_vertex_normals(mesh), (mesh_cells[:, None] + cell_uv) / side
        )
    for palette in range(PALETTE_COUNT):
        add_material(spec, _build_palette_texture(colours, side, palette), 0.2 * palette)


@lru_cache(maxsize=2)
def compile_model(classes: tuple[LandmarkClass, ...]) -> mujoco.MjModel:
    """Compile the model, with the indices defined in `scene`. Copy the cached result to edit it."""
    spec = mujoco.MjSpec.from_string(BASE_XML)
    tile_count = 4  # Lighting is computed per vertex.
    triangles = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]])
    grid = np.concatenate([triangles + cell for cell in np.ndindex(tile_count, tile_count)])
    _add_planar_mesh(spec, (2 * grid / tile_count - 1) * lab.WALL_DISTANCE_M, lab.WALL_DISTANCE_M)
    add_material(spec, lab.generate_floor_texture(), 0.1)
    rim = angle_to_vector(np.linspace(0, 2 * np.pi, 21))
    _add_planar_mesh(spec, np.stack([0 * rim[1:], rim[:-1], rim[1:]], axis=1), 1)
    creases = 1 + 0.06 * lab.generate_smooth_noise(np.random.default_rng(3), 8, 32)
    add_material(spec, creases * (52, 112, 178), 0.8)
    add_coloured_meshes(
        spec,
        [
            *map(lab.build_wall_mesh, range(4)),
            *map(lab.build_fence_mesh, FENCES),
            *map(build_mesh, classes),
        ],
    )
    return spec.compile()
